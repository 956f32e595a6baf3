record_sources = files(
  'profile_lines.c',
  'recorder.c',
  'schema.c',
  'schema_read.c',
  'schema_write.c',
  'setup_check.c',
)

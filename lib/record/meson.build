record_sources = files(
  'recorder.c',
  'schema.c',
  'schema_read.c',
  'schema_write.c',
  'setup_check.c',
)

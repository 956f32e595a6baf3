record_sources = files(
  'lines.c',
  'recorder.c',
  'recording.c',
  'reevaluate.c',
  'schema.c',
  'schema_read.c',
  'schema_write.c',
  'setup_cache.c',
  'setup_check.c',
)

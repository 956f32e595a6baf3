machine_sources = files(
  'cpu_id.c',
)

stat_sources = files(
  'job.c',
  'outputs.c',
  'series.c',
  'stat.c',
  'stat_options.c',
  'sysroot_guard.c',
  'trace.c',
)

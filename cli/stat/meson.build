stat_sources = files(
  'job.c',
  'outputs.c',
  'refused.c',
  'series.c',
  'stat.c',
  'stat_options.c',
  'sysroot_guard.c',
  'trace.c',
)

compare_sources = files(
  'causes.c',
  'comparison.c',
  'gate.c',
  'jackknife.c',
  'sequential.c',
  'side.c',
  'statistics.c',
  'warnings.c',
)

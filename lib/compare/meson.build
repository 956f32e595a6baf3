compare_sources = files(
  'causes.c',
  'comparison.c',
  'side.c',
  'statistics.c',
)

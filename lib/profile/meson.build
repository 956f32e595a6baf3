profile_sources = files(
  'changes.c',
  'intervals.c',
  'labels.c',
  'ranking.c',
)

platform_sources = files(
  'core_types.c',
  'literals.c',
  'offline.c',
  'platform.c',
)

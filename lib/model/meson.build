model_sources = files(
  'names.c',
  'target.c',
)

model_sources = files(
  'names.c',
  'notes.c',
  'target.c',
)

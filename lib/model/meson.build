model_sources = files(
  'names.c',
  'notes.c',
  'profile.c',
  'target.c',
)

base_sources = files(
  'arena.c',
  'buffer.c',
  'cpus.c',
  'diag.c',
  'escape.c',
  'file.c',
  'memory.c',
  'names.c',
  'notes.c',
  'output_file.c',
  'suggest.c',
  'text.c',
)

symbols_program_sources = files(
  'folders.c',
  'function_bounds.c',
  'main.c',
  'module.c',
  'ranges.c',
  'source_places.c',
  'symbol_table.c',
  'unwind_rules.c',
)

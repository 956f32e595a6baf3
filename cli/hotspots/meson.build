hotspots_sources = files(
  'hotspots.c',
  'pprof.c',
  'rows.c',
  'source_lines.c',
  'stacks.c',
  'table.c',
)

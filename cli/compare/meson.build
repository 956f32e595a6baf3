compare_command_sources = files(
  'cells.c',
  'compare.c',
  'gate.c',
  'gather_file.c',
  'gather_runs.c',
  'show_html.c',
  'show_json.c',
  'show_markdown.c',
  'show_text.c',
)

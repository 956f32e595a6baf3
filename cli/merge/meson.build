merge_command_sources = files(
  'csv.c',
  'html.c',
  'json.c',
  'markdown.c',
  'outline.c',
  'rows.c',
  'text.c',
)

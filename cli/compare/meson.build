compare_command_sources = files(
  'amounts.c',
  'compare.c',
  'gather_file.c',
  'gather_runs.c',
  'show_document.c',
  'show_gates.c',
  'show_json.c',
  'show_profile.c',
  'side_recorder.c',
)

subdir('document')
subdir('info')
subdir('list')
subdir('compare')
subdir('stream')
subdir('hotspots')
subdir('report')
subdir('stat')

cli_includes = include_directories('.')

# What the commands share with each other and with the exporter.
cli_library = static_library('pmustat-cli',
  'option_values.c',
  'habits.c',
  'options.c',
  'shared_options.c',
  'stat/request_options.c',
  'terminal.c',
  document_sources,
  stream_sources,
  hotspots_sources,
  page_sources,
  include_directories: cli_includes, dependencies: core)
cli = declare_dependency(link_with: cli_library, include_directories: cli_includes,
  dependencies: core)

command_sources = files(
  'catalog/catalog.c',
  'catalog/check.c',
  'catalog/import.c',
  'catalog/stored.c',
  'fields.c',
  'inputs.c',
  'main.c',
  'plan.c',
  'plan_json.c',
  'plan_document.c',
  'profile/profile.c',
)
command_sources += [info_sources, list_sources, report_sources]
command_sources += compare_command_sources
command_sources += stat_sources

exporter_sources = files(
  'collector.c',
  'exposition.c',
  'labels.c',
  'main.c',
  'promql.c',
  'rules.c',
  'server.c',
)

configure_file(input: 'pmustat-exporter.service.in', output: 'pmustat-exporter.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system')

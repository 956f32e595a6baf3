# Each NAME.SECTION is made from NAME.SECTION.scd.
manual_pages = [
  'pmustat-stat.1',
  'pmustat.1',
  'pmustat-info.1',
  'pmustat-list.1',
  'pmustat-plan.1',
  'pmustat-report.1',
  'pmustat-compare.1',
  'pmustat-exporter.1',
]

scdoc = find_program('scdoc', required: get_option('man'), native: true)
foreach page : scdoc.found() ? manual_pages : []
  custom_target(page, input: page + '.scd', output: page, command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[-1])
endforeach

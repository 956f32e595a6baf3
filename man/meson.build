# Each NAME.SECTION is made from NAME.SECTION.scd.
manual_pages = [
  'pmustat-stat.1',
  'pmustat-profile.1',
  'pmustat-symbols.1',
  'pmustat.1',
  'pmustat-info.1',
  'pmustat-list.1',
  'pmustat-plan.1',
  'pmustat-report.1',
  'pmustat-compare.1',
  'pmustat-catalog.1',
  'pmustat-exporter.1',
  'libpmustat.3',
  'pmustat_begin.3',
  'pmustat_diag_new.3',
  'pmustat_open.3',
  'pmustat_read.3',
  'pmustat_record.3',
  'pmustat_row_value.3',
]

scdoc = find_program('scdoc', required: get_option('man'), native: true)
foreach page : scdoc.found() ? manual_pages : []
  custom_target(page, input: page + '.scd', output: page, command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
    install_tag: 'man')
endforeach

# Functions that share another's page.
manual_links = {
  'pmustat_begin': ['end'],
  'pmustat_diag_new': ['diag_cause', 'diag_free', 'diag_remedy'],
  'pmustat_open': ['close'],
  'pmustat_read': ['results_cpu_outside', 'results_find', 'results_free', 'results_note', 'results_row'],
  'pmustat_row_value': ['row_calls', 'row_is_metric', 'row_name', 'row_note', 'row_region',
    'row_threads', 'row_trust', 'row_unit', 'row_wall_time', 'trust_name'],
}
foreach page, names : scdoc.found() ? manual_links : {}
  foreach name : names
    install_symlink('pmustat_@0@.3'.format(name), pointing_to: page + '.3',
      install_dir: get_option('mandir') / 'man3', install_tag: 'man')
  endforeach
endforeach

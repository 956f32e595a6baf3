page_sources = files(
  'charts.c',
  'explain.c',
  'page.c',
  'presenter.c',
  'regions.c',
  'remarks.c',
  'tree.c',
  'values.c',
)
report_sources = files('merge_page.c', 'merge_rows.c', 'report.c')

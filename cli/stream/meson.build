stream_sources = files(
  'csv.c',
  'json.c',
  'perf.c',
  'perf_figures.c',
  'perf_metric_only.c',
  'presentation.c',
  'spool.c',
  'text.c',
  'view.c',
)

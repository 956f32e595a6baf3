output_sources = files(
  'csv.c',
  'explain.c',
  'fields.c',
  'html/charts.c',
  'html/html.c',
  'html/page.c',
  'html/parts.c',
  'html/timeline.c',
  'json.c',
  'markdown.c',
  'perf.c',
  'perf_figures.c',
  'perf_metric_only.c',
  'presentation.c',
  'presenter.c',
  'remarks.c',
  'spool.c',
  'text.c',
  'text_rows.c',
  'text_topdown.c',
  'writer.c',
)

# The page's style and script, as C strings. A question mark is escaped against trigraphs.
page_assets = configuration_data()
foreach macro, path : {'PAGE_CSS': 'html/page.css', 'PAGE_JS': 'html/page.js'}
  text = import('fs').read(path).replace('\\', '\\\\').replace('?', '\\?').replace('\n', '\\n')
  page_assets.set_quoted(macro, text)
endforeach
configure_file(output: 'page_assets.h', configuration: page_assets)

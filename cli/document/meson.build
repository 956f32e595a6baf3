document_sources = files(
  'circumstances.c',
  'chart.c',
  'csv.c',
  'document.c',
  'html.c',
  'json.c',
  'markdown.c',
  'numbers.c',
  'sink.c',
  'text.c',
)

# The page's style and script, as C strings. A question mark is escaped against trigraphs.
page_assets = configuration_data()
foreach macro, path : {'PAGE_CSS': 'page.css', 'PAGE_JS': 'page.js'}
  text = import('fs').read(path).replace('\\', '\\\\').replace('?', '\\?').replace('\n', '\\n')
  page_assets.set_quoted(macro, text)
endforeach
configure_file(output: 'page_assets.h', configuration: page_assets)

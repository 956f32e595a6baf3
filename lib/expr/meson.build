expr_sources = files(
  'builder.c',
  'evaluate.c',
  'lexer.c',
  'operators.c',
  'parser.c',
  'print.c',
)

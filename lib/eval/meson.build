eval_sources = files(
  'amount.c',
  'binding.c',
  'evaluator.c',
  'event_rows.c',
  'ledger.c',
  'metric_rows.c',
  'row_notes.c',
  'scopes.c',
  'tally.c',
  'trust.c',
  'vocabulary.c',
)

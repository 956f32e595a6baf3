metrics_sources = files(
  'compile.c',
  'errata.c',
  'erratum_trial.c',
  'find.c',
  'guidance.c',
  'imported.c',
  'match_inputs.c',
  'metrics.c',
  'resolve.c',
)

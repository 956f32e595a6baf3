self_test_checks = files('checks.c', 'exercises.c')
info_sources = self_test_checks + files(
  'describe.c',
  'info.c',
  'self_test.c',
)

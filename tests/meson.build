test_program_targets = [library_archive]
subdir('library')
subdir('programs')

check = dependency('check', required: get_option('tests'))
if check.found()
  subdir('unit')
  subdir('sim')
endif

if get_option('fuzz')
  subdir('fuzz')
endif

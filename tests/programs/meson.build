# What the command-line and guest tests measure. Each is built for every architecture.
test_programs = [
  'counted-loop',
  'deny-perf',
  'fork-at-attach',
  'known-work',
  'loop-family',
  'many-threads',
  'random-groups',
  'signal-log',
  'spend-time',
  'three-functions',
  'try-groups',
]

test_program_targets += [pmustat]
if host_machine.cpu_family() in ['aarch64', 'x86_64'] # their guests run programs built against the library
  test_program_targets += library_archive
endif
foreach name : test_programs
  test_program_targets += executable(name, name + '.c', dependencies: [core, dependency('threads')],
    build_by_default: false, override_options: name == 'three-functions' ? ['debug=true'] : [])
endforeach
alias_target('test-programs', test_program_targets)

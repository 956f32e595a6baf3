harness_library = static_library('harness', 'harness.c', dependencies: [check, core],
  c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()), build_by_default: false)
harness = declare_dependency(link_with: harness_library, dependencies: [check, core],
  include_directories: include_directories('.'))

unit_tests = [
  'base',
  'statistics',
  'sampling',
  'resolve_encodings',
  'resolve_events',
  'resolve_metrics',
  'resolve_oracle',
  'count_host',
  'count_readings',
  'count_refusals',
  'catalog',
  'catalog_formats',
  'catalog_linux',
  'evaluator',
  'machine',
  'plan',
  'topdown',
  'formula',
  'record',
]
foreach name : unit_tests
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: harness,
    build_by_default: false), protocol: 'tap', suite: 'unit', timeout: 300)
endforeach

test('self_test', executable('test_self_test', 'test_self_test.c', self_test_checks,
  dependencies: [harness, cli], build_by_default: false), protocol: 'tap', suite: 'unit')
test('output', executable('test_output', 'test_output.c', dependencies: [harness, cli],
  build_by_default: false), protocol: 'tap', suite: 'unit')
test('document', executable('test_document', 'test_document.c', dependencies: [harness, cli],
  build_by_default: false), protocol: 'tap', suite: 'unit')
test('library', executable('test_library', 'test_library.c', dependencies: [harness, api],
  build_by_default: false), protocol: 'tap', suite: 'unit', timeout: 300)
test('memory', executable('test_memory', 'test_memory.c', dependencies: [harness, api],
  link_args: '-Wl,--wrap=calloc,--wrap=realloc', build_by_default: false),
  protocol: 'tap', suite: 'unit', timeout: 300)

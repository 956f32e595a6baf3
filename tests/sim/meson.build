sim_library = static_library('sim', 'hardware.c', 'kernel.c', 'trial.c',
  include_directories: '..', dependencies: core, build_by_default: false,
  c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()))
sim = declare_dependency(link_with: sim_library, include_directories: '..', dependencies: core)

test('sim', executable('test_sim', 'test_sim.c', dependencies: [harness, sim],
  build_by_default: false), protocol: 'tap', suite: 'unit', timeout: 300)
test('accuracy', executable('accuracy', 'accuracy.c', dependencies: sim, build_by_default: false),
  suite: 'unit', timeout: 300)

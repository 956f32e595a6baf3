subdir('base')
subdir('expr')
subdir('model')
subdir('symbols')
subdir('machine')
subdir('catalog')
subdir('platform')
subdir('events')
subdir('metrics')
subdir('plan')
subdir('check')
subdir('source')
subdir('eval')
subdir('profile')
subdir('compare')
subdir('record')
subdir('read')
subdir('merge')
subdir('session')

# Every module, for our own programs and tests. Users get only what include/pmustat.h declares.
core_library = static_library('pmustat-core',
  base_sources, expr_sources, model_sources, machine_sources, catalog_sources, platform_sources,
  events_sources, metrics_sources, plan_sources, check_sources, source_sources, eval_sources,
  symbols_sources, profile_sources,
  compare_sources, record_sources, read_sources, merge_sources, session_sources,
  include_directories: includes,
  dependencies: jansson_headers,
  gnu_symbol_visibility: 'hidden',
  pic: true)
core = declare_dependency(link_with: core_library, include_directories: includes,
  dependencies: [jansson, libm])

subdir('api')

# bench/run builds these as it needs them.
executable('floor', 'floor.c', link_args: '-static', build_by_default: false)
executable('floor-instructions', 'floor.c', c_args: '-DCOUNT_INSTRUCTIONS', build_by_default: false)
executable('tick-cost', 'tick-cost.c', dependencies: cli, build_by_default: false)

# Both libraries are shared ones, as a program would find them installed.
papi = cc.find_library('papi', required: false)
if papi.found() and cc.has_header('perfmon/pfmlib.h') and is_variable('libpmustat')
  executable('region-cost', 'region-cost.c', 'papi_any_cpu.c', include_directories: public_includes,
    link_with: libpmustat, dependencies: papi, export_dynamic: true, build_by_default: false)
endif

project('pmustat', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c17', 'warning_level=2', 'optimization=2', 'debug=false'])

cc = meson.get_compiler('c')
common_args = [
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DPMUSTAT_VERSION="@0@"'.format(meson.project_version()),
  '-DPMUSTAT_DATA_DIR="@0@"'.format(get_option('prefix') / get_option('datadir') / 'pmustat'),
  '-ffunction-sections', '-fdata-sections',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat=2',
  '-Wundef', '-Wwrite-strings', '-Wpointer-arith', '-Wno-missing-field-initializers',
]
add_project_arguments(common_args, language: 'c')
add_project_link_arguments('-Wl,--gc-sections', language: 'c')
if get_option('fuzz')
  if cc.get_id() != 'clang'
    error('The fuzzers need clang: set CC=clang')
  endif
  sanitizers = ['-fsanitize=address,undefined,fuzzer-no-link', '-fno-sanitize-recover=all']
  add_project_arguments(sanitizers, '-fno-omit-frame-pointer', language: 'c')
  add_project_link_arguments(sanitizers, language: 'c')
endif

# Programs link jansson's archive where there is one, so that `stat` loads no library that it does
# not use. A shared library takes shared_jansson: the archive is not position-independent.
shared_jansson = dependency('jansson')
jansson_headers = shared_jansson.partial_dependency(compile_args: true, includes: true)
jansson_archive = cc.find_library('jansson', static: true, required: get_option('static_jansson'))
jansson = shared_jansson
if jansson_archive.found()
  jansson = declare_dependency(dependencies: [jansson_headers, jansson_archive])
endif
libm = cc.find_library('m')
includes = include_directories('lib')
public_includes = include_directories('include')

subdir('lib')
subdir('cli')
# With lazy binding, the workload's child would fault in the loader's tables before its exec.
pmustat = executable('pmustat', command_sources, dependencies: cli, install: true,
  link_args: '-Wl,-z,now')

libdw = dependency('libdw', required: get_option('symbols'))
libiberty = meson.get_compiler('c').find_library('iberty', has_headers: 'libiberty/demangle.h',
  required: get_option('symbols'))
if libdw.found() and libiberty.found() and '-static' not in get_option('c_link_args')
  subdir('symbols')
  executable('pmustat-symbols', symbols_program_sources,
    dependencies: [core, libdw, dependency('libelf'), libiberty], install: true)
endif

microhttpd = dependency('libmicrohttpd', required: get_option('exporter'))
if microhttpd.found()
  subdir('exporter')
  executable('pmustat-exporter', exporter_sources, dependencies: [cli, microhttpd], install: true)
endif

# A static build has no shared library. The archive is made apart, to hide its inner symbols.
if '-static' not in get_option('c_link_args')
  libpmustat = shared_library('pmustat', link_whole: api_library, link_with: core_library,
    dependencies: [shared_jansson, libm, dependency('threads')],
    link_args: '-Wl,--version-script=' + api_map, link_depends: api_map,
    version: '0.1.0', soversion: '0', install: true)
endif
library_archive = custom_target(output: 'libpmustat.a', input: [api_library, core_library],
  command: [make_archive, '@OUTPUT@', '@INPUT@', cc.cmd_array()],
  build_by_default: true, install: true, install_dir: get_option('libdir'), install_tag: 'devel')
install_headers('include/pmustat.h')
import('pkgconfig').generate(name: 'pmustat',
  description: 'Count CPU performance events in regions of a program',
  libraries: ['-L${libdir}', '-lpmustat'],
  libraries_private: ['-ljansson', '-lm', '-pthread'])
subdir('examples')
subdir('man')
subdir('completions')
subdir('bench')

if get_option('tests').allowed()
  subdir('tests')
endif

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

subdir('lib')
subdir('cli')
pmustat = executable('pmustat', command_sources, dependencies: cli, install: true)

microhttpd = dependency('libmicrohttpd', required: get_option('exporter'))
if microhttpd.found()
  subdir('exporter')
  executable('pmustat-exporter', exporter_sources, dependencies: [cli, microhttpd], install: true)
endif

subdir('man')
subdir('completions')

if get_option('tests').allowed()
  subdir('tests')
endif

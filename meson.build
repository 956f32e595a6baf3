project('pmustat', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=release'])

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

jansson = dependency('jansson')
libm = cc.find_library('m')
includes = include_directories('lib')

subdir('lib')
subdir('cli')
pmustat = executable('pmustat', command_sources, dependencies: cli, install: true)

if get_option('tests').allowed()
  subdir('tests')
endif

api_sources = files(
  'diagnostics.c',
  'handle.c',
  'process.c',
  'record.c',
  'regions.c',
  'results.c',
  'summary.c',
  'threads.c',
)
api_library = static_library('pmustat-api', api_sources,
  include_directories: [includes, public_includes],
  gnu_symbol_visibility: 'hidden',
  pic: true)
api = declare_dependency(link_with: api_library, include_directories: public_includes,
  dependencies: [core, dependency('threads')])
api_map = meson.current_source_dir() / 'libpmustat.map'
make_archive = find_program('make-archive')

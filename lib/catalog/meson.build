compiler_sources = files(
  'compile/compile.c',
  'compile/documents.c',
  'compile/builder.c',
  'compile/keys.c',
  'compile/formulas.c',
  'compile/link.c',
  'compile/objects.c',
  'compile/terms.c',
  'compile/topdown.c',
  'compile/tree.c',
  'compile/write.c',
  'entries.c',
  'image.c',
  'import/arm.c',
  'import/members.c',
  'import/perfmon.c',
  'import/perfmon_metrics.c',
  'models.c',
)

# It runs on the build machine, also in a cross build: an image is the same everywhere.
add_languages('c', native: true)
embed_catalog = executable('embed-catalog', 'embed.c', '../machine/cpu_id.c',
  '../machine/pattern.c', expr_sources, compiler_sources, base_sources,
  c_args: ['-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-Wno-missing-field-initializers'],
  include_directories: includes,
  dependencies: [dependency('jansson', native: true, static: false),
    meson.get_compiler('c', native: true).find_library('m', static: false)],
  native: true)

builtin_catalog = custom_target('builtin-catalog',
  output: 'builtin.c',
  depfile: 'builtin.d',
  command: [embed_catalog, meson.project_source_root() / 'data', '@OUTPUT@', '@DEPFILE@'])

catalog_sources = files(
  'archive.c',
  'open.c',
  'store.c',
)
catalog_sources += [compiler_sources, builtin_catalog]

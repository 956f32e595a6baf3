# The tests build this one against the installed library; here it is for clang-tidy.
executable('region-loop', 'region-loop.c', dependencies: api, build_by_default: false)

# What threads run outside the handle's lock is compiled again, under ThreadSanitizer.
if not meson.is_cross_build() and not get_option('fuzz') and cc.links('int main(void) { return 0; }',
    args: '-fsanitize=thread', name: 'ThreadSanitizer')
  test_program_targets += executable('racing-regions', 'racing-regions.c',
    api_sources, base_sources, source_sources, eval_sources,
    include_directories: public_includes, dependencies: [core, dependency('threads')],
    c_args: ['-fsanitize=thread', '-O1'], link_args: '-fsanitize=thread', build_by_default: false)
endif

fuzzers = [
  'catalog_image',
  'catalog_json',
  'cpus',
  'events',
  'formula',
  'perf_output',
  'recording',
]

foreach name : fuzzers
  executable('fuzz_' + name, 'fuzz_' + name + '.c', dependencies: cli,
    link_args: '-fsanitize=fuzzer')
endforeach

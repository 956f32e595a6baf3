# Users build these against the installed library: see docs/library.md.
foreach name : ['first', 'threads']
  executable(name, name + '.c', dependencies: api, build_by_default: false)
endforeach

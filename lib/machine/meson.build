machine_sources = files(
  'clusters.c',
  'cpu_id.c',
  'cpuinfo.c',
  'identity.c',
  'machine.c',
  'pmu.c',
  'topology.c',
)

machine_sources = files(
  'capture.c',
  'clusters.c',
  'cpu_id.c',
  'cpuinfo.c',
  'identity.c',
  'machine.c',
  'pattern.c',
  'pmu.c',
  'topology.c',
  'tracefs.c',
)

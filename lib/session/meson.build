session_sources = files(
  'control.c',
  'open_run.c',
  'run.c',
  'session.c',
  'supervisor.c',
  'task_watch.c',
  'workload.c',
)

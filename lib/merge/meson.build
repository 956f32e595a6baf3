merge_sources = files(
  'job.c',
  'job_summary.c',
)

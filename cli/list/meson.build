list_sources = files(
  'events.c',
  'hardware.c',
  'list.c',
  'listing.c',
  'metrics.c',
)

stat_sources = files(
)

count_sources = files(
)

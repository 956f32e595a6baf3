record_sources = files(
)

resolve_sources = files(
)

output_sources = files(
)

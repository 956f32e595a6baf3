expr_sources = files(
)

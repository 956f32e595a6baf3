eval_sources = files(
)

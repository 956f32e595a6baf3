plan_sources = files(
)

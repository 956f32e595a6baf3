/* Look-ups that must succeed, for the catalogue's tests. */
#pragma once

#include "catalog/catalog.h"
#include "harness.h"

static inline struct catalog *open_sample(const char *relative)
{
	struct catalog *catalog;

	assert_ok(catalog_open(source_path(arena_printf(test_arena, "tests/catalogs/%s", relative)),
			       &catalog, test_diag));
	return catalog;
}

static inline struct catalog_model model_for(const struct catalog *catalog, const char *cpu_id,
					     const char *unit)
{
	struct catalog_model model;

	ck_assert_msg(catalog_model_for_cpu(catalog, NULL, cpu_id, unit, &model), "no model for %s",
		      cpu_id);
	return model;
}

static inline struct catalog_event event_of(struct catalog_model model, const char *name)
{
	struct catalog_event event;

	ck_assert_msg(catalog_find_event(&model, name, 0, &event), "no event %s", name);
	return event;
}

static inline struct catalog_metric metric_of(struct catalog_model model, const char *name)
{
	struct catalog_metric metric;

	ck_assert_msg(catalog_find_metric(&model, name, 0, &metric), "no metric %s", name);
	return metric;
}

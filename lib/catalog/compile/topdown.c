/* Linux's files say where a metric is in the top-down tree only by the names of its groups. */
#include "base/text.h"
#include "catalog/compile/builder.h"

#define GROUP_SUFFIX "_group"

/* Hybrid models have a tree for each PMU. */
static const char *key_of(struct catalog_builder *builder, const struct catalog_row *metric,
			  const char *name, size_t length)
{
	return builder_printf(builder, "%s/%.*s",
			      metric->field[ROW_PMU] ? metric->field[ROW_PMU] : "", (int)length,
			      name);
}

/* Intel's descriptions end in "Sample with: EVENT;EVENT." */
static const char *locator_of(struct catalog_builder *builder, const struct catalog_row *metric)
{
	static const char lead[] = "Sample with: ";
	const char *text = metric->field[METRIC_LONG_DESCRIPTION];
	const char *event = text ? strstr(text, lead) : NULL;
	size_t length;

	if (!event)
		return NULL;
	event += strlen(lead);
	length = strcspn(event, "; ");
	if (length && event[length - 1] == '.')
		length--;
	return length ? builder_printf(builder, "%.*s", (int)length, event) : NULL;
}

struct placement {
	struct catalog_builder *builder;
	const row_list *metrics;
	struct names placed; /* the level above the one being placed */
};

static const char *parent_of(const struct placement *placement, const struct catalog_row *metric)
{
	string_list groups = builder_split(placement->builder, metric->field[METRIC_GROUPS], ";");

	vector_for_each(group, &groups) {
		int index = NONE;

		if (text_ends_with(*group, GROUP_SUFFIX))
			index = names_find(&placement->placed,
					   key_of(placement->builder, metric, *group,
						  strlen(*group) - strlen(GROUP_SUFFIX)));
		if (index != NONE)
			return placement->metrics->items[index]->field[ROW_NAME];
	}
	return NULL;
}

/* A leaf has no children to count next, so it points to the first group that names a topic. */
static const char *topic_of(struct catalog_builder *builder, const struct catalog_row *metric)
{
	static const char *const markers[] = { "Topdown", "Tma", "PipelineL", "Default", "Bv" };
	string_list groups = builder_split(builder, metric->field[METRIC_GROUPS], ";");

	vector_for_each(group, &groups) {
		bool is_marker = text_ends_with(*group, GROUP_SUFFIX);

		for (size_t i = 0; i < ARRAY_SIZE(markers); i++)
			is_marker |= name_starts_with(*group, markers[i]);
		if (!is_marker)
			return *group;
	}
	return NULL;
}

static const char *root_or_null(const struct catalog_row *metric)
{
	const char *groups = metric->field[METRIC_GROUPS];

	return name_in_list("TopdownL1", groups, ';') || name_in_list("PipelineL1", groups, ';')
		       ? "root"
		       : NULL;
}

/* Going down a level at a time leaves no cycle and no node without a way to the root. */
static bool place_level(struct placement *placement, bool top)
{
	struct catalog_builder *builder = placement->builder;
	struct names level = { 0 };

	for (size_t i = 0; i < placement->metrics->count; i++) {
		struct catalog_row *metric = placement->metrics->items[i];
		const char **field = metric->field;

		if (field[METRIC_PARENT])
			continue;
		field[METRIC_PARENT] = top ? root_or_null(metric) : parent_of(placement, metric);
		if (!field[METRIC_PARENT])
			continue;
		if (strcasestr(field[ROW_NAME], top ? "retir" : "light_operations"))
			field[METRIC_USEFUL] = "1";
		if (!field[METRIC_LOCATE])
			field[METRIC_LOCATE] = locator_of(builder, metric);
		builder_index(builder, &level,
			      key_of(builder, metric, field[ROW_NAME], strlen(field[ROW_NAME])), i);
	}
	placement->placed = level;
	return level.count;
}

/* After a node, count the group of its children. */
static void derive_next_groups(struct catalog_builder *builder, const row_list *metrics)
{
	struct names families = { 0 };

	for (size_t i = 0; i < metrics->count; i++) {
		const struct catalog_row *child = metrics->items[i];
		const char *parent = child->field[METRIC_PARENT];

		if (parent && name_in_list(builder_printf(builder, "%s" GROUP_SUFFIX, parent),
					   child->field[METRIC_GROUPS], ';'))
			builder_index(builder, &families,
				      key_of(builder, child, parent, strlen(parent)), i);
	}
	vector_for_each(metric, metrics) {
		const char **field = (*metric)->field, *name = field[ROW_NAME];

		if (!field[METRIC_PARENT] || field[METRIC_NEXT_GROUPS])
			continue;
		field[METRIC_NEXT_GROUPS] =
			names_find(&families, key_of(builder, *metric, name, strlen(name))) == NONE
				? topic_of(builder, *metric)
				: builder_printf(builder, "%s" GROUP_SUFFIX, name);
	}
}

void derive_topdown(struct catalog_builder *builder, struct model_builder *model)
{
	enum {
		DEEPEST_LEVEL = 16
	};
	struct placement placement = { builder, &model->tables[TABLE_METRICS] };
	bool stated = false;

	if (model->about.field[MODEL_CORE_NAME])
		return;
	vector_for_each(metric, placement.metrics)
		stated |= (*metric)->field[METRIC_PARENT] != NULL;
	for (int level = 1;
	     !stated && level <= DEEPEST_LEVEL && place_level(&placement, level == 1); level++)
		;
	derive_next_groups(builder, placement.metrics);
}

/* Linux's files say where a metric is in the top-down tree only by the names of its groups. */
#include "base/text.h"
#include "catalog/compile/builder.h"

#define GROUP_SUFFIX "_group"
#define DEEPEST_LEVEL 16

/* Hybrid models have a tree for each PMU. */
static const char *key_of(struct catalog_builder *builder, const struct catalog_row *metric,
			  const char *name)
{
	const char *pmu = metric->field[ROW_PMU];

	return pmu ? builder_printf(builder, "%s/%s", pmu, name) : name;
}

/* The group that holds a node's children. */
static const char *family_of(struct catalog_builder *builder, const char *node)
{
	return builder_printf(builder, "%s" GROUP_SUFFIX, node);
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

/* `above` has the nodes of the level above, by the names of their families. */
static const char *parent_of(struct catalog_builder *builder, const row_list *metrics,
			     const struct names *above, const struct catalog_row *metric)
{
	string_list groups = builder_split(builder, metric->field[METRIC_GROUPS], ";");

	vector_for_each(group, &groups) {
		int index = text_ends_with(*group, GROUP_SUFFIX)
				    ? names_find(above, key_of(builder, metric, *group))
				    : NONE;

		if (index != NONE)
			return metrics->items[index]->field[ROW_NAME];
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
static struct names place_level(struct catalog_builder *builder, const row_list *metrics,
				const struct names *above)
{
	bool top = !above->count;
	struct names level = { 0 };

	for (size_t i = 0; i < metrics->count; i++) {
		struct catalog_row *metric = metrics->items[i];
		const char **field = metric->field;

		if (field[METRIC_PARENT])
			continue;
		field[METRIC_PARENT] =
			top ? root_or_null(metric) : parent_of(builder, metrics, above, metric);
		if (!field[METRIC_PARENT])
			continue;
		if (strcasestr(field[ROW_NAME], top ? "retir" : "light_operations"))
			field[METRIC_USEFUL] = "1";
		if (!field[METRIC_LOCATE])
			field[METRIC_LOCATE] = locator_of(builder, metric);
		names_put(builder->arena, &level,
			  key_of(builder, metric, family_of(builder, field[ROW_NAME])), (int)i);
	}
	return level;
}

/* After a node, count the group of its children. */
static void derive_next_groups(struct catalog_builder *builder, const row_list *metrics)
{
	struct names families = { 0 };

	vector_for_each(child, metrics) {
		const char *parent = (*child)->field[METRIC_PARENT];
		const char *family = parent ? family_of(builder, parent) : NULL;

		if (family && name_in_list(family, (*child)->field[METRIC_GROUPS], ';'))
			names_put(builder->arena, &families, key_of(builder, *child, family), 0);
	}
	vector_for_each(metric, metrics) {
		const char **field = (*metric)->field, *family;

		if (!field[METRIC_PARENT] || field[METRIC_NEXT_GROUPS])
			continue;
		family = family_of(builder, field[ROW_NAME]);
		field[METRIC_NEXT_GROUPS] =
			names_find(&families, key_of(builder, *metric, family)) == NONE
				? topic_of(builder, *metric)
				: family;
	}
}

void derive_topdown(struct catalog_builder *builder, struct model_builder *model)
{
	const row_list *metrics = &model->tables[TABLE_METRICS];
	struct names level = { 0 };
	bool stated = false;

	if (model->about.field[MODEL_CORE_NAME])
		return;
	vector_for_each(metric, metrics)
		stated |= (*metric)->field[METRIC_PARENT] != NULL;
	for (int depth = 0; !stated && depth < DEEPEST_LEVEL && (!depth || level.count); depth++)
		level = place_level(builder, metrics, &level);
	derive_next_groups(builder, metrics);
}

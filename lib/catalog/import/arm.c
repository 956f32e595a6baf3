/* Arm's telemetry specifications: one file for each revision of a core. */
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/import/import.h"
#include "machine/cpu_id.h"

bool is_arm_specification(json_t *document)
{
	return json_is_object(json_object_get(document, "product_configuration"));
}

static bool read_field(struct catalog_builder *builder, json_t *product, const char *key,
		       uint64_t highest, uint32_t *field)
{
	const char *text = member_text(builder, product, key);
	uint64_t value = 0;

	if (text && (!text_to_u64(text, &value) || value > highest))
		return false;
	*field = (uint32_t)value;
	return true;
}

static bool read_midr(struct catalog_builder *builder, json_t *product, uint32_t *midr)
{
	uint32_t implementer, part, variant, patch;

	if (!read_field(builder, product, "implementer", 0xff, &implementer) ||
	    !read_field(builder, product, "part_num", 0xfff, &part) ||
	    !read_field(builder, product, "major_revision", 0xf, &variant) ||
	    !read_field(builder, product, "minor_revision", 0xf, &patch) || !implementer || !part)
		return false;
	*midr = implementer << 24 | variant << 20 | 0xf << 16 | part << 4 | patch;
	return true;
}

/* "Neoverse N2" gives neoverse-n2. */
static const char *machine_name(struct catalog_builder *builder, const char *product)
{
	struct buffer name = { 0 };

	for (const char *byte = product ? product : "core"; *byte; byte++)
		buffer_putc(&name, strchr(" /+;", *byte) ? '-' : ascii_lower(*byte));
	return builder_take(builder, &name);
}

/* What events, metrics and groups have alike. */
static struct catalog_object object_of(const struct entry_origin *origin, enum key name_key,
				       const char *name, json_t *entry)
{
	struct catalog_object object = { .origin = *origin };

	object.value[name_key] = name;
	object.value[KEY_BriefDescription] = member_text(origin->builder, entry, "title");
	object.value[KEY_PublicDescription] = member_text(origin->builder, entry, "description");
	return object;
}

static void add_events(const struct entry_origin *origin, json_t *events)
{
	const char *name;
	json_t *event;

	json_object_foreach(events, name, event) {
		struct catalog_object object = object_of(origin, KEY_EventName, name, event);

		object.value[KEY_EventCode] = member_text(origin->builder, event, "code");
		add_imported_object(&object);
	}
}

static void add_metrics(const struct entry_origin *origin, json_t *metrics)
{
	struct catalog_builder *builder = origin->builder;
	const char *name;
	json_t *metric;

	json_object_foreach(metrics, name, metric) {
		struct catalog_object object = object_of(origin, KEY_MetricName, name, metric);
		const char *units = member_text(builder, metric, "units");
		json_t *samples = json_object_get(metric, "sample_events");

		object.value[KEY_MetricExpr] = member_text(builder, metric, "formula");
		object.value[KEY_Locate] = json_string_value(json_array_get(samples, 0));
		if (units)
			object.value[KEY_ScaleUnit] =
				name_starts_with(units, "percent")
					? "1%"
					: builder_printf(builder, "1 %s", units);
		add_imported_object(&object);
	}
}

static struct catalog_row *find_metric(const struct entry_origin *origin, json_t *name)
{
	return json_is_string(name) ? builder_find(origin->builder, origin->model, TABLE_METRICS,
						   json_string_value(name))
				    : NULL;
}

static void add_groups(const struct entry_origin *origin, json_t *groups)
{
	struct catalog_builder *builder = origin->builder;
	json_t *group, *member;
	const char *name;
	size_t index;

	json_object_foreach(groups, name, group) {
		struct catalog_object object = object_of(origin, KEY_GroupName, name, group);

		add_imported_object(&object);
		json_array_foreach(json_object_get(group, "metrics"), index, member) {
			struct catalog_row *metric = find_metric(origin, member);

			if (metric)
				metric->field[METRIC_GROUPS] =
					builder_join(builder, metric->field[METRIC_GROUPS], name);
		}
	}
}

static void place_in_tree(struct catalog_row *metric, const char *parent)
{
	metric->field[METRIC_PARENT] = parent;
	if (text_equal(metric->field[METRIC_SCALE_UNIT], "1%")) {
		metric->field[METRIC_LOW] = "0";
		metric->field[METRIC_HIGH] = "100";
	}
}

/* What follows a node is a metric, and so its child, or a group to look at next. */
static void add_branches(const struct entry_origin *origin, json_t *node)
{
	struct catalog_row *parent = find_metric(origin, json_object_get(node, "name"));
	struct buffer next_groups = { 0 };
	json_t *item;
	size_t index;

	if (!parent)
		return;
	json_array_foreach(json_object_get(node, "next_items"), index, item) {
		struct catalog_row *child = find_metric(origin, item);

		if (child && child != parent && !child->field[METRIC_PARENT])
			place_in_tree(child, parent->field[ROW_NAME]);
		else if (!child && json_is_string(item))
			buffer_printf(&next_groups, "%s%s", next_groups.length ? "," : "",
				      json_string_value(item));
	}
	parent->field[METRIC_NEXT_GROUPS] = builder_take(origin->builder, &next_groups);
}

static void add_tree(const struct entry_origin *origin, json_t *tree)
{
	json_t *node;
	size_t index;

	json_array_foreach(json_object_get(tree, "root_nodes"), index, node) {
		struct catalog_row *metric = find_metric(origin, node);

		if (!metric)
			continue;
		place_in_tree(metric, "root");
		if (name_equal(metric->field[ROW_NAME], "retiring"))
			metric->field[METRIC_USEFUL] = "1";
	}
	json_array_foreach(json_object_get(tree, "metrics"), index, node)
		add_branches(origin, node);
}

void add_arm_specification(const struct entry_origin *file, json_t *document)
{
	json_t *product = json_object_get(document, "product_configuration");
	json_t *method =
		json_object_get(json_object_get(document, "methodologies"), "topdown_methodology");
	struct catalog_builder *builder = file->builder;
	struct entry_origin origin = *file;
	uint32_t midr;

	origin.name = member_text(builder, product, "product_name");
	if (!read_midr(builder, product, &midr)) {
		builder_omit(
			&origin, NULL, "import the specification of a CPU core",
			"it gives no valid implementer, part_num and revision: the file is left "
			"out");
		return;
	}
	vector_for_each(twin, &builder->models)
		if ((*twin)->specified_midr == midr) {
			builder_omit(&origin, NULL, "import it alone to use it",
				     "%s is for the same revision: the file is left out",
				     (*twin)->about.field[ROW_FILE]);
			return;
		}
	origin.model =
		builder_add_model(builder, machine_name(builder, origin.name), "arm64", ROLE_CPU);
	origin.model->about.field[ROW_FILE] = origin.file;
	origin.model->specified_midr = midr;
	add_events(&origin, json_object_get(document, "events"));
	add_metrics(&origin, json_object_get(document, "metrics"));
	add_groups(&origin, json_object_get(json_object_get(document, "groups"), "metrics"));
	add_tree(&origin, json_object_get(method, "decision_tree"));
}

enum {
	PAST_LAST_REVISION = 0x100
};

struct revisions {
	unsigned first, end;
};

static void narrow(struct revisions *range, unsigned own, const char *boundary_text)
{
	unsigned boundary;

	if (!revision_parse(boundary_text, &boundary))
		return;
	if (boundary <= own && boundary > range->first)
		range->first = boundary;
	if (boundary > own && boundary < range->end)
		range->end = boundary;
}

/* Arm's formulas have no gates: they hold where the errata are those of their own revision. */
static struct revisions revisions_with_same_errata(struct catalog_builder *builder, uint32_t midr)
{
	struct revisions range = { 0, PAST_LAST_REVISION };
	struct catalog_erratum erratum;
	struct catalog_model core;

	if (builder->base &&
	    catalog_model_for_cpu(builder->base, "arm64", builder_printf(builder, "0x%08x", midr),
				  NULL, &core))
		for (size_t i = 0; catalog_erratum_at(&core, i, &erratum); i++) {
			narrow(&range, midr_revision(midr), erratum.first_revision);
			narrow(&range, midr_revision(midr), erratum.fixed_revision);
		}
	return range;
}

static const char *revision_name(struct catalog_builder *builder, unsigned revision)
{
	return builder_printf(builder, "r%up%u", revision >> 4, revision & 0xf);
}

static void assign_revision_range(struct catalog_builder *builder, struct model_builder *model)
{
	uint32_t midr = model->specified_midr;
	struct revisions range = revisions_with_same_errata(builder, midr);
	unsigned own = midr_revision(midr), first = range.first;
	const char **about = model->about.field;
	bool newest = true;

	vector_for_each(other, &builder->models) {
		unsigned revision = midr_revision((*other)->specified_midr);

		if (((*other)->specified_midr ^ midr) & ~MIDR_REVISION_BITS)
			continue;
		if (revision < own && revision >= range.first)
			first = own;
		if (revision > own && revision < range.end)
			range.end = revision;
		newest &= revision <= own;
	}
	about[MODEL_CPU_IDS] = builder_printf(builder, "0x%016x", midr_at_revision(midr, first));
	if (range.end != PAST_LAST_REVISION)
		about[MODEL_END_REVISION] = revision_name(builder, range.end);
	if (!newest)
		about[ROW_NAME] = builder_printf(builder, "%s-%s", about[ROW_NAME],
						 revision_name(builder, first));
}

void assign_arm_revision_ranges(struct catalog_builder *builder)
{
	vector_for_each(model, &builder->models)
		if ((*model)->specified_midr)
			assign_revision_range(builder, *model);
}

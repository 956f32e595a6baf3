/* From one object of the schema to rows. */
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/compile/keys.h"
#include "catalog/compile/sources.h"
#include "machine/cpu_id.h"

static void add_row(const struct catalog_object *object, enum table_kind kind,
		    const struct catalog_row *row)
{
	builder_add_row(object->origin.builder, object->origin.model, kind, row);
}

static void omit_value(const struct catalog_object *object, enum key key, const char *what,
		       const char *fix)
{
	builder_omit(&object->origin, "bad-value", fix,
		     "%s '%.80s' is not understood: %s is left out", key_spelling(key),
		     object->value[key], what);
}

static bool has_key(const struct catalog_object *object, enum key key)
{
	if (!object->value[key])
		builder_omit(&object->origin, "missing-key",
			     builder_printf(object->origin.builder, "add %s", key_spelling(key)),
			     "it has no %s: the entry is left out", key_spelling(key));
	return object->value[key];
}

/* "0,5MB" would be read as a scale of 0. */
static bool scale_is_clear(const struct catalog_object *object)
{
	const char *unit;
	double scale = catalog_scale(object->value[KEY_ScaleUnit], &unit);

	if (scale != 0 && scale - scale == 0 && *unit != ',' && *unit != '.')
		return true;
	omit_value(object, KEY_ScaleUnit, "the entry",
		   "write a number with a decimal point and then the unit, as in 0.5MB or 100%");
	return false;
}

static const char *topic_of(struct catalog_builder *builder, const char *file)
{
	struct buffer topic = { 0 };

	for (const char *name = path_base(file); *name && !name_equal(name, ".json"); name++)
		buffer_putc(&topic, *name == '-' ? ' ' : *name);
	return builder_take(builder, &topic);
}

static const char *alternative_codes(const struct catalog_object *object)
{
	struct catalog_builder *builder = object->origin.builder;
	string_list codes = builder_split(builder, object->value[KEY_AlternativeCodes], ";,");
	struct buffer list = { 0 };
	uint64_t code;

	vector_for_each(text, &codes)
		if (text_to_u64(*text, &code))
			buffer_printf(&list, "%s%s", list.length ? ";" : "", *text);
		else
			omit_value(object, KEY_AlternativeCodes, "that code", "write numbers");
	return builder_take(builder, &list);
}

static void add_event(const struct catalog_object *object, const struct catalog_row *standard)
{
	struct catalog_builder *builder = object->origin.builder;
	struct catalog_row row = standard ? *standard : (struct catalog_row){ 0 };

	object_fill(object, OF_EVENT, &row);
	row.field[EVENT_TERMS] = object_terms(object, row.field[EVENT_TERMS]);
	row.field[EVENT_TOPIC] = topic_of(builder, object->origin.file);
	if (object->value[KEY_AlternativeCodes])
		row.field[EVENT_ALTERNATIVE_CODES] = alternative_codes(object);
	if (object->value[KEY_Errata] && !row.field[EVENT_CAVEAT])
		row.field[EVENT_LONG_DESCRIPTION] = builder_printf(
			builder, "%s%sErrata: %s.",
			row.field[EVENT_LONG_DESCRIPTION] ? row.field[EVENT_LONG_DESCRIPTION] : "",
			row.field[EVENT_LONG_DESCRIPTION] ? " " : "", object->value[KEY_Errata]);
	if (row.field[EVENT_TERMS] && scale_is_clear(object))
		add_row(object, TABLE_EVENTS, &row);
}

static void read_range(const struct catalog_object *object, struct catalog_row *row)
{
	const char *range = object->value[KEY_Range], *middle = strchr(range, ';');
	const char *low = NULL, *high = NULL;
	double low_value, high_value;

	if (middle && middle > range)
		low = builder_printf(object->origin.builder, "%.*s", (int)(middle - range), range);
	if (middle && middle[1])
		high = middle + 1;
	if (!middle || (low && !text_to_double(low, &low_value)) ||
	    (high && !text_to_double(high, &high_value)) ||
	    (low && high && low_value > high_value)) {
		omit_value(object, KEY_Range, "the range",
			   "write [LOW, HIGH], null for an open end");
		return;
	}
	row->field[METRIC_LOW] = low;
	row->field[METRIC_HIGH] = high;
}

static const char *group_list(const struct catalog_object *object)
{
	struct catalog_builder *builder = object->origin.builder;
	string_list groups = builder_split(builder, object->value[KEY_MetricGroup], ";,");
	struct buffer list = { 0 };

	vector_for_each(group, &groups)
		buffer_printf(&list, "%s%s", list.length ? ";" : "", *group);
	return builder_take(builder, &list);
}

static void add_metric(const struct catalog_object *object, const struct catalog_row *standard)
{
	struct catalog_row row =
		standard ? *standard
			 : (struct catalog_row){ .field[ROW_NAME] = object->origin.name };

	if ((!standard && !has_key(object, KEY_MetricExpr)) || !scale_is_clear(object))
		return;
	row.field[METRIC_PLACE] = NULL;
	object_fill(object, OF_METRIC, &row);
	if (object->value[KEY_MetricGroup])
		row.field[METRIC_GROUPS] = group_list(object);
	if (object->value[KEY_Range])
		read_range(object, &row);
	if (object->value[KEY_MetricConstraint] &&
	    !name_in_list(row.field[METRIC_CONSTRAINT],
			  "NO_GROUP_EVENTS;NO_GROUP_EVENTS_NMI;NO_GROUP_EVENTS_SMT;NO_NMI_WATCHDOG;"
			  "NO_THRESHOLD_AND_NMI",
			  ';')) {
		omit_value(object, KEY_MetricConstraint, "the key",
			   "write NO_GROUP_EVENTS, NO_GROUP_EVENTS_NMI or NO_GROUP_EVENTS_SMT");
		row.field[METRIC_CONSTRAINT] = NULL;
	}
	add_row(object, TABLE_METRICS, &row);
}

static void add_core(const struct catalog_object *object)
{
	string_list ids = builder_split(object->origin.builder, object->value[KEY_CpuIds], ";");
	struct model_builder *model = object->origin.model;

	if (model->about.field[MODEL_CORE_NAME]) {
		builder_omit(&object->origin, "duplicate", "give each core a folder of its own",
			     "the folder already describes %s: this core is left out",
			     model->about.field[MODEL_CORE_NAME]);
		return;
	}
	object_fill(object, OF_CORE, &model->about);
	model->about.field[MODEL_ROLE] = ROLE_CPU;
	if (!model->about.field[MODEL_ARCH] && ids.count)
		model->about.field[MODEL_ARCH] = pattern_arch(ids.items[0]);
	model->extends = object->value[KEY_Extends];
	model->includes = object->value[KEY_Includes];
}

static void add_erratum(const struct catalog_object *object)
{
	struct catalog_row row = { .field[ERRATUM_FIRST_REVISION] = "r0p0" };
	unsigned revision;

	for (enum key key = KEY_FirstRevision; key <= KEY_FixedRevision; key++)
		if (object->value[key] && !revision_parse(object->value[key], &revision)) {
			omit_value(object, key, "the erratum", "write a revision such as r0p3");
			return;
		}
	object_fill(object, OF_ERRATUM, &row);
	add_row(object, TABLE_ERRATA, &row);
}

static void add_identity(const struct catalog_object *object)
{
	const char *relation = object->value[KEY_Relation];
	struct catalog_row row = { .field[IDENTITY_AT_MOST] =
					   name_equal(relation, "at-most") ? "1" : NULL };
	double tolerance;

	if (!has_key(object, KEY_Parts) || !has_key(object, KEY_Whole))
		return;
	object_fill(object, OF_IDENTITY, &row);
	if (relation && !name_in_list(relation, "sum;at-most", ';'))
		omit_value(object, KEY_Relation, "the identity", "write sum or at-most");
	else if (object->value[KEY_Tolerance] &&
		 (!text_to_double(object->value[KEY_Tolerance], &tolerance) || tolerance < 0))
		omit_value(object, KEY_Tolerance, "the identity", "write a share, such as 0.02");
	else
		add_row(object, TABLE_IDENTITIES, &row);
}

static void add_plain_row(const struct catalog_object *object, enum table_kind kind)
{
	struct catalog_row row = { .field[ROW_NAME] = "counters" };

	row.field[COUNTERS_GENERAL] = object->value[KEY_CountersNumGeneric];
	row.field[COUNTERS_FIXED] = object->value[KEY_CountersNumFixed];
	object_fill(object, OF_GROUP, &row);
	add_row(object, kind, &row);
}

/* Either may be NULL. Where both have the name, the object's own keys say which it means. */
static bool add_like(const struct catalog_object *object, const struct catalog_row *event,
		     const struct catalog_row *metric)
{
	bool wants_metric = object->value[KEY_MetricExpr] || object->value[KEY_MetricName] ||
			    object->value[KEY_MetricGroup];

	if (metric && (wants_metric || !event))
		add_metric(object, metric);
	else if (event)
		add_event(object, event);
	return event || metric;
}

/* A user's file serves every CPU, but a standard event only its own architecture. */
static struct model_builder *twin_for(const struct entry_origin *origin, const char *arch)
{
	const char *name = origin->model->about.field[ROW_NAME];

	if (!arch || origin->model->about.field[MODEL_ARCH])
		return origin->model;
	vector_for_each(model, &origin->builder->models)
		if (!(*model)->hidden && text_equal((*model)->about.field[ROW_NAME], name) &&
		    text_equal((*model)->about.field[MODEL_ARCH], arch))
			return *model;
	return builder_add_model(origin->builder, name, arch, ROLE_SHARED);
}

static bool find_in_base(const struct catalog_model *model, enum table_kind kind, const char *name,
			 struct catalog_row *row)
{
	struct catalog_table table = image_table(model->catalog, model->index, kind);
	size_t first;

	return image_find(model->catalog, table, name, &first) &&
	       image_row(model->catalog, table, first, row->field);
}

static bool add_from_base(const struct catalog_object *object, bool common)
{
	const char *name = object->value[KEY_ArchStdEvent];
	const char *arch = object->origin.model->about.field[MODEL_ARCH];
	const struct catalog *base = object->origin.builder->base;
	struct catalog_object placed = *object;
	struct catalog_row event, metric;
	struct catalog_model model;
	bool found = false;

	for (size_t i = 0; base && catalog_model_at(base, i, &model); i++) {
		bool is_standard = catalog_model_role(&model) == CATALOG_STANDARD &&
				   (!arch || text_equal(arch, model.arch));
		bool fits = common ? !model.arch : is_standard;
		bool has_event = fits && find_in_base(&model, TABLE_EVENTS, name, &event);
		bool has_metric = fits && find_in_base(&model, TABLE_METRICS, name, &metric);

		if (!has_event && !has_metric)
			continue;
		placed.origin.model = twin_for(&object->origin, model.arch);
		found = add_like(&placed, has_event ? &event : NULL, has_metric ? &metric : NULL);
	}
	return found;
}

static void add_standard_entry(const struct catalog_object *object)
{
	struct catalog_builder *builder = object->origin.builder;
	const char *name = object->value[KEY_ArchStdEvent];

	for (struct model_builder *from = object->origin.model->standard; from;
	     from = from->standard)
		if (add_like(object, builder_find(builder, from, TABLE_EVENTS, name),
			     builder_find(builder, from, TABLE_METRICS, name)))
			return;
	if (add_from_base(object, false) || add_from_base(object, true))
		return;
	if (object->value[KEY_MetricExpr]) {
		builder_flag(
			&object->origin, "unknown-name", "write MetricName for ArchStdEvent",
			"no standard metric has this name, so it gets no groups or unit from one");
		add_metric(object, NULL);
		return;
	}
	builder_omit(&object->origin, "unknown-name",
		     "check the spelling, and keep the folder beside its architecture's JSON files",
		     "no standard event or metric has this name: the entry is left out");
}

static void add_object(const struct catalog_object *object)
{
	const char *const *value = object->value;

	if (value[KEY_ArchStdEvent]) {
		add_standard_entry(object);
	} else if (value[KEY_EventName] || value[KEY_MetricName]) {
		if (value[KEY_EventName])
			add_event(object, NULL);
		if (value[KEY_MetricName])
			add_metric(object, NULL);
	} else if (value[KEY_CoreName]) {
		add_core(object);
	} else if (value[KEY_ErratumName]) {
		add_erratum(object);
	} else if (value[KEY_IdentityName]) {
		add_identity(object);
	} else if (value[KEY_GroupName] || value[KEY_CountersNumGeneric]) {
		add_plain_row(object, value[KEY_GroupName] ? TABLE_GROUPS : TABLE_COUNTERS);
	} else {
		builder_omit(&object->origin, "missing-key", "add EventName or MetricName",
			     "it has no name: the entry is left out");
	}
}

void add_json_object(const struct entry_origin *origin, json_t *json)
{
	struct catalog_object object = { .origin = *origin };

	if (json_object_size(json) && object_read(&object, json))
		add_object(&object);
}

void add_imported_object(struct catalog_object *object)
{
	if (object_accept(object))
		add_object(object);
}

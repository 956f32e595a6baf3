/* From one object of the schema to rows. */
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/compile/keys.h"
#include "catalog/compile/sources.h"
#include "machine/cpu_id.h"

struct key_column {
	enum key key;
	unsigned column;
};

static void fill(struct catalog_row *row, const struct catalog_object *object,
		 const struct key_column *columns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (object->value[columns[i].key])
			row->field[columns[i].column] = object->value[columns[i].key];
	if (object->value[KEY_BriefDescription])
		row->field[ROW_DESCRIPTION] = object->value[KEY_BriefDescription];
	if (object->value[KEY_Unit])
		row->field[ROW_PMU] = unit_pmu(object->origin.builder, object->value[KEY_Unit]);
	row->field[ROW_FILE] = object->origin.file;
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
	const char *slash = strrchr(file, '/');
	const char *name = slash ? slash + 1 : file;
	struct buffer topic = { 0 };

	for (; *name && !name_equal(name, ".json"); name++)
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
	static const struct key_column columns[] = {
		{ KEY_EventName, ROW_NAME },
		{ KEY_Compat, EVENT_COMPAT },
		{ KEY_Aliases, EVENT_ALIASES },
		{ KEY_PublicDescription, EVENT_LONG_DESCRIPTION },
		{ KEY_Definition, EVENT_DEFINITION },
		{ KEY_Caveat, EVENT_CAVEAT },
		{ KEY_ScaleUnit, EVENT_SCALE_UNIT },
		{ KEY_Counter, EVENT_COUNTERS },
		{ KEY_PerPkg, EVENT_PER_PACKAGE },
		{ KEY_Deprecated, EVENT_DEPRECATED },
		{ KEY_RetirementLatencyMean, EVENT_RETIREMENT_LATENCY },
	};
	struct catalog_builder *builder = object->origin.builder;
	struct catalog_row row = standard ? *standard : (struct catalog_row){ 0 };

	fill(&row, object, columns, ARRAY_SIZE(columns));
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
		builder_add_row(builder, object->origin.model, TABLE_EVENTS, &row);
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
	static const struct key_column columns[] = {
		{ KEY_MetricName, ROW_NAME },
		{ KEY_Compat, METRIC_COMPAT },
		{ KEY_MetricExpr, METRIC_FORMULA },
		{ KEY_MetricThreshold, METRIC_THRESHOLD },
		{ KEY_MetricConstraint, METRIC_CONSTRAINT },
		{ KEY_PublicDescription, METRIC_LONG_DESCRIPTION },
		{ KEY_ScaleUnit, METRIC_SCALE_UNIT },
		{ KEY_TopdownParent, METRIC_PARENT },
		{ KEY_TopdownUseful, METRIC_USEFUL },
		{ KEY_Advice, METRIC_ADVICE },
		{ KEY_NextGroups, METRIC_NEXT_GROUPS },
		{ KEY_Locate, METRIC_LOCATE },
		{ KEY_Caveat, METRIC_CAVEAT },
		{ KEY_Aliases, METRIC_ALIASES },
	};
	struct catalog_row row = standard ? *standard : (struct catalog_row){ 0 };

	if ((!standard && !has_key(object, KEY_MetricExpr)) || !scale_is_clear(object))
		return;
	row.field[ROW_NAME] = standard ? row.field[ROW_NAME] : object->origin.name;
	row.field[METRIC_PLACE] = NULL;
	fill(&row, object, columns, ARRAY_SIZE(columns));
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
	builder_add_row(object->origin.builder, object->origin.model, TABLE_METRICS, &row);
}

static const char *ids_arch(struct catalog_builder *builder, const char *list)
{
	string_list ids = builder_split(builder, list, ";");

	return ids.count ? pattern_arch(ids.items[0]) : NULL;
}

static void add_core(const struct catalog_object *object)
{
	static const struct key_column columns[] = {
		{ KEY_CoreName, MODEL_CORE_NAME },
		{ KEY_CoreName, ROW_NAME },
		{ KEY_CoreAliases, MODEL_ALIASES },
		{ KEY_CpuIds, MODEL_CPU_IDS },
		{ KEY_CpuIdAliases, MODEL_CPU_ID_ALIASES },
		{ KEY_ExampleCpuId, MODEL_EXAMPLE_CPU_ID },
		{ KEY_Generic, MODEL_GENERIC },
		{ KEY_IdsInLinux, MODEL_IDS_IN_LINUX },
		{ KEY_Family, MODEL_FAMILY },
		{ KEY_Counters, MODEL_COUNTERS },
		{ KEY_FixedCounters, MODEL_FIXED_COUNTERS },
		{ KEY_CountersWithoutSmt, MODEL_COUNTERS_WITHOUT_SMT },
		{ KEY_CounterLimits, MODEL_COUNTER_LIMITS },
		{ KEY_Slots, MODEL_SLOTS },
		{ KEY_PmuName, MODEL_PMU_NAME },
		{ KEY_PmuNames, MODEL_PMU_NAMES },
		{ KEY_PmuFormats, MODEL_PMU_FORMATS },
		{ KEY_CompleteEvents, MODEL_COMPLETE_EVENTS },
		{ KEY_GenericEvents, MODEL_GENERIC_EVENTS },
		{ KEY_GenericStandIns, MODEL_GENERIC_STAND_INS },
	};
	struct model_builder *model = object->origin.model;

	if (model->about.field[MODEL_CORE_NAME]) {
		builder_omit(&object->origin, "duplicate", "give each core a folder of its own",
			     "the folder already describes %s: this core is left out",
			     model->about.field[MODEL_CORE_NAME]);
		return;
	}
	fill(&model->about, object, columns, ARRAY_SIZE(columns));
	model->about.field[MODEL_ROLE] = ROLE_CPU;
	if (!model->about.field[MODEL_ARCH] && object->value[KEY_CpuIds])
		model->about.field[MODEL_ARCH] =
			ids_arch(object->origin.builder, object->value[KEY_CpuIds]);
	model->extends = object->value[KEY_Extends];
	model->includes = object->value[KEY_Includes];
}

static void add_erratum(const struct catalog_object *object)
{
	static const struct key_column columns[] = {
		{ KEY_ErratumName, ROW_NAME },
		{ KEY_FirstRevision, ERRATUM_FIRST_REVISION },
		{ KEY_FixedRevision, ERRATUM_FIXED_REVISION },
		{ KEY_Distorts, ERRATUM_DISTORTS },
	};
	struct catalog_row row = { .field[ERRATUM_FIRST_REVISION] = "r0p0" };
	unsigned revision;

	for (enum key key = KEY_FirstRevision; key <= KEY_FixedRevision; key++)
		if (object->value[key] && !revision_parse(object->value[key], &revision)) {
			omit_value(object, key, "the erratum", "write a revision such as r0p3");
			return;
		}
	fill(&row, object, columns, ARRAY_SIZE(columns));
	builder_add_row(object->origin.builder, object->origin.model, TABLE_ERRATA, &row);
}

static void add_identity(const struct catalog_object *object)
{
	static const struct key_column columns[] = {
		{ KEY_IdentityName, ROW_NAME },
		{ KEY_Parts, IDENTITY_PARTS },
		{ KEY_Whole, IDENTITY_WHOLE },
		{ KEY_Tolerance, IDENTITY_TOLERANCE },
	};
	const char *relation = object->value[KEY_Relation];
	struct catalog_row row = { .field[IDENTITY_AT_MOST] =
					   name_equal(relation, "at-most") ? "1" : NULL };
	double tolerance;

	if (!has_key(object, KEY_Parts) || !has_key(object, KEY_Whole))
		return;
	fill(&row, object, columns, ARRAY_SIZE(columns));
	if (relation && !name_in_list(relation, "sum;at-most", ';'))
		omit_value(object, KEY_Relation, "the identity", "write sum or at-most");
	else if (object->value[KEY_Tolerance] &&
		 (!text_to_double(object->value[KEY_Tolerance], &tolerance) || tolerance < 0))
		omit_value(object, KEY_Tolerance, "the identity", "write a share, such as 0.02");
	else
		builder_add_row(object->origin.builder, object->origin.model, TABLE_IDENTITIES,
				&row);
}

static void add_plain_row(const struct catalog_object *object, enum table_kind kind)
{
	static const struct key_column columns[] = {
		{ KEY_GroupName, ROW_NAME },
		{ KEY_CountersNumGeneric, COUNTERS_GENERAL },
		{ KEY_CountersNumFixed, COUNTERS_FIXED },
	};
	struct catalog_row row = { .field[ROW_NAME] = "counters" };

	fill(&row, object, columns, ARRAY_SIZE(columns));
	builder_add_row(object->origin.builder, object->origin.model, kind, &row);
}

/* Follows a chain of standard models. The object's own keys say which kind it wants first. */
static bool add_from_standard(const struct catalog_object *object, struct model_builder *standard)
{
	const char *name = object->value[KEY_ArchStdEvent];
	bool wants_metric = object->value[KEY_MetricExpr] || object->value[KEY_MetricName] ||
			    object->value[KEY_MetricGroup];

	for (; standard; standard = standard->standard) {
		struct catalog_row *event =
			builder_find(object->origin.builder, standard, TABLE_EVENTS, name);
		struct catalog_row *metric =
			builder_find(object->origin.builder, standard, TABLE_METRICS, name);

		if (metric && (wants_metric || !event))
			add_metric(object, metric);
		else if (event)
			add_event(object, event);
		if (event || metric)
			return true;
	}
	return false;
}

static struct model_builder *find_model(struct catalog_builder *builder, const char *name,
					const char *arch, bool hidden)
{
	vector_for_each(model, &builder->models)
		if ((*model)->hidden == hidden &&
		    text_equal((*model)->about.field[ROW_NAME], name) &&
		    text_equal((*model)->about.field[MODEL_ARCH], arch))
			return *model;
	return NULL;
}

/* A user's file serves every CPU, but a standard event only its own architecture. */
static struct model_builder *twin_for(const struct entry_origin *origin, const char *arch)
{
	const char *name = origin->model->about.field[ROW_NAME];
	struct model_builder *twin;

	if (!arch || origin->model->about.field[MODEL_ARCH])
		return origin->model;
	twin = find_model(origin->builder, name, arch, false);
	return twin ? twin : builder_add_model(origin->builder, name, arch, ROLE_SHARED);
}

static bool add_from_base(const struct catalog_object *object, bool common)
{
	const char *name = object->value[KEY_ArchStdEvent];
	const char *arch = object->origin.model->about.field[MODEL_ARCH];
	struct catalog_builder *builder = object->origin.builder;
	struct catalog_model model;
	bool found = false;

	for (size_t i = 0; builder->base && catalog_model_at(builder->base, i, &model); i++) {
		struct catalog_object placed = *object;
		struct catalog_row row;
		size_t first;

		if (common ? model.arch != NULL
			   : catalog_model_role(&model) != CATALOG_STANDARD ||
				     (arch && !text_equal(arch, model.arch)))
			continue;
		for (int pass = 0; pass < 2; pass++) {
			bool is_metric = (pass == 0) == (object->value[KEY_MetricExpr] != NULL);
			struct catalog_table table =
				image_table(builder->base, model.index,
					    is_metric ? TABLE_METRICS : TABLE_EVENTS);

			if (!image_find(builder->base, table, name, &first))
				continue;
			image_row(builder->base, table, first, row.field);
			placed.origin.model = twin_for(&object->origin, model.arch);
			(is_metric ? add_metric : add_event)(&placed, &row);
			found = true;
			break;
		}
	}
	return found;
}

static void add_standard_entry(const struct catalog_object *object)
{
	if (add_from_standard(object, object->origin.model->standard) ||
	    add_from_base(object, false) || add_from_base(object, true))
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

void add_object(const struct entry_origin *origin, json_t *json)
{
	struct catalog_object object = { .origin = *origin };

	if (!object_read(&object, json))
		return;
	if (object.value[KEY_ArchStdEvent]) {
		add_standard_entry(&object);
	} else if (object.value[KEY_EventName] || object.value[KEY_MetricName]) {
		if (object.value[KEY_EventName])
			add_event(&object, NULL);
		if (object.value[KEY_MetricName])
			add_metric(&object, NULL);
	} else if (object.value[KEY_CoreName]) {
		add_core(&object);
	} else if (object.value[KEY_ErratumName]) {
		add_erratum(&object);
	} else if (object.value[KEY_IdentityName]) {
		add_identity(&object);
	} else if (object.value[KEY_GroupName]) {
		add_plain_row(&object, TABLE_GROUPS);
	} else if (object.value[KEY_CountersNumGeneric]) {
		add_plain_row(&object, TABLE_COUNTERS);
	} else if (json_object_size(json)) {
		builder_omit(&object.origin, "missing-key", "add EventName or MetricName",
			     "it has no name: the entry is left out");
	}
}

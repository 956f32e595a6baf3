/* The entries of one model. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/image.h"

#define DEFAULT_TOLERANCE 0.02

static struct catalog_table table_of(const struct catalog_model *model, enum table_kind kind)
{
	return image_table(model->catalog, model->index, kind);
}

static bool read_row(const struct catalog_model *model, enum table_kind kind, size_t index,
		     const char *row[WIDEST_ROW])
{
	return image_row(model->catalog, table_of(model, kind), index, row);
}

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

static double real_or(const char *text, double absent)
{
	double value;

	return text && text_to_double(text, &value) ? value : absent;
}

static unsigned count_or_zero(const char *text)
{
	uint64_t value;

	return text && text_to_u64(text, &value) && value <= UINT8_MAX ? (unsigned)value : 0;
}

bool catalog_core(const struct catalog_model *model, struct catalog_core *out)
{
	const char *row[WIDEST_ROW];

	if (!image_row(model->catalog, model->catalog->models, model->index, row) ||
	    !row[MODEL_CORE_NAME])
		return false;
	*out = (struct catalog_core){
		.name = row[MODEL_CORE_NAME],
		.file = row[ROW_FILE],
		.aliases = row[MODEL_ALIASES],
		.description = row[ROW_DESCRIPTION],
		.cpu_id_aliases = row[MODEL_CPU_ID_ALIASES],
		.example_cpu_id = row[MODEL_EXAMPLE_CPU_ID],
		.unit = row[ROW_PMU],
		.family = row[MODEL_FAMILY],
		.counters = count_or_zero(row[MODEL_COUNTERS]),
		.fixed_counters = count_or_zero(row[MODEL_FIXED_COUNTERS]),
		.counters_without_smt = count_or_zero(row[MODEL_COUNTERS_WITHOUT_SMT]),
		.counter_limits = row[MODEL_COUNTER_LIMITS],
		.ids_in_linux = row[MODEL_IDS_IN_LINUX],
		.slots = count_or_zero(row[MODEL_SLOTS]),
		.pmu_name = row[MODEL_PMU_NAME],
		.pmu_names = row[MODEL_PMU_NAMES],
		.pmu_formats = row[MODEL_PMU_FORMATS],
		.generic_events = row[MODEL_GENERIC_EVENTS],
		.generic_stand_ins = row[MODEL_GENERIC_STAND_INS],
		.generic = row[MODEL_GENERIC],
		.complete_events = row[MODEL_COMPLETE_EVENTS],
	};
	return true;
}

bool catalog_event_at(const struct catalog_model *model, size_t index, struct catalog_event *out)
{
	const char *row[WIDEST_ROW];

	if (!read_row(model, TABLE_EVENTS, index, row))
		return false;
	*out = (struct catalog_event){
		.model = *model,
		.name = row[ROW_NAME],
		.aliases = row[EVENT_ALIASES],
		.file = row[ROW_FILE],
		.topic = row[EVENT_TOPIC],
		.pmu = row[ROW_PMU],
		.terms = or_empty(row[EVENT_TERMS]),
		.description = row[ROW_DESCRIPTION],
		.long_description = row[EVENT_LONG_DESCRIPTION],
		.definition = row[EVENT_DEFINITION],
		.caveat = row[EVENT_CAVEAT],
		.scale_unit = row[EVENT_SCALE_UNIT],
		.compat = row[EVENT_COMPAT],
		.counters = row[EVENT_COUNTERS],
		.alternative_codes = row[EVENT_ALTERNATIVE_CODES],
		.per_package = row[EVENT_PER_PACKAGE],
		.deprecated = row[EVENT_DEPRECATED],
	};
	return true;
}

bool catalog_metric_at(const struct catalog_model *model, size_t index, struct catalog_metric *out)
{
	const char *row[WIDEST_ROW];

	if (!read_row(model, TABLE_METRICS, index, row))
		return false;
	*out = (struct catalog_metric){
		.model = *model,
		.name = row[ROW_NAME],
		.file = row[ROW_FILE],
		.pmu = row[ROW_PMU],
		.formula = or_empty(row[METRIC_FORMULA]),
		.threshold = row[METRIC_THRESHOLD],
		.groups = row[METRIC_GROUPS],
		.constraint = row[METRIC_CONSTRAINT],
		.description = row[ROW_DESCRIPTION],
		.long_description = row[METRIC_LONG_DESCRIPTION],
		.scale_unit = row[METRIC_SCALE_UNIT],
		.compat = row[METRIC_COMPAT],
		.low = real_or(row[METRIC_LOW], -INFINITY),
		.high = real_or(row[METRIC_HIGH], INFINITY),
		.parent = row[METRIC_PARENT],
		.advice = row[METRIC_ADVICE],
		.next_groups = row[METRIC_NEXT_GROUPS],
		.locate = row[METRIC_LOCATE],
		.caveat = row[METRIC_CAVEAT],
		.useful = row[METRIC_USEFUL],
		.place = row[METRIC_PLACE] ? strtoul(row[METRIC_PLACE], NULL, 10) : 0,
	};
	return true;
}

bool catalog_erratum_at(const struct catalog_model *model, size_t index,
			struct catalog_erratum *out)
{
	const char *row[WIDEST_ROW];

	if (!read_row(model, TABLE_ERRATA, index, row))
		return false;
	*out = (struct catalog_erratum){
		.name = row[ROW_NAME],
		.file = row[ROW_FILE],
		.description = row[ROW_DESCRIPTION],
		.first_revision = row[ERRATUM_FIRST_REVISION],
		.fixed_revision = row[ERRATUM_FIXED_REVISION],
		.distorts = row[ERRATUM_DISTORTS],
	};
	return true;
}

bool catalog_identity_at(const struct catalog_model *model, size_t index,
			 struct catalog_identity *out)
{
	const char *row[WIDEST_ROW];

	if (!read_row(model, TABLE_IDENTITIES, index, row))
		return false;
	*out = (struct catalog_identity){
		.name = row[ROW_NAME],
		.file = row[ROW_FILE],
		.parts = or_empty(row[IDENTITY_PARTS]),
		.whole = or_empty(row[IDENTITY_WHOLE]),
		.at_most = row[IDENTITY_AT_MOST],
		.tolerance = real_or(row[IDENTITY_TOLERANCE], DEFAULT_TOLERANCE),
	};
	return true;
}

bool catalog_group_at(const struct catalog_model *model, size_t index, struct catalog_group *out)
{
	const char *row[WIDEST_ROW];

	if (!read_row(model, TABLE_GROUPS, index, row))
		return false;
	*out = (struct catalog_group){ row[ROW_NAME], row[ROW_DESCRIPTION] };
	return true;
}

bool catalog_defect_at(const struct catalog_model *model, size_t index, struct catalog_defect *out)
{
	const char *row[WIDEST_ROW];

	if (!read_row(model, TABLE_DEFECTS, index, row))
		return false;
	*out = (struct catalog_defect){
		.rule = row[DEFECT_RULE],
		.file = or_empty(row[ROW_FILE]),
		.name = row[ROW_NAME],
		.cause = or_empty(row[ROW_DESCRIPTION]),
		.fix = or_empty(row[DEFECT_FIX]),
		.left_out = row[DEFECT_LEFT_OUT],
	};
	return true;
}

bool catalog_counters(const struct catalog_model *model, const char *pmu, unsigned *general,
		      unsigned *fixed)
{
	const char *row[WIDEST_ROW];

	image_row(model->catalog, model->catalog->models, model->index, row);
	if (!pmu && !row[MODEL_CORE_NAME] && row[MODEL_COUNTERS]) {
		*general = count_or_zero(row[MODEL_COUNTERS]);
		*fixed = count_or_zero(row[MODEL_FIXED_COUNTERS]);
		return true;
	}
	for (size_t i = 0; read_row(model, TABLE_COUNTERS, i, row); i++)
		if (name_equal(row[ROW_PMU], pmu)) {
			*general = count_or_zero(row[COUNTERS_GENERAL]);
			*fixed = count_or_zero(row[COUNTERS_FIXED]);
			return true;
		}
	return false;
}

size_t catalog_event_count(const struct catalog_model *model)
{
	return table_of(model, TABLE_EVENTS).count;
}

size_t catalog_metric_count(const struct catalog_model *model)
{
	return table_of(model, TABLE_METRICS).count;
}

const char *catalog_metric_groups(const struct catalog_model *model, size_t index)
{
	return image_field(model->catalog, table_of(model, TABLE_METRICS), index, METRIC_GROUPS);
}

/* The index of the nth row with this name, or else with this alias. */
static bool find_row(const struct catalog_model *model, enum table_kind kind,
		     enum table_kind alias_kind, const char *name, size_t nth, size_t *index)
{
	const struct catalog *catalog = model->catalog;
	struct catalog_table table = table_of(model, kind);
	size_t first, count = image_find(catalog, table, name, &first);
	const char *alias[WIDEST_ROW];

	*index = first + nth;
	if (nth < count)
		return true;
	nth -= count;
	if (nth >= image_find(catalog, table_of(model, alias_kind), name, &first) ||
	    !read_row(model, alias_kind, first + nth, alias))
		return false;
	count = image_find(catalog, table, or_empty(alias[ALIAS_TARGET]), &first);
	for (*index = first; *index < first + count; ++*index)
		if (text_equal(image_field(catalog, table, *index, ROW_PMU), alias[ROW_PMU]))
			return true;
	return false;
}

bool catalog_find_event(const struct catalog_model *model, const char *name, size_t nth,
			struct catalog_event *out)
{
	size_t index;

	return find_row(model, TABLE_EVENTS, TABLE_ALIASES, name, nth, &index) &&
	       catalog_event_at(model, index, out);
}

bool catalog_find_metric(const struct catalog_model *model, const char *name, size_t nth,
			 struct catalog_metric *out)
{
	size_t index;

	return find_row(model, TABLE_METRICS, TABLE_METRIC_ALIASES, name, nth, &index) &&
	       catalog_metric_at(model, index, out);
}

double catalog_scale(const char *scale_unit, const char **unit)
{
	const char *end = "";
	double scale = 1;

	if (scale_unit) {
		/* strtod would read the start of "instructions" or "nanoseconds" as a number. */
		end = scale_unit;
		if (*scale_unit && strchr("0123456789.+-", *scale_unit))
			scale = text_scan_double(scale_unit, &end);
		if (end == scale_unit)
			scale = 1;
	}
	if (unit)
		*unit = end + strspn(end, " ");
	return scale;
}

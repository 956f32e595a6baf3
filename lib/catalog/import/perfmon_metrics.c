/* Intel's metrics, whose formulas are Python over aliases, in perf's formula language. */
#include <inttypes.h>

#include "base/text.h"
#include "catalog/import/import.h"

#define WORD_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define WORD_BYTES WORD_START "0123456789."

enum {
	LEVEL_LIMIT = 16
};

struct conversion {
	struct entry_origin origin;
	json_t *metrics, *metric;	    /* the file's, and the one in hand */
	struct names by_name;		    /* indexes `metrics`, by their legacy names too */
	const char *last_node[LEVEL_LIMIT]; /* at each level of the tree, in the file's order */
	const char *obstacle;		    /* what cannot be converted, or NULL */
};

static const char *look_up(const char *const (*pairs)[2], size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (name_equal(pairs[i][0], name))
			return pairs[i][1];
	return NULL;
}

static const char *text_of(const struct conversion *conversion, json_t *object, const char *key)
{
	return member_text(conversion->origin.builder, object, key);
}

static bool is_tma(const struct conversion *conversion)
{
	return name_equal(text_of(conversion, conversion->metric, "Category"), "TMA");
}

static void put_escaped(struct buffer *formula, const char *name)
{
	for (; *name; name++) {
		if (strchr("-,=", *name))
			buffer_putc(formula, '\\');
		buffer_putc(formula, *name);
	}
}

static const char *kernel_name(const char *name)
{
	static const char *const pairs[][2] = {
		{ "PERF_METRICS.RETIRING", "topdown-retiring" },
		{ "PERF_METRICS.BAD_SPECULATION", "topdown-bad-spec" },
		{ "PERF_METRICS.FRONTEND_BOUND", "topdown-fe-bound" },
		{ "PERF_METRICS.BACKEND_BOUND", "topdown-be-bound" },
		{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown-heavy-ops" },
		{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown-br-mispredict" },
		{ "PERF_METRICS.FETCH_LATENCY", "topdown-fetch-lat" },
		{ "PERF_METRICS.MEMORY_BOUND", "topdown-mem-bound" },
	};
	const char *own = look_up(pairs, ARRAY_SIZE(pairs), name);

	return own ? own : name;
}

/* ":c1" gives ",cmask=1". */
static bool put_term(struct buffer *terms, const char *suffix)
{
	static const char *const pairs[][2] = {
		{ "c", "cmask" },
		{ "e", "edge" },
		{ "i", "inv" },
		{ "eq", "eq" },
		{ "u", "umask" },
		{ "opc=", "filter_opc" },
		{ "tid=", "filter_tid" },
		{ "ocr_msr_val=", "offcore_rsp" },
		{ "filter1=", "config1" },
	};
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (!name_starts_with(suffix, pairs[i][0]) ||
		    !text_to_u64(suffix + strlen(pairs[i][0]), &value))
			continue;
		if (text_equal(pairs[i][1], "config1"))
			value <<= 32;
		buffer_printf(terms, value < 10 ? ",%s=%" PRIu64 : ",%s=0x%" PRIx64, pairs[i][1],
			      value);
		return true;
	}
	return false;
}

static const char *pmu_of(const struct conversion *conversion, const char *event)
{
	struct entry_origin origin = conversion->origin;
	const struct catalog_row *known =
		builder_find(origin.builder, origin.model, TABLE_EVENTS, event);

	if (!name_starts_with(event, "UNC_"))
		return origin.unit ? origin.unit : "cpu";
	if (known && known->field[ROW_PMU])
		return known->field[ROW_PMU];
	return name_starts_with(event, "UNC_C_") ? "uncore_cbox" : "uncore_cha";
}

static void put_event(struct conversion *conversion, struct buffer *formula, const char *spelling)
{
	struct catalog_builder *builder = conversion->origin.builder;
	string_list parts = builder_split(builder, spelling, ":");
	struct buffer terms = { 0 }, event = { 0 };
	const char *modifier = "", *name = parts.count ? kernel_name(parts.items[0]) : "", *text;
	bool one_unit = false;

	for (size_t i = 1; i < parts.count; i++)
		if (name_equal(parts.items[i], "SUP"))
			modifier = "k";
		else if (name_equal(parts.items[i], "USER"))
			modifier = "u";
		else if (name_equal(parts.items[i], "retire_latency"))
			modifier = "R";
		else if (name_equal(parts.items[i], "one_unit"))
			one_unit = true;
		else if (!name_equal(parts.items[i], "perf_metrics") &&
			 !put_term(&terms, parts.items[i]))
			conversion->obstacle = spelling;
	/* Intel reads these energy registers raw, and the kernel scales them. */
	if (!*name || name_starts_with(name, "FREERUN_"))
		conversion->obstacle = spelling;
	text = builder_take(builder, &terms);
	put_escaped(&event,
		    text ? builder_printf(builder, "%s@%s%s@%s", pmu_of(conversion, name), name,
					  text, modifier)
			 : builder_printf(builder, "%s%s%s", name, *modifier ? ":" : "", modifier));
	text = builder_take(builder, &event);
	if (text && one_unit)
		buffer_printf(formula, "(%s / source_count(%s))", text, text);
	else if (text)
		buffer_puts(formula, text);
}

static const char *find_alias(const struct conversion *conversion, json_t *list, const char *alias,
			      const char *key)
{
	json_t *entry;
	size_t index;

	json_array_foreach(list, index, entry)
		if (text_equal(json_string_value(json_object_get(entry, "Alias")), alias))
			return text_of(conversion, entry, key);
	return NULL;
}

static bool put_slice_count(struct conversion *conversion, struct buffer *formula)
{
	json_t *event;
	size_t index;

	json_array_foreach(json_object_get(conversion->metric, "Events"), index, event) {
		const char *name = text_of(conversion, event, "Name");

		if (name && name_starts_with(name, "UNC_C") && !strstr(name, "one_unit")) {
			buffer_puts(formula, "(source_count(");
			put_event(conversion, formula, name);
			buffer_puts(formula, ") / #num_packages)");
			return true;
		}
	}
	return false;
}

static void put_constant(struct conversion *conversion, struct buffer *formula, const char *name)
{
	static const char *const pairs[][2] = {
		{ "SYSTEM_TSC_FREQ", "#system_tsc_freq" },
		{ "SOCKET_COUNT", "#num_packages" },
		{ "CORES_PER_SOCKET", "(#num_cores / #num_packages)" },
		{ "HYPERTHREADING_ON", "#smt_on" },
		{ "THREADS_PER_CORE", "(2 if #smt_on else 1)" },
		{ "DURATIONTIMEINSECONDS", "duration_time" },
		{ "DURATIONTIMEINMILLISECONDS", "(duration_time * 1000)" },
		{ "system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online" },
	};
	const char *known = look_up(pairs, ARRAY_SIZE(pairs), name);
	double number;

	/* TMA's formulas mean the ticks of the whole run, and the others those of a second. */
	if (is_tma(conversion) && name_equal(name, "SYSTEM_TSC_FREQ"))
		known = "(#system_tsc_freq * duration_time)";
	if (known || text_to_double(name, &number))
		buffer_puts(formula, known ? known : name);
	else if (!name_equal(name, "CHAS_PER_SOCKET") || !put_slice_count(conversion, formula))
		conversion->obstacle = name;
}

/*
 * A retire latency is sampled, and we only count. Where the formula has a default for that case,
 * behind "ALIAS > = 0", the default is taken. Gives the length of that test.
 */
static size_t put_latency(struct conversion *conversion, struct buffer *formula, const char *event,
			  const char *alias, const char *rest)
{
	static const char test[] = " > = 0 ";
	struct catalog_builder *builder = conversion->origin.builder;

	if (text_starts_with(rest, test)) {
		buffer_puts(formula, "0 ");
		return strlen(test);
	}
	if (strstr(rest, builder_printf(builder, " %s%s", alias, test)))
		buffer_puts(formula, "NaN");
	else
		put_event(conversion, formula, event);
	return 0;
}

/* Gives how much of `rest`, the text after the word, it used too. */
static size_t put_word(struct conversion *conversion, struct buffer *formula, const char *word,
		       const char *rest)
{
	json_t *metric = conversion->metric;
	const char *event = find_alias(conversion, json_object_get(metric, "Events"), word, "Name");
	const char *constant =
		find_alias(conversion, json_object_get(metric, "Constants"), word, "Name");
	if (name_in_list(word, "if;else;min;max", ';'))
		buffer_puts(formula, word);
	else if (event && text_ends_with(event, ":retire_latency"))
		return put_latency(conversion, formula, event, word, rest);
	else if (event)
		put_event(conversion, formula, event);
	else
		put_constant(conversion, formula, constant ? constant : word);
	return 0;
}

static size_t put_threshold_word(struct conversion *conversion, struct buffer *formula,
				 const char *word, const char *rest)
{
	json_t *aliases = json_object_get(json_object_get(conversion->metric, "Threshold"),
					  "ThresholdMetrics");
	const char *legacy = find_alias(conversion, aliases, word, "Value");
	bool is_share = !legacy && text_starts_with(rest, "(%)");
	int index;

	/* A threshold that names a percentage outright compares it with a share of 1. */
	if (!legacy)
		legacy = builder_printf(conversion->origin.builder, "%s%s", word,
					is_share ? "(%)" : "");
	index = names_find(&conversion->by_name, legacy);
	if (index == NONE)
		conversion->obstacle = legacy;
	else
		buffer_printf(formula, is_share ? "(%s / 100)" : "%s",
			      text_of(conversion,
				      json_array_get(conversion->metrics, (size_t)index),
				      "MetricName"));
	return is_share ? strlen("(%)") : 0;
}

/* Gives the length of the token. */
static size_t put_other_token(struct conversion *conversion, struct buffer *formula,
			      const char *text)
{
	static const char *const pairs[][2] = {
		{ "#NA", "NaN" }, { "> =", ">=" }, { "< =", "<=" }, { "&&", "&" }, { "||", "|" },
	};
	size_t length = strspn(text, WORD_BYTES);

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (text_starts_with(text, pairs[i][0])) {
			buffer_puts(formula, pairs[i][1]);
			return strlen(pairs[i][0]);
		}
	if (!length && !strchr(" \t\r\n+-*/%()<>=,&|", *text))
		conversion->obstacle =
			*text == '[' ? "an index in brackets" : "an unknown operator";
	buffer_append(formula, text, length ? length : 1);
	return length ? length : 1;
}

static const char *convert(struct conversion *conversion, const char *text,
			   size_t (*put)(struct conversion *, struct buffer *, const char *,
					 const char *))
{
	struct catalog_builder *builder = conversion->origin.builder;
	struct buffer formula = { 0 };

	conversion->obstacle = NULL;
	while (text && *text && !conversion->obstacle) {
		size_t length = strspn(text, WORD_BYTES);

		if (strchr(WORD_START, *text))
			text += length + put(conversion, &formula,
					     builder_printf(builder, "%.*s", (int)length, text),
					     text + length);
		else
			text += put_other_token(conversion, &formula, text);
	}
	return builder_take(builder, &formula);
}

/* The file lists the tree depth first, so a node that names no parent still has its place. */
static const char *parent_in_tree(struct conversion *conversion, const char *level_text)
{
	const char *parent = text_of(conversion, conversion->metric, "ParentCategory");
	const char *name = conversion->origin.name;
	uint64_t level;

	/* Ratios and summaries of bottlenecks have level 1 too, but are outside the tree. */
	if (!is_tma(conversion) || name_starts_with(name, "Info_") ||
	    name_starts_with(name, "Bottleneck_") || !level_text ||
	    !text_to_u64(level_text, &level) || !level || level >= LEVEL_LIMIT)
		return parent;
	conversion->last_node[level] = name;
	if (parent || level == 1)
		return parent ? parent : "root";
	builder_flag(&conversion->origin, "missing-key", "add ParentCategory",
		     "it has level %s but no parent, so the file's order gives its place",
		     level_text);
	return conversion->last_node[level - 1];
}

static void describe_place(struct conversion *conversion, const char *value[KEY_COUNT])
{
	struct catalog_builder *builder = conversion->origin.builder;
	json_t *metric = conversion->metric;
	const char *groups = member_text(builder, metric, "MetricGroup");
	const char *level = member_text(builder, metric, "Level"), *name = conversion->origin.name;
	const char *parent = parent_in_tree(conversion, level);
	string_list locators =
		builder_split(builder, member_text(builder, metric, "LocateWith"), ";");

	if (parent && level)
		groups =
			builder_join(builder, groups, builder_printf(builder, "TopdownL%s", level));
	if (parent && !text_equal(parent, "root"))
		groups = builder_join(builder, groups, builder_printf(builder, "%s_group", parent));
	value[KEY_TopdownParent] = parent;
	value[KEY_MetricGroup] = groups;
	if (name_in_list(name, "Retiring;Light_Operations", ';'))
		value[KEY_TopdownUseful] = "1";
	if (locators.count && *locators.items[0] != '#')
		value[KEY_Locate] = locators.items[0];
	if (is_tma(conversion))
		value[KEY_Aliases] = builder_printf(builder, "tma_%s", name);
}

static void add_metric(struct conversion *conversion)
{
	struct catalog_object object = { .origin = conversion->origin };
	struct catalog_builder *builder = object.origin.builder;
	json_t *metric = conversion->metric, *threshold = json_object_get(metric, "Threshold");
	const char *measure = member_text(builder, metric, "UnitOfMeasure");
	const char **value = object.value;

	value[KEY_MetricExpr] =
		convert(conversion, member_text(builder, metric, "Formula"), put_word);
	if (conversion->obstacle) {
		builder_omit(&object.origin, NULL, "Linux's catalogue may have the metric",
			     "its formula needs %.120s, which perf's language lacks: the metric is "
			     "left out",
			     conversion->obstacle);
		return;
	}
	value[KEY_MetricThreshold] =
		convert(conversion, member_text(builder, threshold, "Formula"), put_threshold_word);
	if (conversion->obstacle) {
		builder_omit(&object.origin, "unknown-name", "name a metric of this file",
			     "its threshold needs %.120s: the threshold is left out",
			     conversion->obstacle);
		value[KEY_MetricThreshold] = NULL;
	}
	value[KEY_MetricName] = object.origin.name;
	value[KEY_Unit] = object.origin.unit;
	value[KEY_BriefDescription] = member_text(builder, metric, "BriefDescription");
	if (measure)
		value[KEY_ScaleUnit] = name_equal(measure, "percent")
					       ? "1%"
					       : builder_printf(builder, "1 %s", measure);
	describe_place(conversion, value);
	add_imported_object(&object);
}

void add_perfmon_metrics(const struct entry_origin *origin, json_t *metrics)
{
	struct conversion conversion = { .origin = *origin, .metrics = metrics };
	struct catalog_builder *builder = origin->builder;
	size_t index;

	json_array_foreach(metrics, index, conversion.metric) {
		const char *name = member_text(builder, conversion.metric, "MetricName");
		const char *legacy = member_text(builder, conversion.metric, "LegacyName");

		if (name)
			names_put(builder->arena, &conversion.by_name, name, (int)index);
		if (name && legacy)
			names_put(builder->arena, &conversion.by_name, legacy, (int)index);
	}
	json_array_foreach(metrics, index, conversion.metric) {
		conversion.origin.name = member_text(builder, conversion.metric, "MetricName");
		if (conversion.origin.name)
			add_metric(&conversion);
		else
			builder_omit(origin, "missing-key", "add MetricName",
				     "metric %zu has no name, and is left out", index + 1);
	}
}

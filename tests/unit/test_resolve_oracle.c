/* Compares -e strings and vendors' metrics with what perf 6.12 makes of them. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/text.h"
#include "harness.h"
#include "metrics/resolve.h"

static size_t split(char *line, char **fields, size_t most)
{
	size_t count = 0;

	line[strcspn(line, "\n")] = '\0';
	while (line && count < most)
		fields[count++] = strsep(&line, "\t");
	return count;
}

enum {
	STRING,
	INDEX,
	TYPE,
	CONFIG,
	CONFIG1,
	CONFIG2,
	EXCLUDE,
	PINNED,
	EXCLUSIVE,
	PRECISE,
	BP_TYPE,
	LEADER,
	UNIT,
	NAME,
	COLUMNS
};

/* Where perf is at fault or the design asks for more: what we give instead, for one column. */
static const struct difference {
	const char *string;
	int column;
	const char *ours;
} differences[] = {
	/* perf ORs a repeated term. */
	{ "cpu/event=1,event=2/", CONFIG, "0x2" },
	{ "cpu/mem-loads,ldlat=50/", CONFIG1, "0x32" },
	{ "cpu/ldlat=50,mem-loads/", CONFIG1, "0x32" },
	{ "mem-loads/ldlat=50/", CONFIG1, "0x32" },
	/* perf skips stray characters. */
	{ "cpu/event=-1/", INDEX, "error" },
	{ "{cycles,instructions", INDEX, "error" },
	/* In perf an unrelated modifier starts the counting of guests. */
	{ "cs/name=switches/k", EXCLUDE, "uhG" },
	{ "cycles:k", EXCLUDE, "uhG" },
	{ "cycles:h", EXCLUDE, "ukG" },
	{ "cycles:I", EXCLUDE, "IG" },
	{ "cycles:D", EXCLUDE, "G" },
	{ "cycles:e", EXCLUDE, "G" },
	{ "cycles:P", EXCLUDE, "G" },
	{ "cycles:S", EXCLUDE, "G" },
	{ "L1-dcache-loads:k", EXCLUDE, "uhG" },
	{ "cpu/event=0x3c/kD", EXCLUDE, "uhG" },
	{ "mem:0x1000:k", EXCLUDE, "uhG" },
	{ "instructions:D", EXCLUDE, "G" },
	{ "instructions:k", EXCLUDE, "uhG" },
	/* perf shortens these names, or keeps a blank. */
	{ "L1-dcache-loads:k", NAME, "L1-dcache-loads:k" },
	{ "mem:0x1000/8", NAME, "mem:0x1000/8" },
	{ "mem:0x1000/2:w", NAME, "mem:0x1000/2:w" },
	{ "mem:0x1000/1:w:u", NAME, "mem:0x1000/1:w:u" },
	{ "instructions", NAME, "instructions" },
	/* Names match in any letter case. */
	{ "INSTRUCTIONS", TYPE, "0" },
	{ "INSTRUCTIONS", CONFIG, "0x1" },
	{ "CPU-CYCLES", TYPE, "0" },
	{ "CPU-CYCLES", CONFIG, "0x0" },
};

/* perf refuses these for their letter case or an empty entry. */
#define ALSO_ACCEPTED                                                                            \
	"CYCLES Cycles TASK-CLOCK CS l1-dcache-loads llc-loads L1-DCACHE-LOADS cycles, ,cycles " \
	"cycles,,instructions"

static void apply_differences(const char *string, const char **fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(differences); i++)
		if (text_equal(differences[i].string, string))
			fields[differences[i].column] = differences[i].ours;
}

static const char *exclusions(const struct encoding *encoding)
{
	const char *text =
		arena_printf(test_arena, "%s%s%s%s%s%s", encoding->exclude_user ? "u" : "",
			     encoding->exclude_kernel ? "k" : "", encoding->exclude_hv ? "h" : "",
			     encoding->exclude_idle ? "I" : "", encoding->exclude_host ? "H" : "",
			     encoding->exclude_guest ? "G" : "");

	return *text ? text : "-";
}

/* perf opens a group's counters PMU by PMU, and the first on each PMU leads. */
static size_t opening_order(const struct selection *selection, size_t *order, size_t *leaders)
{
	const struct counter *counters = selection->counters.items;
	bool placed[16] = { 0 };
	size_t count = 0;

	ck_assert_uint_le(selection->counters.count, ARRAY_SIZE(placed));
	for (size_t i = 0; i < selection->counters.count; i++) {
		int group = selection->events.items[counters[i].event].user_group;
		size_t leader = count;

		for (size_t j = i; j < selection->counters.count; j++) {
			bool joins =
				group != NONE &&
				selection->events.items[counters[j].event].user_group == group &&
				(counters[j].kind != PMU_UNCORE ||
				 counters[j].pmu == counters[i].pmu);

			if (placed[j] || (j != i && !joins))
				continue;
			placed[j] = true;
			leaders[count] = leader;
			order[count++] = j;
		}
	}
	return count;
}

static void check_counter(const struct selection *selection, const char **fields)
{
	size_t order[16], leaders[16], index = strtoul(fields[INDEX], NULL, 10);
	size_t count = opening_order(selection, order, leaders);
	const struct encoding *encoding;
	const struct event *event;
	const char *ours, *perfs = "";

	ck_assert_msg(index < count, "'%s' has too few counters", fields[STRING]);
	encoding = &selection->counters.items[order[index]].encoding;
	event = &selection->events.items[selection->counters.items[order[index]].event];
	ck_assert_ptr_null(selection->counters.items[order[index]].unsupported);
	ours = arena_printf(test_arena,
			    "%" PRIu32 " 0x%" PRIx64 " 0x%" PRIx64 " 0x%" PRIx64
			    " %s %d %d %d %" PRIu32 " %zu %s %s ",
			    encoding->type, encoding->config[0], encoding->config[1],
			    encoding->config[2], exclusions(encoding), encoding->pinned,
			    encoding->exclusive, encoding->precise_ip, encoding->bp_type,
			    leaders[index], event->unit, event->name);
	/* An event differs in a list as it does alone, unless its group adds modifiers. */
	if (strchr(fields[STRING], ',') && !strstr(fields[STRING], "}:"))
		apply_differences(event->name, fields);
	for (int column = TYPE; column < COLUMNS; column++)
		perfs = arena_printf(test_arena, "%s%s ", perfs, fields[column]);
	ck_assert_msg(text_equal(ours, perfs), "'%s' gives %s, not %s", fields[STRING], ours,
		      perfs);
}

static void check_syntax_row(struct platform *platform, const char **fields)
{
	struct request request = { .events = { &fields[STRING], 1 }, .no_basic = true };
	struct selection *selection;
	int error = resolve_request(test_arena, platform, &request, &selection, test_diag);

	apply_differences(fields[STRING], fields);
	if (text_equal(fields[INDEX], "error")) {
		bool accepted =
			*fields[STRING] && strstr(" " ALSO_ACCEPTED " ",
						  arena_printf(test_arena, " %s ", fields[STRING]));

		ck_assert_msg(accepted == !error, "'%s' gives %d", fields[STRING], error);
		ck_assert_msg(!error || *test_diag->remedy, "'%s' has no remedy", fields[STRING]);
		return;
	}
	ck_assert_msg(!error, "'%s': %s", fields[STRING], test_diag->cause);
	if (text_equal(fields[TYPE], "tool")) {
		ck_assert_int_ne(selection->events.items[0].source, EVENT_COUNTED);
		ck_assert_str_eq(selection->events.items[0].unit, fields[UNIT]);
	} else {
		check_counter(selection, fields);
	}
}

START_TEST(event_strings_agree_with_perf)
{
	struct platform_options options = { .sysroot = reference_path("oracle/sysroot") };
	FILE *table = fopen(reference_path("oracle/event-syntax.tsv"), "r");
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	char line[1024], *fields[COLUMNS];
	size_t rows = 0;

	ck_assert_ptr_nonnull(table);
	assert_ok(platform_open(test_arena, &options, &platform, test_diag));
	while (fgets(line, sizeof(line), table)) {
		if (*line == '#')
			continue;
		ck_assert_uint_eq(split(line, fields, COLUMNS), COLUMNS);
		check_syntax_row(platform, (const char **)fields);
		rows++;
	}
	fclose(table);
	ck_assert_uint_gt(rows, 250);
}
END_TEST

enum {
	MODEL,
	CPU_ID,
	PMU,
	METRIC,
	VALUE,
	EVENTS,
	EXPRESSION,
	METRIC_COLUMNS
};

struct metric_row {
	char *fields[METRIC_COLUMNS];
	struct catalog_model model;
	struct catalog_metric entry;
};

static int oracle_literal(void *context, const char *name, double *value)
{
	static const struct literal literals[] = {
		{ "smt_on", 1 },    { "core_wide", 0 },	       { "has_pmem", 1 },
		{ "num_cpus", 64 }, { "num_cpus_online", 60 }, { "num_cores", 32 },
		{ "num_dies", 4 },  { "num_packages", 2 },     { "system_tsc_freq", 2.1e9 },
	};
	const struct metric_row *row = context;

	*value = text_ends_with(row->fields[CPU_ID], "410fd4f0") ? 8 : 5;
	for (size_t i = 0; i < ARRAY_SIZE(literals); i++)
		if (name_equal(name, literals[i].name))
			*value = literals[i].value;
	return 0;
}

static bool oracle_has_event(void *context, const char *name)
{
	return context && name;
}

static const char *oracle_metric(void *context, const char *name)
{
	const struct metric_row *row = context;
	struct catalog_metric entry;

	for (size_t i = 0; catalog_find_metric(&row->model, name, i, &entry); i++)
		if (text_equal(entry.pmu, row->entry.pmu))
			return entry.formula;
	return NULL;
}

static double oracle_count(const char *name)
{
	uint32_t hash = 2166136261U;

	for (; *name; name++)
		hash = (hash ^ (unsigned char)ascii_lower(*name)) * 16777619U;
	return 1000000 + hash % 9000000;
}

static bool needs_same_events(const struct formula *formula, char *listed)
{
	vector_for_each(input, &formula->inputs)
		if (!name_in_list(*input, listed, ';'))
			return false;
	while (listed && *listed) {
		const char *name = strsep(&listed, ";");
		bool found = false;

		vector_for_each(input, &formula->inputs)
			found |= name_equal(*input, name);
		if (!found)
			return false;
	}
	return true;
}

/* Gives what is wrong, or NULL. */
static const char *check_metric(struct arena *arena, struct metric_row *row)
{
	struct formula_env env = { row,
				   row->entry.name,
				   *row->fields[CPU_ID] ? row->fields[CPU_ID] : NULL,
				   oracle_literal,
				   oracle_has_event,
				   oracle_metric };
	double expected = strtod(row->fields[VALUE], NULL), value, *counts;
	struct formula_sources *sources;
	struct formula *formula;

	if (formula_compile(arena, row->entry.formula, &env, &formula, test_diag))
		return test_diag->cause;
	counts = arena_array(arena, double, formula->inputs.count);
	sources = arena_array(arena, struct formula_sources, formula->inputs.count);
	for (size_t i = 0; i < formula->inputs.count; i++) {
		counts[i] = oracle_count(formula->inputs.items[i]);
		sources[i].pmus = 3;
	}
	value = formula_evaluate(formula, counts, sources,
				 arena_array(arena, double, formula->node_count));
	if (isnan(expected) ? !isnan(value) : !(fabs(value - expected) <= 1e-9 * fabs(expected)))
		return "another value";
	return needs_same_events(formula, row->fields[EVENTS]) ? NULL : "other events";
}

static bool find_entry(const struct catalog *catalog, const char *arch, struct metric_row *row)
{
	const char *expression = text_trim(row->fields[EXPRESSION]);

	for (size_t i = 0; catalog_model_at(catalog, i, &row->model); i++) {
		if (!text_equal(row->model.arch, arch) ||
		    !text_equal(row->model.name, row->fields[MODEL]))
			continue;
		for (size_t j = 0;
		     catalog_find_metric(&row->model, row->fields[METRIC], j, &row->entry); j++) {
			const char *pmu = row->fields[PMU];

			if ((!text_starts_with(pmu, "cpu_") || text_equal(row->entry.pmu, pmu)) &&
			    strstr(row->entry.formula, expression))
				return true;
		}
	}
	return false;
}

static size_t check_metric_table(const struct catalog *catalog, const char *arch,
				 struct buffer *faults)
{
	CLEANUP(buffer_release) struct buffer command = { 0 };
	size_t size = 0, rows = 0;
	char *line = NULL;
	FILE *table;

	buffer_puts(&command, "gzip -dc ");
	escape_shell(&command,
		     reference_path(arena_printf(test_arena, "oracle/metrics-%s.tsv.gz", arch)));
	table = popen(buffer_text(&command), "r");
	ck_assert_ptr_nonnull(table);
	while (getline(&line, &size, table) > 0) {
		CLEANUP(arena_cleanup) struct arena *arena = arena_new();
		struct metric_row row;
		const char *fault;

		if (*line == '#' || split(line, row.fields, METRIC_COLUMNS) != METRIC_COLUMNS)
			continue;
		fault = find_entry(catalog, arch, &row) ? check_metric(arena, &row)
							: "not imported";
		if (fault)
			buffer_printf(faults, "%s %s: %s\n", row.fields[MODEL], row.fields[METRIC],
				      fault);
		rows++;
	}
	free(line);
	ck_assert_int_eq(pclose(table), 0);
	return rows;
}

static const char *linux_events(void)
{
	static char path[4096];
	const char *source = getenv("PMUSTAT_LINUX_SOURCE");

	snprintf(path, sizeof(path), "%s/tools/perf/pmu-events/arch",
		 source ? source : "$PMUSTAT_LINUX_SOURCE");
	return path;
}

START_TEST(vendor_metrics_agree_with_perf)
{
	static const char *const arches[] = { "arm64", "powerpc", "s390", "x86" };
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	CLEANUP(buffer_release) struct buffer faults = { 0 };
	size_t rows = 0;

	assert_ok(catalog_open(linux_events(), &catalog, test_diag));
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++)
		rows += check_metric_table(catalog, arches[i], &faults);
	ck_assert_uint_gt(rows, 5000);
	ck_assert_msg(!faults.length, "%.3000s", buffer_text(&faults));
}
END_TEST

void add_tests(TCase *tests)
{
	const char *oracle = reference_path("oracle");

	add_test_needing(tests, event_strings_agree_with_perf, oracle);
	add_test_needing(tests, vendor_metrics_agree_with_perf,
			 access(oracle, F_OK) ? oracle : linux_events());
}

/* Linux's catalogue against perf's own rendering of it, and ours against Linux's. */
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/text.h"
#include "catalog_helpers.h"

static const char *linux_source(void)
{
	const char *path = getenv("PMUSTAT_LINUX_SOURCE");

	return path ? path : "PMUSTAT_LINUX_SOURCE";
}

static struct catalog *open_linux(void)
{
	struct catalog *catalog;

	assert_ok(catalog_open(linux_source(), &catalog, test_diag));
	return catalog;
}

enum column {
	MODEL,
	PMU,
	EVENT,
	TERMS,
	SCALE_UNIT,
	PER_PACKAGE,
	COLUMN_COUNT,
};

static bool agrees(const struct catalog_event *event, char *const row[COLUMN_COUNT])
{
	return text_equal(event->pmu ? event->pmu : "default_core", row[PMU]) &&
	       text_equal(event->terms, row[TERMS]) &&
	       text_equal(event->scale_unit ? event->scale_unit : "", row[SCALE_UNIT]) &&
	       event->per_package == text_equal(row[PER_PACKAGE], "1");
}

static void compare_row(const struct catalog *catalog, char *line, size_t *exceptions)
{
	struct catalog_event event = { .terms = "absent" };
	struct catalog_model model;
	char *row[COLUMN_COUNT], *fault;

	for (size_t i = 0; i < COLUMN_COUNT; i++)
		row[i] = strsep(&line, "\t\n");
	/* perf prints Python's None for an absent MSRValue, and then cannot parse it. */
	fault = strstr(row[TERMS], ",ldlat=None");
	if (fault) {
		*fault = '\0';
		++*exceptions;
	}
	if (catalog_find_model(catalog, row[MODEL], 0, &model))
		for (size_t nth = 0; catalog_find_event(&model, row[EVENT], nth, &event); nth++)
			if (agrees(&event, row))
				return;
	ck_abort_msg("%s %s: perf has %s/%s/, we have %s", row[MODEL], row[EVENT], row[PMU],
		     row[TERMS], event.terms);
}

START_TEST(every_encoding_is_perfs)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = open_linux();
	CLEANUP(buffer_release) struct buffer command = { 0 };
	size_t rows = 0, exceptions = 0, events = 0;
	struct catalog_model model;
	char line[1024];
	FILE *table;

	buffer_puts(&command, "gzip -dc ");
	escape_shell(&command, reference_path("oracle"));
	buffer_puts(&command, "/encodings-*.tsv.gz");
	table = popen(buffer_text(&command), "r");
	while (fgets(line, sizeof(line), table))
		if (line[0] != '#') {
			compare_row(catalog, line, &exceptions);
			rows++;
		}
	ck_assert_int_eq(pclose(table), 0);
	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		if (catalog_model_role(&model) != CATALOG_STANDARD)
			events += catalog_event_count(&model);
	ck_assert_uint_eq(rows, events);
	ck_assert_uint_eq(exceptions, 5);
}
END_TEST

/* The terms that choose what is counted, with their numbers in one spelling. */
static const char *normalised(const char *terms)
{
	char *rest = arena_strdup(test_arena, terms);
	const char *result = "";

	while (rest) {
		char *value = strsep(&rest, ","), *name = strsep(&value, "=");

		if (!text_equal(name, "period"))
			result = arena_printf(test_arena, "%s%s=%#llx ", result, name,
					      strtoull(value, NULL, 0));
	}
	return result;
}

static bool has_same_code(const struct catalog_event *ours, const struct catalog_event *theirs)
{
	char *rest =
		ours->alternative_codes ? arena_strdup(test_arena, ours->alternative_codes) : NULL;
	const char *terms = ours->terms;

	while (!text_equal(normalised(terms), normalised(theirs->terms))) {
		if (!rest)
			return false;
		terms = arena_printf(test_arena, "event=%s", strsep(&rest, ";"));
	}
	return true;
}

static size_t compare_events(const struct catalog_model *ours, const struct catalog_model *theirs,
			     const char *unit, struct buffer *differences)
{
	struct catalog_event event, other;
	size_t compared = 0;

	for (size_t i = 0; catalog_event_at(theirs, i, &other); i++) {
		if ((other.pmu && !text_equal(other.pmu, unit)) ||
		    !catalog_find_event(ours, other.name, 0, &event) ||
		    !name_equal(event.name, other.name))
			continue;
		compared++;
		if (!has_same_code(&event, &other))
			buffer_printf(differences, "%s %s: %s, but %s in %s\n", ours->name,
				      event.name, event.terms, other.terms, theirs->name);
	}
	return compared;
}

START_TEST(every_built_in_code_is_linuxs)
{
	CLEANUP(catalog_cleanup) struct catalog *imported = open_linux();
	CLEANUP(catalog_cleanup) struct catalog *builtin = NULL;
	CLEANUP(buffer_release) struct buffer differences = { 0 };
	struct catalog_model ours, theirs;
	struct catalog_core core;
	size_t compared = 0;

	assert_ok(catalog_open_builtin(&builtin, test_diag));
	for (size_t i = 0; catalog_model_at(builtin, i, &ours); i++) {
		const char *id;

		if (ours.arch && catalog_standard_model(imported, ours.arch, &theirs))
			compared += compare_events(&ours, &theirs, NULL, &differences);
		if (!catalog_core(&ours, &core) || !ours.cpu_ids)
			continue;
		id = core.example_cpu_id
			     ? core.example_cpu_id
			     : arena_strndup(test_arena, ours.cpu_ids, strcspn(ours.cpu_ids, ";"));
		if (catalog_model_for_cpu(imported, ours.arch, id, core.unit, &theirs))
			compared += compare_events(&ours, &theirs, core.unit, &differences);
	}
	ck_assert_msg(!differences.length, "%.1900s", buffer_text(&differences));
	ck_assert_uint_gt(compared, 2000);
}
END_TEST

static unsigned level_of(const struct catalog_model *model, struct catalog_metric metric)
{
	const char *pmu = metric.pmu;
	unsigned level = 1;

	for (; metric.parent && !text_equal(metric.parent, "root"); level++) {
		const char *parent = metric.parent;
		size_t nth = 0;

		do
			ck_assert(catalog_find_metric(model, parent, nth++, &metric));
		while (!text_equal(metric.pmu, pmu));
	}
	return metric.parent ? level : 0;
}

START_TEST(each_tma_node_is_at_the_level_that_its_groups_name)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = open_linux();
	CLEANUP(buffer_release) struct buffer misplaced = { 0 };
	struct catalog_metric metric;
	struct catalog_model model;
	size_t nodes = 0;

	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		for (size_t nth = 0; catalog_metric_at(&model, nth, &metric); nth++) {
			const char *group =
				metric.groups ? strstr(metric.groups, "TopdownL") : NULL;

			if (!group || !text_starts_with(metric.name, "tma_"))
				continue;
			nodes++;
			if (level_of(&model, metric) != (unsigned)(group[strlen("TopdownL")] - '0'))
				buffer_printf(&misplaced, "%s %s; ", model.name, metric.name);
		}
	/* These two name tma_l1_bound as their parent, which their models lack. */
	ck_assert_str_eq(buffer_text(&misplaced),
			 "jaketown tma_dtlb_load; sandybridge tma_dtlb_load; ");
	ck_assert_uint_gt(nodes, 1500);
}
END_TEST

void add_tests(TCase *tests)
{
	const char *oracle = reference_path("oracle");

	add_test_needing(tests, every_encoding_is_perfs,
			 getenv("PMUSTAT_LINUX_SOURCE") ? oracle : linux_source());
	add_test_needing(tests, every_built_in_code_is_linuxs, linux_source());
	add_test_needing(tests, each_tma_node_is_at_the_level_that_its_groups_name, linux_source());
}

/* Each core event of Linux's catalogue, asked for by name, must open with the terms that perf has.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/escape.h"
#include "resolving.h"

/* From the vendors' manuals. */
static const struct field {
	const char *name;
	int word, shift;
} fields[] = {
	{ "config", 0, 0 },   { "event", 0, 0 },       { "umask", 0, 8 },  { "edge", 0, 18 },
	{ "any", 0, 21 },     { "inv", 0, 23 },	       { "cmask", 0, 24 }, { "ldlat", 1, 0 },
	{ "frontend", 1, 0 }, { "offcore_rsp", 1, 0 },
};

struct row {
	const char *model, *pmu, *event;
	char *terms;
};

/* perf writes ldlat=None where the data lacks MSRValue: that is 0 here. */
static void encode(struct row *row, uint64_t config[2])
{
	while (row->terms) {
		char *value = strsep(&row->terms, ","), *name = strsep(&value, "=");
		uint64_t number = strtoull(value, NULL, 0);
		const struct field *field = fields;

		if (text_equal(name, "period"))
			continue;
		while (!text_equal(field->name, name))
			if (++field == fields + ARRAY_SIZE(fields))
				ck_abort_msg("%s has the term %s", row->event, name);
		if (text_equal(name, "event") && text_starts_with(row->model, "amd"))
			number = (number & 0xff) | number >> 8 << 32;
		config[field->word] |= number << field->shift;
	}
}

static void compare(struct platform *platform, struct row *row, struct buffer *faults)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	const char *name = text_starts_with(row->pmu, "cpu_")
				   ? arena_printf(arena, "%s/%s/", row->pmu, row->event)
				   : row->event;
	struct request request = { .events = { &name, 1 }, .no_basic = true };
	const struct counter *counter;
	struct selection *selection;
	uint64_t config[2] = { 0 };

	encode(row, config);
	if (resolve_request(arena, platform, &request, &selection, test_diag)) {
		buffer_printf(faults, "%s: %s\n", row->model, test_diag->cause);
		return;
	}
	counter = selection->counters.items;
	if (!counter || counter->unsupported)
		buffer_printf(faults, "%s %s: %s\n", row->model, name,
			      counter ? counter->unsupported : "no counter");
	else if (memcmp(counter->encoding.config, config, sizeof(config)) != 0)
		buffer_printf(faults, "%s %s: 0x%" PRIx64 ", 0x%" PRIx64 "\n", row->model, name,
			      counter->encoding.config[0], counter->encoding.config[1]);
}

static const char *linux_events(void)
{
	static char path[4096];
	const char *source = getenv("PMUSTAT_LINUX_SOURCE");

	snprintf(path, sizeof(path), "%s/tools/perf/pmu-events/arch",
		 source ? source : "$PMUSTAT_LINUX_SOURCE");
	return path;
}

START_TEST(core_events_open_with_perfs_terms)
{
	CLEANUP(buffer_release) struct buffer command = { 0 }, faults = { 0 };
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	char image[] = "/tmp/pmustat-test-XXXXXX", line[1024];
	const char *path = image;
	struct platform_options options = { .catalogs = { &path, 1 } };
	size_t rows = 0;
	FILE *table;

	ck_assert_int_eq(close(mkstemp(image)), 0);
	assert_ok(catalog_open(linux_events(), &catalog, test_diag));
	assert_ok(catalog_save(catalog, (struct output_options){ .path = image }, test_diag));
	buffer_puts(&command, "gzip -dc ");
	escape_shell(&command, reference_path("oracle"));
	buffer_puts(&command, "/encodings-*.tsv.gz");
	table = popen(buffer_text(&command), "r");
	while (fgets(line, sizeof(line), table)) {
		char *rest = line;
		struct row row;

		row.model = strsep(&rest, "\t");
		row.pmu = strsep(&rest, "\t");
		row.event = strsep(&rest, "\t");
		row.terms = strsep(&rest, "\t");
		if (!name_in_list(row.pmu, "default_core;cpu_core;cpu_atom;cpum_cf", ';'))
			continue;
		if (!text_equal(row.model, options.machine)) {
			platform_close(platform);
			options.machine = arena_strdup(test_arena, row.model);
			platform = NULL;
			if (platform_open(test_arena, &options, &platform, test_diag))
				buffer_printf(&faults, "%s: %s\n", row.model, test_diag->cause);
		}
		/* perf gives these the pseudo-codes of fixed counters, which count nothing on
		 * Linux 6.12. */
		if (text_equal(row.model, "lunarlake") &&
		    name_in_list(row.event, "topdown_fe_bound.all;topdown_retiring.all", ';'))
			row.terms =
				arena_strdup(test_arena, name_starts_with(row.event, "topdown_fe")
								 ? "event=0x9c,umask=1"
								 : "event=0xc2,umask=2");
		if (platform)
			compare(platform, &row, &faults);
		rows++;
	}
	unlink(image);
	ck_assert_int_eq(pclose(table), 0);
	ck_assert_msg(!faults.length, "%.3000s", buffer_text(&faults));
	ck_assert_uint_gt(rows, 20000);
}
END_TEST

void add_tests(TCase *tests)
{
	const char *oracle = reference_path("oracle");

	add_test_needing(tests, core_events_open_with_perfs_terms,
			 access(oracle, F_OK) ? oracle : linux_events());
}

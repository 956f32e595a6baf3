/* The schema, the choice of a model, and the built-in catalogue. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog_helpers.h"

/* `json` has ' for ", to spare the escapes. */
static int open_text(const char *json, struct catalog **catalog)
{
	char path[] = "/tmp/pmustat-test-XXXXXX";
	char *text = arena_strdup(test_arena, json);
	int fd = mkstemp(path), error;

	for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
		*quote = '"';
	ck_assert_int_eq(write(fd, text, strlen(text)), strlen(text));
	close(fd);
	error = catalog_open(path, catalog, test_diag);
	unlink(path);
	return error;
}

static struct catalog_model shared(const struct catalog *catalog, const char *arch, size_t nth)
{
	struct catalog_model model;

	ck_assert(catalog_shared_model(catalog, arch, nth, &model));
	return model;
}

static const struct {
	const char *cpu_id, *unit, *core;
} choices[] = {
	{ "0x410fd493", NULL, "neoverse-n2" },
	{ "0x6d0fd490", NULL, "neoverse-n2" },
	{ "0x630f0010", NULL, "arm64-generic" },
	{ "0x00800200", NULL, "power10" },
	{ "GenuineIntel-6-55-4", NULL, "skylakex" },
	{ "GenuineIntel-6-55-7", NULL, "cascadelakex" },
	{ "GenuineIntel-6-97-2", "cpu_atom", "alderlake-e" },
	{ "GenuineIntel-6-97-2", "cpu_core", "alderlake-p" },
	{ "GenuineIntel-6-3E-4", NULL, "intel-generic" },
	{ "GenuineIntel-6-C5-2", "cpu_lowpower", "arrowlake-lp" },
	{ "AuthenticAMD-23-71-0", NULL, "amdzen2" },
	{ "AuthenticAMD-26-50-0", NULL, "amd-generic" },
	{ "0x611f0351", NULL, "apple-avalanche" },
	{ "GenuineIntel-6-F-6", NULL, "intel-generic" },
	{ "GenuineIntel-15-4-1", NULL, "intel-generic" },
	{ "GenuineIntel-6-DD-0", NULL, "intel-recent-generic" },
	{ "GenuineIntel-19-1-0", NULL, "intel-recent-generic" },
};

START_TEST(an_id_chooses_its_core)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;

	assert_ok(catalog_open_builtin(&catalog, test_diag));
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		ck_assert_str_eq(model_for(catalog, choices[i].cpu_id, choices[i].unit).name,
				 choices[i].core);
}
END_TEST

START_TEST(a_core_has_what_it_extends_and_includes)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct catalog_model model;
	struct catalog_core core;

	assert_ok(catalog_open_builtin(&catalog, test_diag));
	ck_assert(catalog_find_model(catalog, "Cortex-A72", 0, &model));
	ck_assert(catalog_core(&model, &core));
	ck_assert_uint_eq(core.counters, 6);
	ck_assert_str_eq(core.family, "arm");
	ck_assert(!core.generic);
	ck_assert_str_eq(event_of(model, "l1d_cache_rd").terms, "event=0x40");
}
END_TEST

static const char *const spellings[] = {
	"[{'EventName': 'e', 'EventCode': '0xC0', 'UMask': '2', 'PerPkg': '1'}]",
	"\xef\xbb\xbf[\r\n{'EventName': 'e', 'EventCode': '0Xc0', 'UMask': '2', 'PerPkg': "
	"'1'}\r\n]",
	"{'EventName': 'e', 'EventCode': 192, 'UMask': 2, 'PerPkg': true, '_why': 'a comment'}",
	"[{}, {'eventname': ' E ', 'EVENTCODE': ' 0xc0 ', 'Umask': 2.0, 'perpkg': 1, 'Unit': "
	"null}]",
};

START_TEST(each_spelling_gives_the_same_event)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct catalog_event event;

	assert_ok(open_text(spellings[_i], &catalog));
	event = event_of(shared(catalog, NULL, 0), "e");
	ck_assert_str_eq(event.terms, "event=0xc0,umask=2");
	ck_assert(event.per_package);
	ck_assert_uint_eq(catalog_omissions(catalog)->count, 0);
}
END_TEST

static const struct {
	const char *json, *cause;
} unusable[] = {
	{ "{'EventName': 'e', 'EventCode': 'c0'}", "EventCode 'c0' is not a number" },
	{ "{'EventName': 'e', 'EventCode': -1}", "EventCode '-1' is not a number" },
	{ "{'EventName': 'e'}", "no EventCode" },
	{ "{'EventName': 'e', 'EventCode': 1, 'UMsk': 2}", "write UMask" },
	{ "{'EventName': 'e', 'EventCode': 1, 'MSRIndex': 9, 'MSRValue': 2}", "register 0x9" },
	{ "{'MetricName': 'e'}", "no MetricExpr" },
	{ "{'MetricName': 'e', 'MetricExpr': ['a']}", "wrong kind of value" },
	{ "{'MetricName': 'e', 'MetricExpr': 'a', 'ScaleUnit': '1,5MB'}", "decimal point" },
	{ "{'ArchStdEvent': 'e'}", "no standard event" },
};

START_TEST(an_entry_that_could_mislead_is_left_out_and_reported)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct catalog_model model;

	assert_ok(open_text(unusable[_i].json, &catalog));
	model = shared(catalog, NULL, 0);
	ck_assert_uint_eq(catalog_event_count(&model) + catalog_metric_count(&model), 0);
	ck_assert_uint_eq(catalog_omissions(catalog)->count, 1);
	assert_contains(catalog_omissions(catalog)->items[0], ": e: ");
	assert_contains(catalog_omissions(catalog)->items[0], unusable[_i].cause);
}
END_TEST

START_TEST(an_idle_key_costs_only_itself)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct catalog_metric metric;

	assert_ok(open_text("{'MetricName': 'm', 'MetricExpr': 'a', 'Comment': 'x', 'Note': 'y',"
			    " 'Description': 'z', 'Range': [0.5, null], 'MetricGroup': ['A', 'B']}",
			    &catalog));
	metric = metric_of(shared(catalog, NULL, 0), "m");
	ck_assert_str_eq(metric.groups, "A;B");
	ck_assert(metric.low == 0.5 && metric.high == INFINITY);
	ck_assert_uint_eq(catalog_omissions(catalog)->count, 3);
}
END_TEST

START_TEST(a_syntax_error_has_its_place_and_a_remedy)
{
	struct catalog *catalog = NULL;

	ck_assert_int_eq(open_text("[\n {'MetricName': 'm',}]", &catalog), -EINVAL);
	assert_contains(test_diag->cause, "pmustat-test-");
	assert_contains(test_diag->cause, "line 2, column 21");
	assert_contains(test_diag->remedy, "not after the last");
	ck_assert_int_eq(open_text("{'MetricExpr': 'task\\-clock'}", &catalog), -EINVAL);
	assert_contains(test_diag->remedy, "backslash is written twice");
	ck_assert_int_eq(open_text("[]", &catalog), -ENODATA);
}
END_TEST

START_TEST(a_standard_event_serves_only_its_architecture)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct catalog_model model;

	assert_ok(
		open_text("[{'ArchStdEvent': 'STALL_SLOT'}, {'MetricName': 'm', 'MetricExpr': 1}]",
			  &catalog));
	ck_assert_str_eq(metric_of(shared(catalog, "powerpc", 0), "m").formula, "1");
	ck_assert(!catalog_shared_model(catalog, "powerpc", 1, &model));
	ck_assert_str_eq(event_of(shared(catalog, "arm64", 1), "stall_slot").terms, "event=0x3f");
}
END_TEST

START_TEST(a_users_core_draws_on_built_in_ones)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct catalog_model model;
	struct catalog_core core;

	assert_ok(open_text("[{'CoreName': 'mine', 'CpuIds': ['0x630f0010'], 'Counters': 20,"
			    "  'Extends': 'neoverse-n2', 'Includes': ['neoverse-n2']},"
			    " {'ArchStdEvent': 'CPU_CYCLES', 'Caveat': 'ours'}]",
			    &catalog));
	model = model_for(catalog, "0x630f0011", NULL);
	ck_assert(catalog_core(&model, &core));
	ck_assert_uint_eq(core.counters, 20);
	ck_assert_uint_eq(core.slots, 5);
	ck_assert_str_eq(event_of(model, "CPU_CYCLES").caveat, "ours");
	ck_assert_str_eq(event_of(model, "OP_SPEC").terms, "event=0x3b");
}
END_TEST

START_TEST(a_scale_is_split_from_its_unit)
{
	const char *unit;

	ck_assert(catalog_scale("1e3per_1k_instr", &unit) == 1000);
	ck_assert_str_eq(unit, "per_1k_instr");
	ck_assert(catalog_scale("7.11E-06Bytes", &unit) == 7.11e-6);
	ck_assert(catalog_scale("nanoseconds", &unit) == 1);
	ck_assert_str_eq(unit, "nanoseconds");
	ck_assert(catalog_scale(NULL, &unit) == 1);
	ck_assert_str_eq(unit, "");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, an_id_chooses_its_core);
	tcase_add_test(tests, a_core_has_what_it_extends_and_includes);
	tcase_add_loop_test(tests, each_spelling_gives_the_same_event, 0, ARRAY_SIZE(spellings));
	tcase_add_loop_test(tests, an_entry_that_could_mislead_is_left_out_and_reported, 0,
			    ARRAY_SIZE(unusable));
	tcase_add_test(tests, an_idle_key_costs_only_itself);
	tcase_add_test(tests, a_syntax_error_has_its_place_and_a_remedy);
	tcase_add_test(tests, a_standard_event_serves_only_its_architecture);
	tcase_add_test(tests, a_users_core_draws_on_built_in_ones);
	tcase_add_test(tests, a_scale_is_split_from_its_unit);
}

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

struct arena *test_arena;
struct pmustat_diag *test_diag;

static int reported;
static int missing_under_ci;

const char *source_path(const char *relative)
{
	return arena_printf(test_arena, "%s/%s", SOURCE_ROOT, relative);
}

const char *reference_path(const char *relative)
{
	return arena_printf(test_arena, "%s/../shared/%s", SOURCE_ROOT, relative);
}

bool text_holds(const char *text, const char *part)
{
	return text && strstr(text, part);
}

void add_test_needing(TCase *tests, const TTest *test, const char *path)
{
	if (access(path, R_OK) == 0) {
		tcase_add_test(tests, test);
	} else if (getenv("CI")) {
		printf("not ok %d - %s needs %s\n", ++reported, test->name, path);
		missing_under_ci++;
	} else {
		printf("ok %d - %s # SKIP needs %s\n", ++reported, test->name, path);
	}
}

bool host_allows(enum privilege privilege)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	const char *level = "3";

	(void)file_read_attribute(arena, "/proc/sys/kernel/perf_event_paranoid", &level);
	if (geteuid() == 0 || (privilege == COUNTING_TASKS && strtol(level, NULL, 10) <= 2))
		return true;
	printf("ok %d - counting on this host # SKIP needs root\n", ++reported);
	return false;
}

static int report_as_tap(SRunner *runner)
{
	TestResult **results = srunner_results(runner);

	for (int i = 0; i < srunner_ntests_run(runner); i++) {
		TestResult *result = results[i];

		printf("%s %d - %s:%d: %s\n", tr_rtype(result) == CK_PASS ? "ok" : "not ok",
		       ++reported, tr_lfile(result), tr_lno(result), tr_msg(result));
	}
	printf("1..%d\n", reported);
	free(results);
	return srunner_ntests_failed(runner);
}

int main(void)
{
	static struct pmustat_diag diag;
	Suite *suite = suite_create("pmustat");
	TCase *tests = tcase_create("tests");
	SRunner *runner = srunner_create(suite);
	int failed;

	/* Check forks for each test, so each starts with these untouched. */
	test_arena = arena_new();
	test_diag = &diag;
	tcase_set_timeout(tests, 240);
	add_tests(tests);
	suite_add_tcase(suite, tests);
	fflush(stdout);
	srunner_run_all(runner, CK_SILENT);
	failed = report_as_tap(runner) + missing_under_ci;
	srunner_free(runner);
	arena_free(test_arena);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

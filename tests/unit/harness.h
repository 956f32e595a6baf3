/* What every Check program shares: main, a fresh arena and diagnostic for each test, and paths. */
#pragma once

#include <check.h>
#include <stdbool.h>

#include "base/arena.h"
#include "base/diag.h"

extern struct arena *test_arena;
extern struct pmustat_diag *test_diag;

/* Each test program defines this, and adds its tests. */
void add_tests(TCase *tests);

/* A path in the source tree, such as "tests/machines/a53". */
const char *source_path(const char *relative);

/* A path in the reference data beside the source tree. */
const char *reference_path(const char *relative);

/*
 * Adds a test that needs a file from outside the project. Where that is absent the test is
 * reported as skipped, or as failed under CI.
 */
void add_test_needing(TCase *tests, const TTest *test, const char *path);

enum privilege {
	COUNTING_TASKS,	     /* our own, in user mode */
	COUNTING_EVERYTHING, /* CPUs, cgroups and tracepoints too */
};

/* Where it does not, this reports one skip for the tests that need it. */
bool host_allows(enum privilege privilege);

#define assert_ok(call) ck_assert_msg((call) == 0, "%s: %s", #call, test_diag->cause)
#define assert_contains(text, part) \
	ck_assert_msg(text_holds(text, part), "'%s' is not in '%s'", part, text)
bool text_holds(const char *text, const char *part);

/* No emulator has caches or predictors, so the verdicts are tested on the counts alone. */
#include "base/text.h"
#include "harness.h"
#include "info/checks.h"

static const struct {
	const char *check;
	double seen, control;
	enum check_result result;
} cases[] = {
	{ "instructions", 8000012, 0, PASS },
	{ "instructions", 16000000, 0, FAIL },
	{ "instructions", 7600000, 0, FAIL },
	{ "cycles", 4000000, 0, PASS },
	{ "cycles", 0, 0, FAIL },
	{ "cache-misses", 1010000, 300, PASS },
	{ "cache-misses", 0, 0, FAIL },
	{ "cache-misses", 1000000, 1000000, FAIL }, /* it counts every load */
	{ "branch-misses", 2000000, 40, PASS },
	{ "branch-misses", 0, 0, FAIL },
	{ "branch-misses", 8000000, 8000000, FAIL }, /* it counts every branch */
	{ "topdown-branches", 45, 0.2, PASS },
	{ "topdown-branches", 20, 20, FAIL },
	{ "topdown-branches", 0, 0, FAIL },
};

static enum check_result judge(const char *name, struct observation seen, double control)
{
	const struct self_check *check;
	struct outcome outcome = { SKIPPED };

	for (size_t i = 0; (check = check_at(i)); i++)
		if (text_equal(check->name, name))
			check->judge(&seen, &(struct observation){ "x", control }, &outcome);
	return outcome.result;
}

START_TEST(a_sound_counter_passes_and_a_dead_or_wrong_one_fails)
{
	struct observation seen = { "x", cases[_i].seen };

	ck_assert_int_eq(judge(cases[_i].check, seen, cases[_i].control), cases[_i].result);
}
END_TEST

START_TEST(the_chase_must_be_bound_by_the_back_end)
{
	ck_assert_int_eq(judge("topdown-memory", (struct observation){ "x", 95, true }, 0), PASS);
	ck_assert_int_eq(judge("topdown-memory", (struct observation){ "x", 30, false }, 0), FAIL);
	ck_assert_int_eq(judge("topdown-memory", (struct observation){ "x", 0, true }, 0), FAIL);
}
END_TEST

START_TEST(the_far_ring_visits_16_mib_before_it_repeats)
{
	struct exercises exercises;
	size_t lines = 0;
	void **line;

	exercises_prepare(test_arena, &exercises);
	line = exercises.far_ring;
	do {
		line = *line;
	} while (++lines < STEPS && line != exercises.far_ring);
	ck_assert_uint_eq(lines * 128, 16 << 20);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_sound_counter_passes_and_a_dead_or_wrong_one_fails, 0,
			    ARRAY_SIZE(cases));
	tcase_add_test(tests, the_chase_must_be_bound_by_the_back_end);
	tcase_add_test(tests, the_far_ring_visits_16_mib_before_it_repeats);
}

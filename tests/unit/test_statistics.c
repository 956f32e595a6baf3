#include <math.h>
#include <stdlib.h>

#include "compare/comparison.h"
#include "harness.h"

/* The expected values in the first three tests are SciPy 1.10's. */
START_TEST(the_t_distribution_agrees_with_scipy)
{
	static const double tails[][3] = {
		{ 0.5, 1, 0.7048327646991336 },	   { 2, 2.5, 0.157391495757966 },
		{ 2.1, 10, 0.06207724420221853 },  { 5, 7.3, 0.00138277437931346 },
		{ 12, 30, 5.580185415199261e-13 }, { 1.96, 1e5, 0.04999856319430167 },
		{ 40, 4, 2.3340163226012694e-06 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tails); i++)
		ck_assert_double_eq_tol(student_two_sided(tails[i][0], tails[i][1]) / tails[i][2],
					1, 1e-8);
}
END_TEST

START_TEST(critical_values_agree_with_scipy)
{
	static const double quantiles[][2] = {
		{ 1, 12.706204736432095 },   { 1.5, 6.016663107990447 },
		{ 2, 4.302652729911275 },    { 9, 2.2621571627409915 },
		{ 17.3, 2.107032003753353 }, { 1000, 1.9623390808264074 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(quantiles); i++)
		ck_assert_double_eq_tol(student_critical(quantiles[i][0]), quantiles[i][1], 1e-7);
}
END_TEST

START_TEST(welchs_test_agrees_with_scipy)
{
	static const double a[] = { 10.2, 9.8, 10.1, 10.4, 9.9, 10.0 };
	static const double b[] = { 10.9, 11.6, 10.4, 11.2, 12.0 };
	struct difference difference = difference_of(summarise(a, 6), summarise(b, 5));

	ck_assert_double_eq_tol(difference.p_value, 0.011406914128247063, 1e-10);
	ck_assert_double_eq_tol(difference.low, 0.3988651019922499, 1e-7);
	ck_assert_double_eq_tol(difference.high, 1.9078015646744149, 1e-7);
}
END_TEST

START_TEST(holms_method_steps_down_and_stops)
{
	/* The limits for four are 0.0125, 0.0167, 0.025 and 0.05. */
	ck_assert_double_eq(holm_cutoff((double[]){ 0.04, 0.016, 0.03, 0.01 }, 4), 0.016);
	ck_assert_double_lt(holm_cutoff((double[]){ 0.013, 0.014, 0.015, 0.016 }, 4), 0);
}
END_TEST

START_TEST(one_slow_run_is_an_outlier)
{
	ck_assert_uint_eq(count_outliers((double[]){ 10, 10.1, 9.9, 10.2, 14, 9.8 }, 6), 1);
	ck_assert_uint_eq(count_outliers((double[]){ 10, 11, 9, 12, 13, 8 }, 6), 0);
}
END_TEST

static double normal(unsigned short seed[3], double mean, double deviation)
{
	double radius = sqrt(-2 * log(1 - erand48(seed)));

	return mean + deviation * radius * cos(2 * M_PI * erand48(seed));
}

static struct summary draw(unsigned short seed[3], size_t count, double mean, double deviation)
{
	double values[32];

	for (size_t i = 0; i < count; i++)
		values[i] = normal(seed, mean, deviation);
	return summarise(values, count);
}

START_TEST(intervals_cover_the_true_change_95_times_in_100)
{
	enum {
		TRIALS = 4000
	};
	static const struct {
		size_t runs[2];
		double deviations[2];
	} cases[] = { { { 5, 5 }, { 3, 3 } }, { { 10, 30 }, { 8, 2 } }, { { 20, 8 }, { 2, 6 } } };
	unsigned short seed[3] = { 7, 8, (unsigned short)_i };
	double covered = 0, covered_pct = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct summary a = draw(seed, cases[_i].runs[0], 100, cases[_i].deviations[0]);
		struct summary b = draw(seed, cases[_i].runs[1], 130, cases[_i].deviations[1]);
		struct difference difference = difference_of(a, b);

		covered += difference.low <= 30 && 30 <= difference.high;
		covered_pct += difference.pct_low <= 30 && 30 <= difference.pct_high;
	}
	/* Three standard errors of the simulation are 0.01. */
	ck_assert_double_eq_tol(covered / TRIALS, 0.95, 0.012);
	ck_assert_double_eq_tol(covered_pct / TRIALS, 0.95, 0.012);
}
END_TEST

/* Ten rows: noisy times, and small counts that often repeat. */
static struct side draw_side(struct arena *arena, unsigned short seed[3], unsigned runs)
{
	struct side side = { arena, "side", .runs = runs };
	bool built = true;

	for (int row = 0; row < 10; row++) {
		const char *name = arena_printf(arena, "row%d", row);
		struct quantity quantity = { QUANTITY_EVENT, name, row % 2 ? "" : "msec",
					     .id = name, .step = row % 2 ? 1 : 0.01 };

		for (unsigned run = 0; run < runs; run++)
			vector_push(arena, &quantity.values,
				    row % 2 ? round(normal(seed, 5, row * 0.3))
					    : exp(normal(seed, 3, 0.1)));
		names_put(arena, &side.index, name, row);
		vector_push(arena, &side.quantities, quantity);
	}
	if (!built)
		ck_abort();
	return side;
}

START_TEST(a_program_against_itself_raises_few_false_alarms)
{
	enum {
		TRIALS = 2000
	};
	static const unsigned runs[] = { 2, 3, 10 };
	unsigned short seed[3] = { 9, 10, (unsigned short)_i };
	unsigned alarms = 0;

	for (int i = 0; i < TRIALS; i++) {
		CLEANUP(arena_cleanup) struct arena *arena = arena_new();
		struct side sides[2];
		struct comparison comparison;
		bool alarm = false;

		sides[0] = draw_side(arena, seed, runs[_i]);
		sides[1] = draw_side(arena, seed, runs[_i]);
		if (comparison_make(arena, sides, 2, &comparison, test_diag) ||
		    comparison.tested != 10)
			ck_abort();
		vector_for_each(change, &comparison.contrasts.items[0].changes)
			alarm |= change->significance == SIGNIFICANCE_BEYOND_NOISE;
		alarms += alarm;
	}
	ck_assert_uint_le(alarms, TRIALS * 5 / 100);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_t_distribution_agrees_with_scipy);
	tcase_add_test(tests, critical_values_agree_with_scipy);
	tcase_add_test(tests, welchs_test_agrees_with_scipy);
	tcase_add_test(tests, holms_method_steps_down_and_stops);
	tcase_add_test(tests, one_slow_run_is_an_outlier);
	tcase_add_loop_test(tests, intervals_cover_the_true_change_95_times_in_100, 0, 3);
	tcase_add_loop_test(tests, a_program_against_itself_raises_few_false_alarms, 0, 3);
}

#include <math.h>
#include <stdlib.h>

#include "compare/comparison.h"
#include "compare/sequential.h"
#include "harness.h"

static const struct possible_range ANY_VALUE = { .low = -INFINITY, .high = INFINITY };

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
		ck_assert_double_eq_tol(student_critical(quantiles[i][0], 0.05), quantiles[i][1],
					1e-7);
}
END_TEST

START_TEST(welchs_test_agrees_with_scipy)
{
	static const double a[] = { 10.2, 9.8, 10.1, 10.4, 9.9, 10.0 };
	static const double b[] = { 10.9, 11.6, 10.4, 11.2, 12.0 };
	struct difference difference =
		difference_of(summarise(a, 6), summarise(b, 5), ANY_VALUE, 0.05);

	ck_assert_double_eq_tol(difference.p_value, 0.011406914128247063, 1e-10);
	ck_assert_double_eq_tol(difference.low, 0.3988651019922499, 1e-7);
	ck_assert_double_eq_tol(difference.high, 1.9078015646744149, 1e-7);
}
END_TEST

START_TEST(holms_method_steps_down_and_stops)
{
	/* The limits for four are 0.0125, 0.0167, 0.025 and 0.05. */
	ck_assert_double_eq(holm_cutoff((double[]){ 0.04, 0.016, 0.03, 0.01 }, 4, 0.05), 0.016);
	ck_assert_double_lt(holm_cutoff((double[]){ 0.013, 0.014, 0.015, 0.016 }, 4, 0.05), 0);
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
		struct difference difference = difference_of(a, b, ANY_VALUE, 0.05);

		covered += difference.low <= 30 && 30 <= difference.high;
		covered_pct += difference.pct_low <= 30 && 30 <= difference.pct_high;
	}
	/* Three standard errors of the simulation are 0.01. */
	ck_assert_double_eq_tol(covered / TRIALS, 0.95, 0.012);
	ck_assert_double_eq_tol(covered_pct / TRIALS, 0.95, 0.012);
}
END_TEST

START_TEST(intervals_hold_only_changes_that_can_happen)
{
	static const struct possible_range share = { .low = 0, .high = 100 };
	unsigned short seed[3] = { 1, 2, 3 };

	for (int i = 0; i < 2000; i++) {
		double a[] = { 100 * erand48(seed), 100 * erand48(seed) };
		double b[] = { 100 * erand48(seed), 100 * erand48(seed) };
		struct difference d = difference_of(summarise(a, 2), summarise(b, 2), share, 0.05);

		if (!(-100 <= d.low && d.low <= d.change && d.change <= d.high && d.high <= 100 &&
		      -100 <= d.pct_low && d.pct_low <= d.pct && d.pct <= d.pct_high))
			ck_abort_msg("%g, %g against %g, %g", a[0], a[1], b[0], b[1]);
	}
}
END_TEST

/* Ten rows: noisy times, and small counts that often repeat. */
static struct side draw_side(struct arena *arena, unsigned short seed[3], unsigned runs)
{
	struct side side = { .arena = arena, .label = "side", .runs = runs };

	for (int row = 0; row < 10; row++) {
		const char *name = arena_printf(arena, "row%d", row);
		struct quantity quantity = { .kind = QUANTITY_EVENT,
					     .name = name,
					     .id = name,
					     .unit = row % 2 ? "" : "msec",
					     .range = ANY_VALUE,
					     .step = row % 2 ? 1 : 0.01 };

		for (unsigned run = 0; run < runs; run++)
			vector_push(arena, &quantity.values,
				    row % 2 ? round(normal(seed, 5, row * 0.3))
					    : exp(normal(seed, 3, 0.1)));
		names_put(arena, &side.index, name, row);
		vector_push(arena, &side.quantities, quantity);
	}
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
		if (comparison_make(arena,
				    &(struct comparison_request){ .sides = sides, .side_count = 2 },
				    &comparison, test_diag) ||
		    comparison.tested != 10)
			ck_abort();
		vector_for_each(change, &comparison.contrasts.items[0].changes)
			alarm |= change->significance == SIGNIFICANCE_BEYOND_NOISE;
		alarms += alarm;
	}
	ck_assert_uint_le(alarms, TRIALS * 5 / 100);
}
END_TEST

struct trial {
	double slowdown;
	double noise;	    /* the deviation of a time's logarithm */
	double disturbance; /* the chance that a run takes five times as long */
	const char *rule;
};

static void add_time(struct side *side, unsigned short seed[3], const struct trial *trial,
		     double mean)
{
	double time = mean * exp(normal(seed, 0, trial->noise));

	if (!side->runs++) {
		vector_push(side->arena, &side->quantities,
			    (struct quantity){ .name = "elapsed",
					       .id = "elapsed",
					       .unit = "s",
					       .range.high = INFINITY });
		names_put(side->arena, &side->index, "elapsed", 0);
	}
	vector_push(side->arena, &side->quantities.items->values,
		    erand48(seed) < trial->disturbance ? 5 * time : time);
}

/* As compare --run does with no -r. The budget lasts for 3 to 200 rounds. */
static enum gate_outcome sample_until_decided(unsigned short seed[3], const struct trial *trial)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct side sides[] = { { .arena = arena, .label = "a" },
				{ .arena = arena, .label = "b" } };
	struct comparison_request request = {
		.sides = sides,
		.side_count = 2,
		.if_inconclusive = GATE_INCONCLUSIVE,
		.first_look = FIRST_LOOK_TIMED,
	};
	long budget = 3 + nrand48(seed) % 198;
	struct comparison comparison;
	struct gate_rule rule;

	if (gate_rule_parse(arena, trial->rule, &rule, test_diag))
		ck_abort();
	vector_push(arena, &request.rules, rule);
	do {
		add_time(&sides[0], seed, trial, 1);
		add_time(&sides[1], seed, trial, trial->slowdown);
	} while (--budget && !comparison_can_stop(&request));
	if (comparison_make(arena, &request, &comparison, test_diag))
		ck_abort();
	return comparison.outcome;
}

START_TEST(sampling_until_decided_keeps_the_error_rate)
{
	enum {
		TRIALS = 1000
	};
	static const struct {
		struct trial trial;
		enum gate_outcome outcome;
		double least, most; /* its share of the trials */
	} cases[] = {
		/* A against A. A limit of 0 is the hardest, since every false alarm is past it. */
		{ { .slowdown = 1, .noise = 0.1, .rule = "elapsed > 0%" },
		  .outcome = GATE_FAIL,
		  .most = 0.035 },
		{ { .slowdown = 1, .noise = 0.5, .disturbance = 0.1, .rule = "elapsed > +2%" },
		  .outcome = GATE_FAIL,
		  .most = 0.035 },
		{ { .slowdown = 1, .noise = 0.01, .rule = "elapsed > +5%" },
		  .outcome = GATE_PASS,
		  .least = 0.99,
		  .most = 1 },
		/* Only just past the limit, where a wrong pass is likeliest. */
		{ { .slowdown = 1.0501, .noise = 0.1, .rule = "elapsed > +5%" },
		  .outcome = GATE_PASS,
		  .most = 0.035 },
		{ { .slowdown = 7, .noise = 0.5, .disturbance = 0.1, .rule = "elapsed > +5%" },
		  .outcome = GATE_PASS,
		  .most = 0 },
		{ { .slowdown = 7, .noise = 0.1, .rule = "elapsed > +5%" },
		  .outcome = GATE_FAIL,
		  .least = 1,
		  .most = 1 },
		/* A rule that demands a gain. */
		{ { .slowdown = 1, .noise = 0.01, .rule = "elapsed > -10%" },
		  .outcome = GATE_FAIL,
		  .least = 0.99,
		  .most = 1 },
	};
	unsigned short seed[3] = { 11, 12, (unsigned short)_i };
	double count = 0;

	for (int i = 0; i < TRIALS; i++)
		count += sample_until_decided(seed, &cases[_i].trial) == cases[_i].outcome;
	ck_assert_double_ge(count / TRIALS, cases[_i].least);
	ck_assert_double_le(count / TRIALS, cases[_i].most);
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
	tcase_add_test(tests, intervals_hold_only_changes_that_can_happen);
	tcase_add_loop_test(tests, sampling_until_decided_keeps_the_error_rate, 0, 7);
	tcase_add_loop_test(tests, a_program_against_itself_raises_few_false_alarms, 0, 3);
}

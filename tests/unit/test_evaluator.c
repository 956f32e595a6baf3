#include <math.h>

#include "base/text.h"
#include "eval/evaluator.h"
#include "harness.h"

/* Check forks for each test, so each builds its own case here. */
static struct measured_selection selection;
static struct measured_plan plan = { .passes = 1, .anchor = NONE };
static struct measurement measurement = { &selection, &plan };
static struct evaluator *evaluator;

static void add_core_type(const char *name)
{
	vector_push(test_arena, &selection.core_types, (struct core_type){ name });
}

static void add_site(const char *scope)
{
	vector_push(test_arena, &measurement.sites, (struct site){ scope, .cpu = NONE });
}

static void add_event(const char *name)
{
	vector_push(test_arena, &selection.events,
		    (struct event){ name, name, "", .unit = "", .scale = 1,
				    .first_counter = (int)selection.counters.count });
}

/* A counter of the last event, with a member in `group`, or unsupported for NONE. */
static void add_counter(int core_type, int group)
{
	int event = (int)selection.events.count - 1;

	selection.events.items[event].counter_count++;
	vector_push(test_arena, &selection.counters,
		    (struct measured_counter){ event, core_type, "cpu",
					       group == NONE ? "this core lacks it" : NULL });
	while ((int)plan.groups.count <= group)
		vector_push(test_arena, &plan.groups, (struct group){ .pass = NONE });
	if (group != NONE)
		vector_push(test_arena, &plan.members,
			    (struct measured_member){ (int)selection.counters.count - 1, group });
}

static void add_plain_event(const char *name, int group)
{
	add_event(name);
	add_counter(NONE, group);
}

static const struct formula *bind_inputs(const char *text, int **inputs)
{
	struct formula *formula;

	assert_ok(
		formula_compile(test_arena, text, &(struct formula_env){ 0 }, &formula, test_diag));
	*inputs = arena_array(test_arena, int, formula->inputs.count);
	for (size_t i = 0; i < formula->inputs.count; i++)
		while (!text_equal(selection.events.items[(*inputs)[i]].name,
				   formula->inputs.items[i]))
			(*inputs)[i]++;
	return formula;
}

static struct metric_variant *add_variant(int core_type, const char *text)
{
	struct metric *metric = &selection.metrics.items[selection.metrics.count - 1];
	struct metric_variant variant = { core_type };

	variant.formula = bind_inputs(text, &variant.inputs);
	vector_push(test_arena, &metric->variants, variant);
	return &metric->variants.items[metric->variants.count - 1];
}

static struct metric_variant *add_metric(const char *text, double high)
{
	vector_push(test_arena, &selection.metrics,
		    (struct metric){ text, .scale = 1, .high = high });
	return add_variant(NONE, text);
}

static void add_frame(struct frame frame)
{
	if (!measurement.sites.count)
		add_site(NULL);
	if (!evaluator)
		evaluator = evaluator_new(&measurement);
	assert_ok(evaluator_add(evaluator, &frame, test_diag));
}

/* Each count is { member, site, raw, enabled, running }. */
#define SAMPLES(...)                               \
	.counts = (struct count[]){ __VA_ARGS__ }, \
	.length = sizeof((struct count[]){ __VA_ARGS__ }) / sizeof(struct count)

static const struct rows *rows_at(size_t scope)
{
	return results_rows(evaluator_results(evaluator, SPAN_ALL), scope,
			    rows_new(test_arena, &measurement));
}

static const struct event_row *event_at(size_t scope, size_t event)
{
	return &rows_at(scope)->events[event];
}

static const struct metric_row *metric_at(size_t scope, size_t metric)
{
	return &rows_at(scope)->metrics[metric];
}

static void join_note(void *context, const struct note *note)
{
	const char **joined = context;

	*joined = arena_printf(test_arena, "%s; %s", *joined, NOTE_SENTENCE(note));
}

static const char *metric_notes(size_t metric)
{
	const char *joined = "";

	metric_row_notes(evaluator_results(evaluator, SPAN_ALL)->rows, metric, join_note, &joined);
	return joined;
}

START_TEST(each_descriptor_is_scaled_before_the_sum)
{
	add_plain_event("a", 0);
	measurement.breakdown = SCOPE_CPU;
	add_site("CPU0");
	add_site("CPU1");
	add_frame((struct frame){ SAMPLES({ 0, 0, 1000, 100, 50 }, { 0, 1, 10, 100, 100 }) });
	ck_assert_double_eq(event_at(0, 0)->value, 2010);
	ck_assert_double_eq(event_at(0, 0)->running_pct, 75);
	ck_assert_double_eq(event_at(1, 0)->value, 2000);
	ck_assert_int_eq(event_at(1, 0)->trust, TRUST_ESTIMATED);
	ck_assert_int_eq(event_at(2, 0)->trust, TRUST_EXACT);
}
END_TEST

START_TEST(a_group_that_never_ran_gives_no_value_but_a_sleeper_gives_zero)
{
	add_plain_event("starved", 0);
	add_plain_event("asleep", 1);
	add_metric("starved + 1", INFINITY);
	add_frame((struct frame){ SAMPLES({ 0, 0, 0, 100, 0 }, { 1, 0, 0, 0, 0 }) });
	ck_assert_int_eq(event_at(0, 0)->status, STATUS_NOT_COUNTED);
	ck_assert_double_nan(event_at(0, 0)->value);
	ck_assert_double_eq(event_at(0, 1)->value, 0);
	ck_assert_int_eq(metric_at(0, 0)->trust, TRUST_UNAVAILABLE);
	assert_contains(metric_notes(0), "needs starved, which was not counted");
}
END_TEST

START_TEST(a_metric_takes_a_repeated_event_from_its_own_group)
{
	add_plain_event("cycles", 0);
	add_plain_event("a", 0);
	add_plain_event("cycles", 1);
	add_plain_event("b", 1);
	add_metric("b / cycles", INFINITY);
	add_metric("b / a", INFINITY);
	add_frame((struct frame){ SAMPLES({ 0, 0, 10, 2, 1 }, { 1, 0, 1, 2, 1 }, { 2, 0, 40, 2, 1 },
					  { 3, 0, 20, 2, 1 }) });
	ck_assert_double_eq(metric_at(0, 0)->value, 0.5);
	ck_assert(!text_holds(metric_notes(0), "separate groups"));
	assert_contains(metric_notes(1), "separate groups");
}
END_TEST

static void set_up_two_core_types(void)
{
	add_core_type("little");
	add_core_type("big");
	add_event("both");
	add_counter(0, 0);
	add_counter(1, 1);
	add_event("one");
	add_counter(0, 0);
	add_counter(1, NONE);
}

START_TEST(core_types_add_up_without_scaling)
{
	set_up_two_core_types();
	add_metric("one / both", INFINITY);
	add_metric("both / 2", INFINITY)->core_type = 0;
	add_variant(1, "both / 4");
	add_frame((struct frame){
		SAMPLES({ 0, 0, 200, 25, 25 }, { 1, 0, 600, 75, 75 }, { 2, 0, 50, 25, 25 }),
		.core_type_ns = (uint64_t[]){ 25, 75 } });
	ck_assert_double_eq(event_at(0, 0)->value, 800);
	ck_assert_int_eq(event_at(0, 0)->trust, TRUST_EXACT);
	ck_assert_double_eq(event_at(2, 0)->value, 600);
	ck_assert_double_eq(event_at(0, 1)->value, 50);
	ck_assert_double_eq(event_at(0, 1)->covered_pct, 25);
	ck_assert_int_eq(event_at(2, 1)->status, STATUS_NOT_SUPPORTED);
	ck_assert_double_eq(metric_at(0, 0)->value, 0.25);
	assert_contains(metric_notes(0), "covers 25.0% of the run");
	ck_assert_int_eq(metric_at(0, 1)->trust, TRUST_UNAVAILABLE);
	ck_assert_double_eq(metric_at(1, 1)->value, 100);
	ck_assert_double_eq(metric_at(2, 1)->value, 150);
}
END_TEST

START_TEST(an_interval_of_mixed_cores_has_no_row_for_a_part_of_the_time)
{
	set_up_two_core_types();
	add_metric("both", INFINITY);
	selection.metrics.items[0].groups = TIME_GROUP;
	add_frame((struct frame){ SAMPLES({ 0, 0, 200, 25, 25 }, { 1, 0, 600, 75, 75 }),
				  .end_ns = 100 });
	ck_assert(!evaluator_results(evaluator, SPAN_FRAME)->rows->metrics[0].present);
	ck_assert(metric_at(0, 0)->present);
}
END_TEST

START_TEST(a_region_is_judged_by_the_core_types_that_it_visited_itself)
{
	enum {
		ON_LITTLE = 3,
		ON_BIG,
		ON_BOTH
	};

	set_up_two_core_types();
	add_plain_event("task-clock", 2);
	add_metric("both / 2", INFINITY)->core_type = 0;
	add_variant(1, "both / 4");
	add_metric("one / task\\-clock", INFINITY);
	measurement.breakdown = SCOPE_REGION;
	add_site("on little");
	add_site("on big");
	add_site("on both");
	add_frame((struct frame){ SAMPLES({ 0, 0, 200, 20, 20 }, { 1, 0 }, { 2, 0, 50, 20, 20 },
					  { 3, 0, 20, 20, 20 }, { 0, 1 }, { 1, 1, 600, 30, 30 },
					  { 2, 1 }, { 3, 1, 30, 30, 30 }, { 0, 2, 10, 10, 10 },
					  { 1, 2, 40, 40, 40 }, { 2, 2, 70, 10, 10 },
					  { 3, 2, 50, 50, 50 }),
				  .core_type_ns = (uint64_t[]){ 30, 70 } });
	ck_assert_int_eq(event_at(ON_LITTLE, 1)->trust, TRUST_EXACT);
	ck_assert_double_eq(event_at(ON_BIG, 1)->covered_pct, 0);
	ck_assert_double_eq(event_at(ON_BOTH, 1)->covered_pct, 20);
	ck_assert_double_eq(metric_at(ON_LITTLE, 0)->value, 100);
	ck_assert_double_eq(metric_at(ON_BIG, 0)->value, 150);
	ck_assert_int_eq(metric_at(ON_BOTH, 0)->trust, TRUST_UNAVAILABLE);
	ck_assert_int_eq(metric_at(ON_BIG, 1)->trust, TRUST_UNAVAILABLE);
	ck_assert_double_eq(metric_at(ON_BOTH, 1)->value, 7);
}
END_TEST

START_TEST(an_unvisited_type_adds_zero_but_a_starved_one_casts_doubt)
{
	set_up_two_core_types();
	add_frame((struct frame){
		SAMPLES({ 0, 0, 200, 25, 25 }, { 1, 0, 0, 0, 0 }, { 2, 0, 50, 25, 25 }),
		.core_type_ns = (uint64_t[]){ 25, 0 } });
	ck_assert_int_eq(event_at(0, 0)->trust, TRUST_EXACT);
	ck_assert_int_eq(event_at(0, 1)->trust, TRUST_EXACT);
	add_frame(
		(struct frame){ SAMPLES({ 1, 0, 0, 5, 0 }), .core_type_ns = (uint64_t[]){ 0, 5 } });
	ck_assert_double_eq(event_at(0, 0)->value, 200);
	ck_assert_int_eq(event_at(0, 0)->trust, TRUST_SUSPECT);
}
END_TEST

static void add_sum_identity(int part_count, double whole)
{
	struct identity identity = { "shares", NONE, .whole = NONE, whole, 0.02 };

	for (int i = 0; i < part_count; i++)
		vector_push(test_arena, &identity.parts, i);
	vector_push(test_arena, &selection.identities, identity);
}

START_TEST(an_impossible_share_is_kept_and_blames_the_revision_that_fits)
{
	struct metric_variant *variant;

	add_plain_event("stalls", 0);
	variant = add_metric("90 - stalls", 100);
	variant->other_formula = bind_inputs("110 - stalls", &variant->other_inputs);
	variant->other_revision = "r0p0";
	variant = add_metric("stalls - 20", 100);
	variant->other_formula = bind_inputs("stalls - 40", &variant->other_inputs);
	variant->other_revision = "r0p0";
	add_metric("stalls - 75", 100);
	add_sum_identity(3, 100);
	add_frame((struct frame){ SAMPLES({ 0, 0, 105, 1, 1 }) });
	ck_assert_double_eq(metric_at(0, 0)->value, -15);
	ck_assert_int_eq(metric_at(0, 0)->trust, TRUST_SUSPECT);
	assert_contains(metric_notes(0), "fit r0p0");
	ck_assert_int_eq(metric_at(0, 1)->trust, TRUST_SUSPECT);
	ck_assert_int_eq(metric_at(0, 2)->trust, TRUST_EXACT);
}
END_TEST

START_TEST(shares_that_do_not_add_up_are_suspect)
{
	add_plain_event("a", 0);
	add_metric("a", 100);
	add_metric("a + 10", 100);
	add_sum_identity(2, 100);
	add_frame((struct frame){ SAMPLES({ 0, 0, 45, 1, 1 }) });
	ck_assert_int_eq(metric_at(0, 1)->trust, TRUST_EXACT);
	add_frame((struct frame){ SAMPLES({ 0, 0, 15, 1, 1 }) });
	ck_assert_int_eq(metric_at(0, 1)->trust, TRUST_SUSPECT);
	assert_contains(metric_notes(1), "add up to 130");
}
END_TEST

START_TEST(repeats_give_the_mean_and_its_standard_error)
{
	static const uint64_t counts[] = { 90, 100, 110, 100 };

	add_plain_event("a", 0);
	for (unsigned run = 0; run < ARRAY_SIZE(counts); run++)
		add_frame((struct frame){ run, SAMPLES({ 0, 0, counts[run], 1, 1 }) });
	ck_assert_double_eq(event_at(0, 0)->value, 100);
	ck_assert_double_eq_tol(event_at(0, 0)->spread_pct, 4.0824829, 1e-6); /* sqrt(200/3/4) */
}
END_TEST

START_TEST(a_level_is_not_summed_over_intervals)
{
	add_plain_event("level", 0);
	selection.events.items[0].snapshot = true;
	add_frame((struct frame){ SAMPLES({ 0, 0, 70, 1, 1 }) });
	add_frame((struct frame){ SAMPLES({ 0, 0, 30, 1, 1 }) });
	ck_assert_double_eq(event_at(0, 0)->value, 30);
}
END_TEST

START_TEST(unlike_passes_make_a_split_metric_suspect)
{
	add_plain_event("anchor", 0);
	add_plain_event("a", 0);
	add_plain_event("b", 1);
	vector_push(test_arena, &plan.members, (struct measured_member){ 0, 1 });
	plan.groups.items[0].pass = 0;
	plan.groups.items[1].pass = 1;
	plan.passes = 2;
	plan.anchor = 0;
	add_metric("b / anchor", INFINITY);
	add_metric("b / a", INFINITY);
	add_frame((struct frame){ 0, 0, SAMPLES({ 0, 0, 100, 1, 1 }, { 1, 0, 10, 1, 1 }) });
	add_frame((struct frame){ 0, 1, SAMPLES({ 3, 0, 200, 1, 1 }, { 2, 0, 50, 1, 1 }) });
	ck_assert_double_eq(metric_at(0, 0)->value, 0.25);
	ck_assert_int_eq(metric_at(0, 0)->trust, TRUST_EXACT);
	ck_assert_int_eq(metric_at(0, 1)->trust, TRUST_SUSPECT);
	ck_assert_int_eq(event_at(0, 1)->trust, TRUST_SUSPECT);
	assert_contains(evaluator_results(evaluator, SPAN_ALL)->notes.items[0], "not alike");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, each_descriptor_is_scaled_before_the_sum);
	tcase_add_test(tests, a_group_that_never_ran_gives_no_value_but_a_sleeper_gives_zero);
	tcase_add_test(tests, a_metric_takes_a_repeated_event_from_its_own_group);
	tcase_add_test(tests, core_types_add_up_without_scaling);
	tcase_add_test(tests, an_interval_of_mixed_cores_has_no_row_for_a_part_of_the_time);
	tcase_add_test(tests, a_region_is_judged_by_the_core_types_that_it_visited_itself);
	tcase_add_test(tests, an_unvisited_type_adds_zero_but_a_starved_one_casts_doubt);
	tcase_add_test(tests, an_impossible_share_is_kept_and_blames_the_revision_that_fits);
	tcase_add_test(tests, shares_that_do_not_add_up_are_suspect);
	tcase_add_test(tests, repeats_give_the_mean_and_its_standard_error);
	tcase_add_test(tests, a_level_is_not_summed_over_intervals);
	tcase_add_test(tests, unlike_passes_make_a_split_metric_suspect);
}

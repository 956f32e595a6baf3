/* -M, the Basic metrics, errata and saved counts. */
#include <stdlib.h>

#include "metrics/erratum_trial.h"
#include "resolving.h"

static double value_of(const struct selection *selection, const char *name, const char *event,
		       double count, double others)
{
	const struct metric_variant *variant = variant_of(selection, name);
	double inputs[8], scratch[64];

	ck_assert_msg(!variant->unavailable, "%s", variant->unavailable);
	for (size_t i = 0; i < variant->formula->inputs.count; i++)
		inputs[i] = name_equal(selection->events.items[variant->inputs[i]].name, event)
				    ? count
			    : name_equal(selection->events.items[variant->inputs[i]].name,
					 "BR_MIS_PRED")
				    ? 0
				    : others;
	return formula_evaluate(variant->formula, inputs, NULL, scratch) *
	       find_metric(selection, name)->scale;
}

/* With 3,000 front-end slots in 1,000 cycles. */
static const struct revision {
	const char *machine;
	double frontend_bound;
	bool corrected;
} revisions[] = {
	{ "neoverse-n2-r0p0", 40, true },
	{ "neoverse-n2-r0p2", 40, true },
	{ "/n2-r0p0", 40, true },
	{ "0x6d0fd490", 40, true },
	{ "neoverse-n2-r0p3", 60 },
	{ "neoverse-n2-r1p0", 60 },
	{ "/n2-r0p3", 60 },
	{ "0x6d0fd493", 60 },
	{ "neoverse-v2", 37.5 },
};

START_TEST(the_revision_picks_the_formula)
{
	PLATFORM(platform, revisions[_i].machine);
	const struct selection *selection =
		select_request(platform, request_for(NULL, "topdownl1"));
	const struct metric_variant *variant = variant_of(selection, "frontend_bound");

	ck_assert_double_eq_tol(
		value_of(selection, "frontend_bound", "stall_slot_frontend", 3000, 1000),
		revisions[_i].frontend_bound, 1e-9);
	ck_assert_int_eq(text_holds(joined(&variant->notes), "corrected for erratum"),
			 revisions[_i].corrected);
	ck_assert_ptr_null(variant->doubt);
	ck_assert_int_eq(variant->other_formula != NULL, revisions[_i].frontend_bound != 37.5);
	ck_assert_uint_eq(variant_of(selection, "backend_bound")->notes.count, 0);
	ck_assert_uint_eq(selection->counters.count, revisions[_i].frontend_bound == 37.5 ? 7 : 6);
	ck_assert_uint_eq(selection->identities.count, 1);
}
END_TEST

START_TEST(an_unknown_revision_is_never_guessed)
{
	PLATFORM(platform, "neoverse-n2");
	const struct selection *selection =
		select_request(platform, request_for(NULL, "TopdownL1"));

	assert_contains(variant_of(selection, "retiring")->unavailable, "--machine");
	ck_assert_ptr_null(variant_of(selection, "backend_bound")->unavailable);
}
END_TEST

static const struct verdict {
	const char *affected, *sound;
	struct erratum_findings findings;
} verdicts[] = {
	{ "(s - c) / c", "s / c", { .matters = true, .agrees = true, .corrected = true } },
	{ "(6 * c - s) / c", "5 - s / c", { .matters = true, .agrees = true, .corrected = true } },
	{ "s / c", "s / c", { .matters = true } },
	{ "s / c - 1", "s / c - 1", { .matters = true, .corrected = true, .misapplied = true } },
	{ "s / c", "(s - c) / c", { .matters = true, .misapplied = true } },
	{ "(s - f) / c", "(s - f) / c", { .agrees = true } },
};

static const char *name_as_key(void *context, const char *name)
{
	(void)context;
	return name;
}

START_TEST(arithmetic_tells_what_a_formula_does_about_an_erratum)
{
	struct catalog_erratum erratum = { .name = "slot", .distorts = "S=S + C;F=F + C" };
	struct erratum_trial trial = { .arena = test_arena, .event_key = name_as_key, .rounds = 6 };
	struct formula *affected, *sound;
	struct erratum_findings findings;

	assert_ok(formula_compile(test_arena, verdicts[_i].affected, &(struct formula_env){ 0 },
				  &affected, test_diag));
	assert_ok(formula_compile(test_arena, verdicts[_i].sound, &(struct formula_env){ 0 },
				  &sound, test_diag));
	assert_ok(trial_add_erratum(&trial, &erratum, test_diag));
	findings = trial_judge(&trial, 0, affected, sound);
	ck_assert_mem_eq(&findings, &verdicts[_i].findings, sizeof(findings));
}
END_TEST

START_TEST(metrics_share_ungrouped_events)
{
	PLATFORM(platform, "/n2-r0p0");
	const struct selection *shared =
		select_request(platform, request_for("r11,stall_slot_frontend", "frontend_bound"));

	ck_assert_uint_eq(shared->counters.count, 2);
	assert_contains(joined(&shared->events.items[1].notes), "erratum");
	ck_assert_uint_eq(select_request(platform, request_for("{r11},stall_slot_frontend:u",
							       "frontend_bound"))
				  ->counters.count,
			  4);
}
END_TEST

START_TEST(basic_metrics_pair_events_of_equal_modifiers)
{
	PLATFORM(platform, "/power10");
	const struct selection *selection =
		select_events(platform, "cycles:u,instructions:u,cycles:k");

	ck_assert_ptr_nonnull(find_metric(selection, "ipc"));
	ck_assert(!find_metric(selection, "ipc")->requested);
	selection = select_events(platform, "cycles:u,cycles:k,instructions:k,instructions:u");
	ck_assert_int_eq(variant_of(selection, "ipc:k")->inputs[0] +
				 variant_of(selection, "ipc:k")->inputs[1],
			 1 + 2);
	ck_assert_ptr_nonnull(find_metric(selection, "ipc:u"));
	ck_assert_ptr_null(find_metric(select_events(platform, "cycles:u,instructions"), "ipc"));
	ck_assert_ptr_nonnull(find_metric(select_events(platform, "cpu-clock,cycles"), "ghz"));
}
END_TEST

START_TEST(each_core_type_counts_only_what_its_formulas_need)
{
	PLATFORM(platform, "cortex-a55+cortex-a73");
	const struct selection *selection = select_request(platform, request_for(NULL, "Stalls"));

	vector_for_each(counter, &selection->counters) {
		const char *key = selection->events.items[counter->event].key;

		ck_assert_ptr_null(counter->unsupported);
		ck_assert_msg(!text_starts_with(key, "stall") || counter->core_type == 0, "%s",
			      key);
	}
	ck_assert_int_eq(selection->metrics.items[0].variants.items[0].core_type, 0);
	ck_assert_int_eq(
		variant_of(select_events(platform, "cycles,instructions"), "ipc")->core_type, NONE);
}
END_TEST

START_TEST(the_tree_has_parents_before_children)
{
	PLATFORM(platform, "power10");
	PLATFORM(treeless, "cortex-a73");
	struct request request = { .topdown_level = 2 };
	struct selection *selection = select_request(platform, request);
	size_t children = 0;

	vector_for_each(metric, &selection->metrics) {
		const struct metric *parent = find_metric(selection, metric->parent);

		ck_assert(!parent || (parent < metric && text_equal(parent->parent, "root")));
		children += parent != NULL;
	}
	ck_assert_uint_gt(children, 0);
	ck_assert_int_eq(resolve_request(test_arena, treeless, &request, &selection, test_diag),
			 -ENOENT);
	assert_contains(test_diag->cause, "cortex-a73");
}
END_TEST

START_TEST(a_metric_that_cannot_count_says_why_and_an_unknown_one_is_refused)
{
	PLATFORM(platform, "/zen5-vm");
	struct request request = request_for(NULL, "ipc,brnach_mpki");
	struct selection *selection = select_request(platform, request_for(NULL, "branch_mpki"));

	assert_contains(variant_of(selection, "branch_mpki")->unavailable, "no hardware PMU");
	ck_assert_int_eq(resolve_request(test_arena, platform, &request, &selection, test_diag),
			 -ENOENT);
	assert_contains(test_diag->remedy, "did you mean branch_mpki");
	ck_assert_uint_eq(test_diag->column, 4);
}
END_TEST

/* `names` are joined by ';'. */
static struct selection *select_saved(struct platform *platform, const char *names,
				      const char *metrics)
{
	struct selection *selection = arena_array(test_arena, struct selection, 1);
	struct request request = request_for(NULL, metrics);

	for (char *rest = arena_strdup(test_arena, names); rest;) {
		int index = (int)selection->events.count;
		struct event event = { .name = strsep(&rest, ";"),
				       .unit = "",
				       .first_counter = index,
				       .counter_count = 1 };
		struct counter counter = { .event = index };

		assert_ok(resolve_imported_event(test_arena, platform, &event, &counter.core_type,
						 test_diag));
		vector_push(test_arena, &selection->events, event);
		vector_push(test_arena, &selection->counters, counter);
	}
	assert_ok(resolve_imported_metrics(test_arena, platform, &request, selection, test_diag));
	return selection;
}

START_TEST(saved_counts_match_in_any_spelling)
{
	PLATFORM(platform, "neoverse-v2");
	const struct selection *selection =
		select_saved(platform,
			     "not an event!;r11:u;STALL_SLOT_BACKEND:u "
			     "[armv8_pmuv3_0];armv8_pmuv3/inst_retired:u/",
			     NULL);

	ck_assert_double_eq(value_of(selection, "backend_bound", "r11:u", 100, 200), 25);
	ck_assert_double_eq(value_of(selection, "ipc", "r11:u", 100, 200), 2);
	ck_assert_ptr_null(find_metric(selection, "retiring"));
	assert_contains(variant_of(select_saved(platform, "cycles;op_spec", "retiring"), "retiring")
				->unavailable,
			"OP_RETIRED, STALL_SLOT");
	ck_assert_ptr_null(
		find_metric(select_saved(platform, "arm_dsu_0/cycles/;instructions", NULL), "ipc"));
}
END_TEST

START_TEST(saved_counts_ask_for_the_revision)
{
	PLATFORM(platform, "neoverse-n2");
	const struct selection *selection =
		select_saved(platform, "cpu_cycles;stall_slot_frontend", NULL);

	assert_contains(variant_of(selection, "frontend_bound")->unavailable, "--machine");
}
END_TEST

void add_tests(TCase *tests)
{
	setenv("XDG_DATA_HOME", source_path("tests/machines"), 1); /* it holds no catalogue */
	tcase_add_loop_test(tests, the_revision_picks_the_formula, 0, ARRAY_SIZE(revisions));
	tcase_add_test(tests, an_unknown_revision_is_never_guessed);
	tcase_add_loop_test(tests, arithmetic_tells_what_a_formula_does_about_an_erratum, 0,
			    ARRAY_SIZE(verdicts));
	tcase_add_test(tests, metrics_share_ungrouped_events);
	tcase_add_test(tests, basic_metrics_pair_events_of_equal_modifiers);
	tcase_add_test(tests, each_core_type_counts_only_what_its_formulas_need);
	tcase_add_test(tests, the_tree_has_parents_before_children);
	tcase_add_test(tests, a_metric_that_cannot_count_says_why_and_an_unknown_one_is_refused);
	tcase_add_test(tests, saved_counts_match_in_any_spelling);
	tcase_add_test(tests, saved_counts_ask_for_the_revision);
}

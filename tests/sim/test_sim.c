#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "harness.h"
#include "sim/trial.h"

enum {
	REQUESTS_PER_BOARD = 1500
};

static const char *const board_names[] = { "a53",	"a55",	"n2-r0p0", "n2-r0p3",
					   "biglittle", "w400", "power10" };

static void push(string_list *list, const char *text)
{
	vector_push(test_arena, list, text);
}

static struct trial trial_on(const char *name)
{
	struct trial trial = { board_named(name) };

	assert_ok(open_board(test_arena, &trial.board, &trial.platform, test_diag));
	return trial;
}

static void run(struct trial *trial)
{
	assert_ok(trial_prepare(trial, test_diag));
	assert_ok(trial_measure(trial, test_diag));
}

static void finish(struct trial *trial)
{
	trial_release(trial);
	platform_close(trial->platform);
}

/* Every event and metric of any of the board's cores. */
static void list_names(struct platform *platform, string_list *events, string_list *metrics)
{
	static const char *const generic[] = { "cycles", "instructions", "task-clock",
					       "branch-misses" };
	const core_type_list *types;

	assert_ok(platform_core_types(platform, &types, test_diag));
	for (size_t type = 0; type < types->count; type++) {
		struct catalog_metric metric;
		struct catalog_event event;
		struct catalog_model model;
		struct catalog_core core;

		ck_assert(platform_core(platform, (int)type, &model, &core));
		for (size_t i = 0; catalog_event_at(&model, i, &event); i++)
			push(events, i % 4 ? event.name : generic[i / 4 % ARRAY_SIZE(generic)]);
		for (size_t i = 0; catalog_metric_at(&model, i, &metric); i++)
			push(metrics, metric.name);
	}
}

static void pick(unsigned short seed[3], const string_list *names, long count, string_list *picked)
{
	while (count-- && names->count)
		push(picked, names->items[(size_t)nrand48(seed) % names->count]);
}

static bool same(double value, double truth)
{
	return fabs(value - truth) <= 1e-9 * fmax(1, fabs(truth));
}

struct census {
	unsigned metrics[TRUST_UNAVAILABLE + 1];
};

static void check_rows(const struct trial *trial, int request, struct census *census)
{
	const struct selection *selection = trial->selection;

	for (size_t scope = 0; scope < trial->results->scope_count; scope++) {
		int type = trial->results->scopes[scope].core_type;

		for (size_t i = 0; i < selection->events.count; i++) {
			const struct event_row *row = &trial->results->rows[scope].events[i];
			const struct event *event = &selection->events.items[i];
			double truth = true_count(trial, i, type) * event->scale;

			if (row->present && row->trust == TRUST_EXACT && !same(row->value, truth))
				ck_abort_msg("request %d: %s is %g, not %g", request, event->name,
					     row->value, truth);
		}
		for (size_t i = 0; i < selection->metrics.count; i++) {
			const struct metric_row *row = &trial->results->rows[scope].metrics[i];

			census->metrics[row->trust] += row->present;
			if (row->present && row->trust == TRUST_EXACT &&
			    !same(row->value, true_metric(trial, i, row->variant, type)))
				ck_abort_msg("request %d: %s is %g, not %g", request,
					     selection->metrics.items[i].name, row->value,
					     true_metric(trial, i, row->variant, type));
		}
	}
}

/* A group that the kernel can never run must have been planned away. */
static void check_that_everything_ran(const struct trial *trial, int request)
{
	unsigned ticks = 0;

	for (size_t i = 0; i < trial->workload.phase_count; i++)
		ticks += trial->workload.phases[i].ticks;
	if (trial->board.cpu_count > 1 || ticks < trial->measurement.plan->groups.count)
		return;
	for (size_t i = 0; i < trial->selection->events.count; i++)
		if (trial->results->rows->events[i].status == STATUS_NOT_COUNTED)
			ck_abort_msg("request %d: %s never ran", request,
				     trial->selection->events.items[i].name);
}

START_TEST(whatever_is_marked_exact_is_the_truth)
{
	const struct trial blank = trial_on(board_names[_i]);
	unsigned short seed[3] = { 11, 22, (unsigned short)_i };
	string_list events = { 0 }, metrics = { 0 };
	struct census census = { 0 };

	list_names(blank.platform, &events, &metrics);
	for (int request = 0; request < REQUESTS_PER_BOARD; request++) {
		struct trial trial = blank;

		trial.board.watchdog = nrand48(seed) % 3 == 0;
		if (nrand48(seed) % 4 == 0)
			trial.board.general_counters = 2 + (unsigned)nrand48(seed) % 4;
		pick(seed, &metrics, 1 + nrand48(seed) % 6, &trial.request.metrics);
		pick(seed, &events, nrand48(seed) % 2 * (nrand48(seed) % 10),
		     &trial.request.events);
		trial.plan.no_group = nrand48(seed) % 8 == 0;
		trial.plan.no_merge = nrand48(seed) % 8 == 0;
		trial.plan.rerun = trial.request.anchor = nrand48(seed) % 8 == 0;
		trial.workload = random_workload(seed, &trial.board, 5, 8);
		if (trial_prepare(&trial, test_diag))
			ck_abort_msg("request %d: %s", request, test_diag->cause);
		trial.measurement.has_intervals = nrand48(seed) % 3 == 0;
		if (trial_measure(&trial, test_diag) || sim_open_descriptors(trial.sim))
			ck_abort_msg("request %d: %s", request, test_diag->cause);
		check_rows(&trial, request, &census);
		check_that_everything_ran(&trial, request);
		trial_release(&trial);
	}
	/* Never saying "exact" would pass the checks above. */
	ck_assert_uint_gt(census.metrics[TRUST_EXACT], REQUESTS_PER_BOARD / 2);
	ck_assert_uint_gt(census.metrics[TRUST_ESTIMATED], REQUESTS_PER_BOARD / 2);
	platform_close(blank.platform);
}
END_TEST

static void join_note(void *context, const char *text)
{
	buffer_printf(context, "%s; ", text);
}

static void join_row_note(void *context, const struct note *note)
{
	join_note(context, NOTE_SENTENCE(note));
}

static const char *all_notes(const struct trial *trial)
{
	CLEANUP(buffer_release) struct buffer notes = { 0 };

	vector_for_each(note, &trial->results->notes)
		join_note(&notes, *note);
	for (size_t i = 0; i < trial->selection->metrics.count; i++)
		metric_row_notes(trial->results->rows, i, join_row_note, &notes);
	return arena_strdup(test_arena, buffer_text(&notes));
}

/* In a workload of one phase, scaling loses nothing. */
static void assert_metrics_are_true(const struct trial *trial)
{
	for (size_t i = 0; i < trial->selection->metrics.count; i++)
		ck_assert_double_eq_tol(trial->results->rows->metrics[i].value,
					true_metric(trial, i, 0, NONE), 1e-9);
}

START_TEST(three_counters_still_give_top_down_and_say_how)
{
	struct trial trial = trial_on("n2-r0p0");

	trial.board.general_counters = 3;
	push(&trial.request.metrics, "TopdownL1_adjusted");
	trial.workload = (struct workload){ { { 0, 60, 1 } }, 1 };
	run(&trial);
	assert_metrics_are_true(&trial);
	assert_contains(all_notes(&trial), "separate groups");
	finish(&trial);
}
END_TEST

START_TEST(a_counter_that_the_watchdog_holds_is_planned_around)
{
	struct trial trial = trial_on("n2-r0p3");

	trial.board.watchdog = true;
	push(&trial.request.metrics, "TopdownL1_adjusted");
	trial.workload = (struct workload){ { { 0, 60, 1 } }, 1 };
	run(&trial);
	assert_metrics_are_true(&trial);
	assert_contains(all_notes(&trial), "watchdog");
	finish(&trial);
}
END_TEST

START_TEST(multiplexing_is_scaled_within_each_core_type)
{
	struct trial trial = trial_on(_i ? "w400" : "biglittle");

	push(&trial.request.events, "r1,r2,r3,r4,r5,r8,r9,ra,rb,r10,r12,r13,r14,r15");
	trial.workload =
		(struct workload){ { { 0, 12, 1 }, { trial.board.cpu_count - 1, 36, 2 } }, 2 };
	run(&trial);
	ck_assert_double_eq(trial.results->core_type_share[1], 0.75);
	for (size_t i = 0; i < 14; i++) {
		const struct event_row *row = &trial.results->rows->events[i];

		ck_assert_int_eq(row->trust, TRUST_ESTIMATED);
		ck_assert(same(row->value, true_count(&trial, i, NONE)));
	}
	finish(&trial);
}
END_TEST

START_TEST(the_same_work_on_another_core_type_is_an_unlike_run)
{
	struct trial trial = trial_on("biglittle");

	push(&trial.request.events, "r1,r2,r3,r4,r5,r9,ra,rb");
	trial.plan.rerun = trial.request.anchor = true;
	trial.workload = (struct workload){ { { 0, 10, 1 } }, 1 };
	trial.later = &(struct workload){ { { _i, 10, 1 } }, 1 };
	run(&trial);
	assert_contains(all_notes(&trial), _i ? "were not alike" : "were alike");
	ck_assert_int_eq(trial.results->rows->events[0].trust, _i ? TRUST_SUSPECT : TRUST_EXACT);
	finish(&trial);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, whatever_is_marked_exact_is_the_truth, 0,
			    ARRAY_SIZE(board_names));
	tcase_add_test(tests, three_counters_still_give_top_down_and_say_how);
	tcase_add_test(tests, a_counter_that_the_watchdog_holds_is_planned_around);
	tcase_add_loop_test(tests, multiplexing_is_scaled_within_each_core_type, 0, 2);
	tcase_add_loop_test(tests, the_same_work_on_another_core_type_is_an_unlike_run, 0, 2);
}

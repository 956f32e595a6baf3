#include "eval/evaluator.h"

#include <stdio.h>
#include <stdlib.h>

#include "eval/moments.h"
#include "eval/rows.h"

/* Passes of --rerun whose anchor counts differ by more than this did different work. */
static const double ALIKE_RUNS_LIMIT = 0.02;

struct evaluator {
	struct arena *arena;
	const struct measurement *measurement;
	struct bindings bindings;
	struct scopes scopes;
	struct workbench bench;
	struct results results;
	struct rows *summary_rows, *spare_rows;
	bool of_means; /* the results are over several runs */

	/* A wider span gets a ledger of its own only once it differs from the narrower one. */
	struct ledger ledgers[SPAN_ALL + 1];
	enum span widest;

	/* For each scope: events, then metrics. Like SPAN_ALL, they have only runs that ended. */
	struct moments *histories;
	size_t history_count;

	bool run_is_open, run_has_failed, keeps_failures;
	unsigned runs_left_out;
	unsigned trial, run, pass;
	uint64_t end_ns;
	VECTOR(uint32_t) touched; /* the breakdown's scopes with counts in the frame, in order */
	VECTOR(double) run_elapsed;
	string_list frame_notes, notes;
	size_t older_frame_notes;
	char anchor_note[200], failures_note[80];
};

struct rows *rows_new(struct arena *arena, const struct measurement *measurement)
{
	struct rows *rows = arena_array(arena, struct rows, 1);

	rows->selection = measurement->selection;
	rows->events = arena_array(arena, struct event_row, rows->selection->events.count);
	rows->metrics = arena_array(arena, struct metric_row, rows->selection->metrics.count);
	return rows;
}

static void take_new_sites(struct evaluator *evaluator)
{
	scopes_update(evaluator->arena, evaluator->measurement, &evaluator->scopes);
	for (size_t i = 0; i <= evaluator->widest; i++)
		ledger_reserve(&evaluator->ledgers[i], evaluator->scopes.list.count);
}

struct evaluator *evaluator_new(const struct measurement *measurement)
{
	const struct measured_selection *selection = measurement->selection;
	size_t types = selection->core_types.count;
	struct arena *arena = arena_new();
	struct evaluator *evaluator = arena_array(arena, struct evaluator, 1);

	evaluator->arena = arena;
	evaluator->measurement = measurement;
	evaluator->end_ns = TIME_UNKNOWN;
	bindings_make(arena, measurement, &evaluator->bindings);
	for (size_t i = 0; i < ARRAY_SIZE(evaluator->ledgers); i++)
		evaluator->ledgers[i] = ledger_make(arena, measurement);
	evaluator->bench = (struct workbench){
		.measurement = measurement,
		.selection = selection,
		.plan = measurement->plan,
		.bindings = &evaluator->bindings,
		.scopes = &evaluator->scopes,
		.inputs = arena_array(arena, double, evaluator->bindings.most_inputs),
		.sources =
			arena_array(arena, struct formula_sources, evaluator->bindings.most_inputs),
		.nodes = arena_array(arena, double, evaluator->bindings.most_nodes),
		.estimates = arena_array(arena, double, selection->events.count),
		.chosen_variants = arena_array(arena, int, types),
		.seen_groups = arena_array(arena, int, types + 1),
		.shares = arena_array(arena, double, types),
		.run_shares = has_mixed_cores(selection) ? arena_array(arena, double, types) : NULL,
	};
	take_new_sites(evaluator);
	evaluator->spare_rows = rows_new(arena, measurement);
	evaluator->summary_rows = arena_array(arena, struct rows, types + 1);
	for (size_t i = 0; i < evaluator->scopes.first_of_breakdown; i++)
		evaluator->summary_rows[i] = *rows_new(arena, measurement);
	return evaluator;
}

void evaluator_free(struct evaluator *evaluator)
{
	if (!evaluator)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(evaluator->ledgers); i++)
		heap_free(evaluator->ledgers[i].tallies);
	heap_free(evaluator->histories);
	arena_free(evaluator->arena);
}

void evaluator_cleanup(struct evaluator **evaluator)
{
	evaluator_free(*evaluator);
}

/* The anchor's count in one pass of --rerun, on one core type or on ANY_CORE_TYPE. */
static double anchor_count(const struct workbench *bench, unsigned pass, int core_type)
{
	const struct measured_plan *plan = bench->plan;
	double count = 0;

	for (size_t i = 0; i < plan->members.count; i++) {
		const struct measured_member *member = &plan->members.items[i];
		const struct measured_counter *counter =
			&bench->selection->counters.items[member->counter];
		unsigned trials = bench->ledger->member_trials[i].count;

		if (counter->event == plan->anchor && trials &&
		    plan->groups.items[member->group].pass == (int)pass &&
		    (core_type == ANY_CORE_TYPE || core_type == counter->core_type))
			count += ledger_tally(bench->ledger, 0, i)->estimate / trials;
	}
	return count;
}

/*
 * How far the passes differ in that count, as a share of the largest total; or NaN. The same work
 * is not the same run where another core type did it, so each type is compared too.
 */
static double anchor_difference(const struct workbench *bench)
{
	const int types = (int)bench->selection->core_types.count;
	double widest = 0, largest_total = 0;

	for (int type = 0; bench->plan->passes > 1 && type <= types; type++) {
		double lowest = INFINITY, highest = 0;

		for (unsigned pass = 0; pass < bench->plan->passes; pass++) {
			double total = anchor_count(bench, pass, ANY_CORE_TYPE);
			double count = type < types ? anchor_count(bench, pass, type) : total;

			if (total > 0) {
				lowest = fmin(lowest, count);
				highest = fmax(highest, count);
				largest_total = fmax(largest_total, total);
			}
		}
		widest = fmax(widest, highest - lowest);
	}
	return largest_total > 0 ? widest / largest_total : NAN;
}

static const struct ledger *ledger_of(const struct evaluator *evaluator, enum span span)
{
	return &evaluator->ledgers[MIN(span, evaluator->widest)];
}

static void use_span(struct evaluator *evaluator, enum span span)
{
	struct workbench *bench = &evaluator->bench;
	const struct ledger *ledger = ledger_of(evaluator, span);
	double all_ns = 0;

	bench->ledger = ledger;
	bench->runs_differ = anchor_difference(bench) > ALIKE_RUNS_LIMIT;
	for (size_t i = 0; i < ledger->core_type_count; i++)
		all_ns += (double)ledger->core_type_ns[i];
	for (size_t i = 0; bench->run_shares && i < ledger->core_type_count; i++)
		bench->run_shares[i] = all_ns > 0 ? (double)ledger->core_type_ns[i] / all_ns : NAN;
}

static void fill_rows(struct evaluator *evaluator, size_t scope, struct rows *rows)
{
	rows->results = &evaluator->results;
	rows->scope = &evaluator->scopes.list.items[scope];
	evaluator->bench.scope = scope;
	evaluator->bench.rows = rows;
	find_core_type_shares(&evaluator->bench);
	fill_event_rows(&evaluator->bench);
	check_event_rows(&evaluator->bench);
	fill_metric_rows(&evaluator->bench);
	judge_metric_rows(&evaluator->bench);
}

static size_t row_count(const struct rows *rows)
{
	return rows->selection->events.count + rows->selection->metrics.count;
}

static struct moments history_of(const struct evaluator *evaluator, size_t at)
{
	return at < evaluator->history_count ? evaluator->histories[at] : (struct moments){ 0 };
}

static void keep_run(struct evaluator *evaluator)
{
	const struct ledger *run = ledger_of(evaluator, SPAN_RUN);
	struct rows *rows = evaluator->spare_rows;
	size_t scopes = evaluator->scopes.list.count, count = row_count(rows);
	size_t events = rows->selection->events.count;

	evaluator->histories =
		heap_resize(evaluator->histories, scopes * count + 1, sizeof(struct moments));
	use_span(evaluator, SPAN_RUN);
	for (size_t scope = 0; scope < scopes; scope++) {
		fill_rows(evaluator, scope, rows);
		for (size_t i = 0; i < count; i++)
			evaluator->histories[scope * count + i] =
				moments_with(history_of(evaluator, scope * count + i),
					     i < events ? rows->events[i].value
							: rows->metrics[i - events].value);
	}
	evaluator->history_count = scopes * count;
	ledger_add(&evaluator->ledgers[SPAN_ALL], run);
	vector_push(evaluator->arena, &evaluator->run_elapsed,
		    ledger_mean_ns(run, EVENT_DURATION_TIME) / 1e9);
}

/* A run that failed did other work. Where all fail, as with `diff`, that is the work. */
static void end_run(struct evaluator *evaluator)
{
	if (!evaluator->run_is_open)
		return;
	evaluator->run_is_open = false;
	if (evaluator->keeps_failures && !evaluator->run_has_failed) {
		evaluator->runs_left_out += (unsigned)evaluator->run_elapsed.count;
		evaluator->run_elapsed.count = evaluator->history_count = 0;
		ledger_clear(&evaluator->ledgers[SPAN_ALL], evaluator->scopes.list.count);
	}
	if (!evaluator->run_elapsed.count)
		evaluator->keeps_failures = evaluator->run_has_failed;
	if (evaluator->run_has_failed == evaluator->keeps_failures)
		keep_run(evaluator);
	else
		evaluator->runs_left_out++;
}

static double spread_pct(double mean, struct moments moments)
{
	double error = moments_standard_error(moments);

	return isnan(mean) ? NAN : error == 0 ? 0 : 100 * error / fabs(moments.mean);
}

static void evaluate_scope(struct evaluator *evaluator, size_t scope, struct rows *rows)
{
	size_t events = rows->selection->events.count, first = scope * row_count(rows);

	fill_rows(evaluator, scope, rows);
	if (!evaluator->of_means)
		return;
	for (size_t i = 0; i < events; i++)
		rows->events[i].spread_pct =
			spread_pct(rows->events[i].value, history_of(evaluator, first + i));
	for (size_t i = 0; i < rows->selection->metrics.count; i++)
		rows->metrics[i].spread_pct = spread_pct(rows->metrics[i].value,
							 history_of(evaluator, first + events + i));
}

const struct rows *results_rows(const struct results *results, size_t scope, struct rows *room)
{
	if (scope < results->first_of_breakdown)
		return &results->rows[scope];
	evaluate_scope(results->evaluator, scope, room);
	return room;
}

size_t results_next_scope(const struct results *results, size_t scope)
{
	const struct evaluator *evaluator = results->evaluator;
	size_t low = 0, high = evaluator->touched.count;

	if (scope + 1 < results->first_of_breakdown || isnan(results->time) ||
	    !results->measurement->printed.is_perfs)
		return scope + 1;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (evaluator->touched.items[middle] > scope)
			high = middle;
		else
			low = middle + 1;
	}
	return low < evaluator->touched.count ? evaluator->touched.items[low]
					      : results->scope_count;
}

static void separate_run(struct evaluator *evaluator)
{
	if (evaluator->widest != SPAN_FRAME)
		return;
	ledger_add(&evaluator->ledgers[SPAN_RUN], &evaluator->ledgers[SPAN_FRAME]);
	evaluator->widest = SPAN_RUN;
}

static void begin_trial(struct evaluator *evaluator, const struct frame *frame)
{
	bool new_run = !evaluator->trial || frame->run != evaluator->run;

	if (evaluator->trial)
		separate_run(evaluator);
	if (evaluator->trial && new_run) {
		end_run(evaluator);
		evaluator->widest = SPAN_ALL;
		ledger_reserve(&evaluator->ledgers[SPAN_ALL], evaluator->scopes.list.count);
		ledger_clear(&evaluator->ledgers[SPAN_RUN], evaluator->scopes.list.count);
	}
	evaluator->run_is_open |= new_run;
	evaluator->run_has_failed = (frame->exit_status > 0 && !frame->unfinished) ||
				    (evaluator->run_has_failed && !new_run);
	evaluator->trial += new_run || frame->pass != evaluator->pass;
	evaluator->run = frame->run;
	evaluator->pass = frame->pass;
}

static int by_number(const void *left, const void *right)
{
	return (*(const uint32_t *)left > *(const uint32_t *)right) -
	       (*(const uint32_t *)left < *(const uint32_t *)right);
}

/* So that a frame costs what it holds, and not what all the frames before it have held. */
static void list_touched_scopes(struct evaluator *evaluator, const struct frame *frame)
{
	struct scope *scopes = evaluator->scopes.list.items;
	bool is_sorted = true;

	vector_for_each(scope, &evaluator->touched) {
		ledger_clear_scopes(&evaluator->ledgers[SPAN_FRAME], *scope, 1);
		scopes[*scope].is_touched = false;
	}
	evaluator->touched.count = 0;
	for (size_t i = 0; evaluator->measurement->breakdown != SCOPE_TOTAL && i < frame->length;
	     i++) {
		int scope = evaluator->scopes.of_site.items[frame->counts[i].site];

		if (scope == NONE || scopes[scope].is_touched)
			continue;
		scopes[scope].is_touched = true;
		is_sorted &=
			!evaluator->touched.count ||
			evaluator->touched.items[evaluator->touched.count - 1] < (uint32_t)scope;
		vector_push(evaluator->arena, &evaluator->touched, (uint32_t)scope);
	}
	if (!is_sorted)
		qsort(evaluator->touched.items, evaluator->touched.count, sizeof(uint32_t),
		      by_number);
}

static void tally_frame(struct evaluator *evaluator, const struct frame *frame)
{
	const struct measurement *measurement = evaluator->measurement;
	struct ledger *ledger = &evaluator->ledgers[SPAN_FRAME];

	ledger_clear(ledger, 1);
	list_touched_scopes(evaluator, frame);
	for (size_t i = 0; i < frame->length; i++) {
		const struct count *count = &frame->counts[i];
		struct tally tally = tally_of_count(count, !measurement->no_scale);
		int scope = evaluator->scopes.of_site.items[count->site];

		if (!measurement->sites.items[count->site].nested)
			tally_add(ledger_tally(ledger, 0, count->member), &tally);
		if (scope != NONE)
			tally_add(ledger_tally(ledger, (size_t)scope, count->member), &tally);
		trials_note(&ledger->member_trials[count->member], evaluator->trial);
	}
}

/* Adds a member's tallies in the frame to the run. A level replaces the run's last one. */
static void carry_member(struct evaluator *evaluator, size_t member)
{
	struct ledger *ledgers = evaluator->ledgers;
	struct trials *trials = &ledgers[SPAN_RUN].member_trials[member];
	bool is_level = measurement_event_of(evaluator->measurement, (int)member)->snapshot &&
			trials->last == evaluator->trial;

	for (size_t i = 0; i <= evaluator->touched.count; i++) {
		size_t scope = i ? evaluator->touched.items[i - 1] : 0;
		struct tally tally = *ledger_tally(&ledgers[SPAN_FRAME], scope, member);
		struct tally *run = ledger_tally(&ledgers[SPAN_RUN], scope, member);

		if (is_level && (tally.flags & TALLY_RAN)) {
			tally.estimate -= run->estimate;
			tally.raw -= run->raw;
		}
		tally_add(run, &tally);
	}
	trials_note(trials, evaluator->trial);
}

static bool has_note(const string_list *notes, const char *text)
{
	vector_for_each(note, notes)
		if (text_equal(*note, text))
			return true;
	return false;
}

int evaluator_add(struct evaluator *evaluator, const struct frame *frame, struct pmustat_diag *diag)
{
	const struct measurement *measurement = evaluator->measurement;

	for (size_t i = 0; i < frame->length; i++)
		if (frame->counts[i].member >= measurement->plan->members.count ||
		    frame->counts[i].site >= measurement->sites.count)
			return diag_fail(diag, -EINVAL, NULL,
					 "a count belongs to no known counter or place");
	take_new_sites(evaluator);
	begin_trial(evaluator, frame);
	evaluator->older_frame_notes = evaluator->frame_notes.count;
	vector_for_each(note, &frame->notes)
		if (!has_note(&evaluator->frame_notes, *note))
			vector_push(evaluator->arena, &evaluator->frame_notes,
				    arena_strdup(evaluator->arena, *note));
	tally_frame(evaluator, frame);
	for (size_t member = 0; member < measurement->plan->members.count; member++)
		if (evaluator->widest != SPAN_FRAME &&
		    evaluator->ledgers[SPAN_FRAME].member_trials[member].count)
			carry_member(evaluator, member);
	for (size_t span = 0; span <= MIN(evaluator->widest, SPAN_RUN); span++)
		ledger_note_frame(&evaluator->ledgers[span], frame, evaluator->trial);
	/* The intervals themselves are whole, so only the run's ledger may say this. */
	if (frame->unfinished) {
		separate_run(evaluator);
		evaluator->ledgers[SPAN_RUN].totals.unfinished = true;
	}
	evaluator->end_ns = frame->end_ns;
	return 0;
}

static void gather(struct evaluator *evaluator, const string_list *notes)
{
	vector_for_each(note, notes)
		if (!has_note(&evaluator->notes, *note))
			vector_push(evaluator->arena, &evaluator->notes, *note);
}

static string_list whole_run_notes(struct evaluator *evaluator)
{
	const struct workbench *bench = &evaluator->bench;
	double difference = anchor_difference(bench);

	evaluator->notes.count = 0;
	gather(evaluator, &bench->selection->notes);
	gather(evaluator, &bench->plan->notes);
	gather(evaluator, &evaluator->frame_notes);
	snprintf(evaluator->failures_note, sizeof(evaluator->failures_note),
		 "the figures leave out %u run%s that failed", evaluator->runs_left_out,
		 evaluator->runs_left_out == 1 ? "" : "s");
	if (evaluator->runs_left_out && bench->ledger == &evaluator->ledgers[SPAN_ALL])
		vector_push(evaluator->arena, &evaluator->notes, evaluator->failures_note);
	if (isnan(difference))
		return evaluator->notes;
	snprintf(evaluator->anchor_note, sizeof(evaluator->anchor_note),
		 "the %u runs were %s: their counts of %.64s differ by %.2f%%%s",
		 bench->plan->passes, bench->runs_differ ? "not alike" : "alike",
		 bench->selection->events.items[bench->plan->anchor].name, 100 * difference,
		 bench->runs_differ && bench->run_shares ? "; taskset keeps them on one core type"
							 : "");
	vector_push(evaluator->arena, &evaluator->notes, evaluator->anchor_note);
	return evaluator->notes;
}

static string_list last_frame_notes(const struct evaluator *evaluator)
{
	size_t count = evaluator->frame_notes.count - evaluator->older_frame_notes;

	return (string_list){
		.items = count ? &evaluator->frame_notes.items[evaluator->older_frame_notes] : NULL,
		.count = count,
	};
}

const struct results *evaluator_results(struct evaluator *evaluator, enum span span)
{
	const struct ledger *ledger = ledger_of(evaluator, span);
	double printed_spread_pct = evaluator->measurement->elapsed_spread_pct;
	struct results *results = &evaluator->results;

	if (ledger == &evaluator->ledgers[SPAN_ALL])
		end_run(evaluator);
	use_span(evaluator, span);
	evaluator->of_means = span == SPAN_ALL && evaluator->run_elapsed.count > 1;
	*results = (struct results){
		.measurement = evaluator->measurement,
		.time = span == SPAN_FRAME && evaluator->end_ns != TIME_UNKNOWN
				? (double)evaluator->end_ns / 1e9
				: NAN,
		.runs = 1,
		.unfinished = ledger->totals.unfinished,
		.elapsed = ledger_mean_ns(ledger, EVENT_DURATION_TIME) / 1e9,
		.elapsed_error = NAN,
		.user = ledger_mean_ns(ledger, EVENT_USER_TIME) / 1e9,
		.system = ledger_mean_ns(ledger, EVENT_SYSTEM_TIME) / 1e9,
		.run_elapsed = &results->elapsed,
		.core_type_share = evaluator->bench.run_shares,
		.notes = span == SPAN_FRAME ? last_frame_notes(evaluator)
					    : whole_run_notes(evaluator),
		.scopes = evaluator->scopes.list.items,
		.scope_count = evaluator->scopes.list.count,
		.first_of_breakdown = evaluator->scopes.first_of_breakdown,
		.rows = evaluator->summary_rows,
		.evaluator = evaluator,
	};
	if (evaluator->of_means) {
		struct moments elapsed = { 0 };

		vector_for_each(seconds, &evaluator->run_elapsed)
			elapsed = moments_with(elapsed, *seconds);
		results->runs = (unsigned)evaluator->run_elapsed.count;
		results->run_elapsed = evaluator->run_elapsed.items;
		results->elapsed_error = moments_standard_error(elapsed);
	} else if (printed_spread_pct > 0) {
		results->elapsed_error = results->elapsed * printed_spread_pct / 100;
	}
	for (size_t scope = 0; scope < results->first_of_breakdown; scope++)
		evaluate_scope(evaluator, scope, &evaluator->summary_rows[scope]);
	return results;
}

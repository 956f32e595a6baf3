#include "eval/evaluator.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "eval/moments.h"
#include "eval/rows.h"

/* Passes of --rerun whose anchor counts differ by more than this did different work. */
static const double ALIKE_RUNS_LIMIT = 0.02;

/* One row's values in the runs that have ended. */
struct history {
	struct moments moments;
	double spread_pct; /* with the last run too */
};

struct evaluator {
	struct arena *arena;
	const struct measurement *measurement;
	struct bindings bindings;
	struct scopes scopes;
	struct ledger ledgers[SPAN_ALL + 1];
	struct workbench bench;
	struct results results;
	size_t scope_capacity;
	struct history *histories; /* for each scope: its events, then its metrics */
	double *shares;

	unsigned trial, run, pass;
	uint64_t end_ns;
	VECTOR(double) run_elapsed;
	string_list frame_notes, notes;
	size_t older_frame_notes;
	char anchor_note[200];
};

static size_t rows_per_scope(const struct evaluator *evaluator)
{
	const struct measured_selection *selection = evaluator->measurement->selection;

	return selection->events.count + selection->metrics.count;
}

static bool grow(void *array, size_t old_count, size_t count, size_t size)
{
	char *items;

	memcpy(&items, array, sizeof(items));
	items = heap_resize(items, MAX(count, 1), size);
	if (!items)
		return false;
	memset(items + old_count * size, 0, (count - old_count) * size);
	memcpy(array, &items, sizeof(items));
	return true;
}

static bool take_new_sites(struct evaluator *evaluator)
{
	const struct measured_selection *selection = evaluator->measurement->selection;
	size_t old = evaluator->scope_capacity, wanted, rows = rows_per_scope(evaluator);

	scopes_update(evaluator->arena, evaluator->measurement, &evaluator->scopes);
	if (evaluator->scopes.list.count <= old)
		return true;
	wanted = MAX(evaluator->scopes.list.count, old + old / 2);
	for (size_t i = 0; i < ARRAY_SIZE(evaluator->ledgers); i++)
		ledger_reserve(&evaluator->ledgers[i], wanted);
	if (!grow(&evaluator->results.events, old * selection->events.count,
		  wanted * selection->events.count, sizeof(struct event_row)) ||
	    !grow(&evaluator->results.metrics, old * selection->metrics.count,
		  wanted * selection->metrics.count, sizeof(struct metric_row)) ||
	    !grow(&evaluator->histories, old * rows, wanted * rows, sizeof(struct history)))
		return false;
	evaluator->scope_capacity = wanted;
	return true;
}

static bool set_up(struct evaluator *evaluator)
{
	const struct measurement *measurement = evaluator->measurement;
	size_t types = measurement->selection->core_types.count;
	struct arena *arena = evaluator->arena;
	struct workbench *bench = &evaluator->bench;

	if (!bindings_make(arena, measurement, &evaluator->bindings))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(evaluator->ledgers); i++)
		if (!ledger_init(&evaluator->ledgers[i], arena, measurement))
			return false;
	*bench = (struct workbench){
		.selection = measurement->selection,
		.plan = measurement->plan,
		.bindings = &evaluator->bindings,
		.scopes = &evaluator->scopes,
		.results = &evaluator->results,
		.inputs = arena_array(arena, double, evaluator->bindings.most_inputs),
		.sources = arena_array(arena, double, evaluator->bindings.most_inputs),
		.nodes = arena_array(arena, double, evaluator->bindings.most_nodes),
		.whole_counts = arena_array(arena, struct whole_count,
					    measurement->selection->events.count),
		.chosen_variants = arena_array(arena, int, types),
		.seen_groups = arena_array(arena, int, types + 1),
		.shares = arena_array(arena, double, types),
	};
	evaluator->shares = arena_array(arena, double, types);
	evaluator->results.measurement = measurement;
	return bench->inputs && bench->sources && bench->nodes && bench->whole_counts &&
	       bench->chosen_variants && bench->seen_groups && bench->shares &&
	       take_new_sites(evaluator);
}

int evaluator_new(const struct measurement *measurement, struct evaluator **out,
		  struct pmustat_diag *diag)
{
	struct arena *arena = arena_new();
	struct evaluator *evaluator = arena ? arena_array(arena, struct evaluator, 1) : NULL;

	if (!evaluator) {
		arena_free(arena);
		return diag_no_memory(diag);
	}
	evaluator->arena = arena;
	evaluator->measurement = measurement;
	evaluator->end_ns = TIME_UNKNOWN;
	if (!set_up(evaluator)) {
		evaluator_free(evaluator);
		return diag_no_memory(diag);
	}
	*out = evaluator;
	return 0;
}

void evaluator_free(struct evaluator *evaluator)
{
	if (!evaluator)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(evaluator->ledgers); i++)
		ledger_release(&evaluator->ledgers[i]);
	heap_free(evaluator->results.events);
	heap_free(evaluator->results.metrics);
	heap_free(evaluator->histories);
	arena_free(evaluator->arena);
}

void evaluator_cleanup(struct evaluator **evaluator)
{
	evaluator_free(*evaluator);
}

static const double *core_type_shares(struct evaluator *evaluator, const struct ledger *ledger)
{
	double all = 0;

	if (!has_mixed_cores(evaluator->measurement->selection))
		return NULL;
	for (size_t i = 0; i < ledger->core_type_count; i++)
		all += (double)ledger->core_type_ns[i];
	for (size_t i = 0; i < ledger->core_type_count; i++)
		evaluator->shares[i] = all > 0 ? (double)ledger->core_type_ns[i] / all : NAN;
	return evaluator->shares;
}

/* The anchor's count in one pass of --rerun, on one core type or on ANY_CORE_TYPE. */
static double anchor_count(const struct measurement *measurement, const struct ledger *ledger,
			   unsigned pass, int core_type)
{
	const struct measured_plan *plan = measurement->plan;
	double count = 0;

	for (size_t i = 0; i < plan->members.count; i++) {
		const struct measured_member *member = &plan->members.items[i];
		const struct measured_counter *counter =
			&measurement->selection->counters.items[member->counter];

		if (counter->event == plan->anchor && ledger->member_trials[i] &&
		    plan->groups.items[member->group].pass == (int)pass &&
		    (core_type == ANY_CORE_TYPE || core_type == counter->core_type))
			count += ledger_tally(ledger, 0, i)->estimate / ledger->member_trials[i];
	}
	return count;
}

/* How far the passes differ in that count, as a share of the largest total; or NaN. */
static double difference_on(const struct measurement *measurement, const struct ledger *ledger,
			    int core_type)
{
	double lowest = INFINITY, highest = 0, largest_total = 0;

	for (unsigned pass = 0; pass < measurement->plan->passes; pass++) {
		double total = anchor_count(measurement, ledger, pass, ANY_CORE_TYPE);
		double count = anchor_count(measurement, ledger, pass, core_type);

		if (total > 0) {
			lowest = fmin(lowest, count);
			highest = fmax(highest, count);
			largest_total = fmax(largest_total, total);
		}
	}
	return largest_total > 0 ? (highest - lowest) / largest_total : NAN;
}

/* The same work is not the same run where another core type did it. */
static double anchor_difference(const struct measurement *measurement, const struct ledger *ledger)
{
	double difference;

	if (measurement->plan->passes < 2 || measurement->plan->anchor == NONE)
		return NAN;
	difference = difference_on(measurement, ledger, ANY_CORE_TYPE);
	for (size_t type = 0; type < measurement->selection->core_types.count; type++)
		difference = fmax(difference, difference_on(measurement, ledger, (int)type));
	return difference;
}

static void fill_rows(struct evaluator *evaluator, enum span span)
{
	const struct ledger *ledger = &evaluator->ledgers[span];
	struct results *results = &evaluator->results;

	results->scopes = evaluator->scopes.list.items;
	results->scope_count = MIN(evaluator->scopes.list.count, evaluator->scope_capacity);
	results->core_type_share = core_type_shares(evaluator, ledger);
	results->elapsed = ledger_mean_ns(ledger, &ledger->elapsed) / 1e9;
	results->user = ledger_mean_ns(ledger, &ledger->user) / 1e9;
	results->system = ledger_mean_ns(ledger, &ledger->system) / 1e9;
	evaluator->bench.ledger = ledger;
	evaluator->bench.runs_differ =
		anchor_difference(evaluator->measurement, ledger) > ALIKE_RUNS_LIMIT;
	for (size_t scope = 0; scope < results->scope_count; scope++) {
		find_core_type_shares(&evaluator->bench, scope);
		fill_event_rows(&evaluator->bench, scope);
		fill_metric_rows(&evaluator->bench, scope);
		judge_metric_rows(&evaluator->bench, scope);
	}
}

/* The nth row of all scopes, in the order of `histories`. */
static void find_row(struct evaluator *evaluator, size_t nth, double *value, double **spread_pct)
{
	size_t events = evaluator->measurement->selection->events.count;
	size_t scope = nth / rows_per_scope(evaluator), index = nth % rows_per_scope(evaluator);

	if (index < events) {
		struct event_row *row = results_event(&evaluator->results, scope, index);

		*value = row->value;
		*spread_pct = &row->spread_pct;
	} else {
		struct metric_row *row = results_metric(&evaluator->results, scope, index - events);

		*value = row->value;
		*spread_pct = &row->spread_pct;
	}
}

/* Works out each row's spread with the last run included, and keeps that run if it has ended. */
static void weigh_last_run(struct evaluator *evaluator, bool ended)
{
	fill_rows(evaluator, SPAN_RUN);
	for (size_t i = 0; i < evaluator->results.scope_count * rows_per_scope(evaluator); i++) {
		struct history *history = &evaluator->histories[i];
		struct moments moments;
		double value, error, *unused;

		find_row(evaluator, i, &value, &unused);
		moments = moments_with(history->moments, value);
		error = moments_standard_error(moments);
		history->spread_pct = error == 0 ? 0 : 100 * error / fabs(moments.mean);
		if (ended)
			history->moments = moments;
	}
}

static void begin_trial(struct evaluator *evaluator, const struct frame *frame)
{
	bool new_run = !evaluator->trial || frame->run != evaluator->run;

	if (new_run && evaluator->trial) {
		weigh_last_run(evaluator, true);
		ledger_clear(&evaluator->ledgers[SPAN_RUN], evaluator->scopes.list.count);
	}
	evaluator->trial += new_run || frame->pass != evaluator->pass;
	evaluator->run = frame->run;
	evaluator->pass = frame->pass;
	if (new_run)
		vector_push(evaluator->arena, &evaluator->run_elapsed, NAN);
}

static void tally_frame(struct evaluator *evaluator, const struct frame *frame)
{
	const struct measurement *measurement = evaluator->measurement;
	struct ledger *ledger = &evaluator->ledgers[SPAN_FRAME];

	ledger_clear(ledger, evaluator->scopes.list.count);
	for (size_t i = 0; i < frame->length; i++) {
		const struct count *count = &frame->counts[i];
		struct tally tally = tally_of_count(count, !measurement->no_scale);
		int scope = evaluator->scopes.of_site.items[count->site];

		if (!measurement->sites.items[count->site].nested)
			tally_add(ledger_tally(ledger, 0, count->member), &tally);
		if (scope != NONE)
			tally_add(ledger_tally(ledger, (size_t)scope, count->member), &tally);
		ledger_note_member(ledger, count->member, evaluator->trial);
	}
}

static void carry_member(struct evaluator *evaluator, size_t member)
{
	const struct measured_selection *selection = evaluator->measurement->selection;
	int counter = evaluator->measurement->plan->members.items[member].counter;
	bool is_level =
		selection->events.items[selection->counters.items[counter].event].snapshot &&
		evaluator->ledgers[SPAN_RUN].member_last_trial[member] == evaluator->trial;

	for (size_t scope = 0; scope < evaluator->scopes.list.count; scope++) {
		struct tally tally = *ledger_tally(&evaluator->ledgers[SPAN_FRAME], scope, member);
		struct tally *run = ledger_tally(&evaluator->ledgers[SPAN_RUN], scope, member);

		if (is_level && (tally.flags & TALLY_RAN)) {
			tally.estimate -= run->estimate;
			tally.raw -= run->raw;
		}
		tally_add(run, &tally);
		tally_add(ledger_tally(&evaluator->ledgers[SPAN_ALL], scope, member), &tally);
	}
	ledger_note_member(&evaluator->ledgers[SPAN_RUN], member, evaluator->trial);
	ledger_note_member(&evaluator->ledgers[SPAN_ALL], member, evaluator->trial);
}

static bool has_note(const string_list *notes, const char *text)
{
	vector_for_each(note, notes)
		if (text_equal(*note, text))
			return true;
	return false;
}

static void keep_frame_notes(struct evaluator *evaluator, const struct frame *frame)
{
	evaluator->older_frame_notes = evaluator->frame_notes.count;
	vector_for_each(note, &frame->notes) {
		const char *copy;

		if (has_note(&evaluator->frame_notes, *note))
			continue;
		copy = arena_strdup(evaluator->arena, *note);
		vector_push(evaluator->arena, &evaluator->frame_notes, copy);
	}
}

int evaluator_add(struct evaluator *evaluator, const struct frame *frame, struct pmustat_diag *diag)
{
	const struct measurement *measurement = evaluator->measurement;
	const struct ledger *run = &evaluator->ledgers[SPAN_RUN];

	for (size_t i = 0; i < frame->length; i++)
		if (frame->counts[i].member >= measurement->plan->members.count ||
		    frame->counts[i].site >= measurement->sites.count)
			return diag_fail(diag, -EINVAL, NULL,
					 "a count belongs to no known counter or place");
	take_new_sites(evaluator);
	begin_trial(evaluator, frame);
	keep_frame_notes(evaluator, frame);
	tally_frame(evaluator, frame);
	for (size_t member = 0; member < measurement->plan->members.count; member++)
		if (evaluator->ledgers[SPAN_FRAME].member_trials[member])
			carry_member(evaluator, member);
	for (size_t i = 0; i < ARRAY_SIZE(evaluator->ledgers); i++)
		ledger_note_frame(&evaluator->ledgers[i], frame, evaluator->trial);
	evaluator->run_elapsed.items[evaluator->run_elapsed.count - 1] =
		ledger_mean_ns(run, &run->elapsed) / 1e9;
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
	const struct measurement *measurement = evaluator->measurement;
	double difference = anchor_difference(measurement, evaluator->bench.ledger);
	const char *anchor_note = evaluator->anchor_note;

	evaluator->notes.count = 0;
	gather(evaluator, &measurement->selection->notes);
	gather(evaluator, &measurement->plan->notes);
	gather(evaluator, &evaluator->frame_notes);
	if (!isnan(difference)) {
		snprintf(evaluator->anchor_note, sizeof(evaluator->anchor_note),
			 "the %u runs were %s: their counts of %.64s differ by %.2f%%%s",
			 measurement->plan->passes,
			 difference > ALIKE_RUNS_LIMIT ? "not alike" : "alike",
			 measurement->selection->events.items[measurement->plan->anchor].name,
			 100 * difference,
			 difference > ALIKE_RUNS_LIMIT && has_mixed_cores(measurement->selection)
				 ? "; taskset keeps them on one core type"
				 : "");
		gather(evaluator, &(string_list){ &anchor_note, 1, 1 });
	}
	return evaluator->notes;
}

static void fill_means(struct evaluator *evaluator)
{
	struct results *results = &evaluator->results;
	struct moments elapsed = { 0 };

	weigh_last_run(evaluator, false);
	fill_rows(evaluator, SPAN_ALL);
	for (size_t i = 0; i < results->scope_count * rows_per_scope(evaluator); i++) {
		double value, *spread_pct;

		find_row(evaluator, i, &value, &spread_pct);
		*spread_pct = isnan(value) ? NAN : evaluator->histories[i].spread_pct;
	}
	vector_for_each(seconds, &evaluator->run_elapsed)
		elapsed = moments_with(elapsed, *seconds);
	results->runs = (unsigned)evaluator->run_elapsed.count;
	results->run_elapsed = evaluator->run_elapsed.items;
	results->elapsed_error = moments_standard_error(elapsed);
}

const struct results *evaluator_results(struct evaluator *evaluator, enum span span)
{
	struct results *results = &evaluator->results;
	size_t new_notes = evaluator->frame_notes.count - evaluator->older_frame_notes;

	results->time = span == SPAN_FRAME && evaluator->end_ns != TIME_UNKNOWN
				? (double)evaluator->end_ns / 1e9
				: NAN;
	results->runs = 1;
	results->run_elapsed = &results->elapsed;
	results->elapsed_error = NAN;
	if (span == SPAN_ALL && evaluator->run_elapsed.count > 1)
		fill_means(evaluator);
	else
		fill_rows(evaluator, span);
	if (results->runs == 1 && evaluator->measurement->elapsed_spread_pct > 0)
		results->elapsed_error =
			results->elapsed * evaluator->measurement->elapsed_spread_pct / 100;
	if (span != SPAN_FRAME)
		results->notes = whole_run_notes(evaluator);
	else
		results->notes = (string_list){
			new_notes ? &evaluator->frame_notes.items[evaluator->older_frame_notes]
				  : NULL,
			new_notes, new_notes
		};
	return results;
}

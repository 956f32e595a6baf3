#include "profile/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "base/notes.h"
#include "events/generic.h"

struct caller_weight {
	const char *caller;
	size_t row;
	double weight;
};

struct ranker {
	struct ranking *ranking;
	struct names by_full_label;
	int *row_of_location; /* plus one */
	const char **function_of_location;
	INTERNED(struct caller_weight) callers;
};

static void add_time(uint64_t *sum_ns, uint64_t ns)
{
	*sum_ns = *sum_ns == TIME_UNKNOWN || ns == TIME_UNKNOWN ? TIME_UNKNOWN : *sum_ns + ns;
}

void totals_add(struct arena *arena, struct profile_totals *totals,
		const struct measurement *measurement, const struct frame *frame)
{
	size_t types = measurement->selection->core_types.count;

	if (!totals->counts) {
		totals->counts =
			arena_array(arena, struct count, measurement->plan->members.count + 1);
		totals->core_type_ns = arena_array(arena, uint64_t, types);
	}
	for (const struct count *count = frame->counts; count < frame->counts + frame->length;
	     count++) {
		struct count *sum = &totals->counts[count->member];

		sum->raw += count->raw;
		sum->enabled_ns += count->enabled_ns;
		sum->running_ns += count->running_ns;
		sum->flags |= count->flags;
	}
	for (size_t i = 0; frame->core_type_ns && i < types; i++)
		totals->core_type_ns[i] += frame->core_type_ns[i];
	totals->frame.core_type_ns = frame->core_type_ns ? totals->core_type_ns : NULL;
	add_time(&totals->frame.elapsed_ns, frame->elapsed_ns);
	add_time(&totals->frame.user_ns, frame->user_ns);
	add_time(&totals->frame.system_ns, frame->system_ns);
	totals->frame.unfinished |= frame->unfinished;
	vector_for_each(note, &frame->notes)
		notes_add(arena, &totals->frame.notes, "%s", *note);
	totals->runs = frame->run + 1;
}

static bool repeats_counter(const struct measured_plan *plan, int member)
{
	for (int earlier = 0; earlier < member; earlier++)
		if (plan->members.items[earlier].counter == plan->members.items[member].counter)
			return true;
	return false;
}

static void weigh_members(struct ranking *ranking, const struct profile_totals *totals)
{
	const struct measurement *measurement = &ranking->measurement;
	int best = 0;

	vector_for_each(tally, &ranking->profile->tallies)
		samples_add(&ranking->member_samples[tally->member], &tally->samples);
	for (int i = 0; i < (int)measurement->plan->members.count; i++) {
		const struct count *count = &totals->counts[i];
		const struct event *event = measurement_event_of(measurement, i);
		size_t index = (size_t)(event - measurement->selection->events.items);
		double weight = ranking->member_samples[i].weight;
		/* Time says the most, where it was sampled. */
		int merit = 1 + (text_equal(event->key, "cycles") || generic_is_clock(event->key)) +
			    2 * (weight > 0);

		ranking->event_of_member[i] =
			repeats_counter(measurement->plan, i) ? NONE : (int)index;
		if (weight > 0 && count->running_ns)
			ranking->member_scale[i] =
				(double)count->raw / totals->runs / weight *
				fmax(1, (double)count->enabled_ns / (double)count->running_ns);
		if (merit > best || (merit == best && index < ranking->lead)) {
			best = merit;
			ranking->lead = index;
		}
	}
}

/* The result lasts until the next call. */
static struct ranked_row *find_row(struct ranker *ranker, struct row_label label, int location)
{
	struct ranking *ranking = ranker->ranking;
	size_t members = ranking->measurement.plan->members.count;
	int index = names_find(&ranker->by_full_label, label.full);

	if (index == NONE) {
		index = (int)ranking->rows.count;
		names_put(ranking->arena, &ranker->by_full_label, label.full, index);
		vector_push(
			ranking->arena, &ranking->rows,
			(struct ranked_row){
				.name = location == NONE ? label.full : label.brief,
				.label = label,
				.location = location,
				.index = (size_t)index,
				.samples = arena_array(ranking->arena, struct samples, members) });
	}
	return &ranking->rows.items[index];
}

/* Gives what it adds to the row's lead event. */
static double add_samples(const struct ranking *ranking, struct ranked_row *row, int member,
			  const struct samples *samples)
{
	double weight = is_lead_member(ranking, member)
				? samples->weight * ranking->member_scale[member]
				: 0;

	samples_add(&row->samples[member], samples);
	row->weight += weight;
	return weight;
}

static const char *function_of_frame(struct ranker *ranker, int stack)
{
	struct profile *profile = ranker->ranking->profile;
	int location = profile->stacks.items[stack].location;

	if (!ranker->function_of_location[location])
		ranker->function_of_location[location] = function_at(profile, location);
	return ranker->function_of_location[location];
}

static void add_caller(struct ranker *ranker, size_t row, int stack, double weight)
{
	const struct profile *profile = ranker->ranking->profile;
	const char *function = function_of_frame(ranker, stack);
	int index;

	while (stack >= 0 && function_of_frame(ranker, stack) == function)
		stack = profile->stacks.items[stack].caller;
	if (stack < 0)
		return;
	index = intern(ranker->ranking->arena, &ranker->callers,
		       KEY_THROUGH(struct caller_weight, row),
		       &(struct caller_weight){
			       .caller = function_of_frame(ranker, first_own_frame(profile, stack)),
			       .row = row });
	ranker->callers.items[index].weight += weight;
}

/* Every wait ends in the scheduler, so it belongs to the program's own code that asked for it. */
static void add_stacks(struct ranker *ranker, enum scope_kind kind)
{
	struct ranking *ranking = ranker->ranking;
	struct profile *profile = ranking->profile;

	vector_for_each(tally, &profile->tallies) {
		int stack = profile->kind == PROFILE_WAITING
				    ? first_own_frame(profile, tally->stack)
				    : tally->stack;
		int location = profile->stacks.items[stack].location,
		    *known = &ranker->row_of_location[location];
		struct ranked_row *row =
			*known ? &ranking->rows.items[*known - 1]
			       : find_row(ranker,
					  label_location(ranking->arena, profile, location, kind),
					  location);
		double weight = add_samples(ranking, row, tally->member, &tally->samples);

		*known = (int)row->index + 1;
		if (weight > 0 && kind <= SCOPE_LINE && profile->stack_method != STACKS_NONE)
			add_caller(ranker, row->index, stack, weight);
	}
	vector_for_each(caller, &ranker->callers)
		if (caller->weight > ranking->rows.items[caller->row].weight / 2)
			ranking->rows.items[caller->row].caller = caller->caller;
}

static void add_threads(struct ranker *ranker)
{
	vector_for_each(tally, &ranker->ranking->profile->threads) {
		const char *full =
			arena_printf(ranker->ranking->arena, "%s-%d", tally->name, tally->tid);
		const struct row_label label = { .brief = tally->name, .full = full };

		add_samples(ranker->ranking, find_row(ranker, label, NONE), tally->member,
			    &tally->samples);
	}
}

static void tell_namesakes_apart(struct ranking *ranking)
{
	struct names first_rows = { .exact_case = true };

	vector_for_each(row, &ranking->rows) {
		int first = names_find(&first_rows, row->name);

		if (first == NONE) {
			names_put(ranking->arena, &first_rows, row->name, (int)row->index);
			continue;
		}
		row->name = row->label.full;
		ranking->rows.items[first].name = ranking->rows.items[first].label.full;
	}
}

/* A last site, which has no row, takes what no sample stands for. */
static void evaluate(struct ranking *ranking, const struct profile_totals *totals)
{
	size_t members = ranking->measurement.plan->members.count, rows = ranking->rows.count;
	struct count *counts = arena_array(ranking->arena, struct count, (rows + 1) * members + 1);
	struct frame frame = totals->frame;

	vector_for_each(row, &ranking->rows)
		vector_push(ranking->arena, &ranking->measurement.sites,
			    (struct site){ .scope = row->name, .cpu = NONE });
	vector_push(ranking->arena, &ranking->measurement.sites, (struct site){ .cpu = NONE });
	for (size_t member = 0; member < members; member++) {
		struct count count = totals->counts[member];
		uint64_t left = count.raw / totals->runs;
		double whole = (double)left, weight = ranking->member_samples[member].weight;

		count.member = (uint32_t)member;
		count.site = 0;
		vector_for_each(row, &ranking->rows) {
			double share = weight > 0 ? row->samples[member].weight / weight : 0;

			count.raw = MIN(left, (uint64_t)llround(share * whole));
			left -= count.raw;
			counts[row->index * members + member] = count;
			count.site++;
		}
		count.raw = left;
		counts[rows * members + member] = count;
	}
	frame.counts = counts;
	frame.length = (rows + 1) * members;
	frame.exit_status = NONE;
	ranking->evaluator = evaluator_new(&ranking->measurement);
	evaluator_add(ranking->evaluator, &frame, NULL);
	ranking->results = evaluator_results(ranking->evaluator, SPAN_ALL);
}

static int by_weight(const void *left, const void *right)
{
	const struct ranked_row *first = left, *second = right;

	if (first->weight != second->weight)
		return first->weight < second->weight ? 1 : -1;
	return strcmp(first->name, second->name);
}

struct ranking *ranking_new(const struct measurement *measurement,
			    const struct profile_totals *totals, enum scope_kind kind)
{
	struct arena *arena = arena_new();
	struct ranking *ranking = arena_array(arena, struct ranking, 1);
	struct profile *profile = measurement->profile;
	size_t members = measurement->plan->members.count;
	struct ranker ranker = {
		.ranking = ranking,
		.by_full_label.exact_case = true,
		.row_of_location = arena_array(arena, int, profile->locations.count),
		.function_of_location = arena_array(arena, const char *, profile->locations.count),
	};

	*ranking = (struct ranking){
		.arena = arena,
		.profile = profile,
		.measurement = *measurement,
		.event_of_member = arena_array(arena, int, members),
		.member_scale = arena_array(arena, double, members),
		.member_samples = arena_array(arena, struct samples, members),
	};
	memset(&ranking->measurement.sites, 0, sizeof(ranking->measurement.sites));
	ranking->measurement.breakdown = kind;
	ranking->measurement.repeats = 1;
	weigh_members(ranking, totals);
	if (kind == SCOPE_THREAD)
		add_threads(&ranker);
	else
		add_stacks(&ranker, kind);
	tell_namesakes_apart(ranking);
	evaluate(ranking, totals);
	if (ranking->rows.count)
		qsort(ranking->rows.items, ranking->rows.count, sizeof(*ranking->rows.items),
		      by_weight);
	return ranking;
}

struct samples ranking_samples(const struct ranking *ranking, const struct ranked_row *row,
			       size_t event)
{
	const struct samples *each = row ? row->samples : ranking->member_samples;
	struct samples sum = { 0 };

	for (size_t i = 0; i < ranking->measurement.plan->members.count; i++)
		if (ranking->event_of_member[i] == (int)event)
			samples_add(&sum, &each[i]);
	return sum;
}

void ranking_cleanup(struct ranking **ranking)
{
	if (!*ranking)
		return;
	evaluator_free((*ranking)->evaluator);
	arena_free((*ranking)->arena);
}

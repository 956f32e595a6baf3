#include "profile/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "base/notes.h"
#include "events/generic.h"
#include "profile/labels.h"

struct caller_weight {
	const char *caller;
	size_t row;
	double weight;
};

struct ranker {
	struct ranking *ranking;
	size_t members;
	struct names by_full_label;
	string_list full_labels;
	int *row_of_location; /* plus one */
	const char **function_of_location;
	struct names functions;
	string_list function_names;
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

/* Time says the most, where it was sampled. */
static void choose_lead(struct ranking *ranking)
{
	const struct measurement *measurement = &ranking->measurement;
	const struct event *lead = NULL;
	int best = 0;

	for (int i = 0; i < (int)measurement->plan->members.count; i++) {
		const struct event *event = measurement_event_of(measurement, i);
		int merit = 1 + (text_equal(event->key, "cycles") || generic_is_clock(event->key)) +
			    2 * (ranking->member_samples[i].weight > 0);

		if (merit > best || (merit == best && event < lead)) {
			best = merit;
			lead = event;
		}
	}
	ranking->lead = lead ? (size_t)(lead - measurement->selection->events.items) : 0;
	/* A counter that is in several groups leads with its first. */
	for (size_t i = 0; i < measurement->plan->members.count; i++) {
		ranking->is_lead_member[i] = measurement_event_of(measurement, (int)i) == lead;
		for (size_t earlier = 0; earlier < i; earlier++)
			ranking->is_lead_member[i] &=
				measurement->plan->members.items[earlier].counter !=
				measurement->plan->members.items[i].counter;
	}
}

static void weigh_members(struct ranking *ranking, const struct profile_totals *totals)
{
	vector_for_each(tally, &ranking->profile->tallies)
		samples_add(&ranking->member_samples[tally->member], &tally->samples);
	for (size_t i = 0; i < ranking->measurement.plan->members.count; i++) {
		const struct count *count = &totals->counts[i];

		if (ranking->member_samples[i].weight > 0 && count->running_ns)
			ranking->member_scale[i] =
				(double)count->raw / totals->runs /
				ranking->member_samples[i].weight *
				fmax(1, (double)count->enabled_ns / (double)count->running_ns);
	}
	choose_lead(ranking);
}

static size_t find_row(struct ranker *ranker, struct row_label label, int location)
{
	struct ranking *ranking = ranker->ranking;
	int index = names_find(&ranker->by_full_label, label.full);

	if (index != NONE)
		return (size_t)index;
	names_put(ranking->arena, &ranker->by_full_label, label.full, (int)ranking->rows.count);
	vector_push(ranking->arena, &ranker->full_labels, label.full);
	vector_push(ranking->arena, &ranking->rows,
		    (struct ranked_row){ .name = label.brief,
					 .location = location,
					 .index = ranking->rows.count });
	for (size_t i = 0; i < ranker->members; i++)
		vector_push(ranking->arena, &ranking->samples, (struct samples){ 0 });
	return ranking->rows.count - 1;
}

/* Gives what it adds to the row's lead event. */
static double add_samples(struct ranker *ranker, size_t row, int member,
			  const struct samples *samples)
{
	struct ranking *ranking = ranker->ranking;
	double weight = ranking->is_lead_member[member]
				? samples->weight * ranking->member_scale[member]
				: 0;

	samples_add(&ranking->samples.items[row * ranker->members + (size_t)member], samples);
	ranking->rows.items[row].weight += weight;
	return weight;
}

/* Equal names are one pointer. */
static const char *function_of_frame(struct ranker *ranker, int stack)
{
	struct ranking *ranking = ranker->ranking;
	int location = ranking->profile->stacks.items[stack].location;
	const char **name = &ranker->function_of_location[location];
	int known;

	if (*name)
		return *name;
	*name = function_at(ranking->arena, ranking->profile, location);
	known = names_find(&ranker->functions, *name);
	if (known != NONE && ranker->function_names.items)
		return *name = ranker->function_names.items[known];
	names_put(ranking->arena, &ranker->functions, *name, (int)ranker->function_names.count);
	vector_push(ranking->arena, &ranker->function_names, *name);
	return *name;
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
	const struct profile *profile = ranking->profile;

	vector_for_each(tally, &profile->tallies) {
		int stack = profile->kind == PROFILE_WAITING
				    ? first_own_frame(profile, tally->stack)
				    : tally->stack;
		int location = profile->stacks.items[stack].location,
		    *known = &ranker->row_of_location[location];
		double weight;

		if (!*known)
			*known = 1 + (int)find_row(ranker,
						   label_location(ranking->arena, profile, location,
								  kind),
						   location);
		weight = add_samples(ranker, (size_t)*known - 1, tally->member, &tally->samples);
		if (weight > 0 && kind <= SCOPE_LINE && profile->stack_method != STACKS_NONE)
			add_caller(ranker, (size_t)*known - 1, stack, weight);
	}
	vector_for_each(caller, &ranker->callers)
		if (caller->weight > ranking->rows.items[caller->row].weight / 2)
			ranking->rows.items[caller->row].caller = caller->caller;
}

static void add_threads(struct ranker *ranker)
{
	vector_for_each(tally, &ranker->ranking->profile->threads) {
		const char *name =
			arena_printf(ranker->ranking->arena, "%s-%d", tally->name, tally->tid);

		add_samples(
			ranker,
			find_row(ranker, (struct row_label){ .brief = name, .full = name }, NONE),
			tally->member, &tally->samples);
	}
}

static void tell_namesakes_apart(struct ranker *ranker)
{
	struct ranking *ranking = ranker->ranking;
	struct names first_rows = { .exact_case = true };

	vector_for_each(row, &ranking->rows) {
		int first = names_find(&first_rows, row->name);

		if (first == NONE) {
			names_put(ranking->arena, &first_rows, row->name, (int)row->index);
			continue;
		}
		row->name = ranker->full_labels.items[row->index];
		ranking->rows.items[first].name = ranker->full_labels.items[first];
	}
}

/* A last site, which has no row, takes what no sample stands for. */
static void evaluate(struct ranking *ranking, const struct profile_totals *totals)
{
	size_t members = ranking->measurement.plan->members.count, sites = ranking->rows.count + 1;
	struct count *counts = arena_array(ranking->arena, struct count, sites * members + 1);
	struct frame frame = totals->frame;

	for (size_t site = 0; site < sites; site++)
		vector_push(ranking->arena, &ranking->measurement.sites,
			    (struct site){ .scope = site + 1 < sites
							    ? ranking->rows.items[site].name
							    : NULL,
					   .cpu = NONE });
	for (size_t member = 0; member < members; member++) {
		const struct count *total = &totals->counts[member];
		uint64_t left = total->raw / totals->runs, whole = left;
		double weight = ranking->member_samples[member].weight;

		for (size_t site = 0; site < sites; site++) {
			struct count *count = &counts[site * members + member];
			double share =
				site + 1 < sites && weight > 0
					? ranking->samples.items[site * members + member].weight /
						  weight
					: 0;

			*count = *total;
			count->member = (uint32_t)member;
			count->site = (uint32_t)site;
			count->raw = site + 1 < sites
					     ? MIN(left, (uint64_t)llround(share * (double)whole))
					     : left;
			left -= count->raw;
		}
	}
	frame.counts = counts;
	frame.length = sites * members;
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
	const struct profile *profile = measurement->profile;
	struct ranker ranker = {
		.ranking = ranking,
		.members = measurement->plan->members.count,
		.by_full_label.exact_case = true,
		.functions.exact_case = true,
		.row_of_location = arena_array(arena, int, profile->locations.count),
		.function_of_location = arena_array(arena, const char *, profile->locations.count),
	};

	*ranking = (struct ranking){
		.arena = arena,
		.profile = profile,
		.measurement = *measurement,
		.is_lead_member = arena_array(arena, bool, ranker.members),
		.member_scale = arena_array(arena, double, ranker.members),
		.member_samples = arena_array(arena, struct samples, ranker.members),
	};
	memset(&ranking->measurement.sites, 0, sizeof(ranking->measurement.sites));
	ranking->measurement.breakdown = kind;
	ranking->measurement.repeats = 1;
	weigh_members(ranking, totals);
	if (kind == SCOPE_THREAD)
		add_threads(&ranker);
	else
		add_stacks(&ranker, kind);
	tell_namesakes_apart(&ranker);
	evaluate(ranking, totals);
	if (ranking->rows.count)
		qsort(ranking->rows.items, ranking->rows.count, sizeof(*ranking->rows.items),
		      by_weight);
	return ranking;
}

void ranking_cleanup(struct ranking **ranking)
{
	if (!*ranking)
		return;
	evaluator_free((*ranking)->evaluator);
	arena_free((*ranking)->arena);
}

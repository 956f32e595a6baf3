/* Turns the metrics and loose events of a PMU with known rules into sets, and packs them. */
#include <stdlib.h>

#include "base/notes.h"
#include "base/text.h"
#include "plan/packing.h"
#include "plan/planner.h"

struct item {
	int companion; /* an item, or NONE */
	bool stuck;    /* it cannot run even alone */
	bool placed;   /* in a group apart from the packing */
};

typedef VECTOR(int) item_list;

struct grouping {
	struct planner *planner;
	struct partition *partition;
	struct item *items;
	struct packing packing;
	set_list wishes;
	set_list apart; /* with --metric-no-merge: each is a group */
	set_list named; /* the metrics that fit one group */
};

static bool fits(struct grouping *grouping, const struct set *set)
{
	struct bin empty, joined;

	empty.count = 0;
	return bin_join(&grouping->packing, &empty, set, &joined);
}

/* Makes a set of the items and what they must have beside them. */
static struct set complete(struct grouping *grouping, const int *items, size_t count, bool anchored)
{
	struct arena *scratch = grouping->planner->scratch;
	int *all = arena_array(scratch, int, 2 * count + 1);
	struct set set = { .freedom = PLACE_LIMIT };
	size_t total = 0;

	for (size_t i = 0; i < count; i++) {
		const struct need *need = &grouping->partition->needs[items[i]];

		all[total++] = items[i];
		if (grouping->items[items[i]].companion != NONE)
			all[total++] = grouping->items[items[i]].companion;
		if (need->way_count == 1)
			set.freedom = MIN(set.freedom, need->ways->weight);
	}
	if (anchored && grouping->partition->anchor != NONE)
		all[total++] = grouping->partition->anchor;
	set_assign(scratch, &set, all, total);
	return set;
}

/* One that is in a user's group serves only where there is no other. */
static int find_companion(const struct grouping *grouping, const item_list *companions,
			  int dependant)
{
	const struct partition *partition = grouping->partition;
	int found = NONE;

	vector_for_each(item, companions) {
		const struct candidate_group *written =
			written_candidate(grouping->planner, partition, *item);

		if (stays_alone(written) ||
		    !is_companion_of(&partition->rules, grouping->planner->selection,
				     &partition->needs[*item], &partition->needs[dependant]))
			continue;
		if (!written)
			return *item;
		if (found == NONE)
			found = *item;
	}
	return found;
}

static void find_companions(struct grouping *grouping)
{
	const struct need *needs = grouping->partition->needs;
	int count = (int)grouping->partition->counters.count;
	item_list companions = { 0 };

	for (int item = 0; item < count; item++)
		if (needs[item].role == ROLE_COMPANION)
			vector_push(grouping->planner->scratch, &companions, item);
	for (int item = 0; item < count; item++)
		grouping->items[item].companion =
			needs[item].role == ROLE_DEPENDANT
				? find_companion(grouping, &companions, item)
				: NONE;
}

/* The kernel has the last word, so an event that breaks the rules is still tried, by itself. */
static void group_stuck(struct grouping *grouping, int item, const struct set *set)
{
	CLEANUP(buffer_release) struct buffer why = { 0 };
	struct planner *planner = grouping->planner;
	struct partition *partition = grouping->partition;
	const struct need *need = &partition->needs[item];
	const struct need *needs[] = { &partition->needs[set->items[0]],
				       &partition->needs[set->items[set->count - 1]] };
	struct candidate_group *candidate = add_candidate(planner, partition, "it fits no group");

	add_member(planner, candidate, need->counter, NULL);
	candidate->stuck = true;
	planner->plan->lower_bound++;
	if (fits(grouping, set))
		buffer_printf(&why, "it needs %s", partition->rules.family->companion);
	else
		explain_conflict(&partition->rules, planner->selection, needs, set->count, &why);
	notes_add(planner->arena, &planner->plan->notes, "%s may never run: %s",
		  counter_name(planner, need->counter), buffer_text(&why));
}

static void find_stuck(struct grouping *grouping)
{
	struct partition *partition = grouping->partition;

	for (int item = 0; item < (int)partition->counters.count; item++) {
		struct set set = complete(grouping, &item, 1, false);

		if (fits(grouping, &set) && (partition->needs[item].role != ROLE_DEPENDANT ||
					     grouping->items[item].companion != NONE))
			continue;
		grouping->items[item].stuck = true;
		if (item == partition->anchor)
			partition->anchor = NONE;
		if (!written_candidate(grouping->planner, partition, item))
			group_stuck(grouping, item, &set);
	}
}

/* A split metric's inputs are loose events, with the wish to be in few groups. */
static void wish_for_pieces(struct grouping *grouping, const struct set *inputs)
{
	struct set piece = { 0 };
	size_t first = 0;

	for (size_t end = 1; end <= inputs->count; end++) {
		struct set longer = complete(grouping, inputs->items + first, end - first, true);

		if (fits(grouping, &longer)) {
			piece = longer;
			continue;
		}
		if (piece.count)
			vector_push(grouping->planner->scratch, &grouping->wishes, piece);
		piece.count = 0;
		first = end - 1;
	}
	if (piece.count)
		vector_push(grouping->planner->scratch, &grouping->wishes, piece);
}

static void add_metric(struct grouping *grouping, const struct set *metric)
{
	struct planner *planner = grouping->planner;
	bool required = metric->metric->requested && !planner->options->no_group;
	struct set inputs = metric_items(planner, grouping->partition, metric), set;
	size_t kept = 0;

	for (size_t i = 0; i < inputs.count; i++) {
		/* A wish is no reason to count an event of the user's group a second time. */
		if (!required && written_candidate(planner, grouping->partition, inputs.items[i]))
			return;
		if (!grouping->items[inputs.items[i]].stuck)
			inputs.items[kept++] = inputs.items[i];
	}
	inputs.count = kept;
	if (!kept)
		return;
	set = complete(grouping, inputs.items, kept, true);
	if (!fits(grouping, &set)) {
		if (required && kept != 1) {
			note_split(planner, grouping->partition, &inputs);
			wish_for_pieces(grouping, &inputs);
		}
		return;
	}
	vector_push(planner->scratch, &grouping->named, inputs);
	if (required && planner->options->no_merge) {
		for (size_t i = 0; i < set.count; i++)
			grouping->items[set.items[i]].placed = true;
		set.metric = metric->metric;
		vector_push(planner->scratch, &grouping->apart, set);
	} else if (required) {
		vector_push(planner->scratch, &grouping->packing.sets, set);
	} else if (kept != 1) {
		vector_push(planner->scratch, &grouping->wishes, set);
	}
}

static void add_loose_events(struct grouping *grouping)
{
	const struct partition *partition = grouping->partition;

	for (int item = 0; item < (int)partition->counters.count; item++) {
		struct set set;

		if (grouping->items[item].stuck || grouping->items[item].placed ||
		    item == partition->anchor ||
		    written_candidate(grouping->planner, partition, item))
			continue;
		set = complete(grouping, &item, 1, true);
		if (!fits(grouping, &set))
			set = complete(grouping, &item, 1, false);
		vector_push(grouping->planner->scratch, &grouping->packing.sets, set);
	}
}

/* Companions must open first, and Arm's driver finds room for pairs only if they come early. */
static int opening_rank(const struct need *need, const struct seat *seat)
{
	return need->role == ROLE_COMPANION ? 0 : seat->way->pair ? 1 : 2;
}

static void group_items(struct grouping *grouping, const int *items, size_t count,
			const char *reason)
{
	struct partition *partition = grouping->partition;
	struct candidate_group *candidate = add_candidate(grouping->planner, partition, reason);
	const struct need *needs[MEMBER_LIMIT];
	struct seat seats[MEMBER_LIMIT];

	for (size_t i = 0; i < count; i++)
		needs[i] = &partition->needs[items[i]];
	/* They fit, as every set and bin does. This finds their seats. */
	needs_fit(&partition->rules, needs, count, seats);
	for (int rank = 0; rank <= 2; rank++)
		for (size_t i = 0; i < count; i++)
			if (opening_rank(needs[i], &seats[i]) == rank)
				add_member(grouping->planner, candidate, needs[i]->counter,
					   &seats[i]);
}

static int compare_bins(const void *left_bin, const void *right_bin)
{
	const struct bin *left = left_bin, *right = right_bin;

	for (size_t i = 0; i < left->count && i < right->count; i++)
		if (left->items[i] != right->items[i])
			return left->items[i] - right->items[i];
	return (int)left->count - (int)right->count;
}

static void group_bins(struct grouping *grouping)
{
	struct planner *planner = grouping->planner;
	bin_list *bins = &grouping->packing.bins;

	vector_for_each(set, &grouping->apart)
		group_items(grouping, set->items, set->count,
			    arena_printf(planner->arena, "the inputs of %s", set->metric->name));
	if (bins->count)
		qsort(bins->items, bins->count, sizeof(*bins->items), compare_bins);
	vector_for_each(bin, bins)
		group_items(grouping, bin->items, bin->count,
			    name_metrics(planner, &grouping->named, bin->items, bin->count,
					 bin->count > 1 ? "they fit the counters together"
							: "no other event joins it"));
	planner->plan->lower_bound += grouping->apart.count + grouping->packing.lower_bound;
}

/*
 * The one MetricConstraint that the rules cannot work out for themselves: with SMT on, the driver's
 * workaround for an erratum leaves a thread half of its counters, and an open does not show it.
 */
static void heed_smt_constraint(struct planner *planner, struct partition *partition)
{
	struct rules *rules = &partition->rules;
	unsigned half = (unsigned)__builtin_popcountll(rules->general) / 2;

	if (!planner->options->smt || partition->first->kind != PMU_CORE || !half ||
	    rules->general_free <= half)
		return;
	vector_for_each(set, &partition->metrics) {
		if (!set->metric->requested || !name_equal(set->constraint, "NO_GROUP_EVENTS_SMT"))
			continue;
		rules->general_free = half;
		notes_add(planner->arena, &planner->plan->notes,
			  "with SMT on, the events of %s leave a thread only %u counters",
			  set->metric->name, half);
		return;
	}
}

void group_packed(struct planner *planner, struct partition *partition)
{
	struct grouping grouping = {
		.planner = planner,
		.partition = partition,
		.items = arena_array(planner->scratch, struct item, partition->counters.count),
		.packing = { .arena = planner->scratch,
			     .rules = &partition->rules,
			     .needs = partition->needs,
			     .item_count = partition->counters.count },
	};

	heed_smt_constraint(planner, partition);
	find_companions(&grouping);
	find_stuck(&grouping);
	vector_for_each(metric, &partition->metrics)
		add_metric(&grouping, metric);
	add_loose_events(&grouping);
	pack_sets(&grouping.packing);
	pack_wishes(&grouping.packing, &grouping.wishes);
	group_bins(&grouping);
}

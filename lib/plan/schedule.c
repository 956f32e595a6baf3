/* When each group runs: its share of the kernel's rotation, or its pass under --rerun. */
#include <math.h>

#include "base/notes.h"
#include "plan/planner.h"

/* Groups that are on the PMU at once, each event in the way that was chosen for it. */
struct load {
	struct need needs[MEMBER_LIMIT];
	const struct need *list[MEMBER_LIMIT];
	size_t count;
};

static bool load_candidate(const struct rules *rules, struct load *load,
			   const struct candidate_group *candidate)
{
	vector_for_each(member, &candidate->members) {
		if (!member->seat.way)
			continue;
		if (load->count == MEMBER_LIMIT)
			return false;
		load->needs[load->count] = (struct need){ .counter = member->counter,
							  .ways = member->seat.way,
							  .way_count = 1 };
		load->list[load->count] = &load->needs[load->count];
		load->count++;
	}
	return needs_fit(rules, load->list, load->count, NULL);
}

static bool takes_turns(const struct candidate_group *candidate)
{
	return !candidate->pinned && !candidate->stuck;
}

/*
 * The kernel takes groups in order until one does not fit, and each period starts one further on.
 * So over all starting points, a group's share is the part of them in which it gets on.
 */
static void share_out(struct planner *planner, struct partition *partition)
{
	VECTOR(struct candidate_group *) ring = { 0 };

	vector_for_each(candidate, &partition->candidates) {
		candidate->share = candidate->pinned && !candidate->stuck;
		if (takes_turns(candidate))
			vector_push(planner->scratch, &ring, candidate);
	}
	for (size_t start = 0; start < ring.count; start++) {
		struct load load;

		load.count = 0;
		for (size_t step = 0; step < ring.count; step++) {
			struct candidate_group *candidate = ring.items[(start + step) % ring.count];
			bool on = load_candidate(&partition->rules, &load, candidate);

			if (step && (!on || candidate->exclusive))
				break;
			candidate->share++;
			if (candidate->exclusive)
				break;
		}
	}
	vector_for_each(candidate, &ring)
		(*candidate)->share /= (double)ring.count;
	if (partition->rules.watchdog && ring.count && ring.items[0]->share != 1)
		notes_add(planner->arena, &planner->plan->notes,
			  "the NMI watchdog holds a counter; 'sysctl kernel.nmi_watchdog=0' frees "
			  "it");
}

/* The other PMUs have no counters to run short of. */
static bool has_counters(const struct partition *partition)
{
	return partition->first->kind == PMU_CORE || partition->first->kind == PMU_UNCORE;
}

static void number_passes(struct planner *planner, struct partition *partition)
{
	unsigned passes = 0;

	if (!has_counters(partition))
		return;
	vector_for_each(candidate, &partition->candidates) {
		candidate->share = !candidate->stuck;
		if (takes_turns(candidate))
			candidate->pass = (int)passes++;
	}
	planner->plan->passes = MAX(planner->plan->passes, passes);
}

static bool has_member(const struct candidate_group *candidate, int counter)
{
	vector_for_each(member, &candidate->members)
		if (member->counter == counter)
			return true;
	return false;
}

/* Gives the anchor a group of its own in a pass, unless the pass's group leaves it no room. */
static bool add_anchor(struct planner *planner, struct partition *partition, int pass,
		       const struct candidate_group *beside)
{
	struct seat seats[MEMBER_LIMIT];
	struct candidate_group *candidate;
	struct load load;

	load.count = 0;
	if (beside && beside->exclusive)
		return false;
	if (partition->needs) {
		if ((beside && !load_candidate(&partition->rules, &load, beside)) ||
		    load.count == MEMBER_LIMIT)
			return false;
		load.list[load.count] = &partition->needs[partition->anchor];
		if (!needs_fit(&partition->rules, load.list, load.count + 1, seats))
			return false;
	}
	candidate = add_candidate(planner, partition,
				  "the anchor, which shows whether the runs were alike");
	candidate->pass = pass;
	add_member(planner, candidate, partition->counters.items[partition->anchor],
		   partition->needs ? &seats[load.count] : NULL);
	return true;
}

/* The anchor is already in every group that we packed, but not in the user's own. */
static void anchor_every_pass(struct planner *planner, struct partition *partition)
{
	int anchor = partition->counters.items[partition->anchor];
	size_t count = partition->candidates.count, next = 0;
	bool present = false, added = false;

	for (int pass = 0; pass < (int)planner->plan->passes; pass++) {
		const struct candidate_group *beside;

		while (next < count && partition->candidates.items[next].pass != pass)
			next++;
		beside = next < count ? &partition->candidates.items[next] : NULL;
		if (beside && has_member(beside, anchor))
			present = true;
		else
			added |= add_anchor(planner, partition, pass, beside);
	}
	planner->plan->lower_bound += !present;
	if (!present && !added)
		add_anchor(planner, partition, (int)planner->plan->passes++, NULL);
}

void schedule_candidates(struct planner *planner)
{
	vector_for_each(partition, &planner->partitions) {
		if (planner->options->rerun)
			number_passes(planner, partition);
		else if (partition->needs)
			share_out(planner, partition);
		else if (has_counters(partition) && partition->counters.count > 1)
			vector_for_each(candidate, &partition->candidates)
				candidate->share = NAN;
	}
	vector_for_each(partition, &planner->partitions)
		if (partition->anchor != NONE)
			anchor_every_pass(planner, partition);
}

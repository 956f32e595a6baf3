/* Groups that need no search: software events, and PMUs whose rules are not known. */
#include "base/notes.h"
#include "base/text.h"
#include "plan/planner.h"

enum {
	/* The kernel walks a group's members at each open, so big groups cost quadratic time. */
	SOFTWARE_GROUP_SIZE = 64
};

void group_software(struct planner *planner, struct partition *partition)
{
	int members[SOFTWARE_GROUP_SIZE];
	struct candidate_group *candidate = NULL;
	size_t total = 0;

	vector_for_each(counter, &partition->counters) {
		size_t count = candidate ? candidate->members.count : SOFTWARE_GROUP_SIZE;

		if (planner->positions[*counter].candidate != NONE)
			continue;
		if (count < SOFTWARE_GROUP_SIZE)
			members[count] = *counter;
		if (count == SOFTWARE_GROUP_SIZE || is_vetoed(planner, members, count + 1)) {
			members[0] = *counter;
			candidate = add_candidate(
				planner, partition,
				"software events need no counter, and share one read");
		}
		add_member(planner, candidate, *counter, NULL);
		total++;
	}
	planner->plan->lower_bound += (total + SOFTWARE_GROUP_SIZE - 1) / SOFTWARE_GROUP_SIZE;
}

/* With no rules to go by, the vendor's word that a metric does not fit is the best there is. */
static bool vendor_forbids_group(const struct planner *planner, const struct set *set)
{
	if (name_equal(set->constraint, "NO_GROUP_EVENTS_NMI") ||
	    name_equal(set->constraint, "NO_NMI_WATCHDOG"))
		return planner->options->watchdog;
	if (name_equal(set->constraint, "NO_GROUP_EVENTS_SMT"))
		return planner->options->smt;
	return name_equal(set->constraint, "NO_GROUP_EVENTS");
}

/* Adds the set, in halves for as long as the kernel has refused it. */
static void add_allowed(struct planner *planner, const struct partition *partition, set_list *sets,
			struct set set)
{
	int *counters = arena_array(planner->scratch, int, set.count);
	struct set rest = set;

	for (size_t i = 0; i < set.count; i++)
		counters[i] = partition->counters.items[set.items[i]];
	if (set.count == 1 || !is_vetoed(planner, counters, set.count)) {
		vector_push(planner->scratch, sets, set);
		return;
	}
	set.count /= 2;
	rest.items += set.count;
	rest.count -= set.count;
	add_allowed(planner, partition, sets, set);
	add_allowed(planner, partition, sets, rest);
}

static void list_metrics(struct planner *planner, const struct partition *partition, set_list *sets,
			 set_list *whole)
{
	vector_for_each(metric, &partition->metrics) {
		size_t before = sets->count;
		struct set set;

		if (!metric->metric->requested || planner->options->no_group)
			continue;
		set = metric_items(planner, partition, metric);
		if (!set.count)
			continue;
		if (set.count == 1 || !vendor_forbids_group(planner, &set))
			add_allowed(planner, partition, sets, set);
		if (sets->count == before + 1)
			vector_push(planner->scratch, whole, set);
		else
			note_split(planner, partition, &set);
	}
	if (!planner->options->no_merge)
		sets_reduce(planner->scratch, sets, partition->counters.count);
}

void group_unknown(struct planner *planner, struct partition *partition)
{
	bool *placed = arena_array(planner->scratch, bool, partition->counters.count);
	size_t before = partition->candidates.count;
	set_list sets = { 0 }, whole = { 0 };

	list_metrics(planner, partition, &sets, &whole);
	vector_for_each(set, &sets) {
		struct candidate_group *candidate =
			add_candidate(planner, partition,
				      name_metrics(planner, &whole, set->items, set->count,
						   "a part of a split metric"));

		for (size_t i = 0; i < set->count; i++) {
			placed[set->items[i]] = true;
			add_member(planner, candidate, partition->counters.items[set->items[i]],
				   NULL);
		}
	}
	for (int item = 0; item < (int)partition->counters.count; item++)
		if (!placed[item] && item != partition->anchor &&
		    !written_candidate(planner, partition, item))
			add_member(planner,
				   add_candidate(planner, partition,
						 "alone, since this PMU's rules are not known"),
				   partition->counters.items[item], NULL);
	/* For all we know, one group could hold them all. */
	planner->plan->lower_bound += partition->candidates.count > before;
}

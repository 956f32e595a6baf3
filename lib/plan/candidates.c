/* What the planner's stages share. */
#include "base/notes.h"
#include "plan/planner.h"

enum {
	NAMED_METRICS = 8
};

struct candidate_group *add_candidate(struct planner *planner, struct partition *partition,
				      const char *reason)
{
	vector_push(planner->scratch, &partition->candidates,
		    (struct candidate_group){ .reason = reason, .share = 1, .pass = NONE });
	return &partition->candidates.items[partition->candidates.count - 1];
}

void add_member(struct planner *planner, struct candidate_group *candidate, int counter,
		const struct seat *seat)
{
	vector_push(
		planner->scratch, &candidate->members,
		(struct candidate_member){ counter, seat ? *seat : (struct seat){ NULL, NONE } });
}

bool is_vetoed(const struct planner *planner, const int *counters, size_t count)
{
	vector_for_each(veto, &planner->options->vetoes)
		if (holds_veto(counters, count, veto))
			return true;
	return false;
}

const char *counter_name(const struct planner *planner, int counter)
{
	const struct selection *selection = planner->selection;

	return selection->events.items[selection->counters.items[counter].event].name;
}

const struct candidate_group *written_candidate(const struct planner *planner,
						const struct partition *partition, int item)
{
	int candidate = planner->positions[partition->counters.items[item]].candidate;

	return candidate == NONE ? NULL : &partition->candidates.items[candidate];
}

struct set metric_items(struct planner *planner, const struct partition *partition,
			const struct set *metric)
{
	const struct candidate_group *first = NULL;
	struct set set = *metric;
	bool together = true;
	size_t kept = 0;

	set_assign(planner->scratch, &set, metric->items, metric->count);
	for (size_t i = 0; i < set.count; i++) {
		const struct candidate_group *candidate =
			written_candidate(planner, partition, set.items[i]);

		if (stays_alone(candidate))
			continue;
		if (!kept)
			first = candidate;
		together = together && candidate && candidate == first;
		set.items[kept++] = set.items[i];
	}
	set.count = together ? 0 : kept;
	return set;
}

const char *name_metrics(struct planner *planner, const set_list *metrics, const int *items,
			 size_t count, const char *otherwise)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const char *names[NAMED_METRICS];
	size_t found = 0;

	vector_for_each(set, metrics) {
		if (!set_within(set, items, count))
			continue;
		if (found < NAMED_METRICS)
			names[found] = set->metric->name;
		found++;
	}
	if (!found)
		return otherwise;
	buffer_puts(&text, "the inputs of ");
	for (size_t i = 0; i < found && i < NAMED_METRICS; i++)
		buffer_printf(&text, "%s%s", list_joint(i, found), names[i]);
	if (found > NAMED_METRICS)
		buffer_printf(&text, " and %zu more", found - NAMED_METRICS);
	return arena_strdup(planner->arena, buffer_text(&text));
}

void note_split(struct planner *planner, const struct partition *partition, const struct set *set)
{
	notes_add(planner->arena, &planner->plan->notes,
		  "%s is split: its %zu events do not fit one group of %s", set->metric->name,
		  set->count, partition->first->pmu_name);
}

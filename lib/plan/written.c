/* The groups that the user has decided: each {group}, and each pinned or exclusive event. */
#include <stdlib.h>

#include "base/notes.h"
#include "base/text.h"
#include "plan/planner.h"

/* A counter of a user's group, and the partition where it opens. */
struct written_member {
	int group, partition, counter;
};
typedef VECTOR(struct written_member) entry_list;

/* The part of a user's group that is on one PMU and core type. */
struct written {
	struct partition *partition;
	int *counters;
	size_t count;
	const struct need **needs; /* of the hardware counters among them */
	size_t need_count;
	struct seat seats[MEMBER_LIMIT];
	bool braces, weak, pinned, exclusive;
};

static const struct counter *counter_at(const struct planner *planner, int counter)
{
	return &planner->selection->counters.items[counter];
}

static int compare_entries(const void *left_entry, const void *right_entry)
{
	const struct written_member *left = left_entry, *right = right_entry;

	if (left->group != right->group)
		return left->group < right->group ? -1 : 1;
	if (left->partition != right->partition)
		return left->partition - right->partition;
	return left->counter - right->counter;
}

/*
 * Software events join the hardware ones only where that group is wherever the target runs. On one
 * of several core types, or on an uncore PMU's CPU, they would miss a part of the run.
 */
static void join_software(const struct planner *planner, struct written_member *entries,
			  size_t count)
{
	int hardware = NONE;
	const char *cgroup = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct counter *counter = counter_at(planner, entries[i].counter);

		if (counter->kind == PMU_SOFTWARE)
			continue;
		if (counter->kind == PMU_UNCORE || planner->selection->core_types.count > 1 ||
		    (hardware != NONE && hardware != entries[i].partition))
			return;
		hardware = entries[i].partition;
		cgroup = planner->selection->events.items[counter->event].cgroup;
	}
	for (size_t i = 0; hardware != NONE && i < count; i++) {
		int event = counter_at(planner, entries[i].counter)->event;

		if (text_equal(planner->selection->events.items[event].cgroup, cgroup))
			entries[i].partition = hardware;
	}
}

static size_t run_length(const entry_list *entries, size_t first, bool same_partition)
{
	const struct written_member *start = &entries->items[first];
	size_t count = 1;

	while (first + count < entries->count && start[count].group == start->group &&
	       (!same_partition || start[count].partition == start->partition))
		count++;
	return count;
}

/* Lone events get group numbers of their own, below zero. */
static void list_entries(struct planner *planner, entry_list *entries)
{
	int total = (int)planner->selection->counters.count;

	for (int i = 0; i < total; i++) {
		const struct counter *counter = counter_at(planner, i);
		int group = planner->selection->events.items[counter->event].user_group;

		if (counter->unsupported || (group == NONE && !is_pinned_or_exclusive(counter)))
			continue;
		vector_push(planner->scratch, entries,
			    (struct written_member){ group == NONE ? i - total : group,
						     planner->positions[i].partition, i });
	}
	if (!entries->count)
		return;
	qsort(entries->items, entries->count, sizeof(struct written_member), compare_entries);
	for (size_t i = 0, count; i < entries->count; i += count) {
		count = run_length(entries, i, false);
		join_software(planner, &entries->items[i], count);
	}
	qsort(entries->items, entries->count, sizeof(struct written_member), compare_entries);
}

static void describe(struct planner *planner, const struct written_member *entries, size_t count,
		     struct written *group)
{
	struct partition *partition = &planner->partitions.items[entries->partition];
	struct need *needs = arena_array(planner->scratch, struct need, count);

	*group = (struct written){
		.partition = partition,
		.counters = arena_array(planner->scratch, int, count),
		.count = count,
		.needs = arena_array(planner->scratch, const struct need *, count),
		.braces = entries->group >= 0,
	};
	for (size_t i = 0; i < count; i++) {
		const struct counter *counter = counter_at(planner, entries[i].counter);

		group->counters[i] = entries[i].counter;
		group->weak |= planner->selection->events.items[counter->event].weak;
		if (counter->kind == PMU_SOFTWARE || !partition->needs)
			continue;
		needs[i] = rules_describe(planner->scratch, &partition->rules, planner->selection,
					  entries[i].counter,
					  group->braces ? CODE_AS_GROUPED : CODE_FREE);
		group->needs[group->need_count++] = &needs[i];
	}
	group->pinned = counter_at(planner, entries->counter)->encoding.pinned;
	group->exclusive = counter_at(planner, entries->counter)->encoding.exclusive;
}

static bool has_companion(const struct planner *planner, const struct written *group, size_t index)
{
	const struct rules *rules = &group->partition->rules;

	for (size_t i = 0; i < index; i++)
		if (is_companion_of(rules, planner->selection, group->needs[i],
				    group->needs[index]) &&
		    (!rules->family->companion_leads ||
		     group->needs[i]->counter == group->counters[0]))
			return true;
	return false;
}

/* Seats the group, or says why it cannot run. */
static bool judge(const struct planner *planner, struct written *group, struct buffer *conflict)
{
	const struct rules *rules = &group->partition->rules;

	if (group->need_count && !needs_fit(rules, group->needs, group->need_count, group->seats)) {
		explain_conflict(rules, planner->selection, group->needs, group->need_count,
				 conflict);
		return false;
	}
	for (size_t i = 0; i < group->need_count; i++) {
		if (group->needs[i]->role == ROLE_DEPENDANT && !has_companion(planner, group, i)) {
			buffer_printf(conflict, "%.60s needs %s",
				      counter_name(planner, group->needs[i]->counter),
				      rules->family->companion);
			return false;
		}
	}
	if (is_vetoed(planner, group->counters, group->count)) {
		buffer_puts(conflict, "the kernel does not run these events together");
		return false;
	}
	return true;
}

static const char *reason_for(const struct written *group)
{
	if (group->braces)
		return group->pinned ? "your own group, pinned" : "your own group";
	return group->pinned ? "a pinned event" : "an exclusive event";
}

static void keep(struct planner *planner, const struct written *group, bool runs)
{
	struct partition *partition = group->partition;
	struct candidate_group *candidate = add_candidate(planner, partition, reason_for(group));
	size_t seated = 0;

	candidate->pinned = group->pinned;
	candidate->exclusive = group->exclusive;
	candidate->stuck = !runs;
	planner->plan->lower_bound++;
	for (size_t i = 0; i < group->count; i++) {
		int counter = group->counters[i];
		const struct seat *seat = NULL;

		if (runs && seated < group->need_count && group->needs[seated]->counter == counter)
			seat = &group->seats[seated++];
		add_member(planner, candidate, counter, seat);
		planner->positions[counter].candidate = (int)partition->candidates.count - 1;
		if (seat && group->pinned)
			partition->rules.pinned[partition->rules.pinned_count++] = (struct need){
				.counter = counter, .ways = seat->way, .way_count = 1
			};
	}
}

static void put_group(const struct planner *planner, const struct written *group,
		      struct buffer *text)
{
	size_t shown = group->count > 8 ? 3 : group->count;

	for (size_t i = 0; i < shown; i++)
		buffer_printf(text, "%c%.60s", i ? ',' : '{',
			      counter_name(planner, group->counters[i]));
	buffer_puts(text, shown < group->count ? ",...}" : "}");
}

static int keep_or_break_up(struct planner *planner, const struct written_member *entries,
			    size_t count)
{
	CLEANUP(buffer_release) struct buffer conflict = { 0 };
	CLEANUP(buffer_release) struct buffer name = { 0 };
	string_list *notes = &planner->plan->notes;
	struct written group;
	int error = 0;

	describe(planner, entries, count, &group);
	if (judge(planner, &group, &conflict)) {
		keep(planner, &group, true);
		return 0;
	}
	if (!group.braces) {
		notes_add(planner->arena, notes, "%s may never run: %s",
			  counter_name(planner, entries->counter), buffer_text(&conflict));
		keep(planner, &group, false);
		return 0;
	}
	put_group(planner, &group, &name);
	if (!group.weak)
		return diag_fail(
			planner->diag, -ENOSPC,
			"take an event out of the group, or drop the braces and let pmustat "
			"group the events; with :W after the brace it may break the group up",
			"the group %s does not fit %s: %s", buffer_text(&name),
			group.partition->first->pmu_name, buffer_text(&conflict));
	notes_add(planner->arena, notes, "the weak group %s is broken up: %s", buffer_text(&name),
		  buffer_text(&conflict));
	/* The packer takes its events, but for those that must stay alone. */
	for (size_t i = 0; i < count && !error; i++) {
		int counter = entries[i].counter;
		struct written_member alone = { NONE, planner->positions[counter].partition,
						counter };

		if (is_pinned_or_exclusive(counter_at(planner, counter)))
			error = keep_or_break_up(planner, &alone, 1);
	}
	return error;
}

int keep_written_groups(struct planner *planner)
{
	entry_list entries = { 0 };
	int error = 0;

	list_entries(planner, &entries);
	/* Pinned groups go first, since the others must fit around them. */
	for (int pinned = 1; pinned >= 0; pinned--) {
		for (size_t i = 0, count; i < entries.count && !error; i += count) {
			count = run_length(&entries, i, true);
			if (counter_at(planner, entries.items[i].counter)->encoding.pinned ==
			    pinned)
				error = keep_or_break_up(planner, &entries.items[i], count);
		}
	}
	return error;
}

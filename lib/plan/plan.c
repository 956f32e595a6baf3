/* Runs the planner's stages, and writes their drafts out as a plan. */
#include <linux/perf_event.h>

#include "plan/planner.h"

static bool add_slot(struct planner *planner, const struct partition *partition,
		     const struct member *member)
{
	CLEANUP(buffer_release) struct buffer placement = { 0 };
	const struct counter *counter = &planner->selection->counters.items[member->counter];
	const struct way *way = member->seat.way;
	struct slot slot = { .counter = member->counter,
			     .group = (int)planner->plan->groups.count,
			     .encoding = counter->encoding,
			     .code = way ? way->code : counter->code };

	if (!slot.code && !counter->code_known)
		slot.code = counter->encoding.config[0];
	if (way && way->recoded) {
		slot.encoding.type = counter->pmu ? pmu_type(counter->pmu) : PERF_TYPE_RAW;
		slot.encoding.config[0] = way->code;
	}
	if (way) {
		rules_name_place(&partition->rules, member->seat.place, way->pair, &placement);
		slot.placement = arena_strdup(planner->arena, buffer_text(&placement));
		if (placement.failed || !slot.placement)
			return false;
	}
	return vector_push(planner->arena, &planner->plan->slots, slot);
}

static bool add_group(struct planner *planner, const struct partition *partition,
		      const struct draft *draft)
{
	const struct counter *first = partition->first;
	bool software = first->kind == PMU_SOFTWARE;
	struct group group = {
		.first_slot = (int)planner->plan->slots.count,
		.slot_count = (int)draft->members.count,
		.pmu_name = first->pmu_name,
		.core_type = software ? NONE : first->core_type,
		.pass = draft->pass,
		.expected_share = draft->stuck ? 0 : draft->share,
		.reason = draft->reason,
	};

	if (software)
		group.pmu_name =
			planner->selection->counters.items[draft->members.items->counter].pmu_name;
	vector_for_each(member, &draft->members)
		if (!add_slot(planner, partition, member))
			return false;
	return vector_push(planner->arena, &planner->plan->groups, group);
}

static bool draft_the_rest(struct planner *planner, struct partition *partition)
{
	if (partition->first->kind == PMU_SOFTWARE)
		return draft_software(planner, partition);
	return partition->needs ? draft_packed(planner, partition)
				: draft_unknown(planner, partition);
}

static int run_stages(struct planner *planner)
{
	int error = make_partitions(planner) ? draft_written_groups(planner) : -ENOMEM;

	if (error)
		return error;
	vector_for_each(partition, &planner->partitions)
		if (!draft_the_rest(planner, partition))
			return -ENOMEM;
	if (!schedule_drafts(planner))
		return -ENOMEM;
	vector_for_each(partition, &planner->partitions)
		vector_for_each(draft, &partition->drafts)
			if (!add_group(planner, partition, draft))
				return -ENOMEM;
	return 0;
}

int plan_make(struct arena *arena, const struct selection *selection,
	      const struct plan_options *options, struct plan **out, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct planner planner = { .arena = arena,
				   .scratch = scratch,
				   .selection = selection,
				   .options = options,
				   .diag = diag,
				   .plan = arena_array(arena, struct plan, 1) };
	int error;

	if (!scratch || !planner.plan)
		return diag_no_memory(diag);
	*planner.plan = (struct plan){ .passes = 1, .anchor = NONE };
	error = run_stages(&planner);
	if (error)
		return error == -ENOMEM ? diag_no_memory(diag) : error;
	*out = planner.plan;
	return 0;
}

/* Runs the planner's stages, and writes their candidates out as a plan. */
#include <linux/perf_event.h>

#include "plan/planner.h"

static void place_member(struct planner *planner, const struct partition *partition,
			 const struct candidate_member *candidate)
{
	CLEANUP(buffer_release) struct buffer placement = { 0 };
	const struct counter *counter = &planner->selection->counters.items[candidate->counter];
	const struct way *way = candidate->seat.way;
	struct member member = { .counter = candidate->counter,
				 .group = (int)planner->plan->groups.count,
				 .encoding = counter->encoding,
				 .code = way ? way->code : counter->code };

	if (!member.code && !counter->code_known)
		member.code = counter->encoding.config[0];
	if (way && way->recoded) {
		member.encoding.type = counter->pmu ? pmu_type(counter->pmu) : PERF_TYPE_RAW;
		member.encoding.config[0] = way->code;
	}
	if (way) {
		rules_name_place(&partition->rules, candidate->seat.place, way->pair, &placement);
		member.placement = arena_strdup(planner->arena, buffer_text(&placement));
	}
	vector_push(planner->arena, &planner->plan->members, member);
}

static void add_group(struct planner *planner, const struct partition *partition,
		      const struct candidate_group *candidate)
{
	const struct counter *first = partition->first;
	bool software = first->kind == PMU_SOFTWARE;
	struct group group = {
		.first_member = (int)planner->plan->members.count,
		.member_count = (int)candidate->members.count,
		.pmu_name = first->pmu_name,
		.core_type = software ? NONE : first->core_type,
		.pass = candidate->pass,
		.expected_share = candidate->stuck ? 0 : candidate->share,
		.reason = candidate->reason,
	};

	if (software)
		group.pmu_name =
			planner->selection->counters.items[candidate->members.items->counter]
				.pmu_name;
	vector_for_each(member, &candidate->members)
		place_member(planner, partition, member);
	vector_push(planner->arena, &planner->plan->groups, group);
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

	*planner.plan = (struct plan){ .passes = 1, .anchor = NONE };
	make_partitions(&planner);
	error = keep_written_groups(&planner);
	if (error)
		return error;
	vector_for_each(partition, &planner.partitions) {
		if (partition->first->kind == PMU_SOFTWARE)
			group_software(&planner, partition);
		else if (partition->needs)
			group_packed(&planner, partition);
		else
			group_unknown(&planner, partition);
	}
	schedule_candidates(&planner);
	vector_for_each(partition, &planner.partitions)
		vector_for_each(candidate, &partition->candidates)
			add_group(&planner, partition, candidate);
	*out = planner.plan;
	return 0;
}

/*
 * A task's event stays enabled while the task is on another core type, so its own times cannot tell
 * that from multiplexing. Each task therefore has a clock for each type, which is read apart from
 * the groups and, before Linux 6.2, keeps time in another context. This file tells the skew that
 * results from time that a group really lost.
 */

#include "base/clock.h"
#include "source/perf_event/state.h"

/* Before Linux 6.2 a lead can be drift too, which must not pile up and hide later multiplexing. */
enum {
	LEAD_LIMIT_NS = 500 * 1000
};

/* The clock is read first, so it shows only now some time that the group had in the last read. */
static uint64_t take_time_due(struct reading *group, const struct reading *clock)
{
	uint64_t repaid_ns = MIN(group->lead_ns, clock->running_ns);
	uint64_t due_ns = MAX(clock->running_ns - repaid_ns, group->running_ns);

	group->lead_ns = MIN(group->lead_ns + due_ns - clock->running_ns, LEAD_LIMIT_NS);
	return due_ns;
}

/* Both were enabled for the task's whole time, so any difference there is skew. */
static uint64_t skew_bound(const struct reading *group, const struct reading *clock)
{
	uint64_t carried = distance(group->total_enabled_ns - group->enabled_ns,
				    clock->total_enabled_ns - clock->enabled_ns);

	return distance(group->enabled_ns, clock->enabled_ns) +
	       MIN(carried, group->enabled_ns / SKEW_DIVISOR);
}

static void split_task_time(struct counting *counting, struct reading *readings,
			    size_t reading_count)
{
	size_t type_count = counting->measurement->selection->core_types.count;
	uint64_t seen_running_ns = 0;

	/* Each clock also learns the longest that a group on its type ran. */
	for (size_t type = 0; type < type_count; type++) {
		counting->core_type_ns[type] += readings[type].running_ns;
		readings[type].longest_run_ns = 0;
	}
	for (size_t i = type_count; i < reading_count; i++) {
		if (readings[i].core_type != NONE) {
			uint64_t *longest = &readings[readings[i].core_type].longest_run_ns;

			*longest = MAX(*longest, readings[i].running_ns);
		}
	}
	for (size_t type = 0; type < type_count; type++)
		seen_running_ns += readings[type].longest_run_ns;
	for (struct reading *group = readings + type_count; group < readings + reading_count;
	     group++) {
		const struct reading *clock;
		bool accounted_for, within_skew;
		uint64_t due_ns;

		if (group->core_type == NONE)
			continue;
		clock = &readings[group->core_type];
		due_ns = take_time_due(group, clock);
		accounted_for = group->running_ns + seen_running_ns - clock->longest_run_ns >=
				group->enabled_ns;
		within_skew = group->running_ns + skew_bound(group, clock) >= due_ns;
		group->enabled_ns =
			!group->lost && (accounted_for || within_skew) ? group->running_ns : due_ns;
	}
}

static void add_cpu_time(struct counting *counting, const struct reading *readings,
			 size_t reading_count)
{
	const core_type_list *types = &counting->measurement->selection->core_types;
	const struct site *site = &counting->measurement->sites.items[readings->site];
	uint64_t longest_ns = 0;

	if (site->nested || !target_is_cpus(&counting->options.target))
		return;
	for (size_t i = 0; i < reading_count; i++)
		longest_ns = MAX(longest_ns, readings[i].enabled_ns);
	for (size_t type = 0; type < types->count; type++)
		if (cpus_has(&types->items[type].cpus, site->cpu))
			counting->core_type_ns[type] += longest_ns;
}

/* Whether the task has, since the last read, run for longer than its clocks account for. */
static bool has_strayed(struct reading *clocks, size_t type_count)
{
	/* Clocks that no exec starts are started one by one, while the task may move. */
	uint64_t slack_ns = clocks->on_exec ? STRAY_SLACK_NS : NS_PER_MS;
	uint64_t enabled_ns = UINT64_MAX, known_ns = clocks->stray_ns;

	for (const struct reading *clock = clocks; clock < clocks + type_count; clock++) {
		for (size_t i = 0; i < clock->open_group_count; i++) {
			enabled_ns = MIN(enabled_ns, clock->open_groups[i].last->enabled_ns);
			known_ns += clock->open_groups[i].last->running_ns;
		}
	}
	if (enabled_ns <= known_ns)
		return false;
	clocks->stray_ns += enabled_ns - known_ns;
	return enabled_ns - known_ns > slack_ns + clocks->enabled_ns / SKEW_DIVISOR;
}

bool split_time_by_core_type(struct counting *counting, struct reading *readings,
			     size_t reading_count)
{
	size_t type_count = counting->measurement->selection->core_types.count;

	if (readings->pid == EVERY_TASK) {
		add_cpu_time(counting, readings, reading_count);
		return true;
	}
	/* A thread that ended during the attach may lack clocks, and has counted nothing. */
	if (reading_count < type_count || !is_clock(&readings[type_count - 1]))
		return true;
	split_task_time(counting, readings, reading_count);
	if (!has_strayed(readings, type_count))
		return true;
	for (size_t i = type_count; i < reading_count; i++)
		readings[i].incomplete |= readings[i].core_type != NONE;
	return false;
}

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

static void split_task_time(struct counting *counting, const reading_list *clocks,
			    const reading_list *groups)
{
	uint64_t seen_running_ns = 0;

	vector_for_each(clock, clocks) {
		counting->core_type_ns[clock->core_type] += clock->running_ns;
		clock->longest_run_ns = 0;
		vector_for_each(group, groups)
			if (group->core_type == clock->core_type)
				clock->longest_run_ns =
					MAX(clock->longest_run_ns, group->running_ns);
		seen_running_ns += clock->longest_run_ns;
	}
	vector_for_each(group, groups) {
		const struct reading *clock;
		bool accounted_for, within_skew;
		uint64_t due_ns;

		if (group->core_type == NONE)
			continue;
		clock = &clocks->items[group->core_type];
		due_ns = take_time_due(group, clock);
		accounted_for = group->running_ns + seen_running_ns - clock->longest_run_ns >=
				group->enabled_ns;
		within_skew = group->running_ns + skew_bound(group, clock) >= due_ns;
		group->enabled_ns =
			!group->lost && (accounted_for || within_skew) ? group->running_ns : due_ns;
	}
}

static void add_cpu_time(struct counting *counting, const reading_list *readings)
{
	const struct site *site = &counting->measurement->sites.items[readings->items->site];
	uint64_t longest_ns = 0;

	if (site->nested || !target_is_cpus(&counting->options.target))
		return;
	vector_for_each(reading, readings)
		longest_ns = MAX(longest_ns, reading->enabled_ns);
	for (size_t type = 0; type < counting->types->count; type++)
		if (cpus_has(&counting->types->items[type].cpus, site->cpu))
			counting->core_type_ns[type] += longest_ns;
}

/* Whether the task has, since the last read, run for longer than its clocks account for. */
static bool has_strayed(const reading_list *clocks)
{
	struct reading *first = clocks->items;
	/* Clocks that no exec starts are started one by one, while the task may move. */
	uint64_t slack_ns = first->on_exec ? STRAY_SLACK_NS : NS_PER_MS;
	uint64_t enabled_ns = UINT64_MAX, known_ns = first->stray_ns;

	vector_for_each(clock, clocks) {
		vector_for_each(open_group, &clock->open_groups) {
			enabled_ns = MIN(enabled_ns, open_group->last->enabled_ns);
			known_ns += open_group->last->running_ns;
		}
	}
	if (enabled_ns <= known_ns)
		return false;
	first->stray_ns += enabled_ns - known_ns;
	return enabled_ns - known_ns > slack_ns + first->enabled_ns / SKEW_DIVISOR;
}

void split_time_by_core_type(struct counting *counting, const reading_list *site)
{
	const reading_list clocks = { site->items, counting->types->count };
	reading_list groups;

	if (!follows_task(site->items)) {
		add_cpu_time(counting, site);
		return;
	}
	/* A thread that ended during the attach may lack clocks, and has counted nothing. */
	if (site->count < clocks.count || !is_clock(&site->items[clocks.count - 1]))
		return;
	groups = (reading_list){ site->items + clocks.count, site->count - clocks.count };
	split_task_time(counting, &clocks, &groups);
	if (!has_strayed(&clocks))
		return;
	live_note(counting, STRAY_NOTE);
	vector_for_each(group, &groups)
		group->incomplete |= group->core_type != NONE;
}

#include "eval/time_use.h"

#include <math.h>

const struct cause_words cause_words[] = {
	[CAUSE_USER] = { .name = "user",
			 .label = "running",
			 .activity = "running its own code",
			 .verb = "runs its own code" },
	[CAUSE_KERNEL] = { .name = "kernel",
			   .label = "in the kernel",
			   .activity = "running in the kernel, on system calls or page faults",
			   .verb = "runs in the kernel" },
	[CAUSE_CPU_WAIT] = { .name = "cpu-wait",
			     .label = "waiting for CPU",
			     .activity = "waiting for a CPU",
			     .verb = "waits for a CPU",
			     .advice = "More threads, its own or other programs', want to run than "
				       "there are CPUs for them." },
	[CAUSE_DISK] = { .name = "disk",
			 .label = "disk",
			 .activity = "waiting for the disk",
			 .verb = "waits for the disk" },
	[CAUSE_LOCK] = { .name = "lock",
			 .label = "lock",
			 .activity = "waiting for a lock",
			 .verb = "waits for a lock" },
	[CAUSE_SLEEP] = { .name = "sleep",
			  .label = "sleep",
			  .activity = "sleeping",
			  .verb = "sleeps" },
	[CAUSE_IO] = { .name = "io",
		       .label = "pipe or socket",
		       .activity = "waiting for a pipe, socket or terminal",
		       .verb = "waits for a pipe or socket" },
	[CAUSE_OTHER] = { .label = "other waits", .activity = "blocked" },
	[CAUSE_THROTTLED] = { .name = "throttled",
			      .activity = "held back by its cgroup's CPU limit",
			      .verb = "is held back by its cgroup's CPU limit",
			      .advice = "Raise the limit of its container or service, or use fewer "
					"threads." },
	[CAUSE_STOLEN] = { .name = "stolen",
			   .activity = "waiting while the hypervisor ran other machines",
			   .advice = "Move to a host that is less busy, or to dedicated CPUs." },
	[CAUSE_IDLE] = { .name = "idle",
			 .activity = "idle",
			 .advice = "Measure it while it has work to do." },
	[CAUSE_NONE] = { 0 },
};

struct time_use time_use_of(const struct rows *total)
{
	const event_list *events = &total->selection->events;
	double parts[PART_PEAK_MEMORY], known;
	struct time_use use = { .is_known = true };

	for (int part = 0; part < PART_PEAK_MEMORY; part++) {
		parts[part] = NAN;
		for (size_t i = 0; i < events->count; i++)
			if (events->items[i].hidden &&
			    text_equal(events->items[i].key, time_part_events[part]))
				parts[part] = total->events[i].value / 1e9;
		if (isnan(parts[part]))
			return (struct time_use){ 0 };
	}
	known = parts[PART_DISK] + parts[PART_LOCK] + parts[PART_SLEEP] + parts[PART_IO] +
		parts[PART_IDLE_REST];
	use.seconds[CAUSE_USER] = parts[PART_USER];
	use.seconds[CAUSE_KERNEL] = parts[PART_KERNEL];
	use.seconds[CAUSE_CPU_WAIT] = parts[PART_CPU_WAIT];
	use.seconds[CAUSE_DISK] = parts[PART_DISK];
	use.seconds[CAUSE_LOCK] = parts[PART_LOCK];
	use.seconds[CAUSE_SLEEP] = fmax(0, parts[PART_SLEEP] - parts[PART_IDLE_SLEEP]);
	use.seconds[CAUSE_IO] = fmax(0, parts[PART_IO] - parts[PART_IDLE_IO]);
	use.seconds[CAUSE_OTHER] = fmax(0, parts[PART_BLOCKED] - known);
	use.throttled = parts[PART_THROTTLED];
	use.stolen = parts[PART_STOLEN];
	for (int cause = 0; cause <= CAUSE_OTHER; cause++)
		use.total += use.seconds[cause];
	return use;
}

/*
 * A wait need not be the largest part. Two threads that take turns wait for a third of their time
 * or more, and one that shares its CPU for half.
 */
static enum time_cause leading_wait(const struct time_use *use)
{
	enum time_cause best = CAUSE_NONE;

	for (enum time_cause cause = CAUSE_CPU_WAIT; cause < CAUSE_OTHER; cause++) {
		double least = cause == CAUSE_LOCK ? 0.3 : cause == CAUSE_CPU_WAIT ? 0.4 : 0.45;

		if (use->seconds[cause] >= least * use->total &&
		    (best == CAUSE_NONE || use->seconds[cause] > use->seconds[best]))
			best = cause;
	}
	return best;
}

enum time_cause time_use_cause(const struct time_use *use, double elapsed, bool is_attached)
{
	const double *seconds = use->seconds;
	enum time_cause wait = leading_wait(use);
	double running = seconds[CAUSE_USER] + seconds[CAUSE_KERNEL];

	if (!use->is_known || !(elapsed >= SHORTEST_DIAGNOSED_S))
		return CAUSE_NONE;
	/* Nothing that was seen accounts for most of the time. */
	if (use->total < elapsed / 2)
		return is_attached && use->total < elapsed / 10 ? CAUSE_IDLE : CAUSE_NONE;
	if (use->stolen >= 0.4 * use->total)
		return CAUSE_STOLEN;
	if (wait == CAUSE_CPU_WAIT && use->throttled >= fmin(seconds[wait], elapsed) / 4)
		return CAUSE_THROTTLED;
	if (wait != CAUSE_NONE || running < use->total / 2)
		return wait;
	return seconds[CAUSE_KERNEL] > seconds[CAUSE_USER] ? CAUSE_KERNEL : CAUSE_USER;
}

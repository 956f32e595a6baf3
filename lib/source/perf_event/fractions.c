/*
 * Intel's top-down fractions have 8 bits. The driver carries them across each switch of tasks, so
 * after some hundred switches they no longer follow the program. Only a read while the group is on
 * a CPU starts them afresh, so such groups are read often, and from a CPU that the task is not on.
 */
#include "source/perf_event/state.h"

#include "base/clock.h"

#define POLL_NS (19 * NS_PER_MS) /* out of step with the scheduler's slices */

enum {
	LONGEST_GAP_POLLS = 10,
	HARMLESS_LAG_DIVISOR = 3, /* of the running time, that may lie in longer gaps */
	HARMLESS_SWITCHES = 32,	  /* each can cost 1/510 of the slots */
};

/* One that counts a whole CPU, and has it to itself, is never switched. */
static bool is_switched(const struct counting *counting, const struct reading *reading)
{
	const struct measured_plan *plan = counting->measurement->plan;

	return reading->has_fractions &&
	       (follows_task(reading) || reading->cgroup ||
		plan->groups.items[plan->members.items[reading->first_member].group]
				.expected_share < 1);
}

static uint64_t read_running_ns(const struct counting *counting, const struct reading *reading)
{
	uint64_t running_ns = 0;

	vector_for_each(open_group, &reading->open_groups)
		if (is_open(open_group) && group_read(counting, reading, open_group) > 0)
			running_ns += counting->scratch->running_ns;
	return running_ns;
}

/* The running time since the last fresh start, where that is long; else 0. */
static uint64_t overdue_ns(const struct reading *reading, uint64_t running_ns)
{
	return running_ns > reading->fresh_at_ns + LONGEST_GAP_POLLS * POLL_NS
		       ? running_ns - reading->fresh_at_ns
		       : 0;
}

/* A group whose time moves between two reads is on a CPU. Gives 1 where one ran, but not now. */
static int poll_groups(void *argument)
{
	struct counting *counting = argument;
	bool missed = false;

	vector_for_each(reading, &counting->readings) {
		uint64_t running_ns;

		if (!is_switched(counting, reading))
			continue;
		running_ns = read_running_ns(counting, reading);
		if (running_ns == reading->polled_ns)
			continue;
		reading->polled_ns = read_running_ns(counting, reading);
		missed |= reading->polled_ns == running_ns;
		if (reading->polled_ns > running_ns) {
			reading->lagged_ns += overdue_ns(reading, running_ns);
			reading->fresh_at_ns = running_ns;
		}
	}
	return missed;
}

uint64_t fractions_due_ns(const struct counting *counting)
{
	/* On a machine with one CPU, each look would only add a switch. */
	vector_for_each(reading, &counting->readings)
		if (is_switched(counting, reading) &&
		    cpus_count(machine_online_cpus(counting->machine)) > 1)
			return monotonic_ns() + POLL_NS;
	return UINT64_MAX;
}

void fractions_poll(struct counting *counting)
{
	const struct cpus *online = machine_online_cpus(counting->machine);
	const struct kernel *kernel = counting->kernel;

	/* Our own waking may have put the task off its CPU. */
	if (!poll_groups(counting))
		return;
	vector_for_each(reading, &counting->readings)
		reading->polled_ns = reading->fresh_at_ns;
	if (!kernel->run_on_cpu(kernel->context, counting->polling_cpu, poll_groups, counting))
		return;
	counting->polling_cpu = cpus_next(online, counting->polling_cpu);
	if (counting->polling_cpu == NONE)
		counting->polling_cpu = cpus_next(online, NONE);
}

bool fractions_lag(const struct counting *counting, const struct reading *reading)
{
	uint64_t running_ns = 0;

	vector_for_each(open_group, &reading->open_groups)
		running_ns += open_group->last->running_ns;
	/* A thread that reads its own counts is on its CPU. */
	if (counts_own_thread(&counting->options) || !is_switched(counting, reading) ||
	    (counting->switches <= HARMLESS_SWITCHES && reading->running_ns >= reading->enabled_ns))
		return false;
	return reading->lagged_ns + overdue_ns(reading, running_ns) >
	       running_ns / HARMLESS_LAG_DIVISOR;
}

/*
 * Starts and stops counting. A child that is forked during the kernel's switch keeps the old state
 * (inherit_event), and may hand it to its parent. So where a run may pause, the groups of tasks
 * stay on, and what they count during a pause is left out.
 */
#include "count/state.h"

static int send_request(const struct count *count, const struct reading *reading,
			unsigned long request, struct pmustat_diag *diag)
{
	const struct kernel *kernel = count->options.kernel;

	for (size_t i = 0; i < reading->binding_count; i++) {
		const struct binding *binding = &reading->bindings[i];
		int error = is_open(binding)
				    ? kernel->ioctl(kernel->context, binding->fds[0], request, 0)
				    : 0;

		if (error)
			return diag_fail(diag, error, NULL, "cannot start or stop the counters: %s",
					 strerror(-error));
	}
	return 0;
}

static bool never_stops(const struct count *count, const struct reading *reading)
{
	return count->run.may_pause && reading->pid != EVERY_TASK;
}

/* Leaves the values in `count->scratch`. Without them, a pause cannot be told from the rest. */
static bool read_present(struct count *count, const struct reading *reading,
			 const struct binding *binding)
{
	if (read_group(count, binding->fds[0], count->scratch, reading->members) ==
	    (ssize_t)group_values_size((size_t)reading->members))
		return true;
	live_note(count, "a group could not be read when counting was switched on or off");
	count->misses_work = true;
	return false;
}

static void pause_at_present(struct count *count, struct reading *reading)
{
	for (size_t i = 0; i < reading->binding_count; i++) {
		struct binding *binding = &reading->bindings[i];

		memcpy(binding->at_pause,
		       read_present(count, reading, binding) ? count->scratch : binding->last,
		       group_values_size((size_t)reading->members));
	}
	reading->paused = true;
}

/* What came during the pause is taken as read already. */
static void resume(struct count *count, struct reading *reading)
{
	const struct group_values *now = count->scratch;

	for (size_t i = 0; i < reading->binding_count; i++) {
		const struct binding *binding = &reading->bindings[i];

		if (!read_present(count, reading, binding))
			continue;
		binding->last->enabled_ns += now->enabled_ns - binding->at_pause->enabled_ns;
		binding->last->running_ns += now->running_ns - binding->at_pause->running_ns;
		for (int k = 0; k < reading->slot_count; k++)
			binding->last->values[k] += now->values[k] - binding->at_pause->values[k];
	}
	reading->paused = false;
}

int start_pausable_groups(struct count *count, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = count->readings.count; !error && i-- > 0;) {
		struct reading *reading = &count->readings.items[i];

		if (!never_stops(count, reading))
			continue;
		for (size_t k = 0; k < reading->binding_count; k++) {
			reading->bindings[k].at_pause = arena_alloc(
				count->arena, 1, group_values_size((size_t)reading->members));
			if (!reading->bindings[k].at_pause)
				return diag_no_memory(diag);
		}
		reading->paused = !reading->on_exec;
		if (reading->paused)
			error = send_request(count, reading, PERF_EVENT_IOC_ENABLE, diag);
	}
	return error;
}

/* A site's clocks start last and stop first, so that they never outrun a group that kept running.
 */
int count_enable(struct count *count, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = count->readings.count; !error && i-- > 0;) {
		struct reading *reading = &count->readings.items[i];

		if (reading->paused)
			resume(count, reading);
		else if (!count->awaits_exec || !reading->on_exec)
			error = send_request(count, reading, PERF_EVENT_IOC_ENABLE, diag);
	}
	count->awaits_exec = false;
	count->enabled = count->was_enabled = true;
	return error;
}

int count_disable(struct count *count, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = 0; !error && i < count->readings.count; i++) {
		struct reading *reading = &count->readings.items[i];

		if (!never_stops(count, reading))
			error = send_request(count, reading, PERF_EVENT_IOC_DISABLE, diag);
		else if (!reading->paused)
			pause_at_present(count, reading);
	}
	count->awaits_exec = count->enabled = false;
	return error;
}

/*
 * Starts and stops counting. A child that is forked during the kernel's switch keeps the old state
 * (inherit_event), and may hand it to its parent. So where a run may pause, a task's values are
 * read at each switch, and what came during a pause is left out. Only groups that hold hardware
 * counters are really switched off meanwhile, so that others can use those.
 */
#include "source/perf_event/state.h"

static int send_request(const struct counting *counting, const struct reading *reading,
			unsigned long request, struct pmustat_diag *diag)
{
	const struct kernel *kernel = counting->options.kernel;

	for (size_t i = 0; i < reading->open_group_count; i++) {
		const struct open_group *open_group = &reading->open_groups[i];
		int error = is_open(open_group)
				    ? kernel->ioctl(kernel->context, open_group->fds[0], request, 0)
				    : 0;

		if (error)
			return diag_fail(diag, error, NULL, "cannot start or stop the counters: %s",
					 strerror(-error));
	}
	return 0;
}

static bool pauses_by_reading(const struct counting *counting, const struct reading *reading)
{
	return counting->run.may_pause && follows_task(reading);
}

static int switch_paused_counters(struct counting *counting, unsigned long request,
				  struct pmustat_diag *diag)
{
	int error = 0;

	vector_for_each(reading, &counting->readings)
		if (!error && reading->paused && !needs_no_counter(counting, reading))
			error = send_request(counting, reading, request, diag);
	return error;
}

/* Leaves the values in `count->scratch`. Without them, a pause cannot be told from the rest. */
static bool read_present(struct counting *counting, const struct reading *reading,
			 const struct open_group *open_group)
{
	if (read_group(counting, open_group->fds[0], counting->scratch, reading->descriptors) ==
	    (ssize_t)group_values_size((size_t)reading->descriptors))
		return true;
	live_note(counting, "a group could not be read when counting was switched on or off");
	counting->misses_work = true;
	return false;
}

static void pause_at_present(struct counting *counting, struct reading *reading)
{
	for (size_t i = 0; i < reading->open_group_count; i++) {
		struct open_group *open_group = &reading->open_groups[i];

		memcpy(open_group->at_pause,
		       read_present(counting, reading, open_group) ? counting->scratch
								   : open_group->last,
		       group_values_size((size_t)reading->descriptors));
	}
	reading->paused = true;
}

/* What came during the pause is taken as read already. */
static void resume(struct counting *counting, struct reading *reading)
{
	const struct group_values *now = counting->scratch;

	for (size_t i = 0; i < reading->open_group_count; i++) {
		const struct open_group *open_group = &reading->open_groups[i];

		if (!read_present(counting, reading, open_group))
			continue;
		open_group->last->enabled_ns += now->enabled_ns - open_group->at_pause->enabled_ns;
		open_group->last->running_ns += now->running_ns - open_group->at_pause->running_ns;
		for (int k = 0; k < reading->member_count; k++)
			open_group->last->values[k] +=
				now->values[k] - open_group->at_pause->values[k];
	}
	reading->paused = false;
}

int start_pausable_groups(struct counting *counting, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = counting->readings.count; !error && i-- > 0;) {
		struct reading *reading = &counting->readings.items[i];

		if (!pauses_by_reading(counting, reading))
			continue;
		for (size_t k = 0; k < reading->open_group_count; k++)
			reading->open_groups[k].at_pause =
				arena_alloc(counting->arena, 1,
					    group_values_size((size_t)reading->descriptors));
		reading->paused = !reading->on_exec;
		if (reading->paused && needs_no_counter(counting, reading))
			error = send_request(counting, reading, PERF_EVENT_IOC_ENABLE, diag);
	}
	return error;
}

/* A site's clocks start last and stop first, so that they never outrun a group that kept running.
 */
int counting_enable(struct counting *counting, struct pmustat_diag *diag)
{
	int error = 0;

	/* The second round reaches a child that was forked during the first. */
	for (int round = 0; !error && counting->run.may_pause && round < 2; round++)
		error = switch_paused_counters(counting, PERF_EVENT_IOC_ENABLE, diag);

	for (size_t i = counting->readings.count; !error && i-- > 0;) {
		struct reading *reading = &counting->readings.items[i];

		if (reading->paused)
			resume(counting, reading);
		else if (!counting->awaits_exec || !reading->on_exec)
			error = send_request(counting, reading, PERF_EVENT_IOC_ENABLE, diag);
	}
	counting->awaits_exec = false;
	counting->enabled = counting->was_enabled = true;
	return error;
}

int counting_disable(struct counting *counting, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = 0; !error && i < counting->readings.count; i++) {
		struct reading *reading = &counting->readings.items[i];

		if (!pauses_by_reading(counting, reading))
			error = send_request(counting, reading, PERF_EVENT_IOC_DISABLE, diag);
		else if (!reading->paused)
			pause_at_present(counting, reading);
	}
	counting->awaits_exec = counting->enabled = false;
	return error ? error : switch_paused_counters(counting, PERF_EVENT_IOC_DISABLE, diag);
}

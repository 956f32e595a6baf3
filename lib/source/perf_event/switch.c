/*
 * Starts and stops counting. A child that is forked during the kernel's switch keeps the old state
 * (inherit_event), and may hand it to its parent. So where a run may pause, a task's values are
 * read at each switch, and what came during a pause is left out. Only groups that hold hardware
 * counters are really switched off meanwhile, so that others can use those.
 */
#include "source/perf_event/state.h"

static int switch_reading(const struct counting *counting, const struct reading *reading, bool on,
			  struct pmustat_diag *diag)
{
	vector_for_each(open_group, &reading->open_groups) {
		int error = is_open(open_group) ? group_switch(counting, open_group, on) : 0;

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

static int switch_paused_counters(struct counting *counting, bool on, struct pmustat_diag *diag)
{
	int error = 0;

	vector_for_each(reading, &counting->readings)
		if (!error && reading->paused && reading->needs_counter)
			error = switch_reading(counting, reading, on, diag);
	return error;
}

/* What came before a pause is kept, and what came during it is taken as read already. */
static void set_paused(struct counting *counting, struct reading *reading, bool paused)
{
	vector_for_each(open_group, &reading->open_groups) {
		if (group_read(counting, reading, open_group) != (ssize_t)values_size(reading)) {
			live_note(counting,
				  "a group could not be read when counting was switched on or off");
			counting->misses_work = true;
		} else if (paused) {
			group_add_gains(counting, reading, open_group);
		} else {
			memcpy(open_group->last, counting->scratch, values_size(reading));
		}
	}
	reading->paused = paused;
}

int start_pausable_groups(struct counting *counting, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = counting->readings.count; !error && i-- > 0;) {
		struct reading *reading = &counting->readings.items[i];

		reading->paused = pauses_by_reading(counting, reading) && !reading->on_exec;
		if (reading->paused && !reading->needs_counter)
			error = switch_reading(counting, reading, true, diag);
	}
	return error;
}

/* A site's clocks start last and stop first, so they never outrun a group that kept running. */
int counting_enable(struct counting *counting, struct pmustat_diag *diag)
{
	int error = 0;

	/* The second round reaches a child that was forked during the first. */
	for (int round = 0; !error && counting->run.may_pause && round < 2; round++)
		error = switch_paused_counters(counting, true, diag);

	for (size_t i = counting->readings.count; !error && i-- > 0;) {
		struct reading *reading = &counting->readings.items[i];

		if (reading->paused)
			set_paused(counting, reading, false);
		else if (!counting->awaits_exec || !reading->on_exec)
			error = switch_reading(counting, reading, true, diag);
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
			error = switch_reading(counting, reading, false, diag);
		else if (!reading->paused)
			set_paused(counting, reading, true);
	}
	counting->awaits_exec = counting->enabled = false;
	return error ? error : switch_paused_counters(counting, false, diag);
}

#include "stat/run.h"

#include <string.h>

#include "base/notes.h"
#include "commands.h"
#include "stat/missed_work.h"
#include "stat/request_options.h"
#include "stat/task_watch.h"
#include "stat/workload.h"

#define TASK_POLL_NS (50 * NS_PER_MS)
#define LONG_STALL_NS (50 * NS_PER_MS)

enum ending {
	NOT_ENDED,
	TARGET_ENDED, /* or we were asked to stop */
	TIMED_OUT,
	FRAMES_ENDED, /* no more are wanted */
	CALLED_OFF,   /* we were asked to stop before the command could start */
};

struct run {
	const struct run_request *request;
	struct arena *scratch;
	struct counting *count;
	struct workload workload;
	struct task_watch watch;
	bool watches_tasks, counts_command;
	enum ending ending;
	string_list notes; /* for the last frame */
	const char *refused_control;

	bool enabled, count_is_over;
	bool was_enabled, was_paused; /* at some time; a delay and --control pause it */
	uint64_t origin_ns;	      /* what frames and intervals count from */
	uint64_t enabled_ns;	      /* since the last frame, up to `mark_ns` */
	uint64_t mark_ns;
	uint64_t delay_due_ns, tick_due_ns, timeout_due_ns;
	uint64_t ticks;

	bool covers_command; /* all of its life, so far */
	uint64_t counted_ns; /* of the command's CPU time */
};

static uint64_t earlier(uint64_t left, uint64_t right)
{
	return left < right ? left : right;
}

static void advance_clock(struct run *run)
{
	uint64_t now_ns = monotonic_ns();

	if (run->enabled)
		run->enabled_ns += now_ns - run->mark_ns;
	run->mark_ns = now_ns;
}

/* The elapsed time encloses the counted time, so that no rate comes out too high. */
static int switch_counting(struct run *run, bool enable, struct pmustat_diag *diag)
{
	int error = 0;

	if (run->enabled == enable)
		return 0;
	run->covers_command &= enable;
	if (!enable)
		error = counting_disable(run->count, diag);
	advance_clock(run);
	run->enabled = enable;
	run->was_enabled |= enable;
	return enable ? counting_enable(run->count, diag) : error;
}

static void announce(struct run *run)
{
	run->was_paused |= !run->enabled;
	if (run->request->announce)
		run->request->announce(run->request->context, run->enabled);
}

static void start_clock(struct run *run)
{
	const struct schedule *schedule = &run->request->schedule;

	run->origin_ns = run->mark_ns;
	run->delay_due_ns = NO_DEADLINE;
	if (schedule->interval_ns)
		run->tick_due_ns = run->origin_ns + schedule->interval_ns;
	if (schedule->timeout_ns)
		run->timeout_due_ns = run->origin_ns + schedule->timeout_ns;
}

static void check_coverage(struct run *run, struct frame *frame)
{
	const struct measurement *measurement = run->request->measurement;
	const char *missed;

	run->counted_ns += frame_counted_ns(measurement, frame);
	if (run->workload.pid || !frame_follows_task(measurement, frame))
		return;
	missed = explain_missed_work(&run->workload, run->counted_ns,
				     !run->request->count->target.no_inherit);
	if (missed) {
		frame_mark_incomplete(run->scratch, measurement, frame);
		notes_add(run->scratch, &run->notes, "%s", missed);
	}
}

static int read_frame(struct run *run, struct frame *frame, struct pmustat_diag *diag)
{
	int error = counting_read(run->count, frame, diag);

	frame->end_ns = run->mark_ns - run->origin_ns;
	frame->elapsed_ns = run->enabled_ns;
	frame->exit_status = NONE;
	run->enabled_ns = 0;
	if (!(error || !run->covers_command))
		check_coverage(run, frame);
	return error;
}

static int give_interval(struct run *run, struct pmustat_diag *diag)
{
	struct frame frame = { 0 };
	int error;

	advance_clock(run);
	error = read_frame(run, &frame, diag);
	if (!error && !run->request->take_frame(run->request->context, &frame))
		run->ending = FRAMES_ENDED;
	return error;
}

/* After a short stall every deadline still gets its interval; after a long one, they merge. */
static int tick(struct run *run, struct pmustat_diag *diag)
{
	const struct schedule *schedule = &run->request->schedule;
	int error = give_interval(run, diag);
	uint64_t late_ns = run->mark_ns - run->tick_due_ns;

	if (late_ns > LONG_STALL_NS)
		run->tick_due_ns += late_ns - late_ns % schedule->interval_ns;
	run->tick_due_ns += schedule->interval_ns;
	if (++run->ticks == schedule->interval_count)
		run->ending = FRAMES_ENDED;
	return error;
}

static int obey_control(struct run *run, struct pmustat_diag *diag)
{
	enum {
		NOTE_LIMIT = 8
	};
	struct control *control = run->request->schedule.control;
	enum control_command command = control_read(control);
	int error;

	if (command >= CONTROL_IDLE && run->notes.count < NOTE_LIMIT)
		notes_add(run->scratch, &run->notes,
			  "--control takes enable, disable and ping, so '%s' did nothing",
			  control->line);
	if (command == CONTROL_ONE_EVENT && !run->refused_control)
		run->refused_control = arena_strdup(run->scratch, control->line);
	if (command == CONTROL_NONE || command == CONTROL_UNKNOWN)
		return 0;
	if (run->count_is_over || (command != CONTROL_ENABLE && command != CONTROL_DISABLE)) {
		control_acknowledge(control);
		return 0;
	}
	error = switch_counting(run, command == CONTROL_ENABLE, diag);
	if (error)
		return error;
	if (run->delay_due_ns != NO_DEADLINE)
		start_clock(run);
	announce(run);
	control_acknowledge(control);
	return run->request->schedule.interval_ns ? give_interval(run, diag) : 0;
}

static int meet_deadlines(struct run *run, struct pmustat_diag *diag)
{
	uint64_t now_ns = monotonic_ns();
	int error = 0;

	if (now_ns >= run->delay_due_ns) {
		error = switch_counting(run, true, diag);
		start_clock(run);
		announce(run);
	} else if (now_ns >= run->timeout_due_ns) {
		run->ending = TIMED_OUT;
	} else if (now_ns >= run->tick_due_ns) {
		error = tick(run, diag);
	}
	return error;
}

static bool target_has_ended(struct run *run, const struct wakeup *wakeup)
{
	struct supervisor *supervisor = run->request->supervisor;

	if (run->request->command)
		return workload_handle(&run->workload, wakeup);
	if (signal_is_message(wakeup->signal))
		supervisor->stop_signal = wakeup->signal;
	return supervisor->stop_signal ||
	       (run->watches_tasks && task_watch_is_over(&run->watch, wakeup->readable[1]));
}

static int wait_for_next(struct run *run, struct pmustat_diag *diag)
{
	const struct control *control = run->request->schedule.control;
	const int fds[WATCHED_FD_COUNT] = { control ? control->fd : NONE, run->watch.pidfd };
	uint64_t due_ns =
		earlier(run->delay_due_ns, earlier(run->tick_due_ns, run->timeout_due_ns));
	struct wakeup wakeup;
	int error;

	if (run->watches_tasks && run->watch.pidfd == NONE)
		due_ns = earlier(due_ns, monotonic_ns() + TASK_POLL_NS);
	wakeup = supervisor_wait(run->request->supervisor, due_ns, fds);
	if (target_has_ended(run, &wakeup)) {
		run->ending = TARGET_ENDED;
		return 0;
	}
	error = wakeup.readable[0] ? obey_control(run, diag) : 0;
	return error || run->ending ? error : meet_deadlines(run, diag);
}

static int begin(struct run *run, struct pmustat_diag *diag)
{
	const struct run_request *request = run->request;
	const struct schedule *schedule = &request->schedule;
	bool at_once = !schedule->start_disabled && !schedule->delay_ns;
	int error;

	run->covers_command = run->counts_command && at_once;
	error = request->command ? workload_start(&run->workload, diag) : 0;
	if (run->watches_tasks)
		task_watch_open(&run->watch, &request->count->target);
	if (!error)
		error = counting_open(request->arena, request->count, request->measurement,
				      &(struct counting_run){
					      .task = run->workload.pid,
					      .start_on_exec = run->counts_command && at_once,
					      .run = request->run,
					      .pass = request->pass,
					      .may_pause = !at_once || schedule->control,
				      },
				      &run->count, diag);
	if (error)
		return error;
	if (request->command && supervisor_should_stop(request->supervisor)) {
		run->ending = CALLED_OFF;
		return 0;
	}
	advance_clock(run);
	run->origin_ns = run->mark_ns;
	if (at_once)
		error = switch_counting(run, true, diag);
	else
		announce(run);
	if (schedule->delay_ns)
		run->delay_due_ns = run->mark_ns + schedule->delay_ns;
	else
		start_clock(run);
	if (!error && request->command)
		workload_release(&run->workload);
	return error;
}

static bool asks_for_cpu_times(const struct run *run)
{
	vector_for_each(event, &run->request->measurement->selection->events)
		if (event->source == EVENT_USER_TIME || event->source == EVENT_SYSTEM_TIME)
			return true;
	return false;
}

/* Beside -p, the command is a timer. Beside -a, its times mislead unless they were asked for. */
static bool wants_cpu_times(const struct run *run)
{
	return run->counts_command ||
	       (run->request->command && target_has_cpus(&run->request->count->target) &&
		asks_for_cpu_times(run));
}

static bool add_closing_notes(struct run *run, string_list *notes)
{
	int signal = run->workload.killed_by;
	bool added = true;

	vector_for_each(note, notes)
		notes_add(run->scratch, &run->notes, "%s", *note);
	if (run->delay_due_ns != NO_DEADLINE)
		notes_add(run->scratch, &run->notes,
			  "nothing was counted: the run ended before the delay did");
	else if (!run->was_enabled)
		notes_add(run->scratch, &run->notes,
			  "nothing was counted: -D -1 waits for 'enable' from --control, "
			  "and none came");
	if (!run->counts_command && asks_for_cpu_times(run))
		notes_add(run->scratch, &run->notes,
			  "user_time and system_time are known only for a command, not for "
			  "the target of -a, -C, -p or -t");
	else if (run->was_paused && asks_for_cpu_times(run))
		notes_add(run->scratch, &run->notes,
			  "user_time and system_time cover the whole command, including "
			  "the time when counting was off");
	if (run->ending == TIMED_OUT && run->request->command)
		notes_add(run->scratch, &run->notes, "--timeout ended the command");
	else if (signal)
		notes_add(run->scratch, &run->notes, "signal %d (%s) ended the command", signal,
			  strsignal(signal));
	*notes = run->notes;
	return added;
}

/* Stops the count, and gives the last interval where there are intervals; else fills `last`. */
static int end_counting(struct run *run, struct frame *last, struct pmustat_diag *diag)
{
	bool command_is_gone = run->counts_command && !run->workload.pid;
	int error = command_is_gone ? 0 : switch_counting(run, false, diag);

	if (error)
		return error;
	if (run->request->schedule.interval_ns) {
		if (run->ending != FRAMES_ENDED)
			error = give_interval(run, diag);
		*last = (struct frame){ .run = run->request->run,
					.pass = run->request->pass,
					.end_ns = run->mark_ns - run->origin_ns,
					.user_ns = TIME_UNKNOWN,
					.system_ns = TIME_UNKNOWN,
					.partial = true };
		return error;
	}
	advance_clock(run);
	return read_frame(run, last, diag);
}

/* A command that outlasts the count still has its timeout, and its acknowledgements. */
static int see_command_out(struct run *run, struct pmustat_diag *diag)
{
	int error = 0;

	run->count_is_over = true;
	run->tick_due_ns = NO_DEADLINE;
	while (!error && run->workload.pid && run->ending != TIMED_OUT) {
		run->ending = NOT_ENDED;
		error = wait_for_next(run, diag);
	}
	workload_stop(&run->workload);
	return error;
}

static int finish(struct run *run, struct pmustat_diag *diag)
{
	bool counted_to_end = run->ending != FRAMES_ENDED;
	struct frame last = { 0 };
	int error = workload_check_exec(&run->workload, diag);

	if (!error)
		error = end_counting(run, &last, diag);
	if (!error)
		error = see_command_out(run, diag);
	if (error)
		return error;
	if (counted_to_end && wants_cpu_times(run)) {
		last.user_ns = run->workload.user_ns;
		last.system_ns = run->workload.system_ns;
	}
	if (!add_closing_notes(run, &last.notes))
		return diag_no_memory(diag);
	/* A command that --timeout ended has not failed. */
	if (run->request->command)
		last.exit_status = run->ending == TIMED_OUT ? 0 : run->workload.exit_status;
	if (!last.partial || last.exit_status > 0 || last.notes.count ||
	    last.user_ns != TIME_UNKNOWN)
		run->request->take_frame(run->request->context, &last);
	if (run->refused_control)
		return diag_fail(diag, -ENOTSUP, "send 'enable' or 'disable' alone, for all events",
				 "--control cannot switch one event, so '%s' did nothing",
				 run->refused_control);
	return 0;
}

int run_once(const struct run_request *request, int *exit_status, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const struct target *target = &request->count->target;
	struct run run = {
		.request = request,
		.scratch = scratch,
		.workload = { request->supervisor, scratch, request->command,
			      request->discard_output },
		.watch = { .pidfd = NONE },
		.watches_tasks = !request->command && target_has_tasks(target),
		.counts_command = !target_has_tasks(target) && !target_has_cpus(target),
		.delay_due_ns = NO_DEADLINE,
		.tick_due_ns = NO_DEADLINE,
		.timeout_due_ns = NO_DEADLINE,
	};
	int error = begin(&run, diag);

	while (!error && !run.ending)
		error = wait_for_next(&run, diag);
	if (!error && run.ending != CALLED_OFF)
		error = finish(&run, diag);
	workload_stop(&run.workload);
	workload_end_orphans(&run.workload);
	task_watch_close(&run.watch);
	counting_close(run.count);

	if (error && !run.workload.exec_error)
		*exit_status = EXIT_STAT_FAILED;
	else if ((!request->command || run.ending == CALLED_OFF) &&
		 request->supervisor->stop_signal)
		*exit_status = 128 + request->supervisor->stop_signal;
	else
		*exit_status = run.workload.exit_status;
	return error;
}

int run_hook(struct supervisor *supervisor, const char *option, const char *script,
	     struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const char *const command[] = { "/bin/sh", "-c", script, NULL };
	struct workload hook = { supervisor, scratch, command };
	int error = workload_start(&hook, diag);

	if (error)
		return error;
	workload_release(&hook);
	workload_wait(&hook);
	workload_end_orphans(&hook);
	if (hook.exit_status && !supervisor->stop_signal)
		return diag_fail(diag, -ECANCELED, "end it with '|| true' where it may fail",
				 "the %s command '%.256s' failed with status %d", option, script,
				 hook.exit_status);
	return 0;
}

#include "session/run.h"

#include <string.h>

#include "base/notes.h"
#include "session/open_run.h"
#include "session/task_watch.h"

#define TASK_POLL_NS (50 * NS_PER_MS)
#define LONG_STALL_NS (50 * NS_PER_MS)

enum ending {
	NOT_ENDED,
	TARGET_ENDED, /* or we were asked to stop */
	TIMED_OUT,
	FRAMES_ENDED, /* no more are wanted */
	CALLED_OFF,   /* we were asked to stop before the command could start */
};

/* The entries of `polled`, after the supervisor's and before the sources'. */
enum {
	POLLED_CONTROL = SUPERVISOR_FD_COUNT,
	POLLED_TASKS,
	POLLED_SOURCES
};

struct run {
	const struct run_request *request;
	struct open_run *open;
	struct source_run *shared;
	struct workload workload;
	struct task_watch watch;
	bool watches_tasks, counts_command;
	enum ending ending;
	string_list notes; /* for the last frame */
	const char *refused_control;

	bool enabled, was_enabled, count_is_over;
	uint64_t delay_due_ns, tick_due_ns, timeout_due_ns;
	uint64_t ticks;
	VECTOR(struct pollfd) polled;
	VECTOR(struct source *) owners; /* of those from POLLED_SOURCES on */
};

static int switch_counting(struct run *run, bool enable, struct pmustat_diag *diag)
{
	if (run->enabled == enable)
		return 0;
	run->enabled = enable;
	run->was_enabled |= enable;
	return open_run_enable(run->open, enable, diag);
}

static void announce(struct run *run)
{
	run->shared->was_paused |= !run->enabled;
	if (run->request->announce)
		run->request->announce(run->request->context, run->enabled);
}

static void start_clock(struct run *run)
{
	const struct schedule *schedule = &run->request->schedule;

	run->open->origin_ns = run->shared->now_ns;
	run->delay_due_ns = NO_DEADLINE;
	if (schedule->interval_ns)
		run->tick_due_ns = run->open->origin_ns + schedule->interval_ns;
	if (schedule->timeout_ns)
		run->timeout_due_ns = run->open->origin_ns + schedule->timeout_ns;
}

static int give_interval(struct run *run, struct pmustat_diag *diag)
{
	struct frame frame;
	int error = open_run_read(run->open, &frame, diag);

	if (!error && !run->request->take_frame(run->request->context, &frame))
		run->ending = FRAMES_ENDED;
	return error;
}

/* After a short stall every deadline still gets its interval; after a long one, they merge. */
static int tick(struct run *run, struct pmustat_diag *diag)
{
	const struct schedule *schedule = &run->request->schedule;
	int error = give_interval(run, diag);
	uint64_t late_ns = run->shared->now_ns - run->tick_due_ns;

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
		notes_add(run->shared->arena, &run->notes,
			  "--control takes enable, disable and ping, so '%s' did nothing",
			  control->line);
	if (command == CONTROL_ONE_EVENT && !run->refused_control)
		run->refused_control = arena_strdup(run->shared->arena, control->line);
	if (command == CONTROL_NONE || command == CONTROL_UNKNOWN)
		return 0;
	if (run->count_is_over || (command != CONTROL_ENABLE && command != CONTROL_DISABLE)) {
		control_acknowledge(control);
		return 0;
	}
	run->shared->now_ns = monotonic_ns();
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

static void note_command_end(struct run *run)
{
	if (!run->request->command || run->workload.pid)
		return;
	run->shared->end = &run->workload.end;
	/* The accounts would hold what the command did after the count. */
	if (run->counts_command && !run->count_is_over)
		run->shared->usage = &run->workload.end.usage;
}

static bool target_has_ended(struct run *run, const struct wakeup *wakeup)
{
	struct supervisor *supervisor = run->request->supervisor;

	if (run->request->command)
		return workload_handle(&run->workload, wakeup);
	if (signal_is_message(wakeup->signal))
		supervisor->stop_signal = wakeup->signal;
	return supervisor->stop_signal ||
	       (run->watches_tasks &&
		task_watch_is_over(&run->watch, run->polled.items[POLLED_TASKS].revents));
}

static void poll_descriptor(struct run *run, int fd)
{
	vector_push(run->shared->arena, &run->polled,
		    (struct pollfd){ .fd = fd, .events = POLLIN });
}

/* Lists the descriptors to wait for, and gives the time to wait until. */
static uint64_t prepare_wait(struct run *run)
{
	const struct control *control = run->request->schedule.control;
	uint64_t due_ns = MIN(run->delay_due_ns, MIN(run->tick_due_ns, run->timeout_due_ns));

	if (run->watches_tasks && run->watch.pidfd == NONE)
		due_ns = MIN(due_ns, monotonic_ns() + TASK_POLL_NS);
	run->polled.count = run->owners.count = 0;
	while (run->polled.count < POLLED_CONTROL)
		poll_descriptor(run, NONE);
	poll_descriptor(run, control ? control->fd : NONE);
	poll_descriptor(run, run->watch.pidfd);
	vector_for_each(source, &run->open->sources) {
		due_ns = MIN(due_ns, source->due_ns);
		vector_for_each(fd, &source->descriptors) {
			poll_descriptor(run, *fd);
			vector_push(run->shared->arena, &run->owners, source);
		}
	}
	return due_ns;
}

static int wake_sources(struct run *run, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = 0; !error && i < run->owners.count; i++) {
		const struct pollfd *polled = &run->polled.items[POLLED_SOURCES + i];
		struct source *source = run->owners.items[i];

		if (polled->revents)
			error = source->ops->wake(source, polled->fd, diag);
	}
	vector_for_each(source, &run->open->sources) {
		if (error || source->due_ns == NO_DEADLINE || monotonic_ns() < source->due_ns)
			continue;
		source->due_ns = NO_DEADLINE;
		error = source->ops->wake(source, NONE, diag);
	}
	return error;
}

static int wait_for_next(struct run *run, struct pmustat_diag *diag)
{
	uint64_t due_ns = prepare_wait(run);
	struct wakeup wakeup = supervisor_wait(run->request->supervisor, due_ns, run->polled.items,
					       run->polled.count);
	int error;

	if (target_has_ended(run, &wakeup)) {
		run->ending = TARGET_ENDED;
		return 0;
	}
	error = wake_sources(run, diag);
	if (!error && run->polled.items[POLLED_CONTROL].revents)
		error = obey_control(run, diag);
	return error || run->ending ? error : meet_deadlines(run, diag);
}

static void show_ended_child(void *context, pid_t child)
{
	struct open_run *open = context;

	vector_for_each(source, &open->sources)
		if (source->ops->child_ended)
			source->ops->child_ended(source, child);
}

static int start_command(struct run *run, struct pmustat_diag *diag)
{
	int error = open_run_wrap(run->open, diag);

	if (error)
		return error;
	run->workload.command = run->shared->command;
	run->workload.environment = run->shared->environment;
	run->workload.replaces_environment = run->shared->replaces_environment;
	run->workload.affinity = run->request->affinity;
	run->workload.context = run->open;
	vector_for_each(source, &run->open->sources)
		if (source->ops->child_ended)
			run->workload.before_reaping = show_ended_child;
	error = workload_start(&run->workload, diag);
	run->shared->task = run->workload.pid;
	return error;
}

static bool starts_at_once(const struct schedule *schedule)
{
	return !schedule->start_disabled && !schedule->delay_ns;
}

static int begin(struct run *run, struct pmustat_diag *diag)
{
	const struct run_request *request = run->request;
	const struct schedule *schedule = &request->schedule;
	int error = request->command ? start_command(run, diag) : 0;

	if (run->watches_tasks)
		task_watch_open(&run->watch, &request->session->options.target);
	if (!error)
		error = open_run_start(run->open, diag);
	if (error)
		return error;
	if (request->command && supervisor_should_stop(request->supervisor)) {
		run->ending = CALLED_OFF;
		return 0;
	}
	run->open->origin_ns = run->shared->now_ns = monotonic_ns();
	if (starts_at_once(schedule))
		error = switch_counting(run, true, diag);
	else
		announce(run);
	if (schedule->delay_ns)
		run->delay_due_ns = run->shared->now_ns + schedule->delay_ns;
	else
		start_clock(run);
	if (!error && request->command)
		workload_release(&run->workload);
	return error;
}

static void add_closing_notes(struct run *run, string_list *notes)
{
	struct arena *arena = run->shared->arena;
	int signal = run->workload.end.killed_by;

	vector_for_each(note, &run->notes)
		notes_add(arena, notes, "%s", *note);
	if (run->delay_due_ns != NO_DEADLINE)
		notes_add(arena, notes, "nothing was counted: the run ended before the delay did");
	else if (!run->was_enabled)
		notes_add(arena, notes,
			  "nothing was counted: -D -1 waits for 'enable' from --control, "
			  "and none came");
	if (run->ending == TIMED_OUT && run->request->command)
		notes_add(arena, notes, "--timeout ended the command");
	else if (signal)
		notes_add(arena, notes, "signal %d (%s) ended the command", signal,
			  strsignal(signal));
}

/* Stops the count, and gives the last interval where there are intervals; else fills `last`. */
static int end_counting(struct run *run, struct frame *last, struct pmustat_diag *diag)
{
	int error;

	note_command_end(run);
	error = run->counts_command && run->shared->end ? 0 : switch_counting(run, false, diag);
	if (error)
		return error;
	if (!run->request->schedule.interval_ns)
		return open_run_read(run->open, last, diag);
	if (run->ending != FRAMES_ENDED)
		error = give_interval(run, diag);
	*last = open_run_empty_frame(run->open);
	last->partial = true;
	return error;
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
	note_command_end(run);
	return error;
}

static int finish(struct run *run, struct pmustat_diag *diag)
{
	struct frame last;
	int error = workload_check_exec(&run->workload, diag);

	run->shared->stopped_early = run->ending == FRAMES_ENDED;
	if (!error)
		error = end_counting(run, &last, diag);
	if (!error)
		error = see_command_out(run, diag);
	if (!error)
		error = open_run_finish(run->open, &last, diag);
	if (error)
		return error;
	last.unfinished = run->counts_command && run->workload.end.was_outlived &&
			  !run->shared->stopped_early &&
			  !run->request->session->options.target.no_inherit;
	if (last.unfinished)
		notes_add(run->shared->arena, &last.notes,
			  "the command ended before a process that it had started, whose later "
			  "work is not counted; end a script with 'wait' to include it");
	last.cut_short =
		run->counts_command && (run->ending == TIMED_OUT || run->shared->stopped_early);
	add_closing_notes(run, &last.notes);
	/* A command that --timeout ended has not failed. */
	if (run->request->command)
		last.exit_status = run->ending == TIMED_OUT ? 0 : run->workload.end.exit_status;
	if (!last.partial || last.exit_status > 0 || last.cut_short || last.notes.count ||
	    last.length || last.user_ns != TIME_UNKNOWN)
		run->request->take_frame(run->request->context, &last);
	if (run->refused_control)
		return diag_fail(diag, -ENOTSUP, "send 'enable' or 'disable' alone, for all events",
				 "--control cannot switch one event, so '%s' did nothing",
				 run->refused_control);
	return 0;
}

int run_once(const struct run_request *request, int *exit_status, struct pmustat_diag *diag)
{
	const struct target *target = &request->session->options.target;
	const struct source_run how = {
		.run = request->run,
		.pass = request->pass,
		.command = request->command,
		.start_on_exec = target_is_command(target) && starts_at_once(&request->schedule),
		.may_pause = !starts_at_once(&request->schedule) || request->schedule.control,
		.has_event_loop = true,
	};
	CLEANUP(open_run_cleanup) struct open_run *open = open_run_new(request->session, &how);
	struct run run = {
		.request = request,
		.open = open,
		.shared = &open->shared,
		.workload = { .supervisor = request->supervisor,
			      .arena = open->shared.arena,
			      .discard_output = request->discard_output },
		.watch = { .pidfd = NONE },
		.watches_tasks = !request->command && target_has_tasks(target),
		.counts_command = target_is_command(target),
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

	if (error && !run.workload.exec_error)
		*exit_status = EXIT_STAT_FAILED;
	else if ((!request->command || run.ending == CALLED_OFF) &&
		 request->supervisor->stop_signal)
		*exit_status = 128 + request->supervisor->stop_signal;
	else
		*exit_status = run.workload.end.exit_status;
	return error;
}

int run_hook(struct supervisor *supervisor, const char *option, const char *script,
	     struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const char *const command[] = { "/bin/sh", "-c", script, NULL };
	struct workload hook = { .supervisor = supervisor, .arena = scratch, .command = command };
	int error = workload_start(&hook, diag);

	if (error)
		return error;
	workload_release(&hook);
	workload_wait(&hook);
	workload_end_orphans(&hook);
	if (hook.end.exit_status && !supervisor->stop_signal)
		return diag_fail(diag, -ECANCELED, "end it with '|| true' where it may fail",
				 "the %s command '%.256s' failed with status %d", option, script,
				 hook.end.exit_status);
	return 0;
}

#include "base/clock.h"
#include "base/notes.h"
#include "source/accounting/accounting.h"
#include "source/accounting/process_tree.h"

#define SHORTEST_PERIOD_NS (20 * NS_PER_MS)

struct stopwatch {
	bool running;
	uint64_t mark_ns;
	uint64_t elapsed_ns;	  /* since the last read, up to the mark */
	struct process_tree tree; /* of -p */
	uint64_t began_ns;
};

static bool runs_at_own_speed(const struct source_options *options)
{
	return !options->slows_command;
}

static bool is_cpu_time(const struct event *event)
{
	return event->source == EVENT_USER_TIME || event->source == EVENT_SYSTEM_TIME;
}

/* A frame has one of each time, which cannot serve its many regions. */
static int prepare_times(struct source *source, struct preparation *preparation,
			 struct pmustat_diag *diag)
{
	(void)diag;
	if (!source->options->in_library)
		return 0;
	vector_for_each(event, &preparation->selection->events) {
		if (is_cpu_time(event))
			source_take_event(source, preparation, event)->unsupported =
				"it is known only for a whole command; task-clock gives a "
				"region's CPU time";
		else if (event->source == EVENT_DURATION_TIME)
			source_take_event(source, preparation, event);
	}
	return 0;
}

/* A process that its parent reaps takes its accounts with it, so they are read now and then. */
static int poll_processes(struct source *source, int fd, struct pmustat_diag *diag)
{
	struct stopwatch *watch = source->state;
	uint64_t now_ns = monotonic_ns();

	(void)fd;
	(void)diag;
	if (watch->running)
		process_tree_update(&watch->tree);
	source->due_ns =
		now_ns + MIN(SHORTEST_PERIOD_NS + (now_ns - watch->began_ns) / 8, NS_PER_SECOND);
	return 0;
}

static int begin_accounts(struct source *source, struct pmustat_diag *diag)
{
	const struct target *target = &source->options->target;
	struct stopwatch *watch = source->state;

	(void)diag;
	if (!target->processes.count || !source->run->has_event_loop ||
	    !machine_is_live(platform_machine(source->options->platform)))
		return 0;
	process_tree_begin(&watch->tree, source->run->arena, &target->processes, false);
	watch->began_ns = monotonic_ns();
	source->due_ns = watch->began_ns + SHORTEST_PERIOD_NS;
	return 0;
}

static void advance_stopwatch(struct stopwatch *watch, uint64_t now_ns)
{
	if (watch->running)
		watch->elapsed_ns += now_ns - watch->mark_ns;
	watch->mark_ns = now_ns;
}

/* The elapsed time encloses the counted time, so that no rate comes out too high. */
static int switch_stopwatch(struct source *source, bool on, struct pmustat_diag *diag)
{
	struct stopwatch *watch = source->state;

	(void)diag;
	advance_stopwatch(watch, on ? source->run->now_ns : monotonic_ns());
	watch->running = on;
	if (watch->began_ns && !on) {
		process_tree_update(&watch->tree);
		source->run->usage = &watch->tree.usage;
	}
	return 0;
}

static int read_stopwatch(struct source *source, struct frame *frame, struct pmustat_diag *diag)
{
	struct stopwatch *watch = source->state;

	(void)diag;
	advance_stopwatch(watch, source->run->now_ns);
	frame->elapsed_ns = watch->elapsed_ns;
	watch->elapsed_ns = 0;
	return 0;
}

static bool asks_for_cpu_times(const struct source_run *run)
{
	vector_for_each(event, &run->measurement->selection->events)
		if (is_cpu_time(event))
			return true;
	return false;
}

/* Beside -p, the command is a timer. Beside -a, its times mislead unless they were asked for. */
static int add_cpu_times(struct source *source, struct frame *frame, struct pmustat_diag *diag)
{
	const struct source_run *run = source->run;
	const struct target *target = &source->options->target;
	bool asked = asks_for_cpu_times(run);

	(void)diag;
	if (run->end && !run->stopped_early &&
	    (target_is_command(target) || (asked && target_has_cpus(target)))) {
		frame->user_ns = timeval_ns(run->end->usage.ru_utime);
		frame->system_ns = timeval_ns(run->end->usage.ru_stime);
	}
	if (asked && !target_is_command(target))
		notes_add(run->arena, &frame->notes,
			  "user_time and system_time are known only for a command, not for "
			  "the target of -a, -C, -p or -t");
	else if (asked && run->was_paused)
		notes_add(run->arena, &frame->notes,
			  "user_time and system_time cover the whole command, including "
			  "the time when counting was off");
	return 0;
}

const struct source_ops accounting_source = {
	.name = "accounting",
	.state_size = sizeof(struct stopwatch),
	.joins = runs_at_own_speed,
	.prepare = prepare_times,
	.start = begin_accounts,
	.enable = switch_stopwatch,
	.wake = poll_processes,
	.read = read_stopwatch,
	.finish = add_cpu_times,
};

/*
 * Where the time of a command or of -p went. A command's CPU time, memory and bytes are the
 * kernel's own sums, once it has ended. All else comes from polling /proc.
 */
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/notes.h"
#include "source/accounting/accounting.h"
#include "source/accounting/cpu_limits.h"
#include "source/accounting/process_tree.h"
#include "source/accounting/threads.h"

/* A stretch lasts from an `enable` to the next switch. */
struct breakdown {
	struct thread_poller poller;
	struct process_tree tree; /* where the command's rusage will not serve */
	struct cpu_limits limits;
	struct io_bytes earlier_children;
	uint64_t began_ns, next_look_ns;
	bool in_stretch, had_older_children;

	double parts[PART_COUNT];
	bool has_parts, is_lone_thread;
};

static bool has_processes(const struct source_options *options)
{
	const struct target *target = &options->target;

	return !options->in_library && !options->main_source && !target_has_cpus(target) &&
	       !target->threads.count && !target->no_inherit && target->breakdown == SCOPE_TOTAL;
}

static void offer_parts(struct source *source, struct arena *arena, struct request *request)
{
	(void)source;
	for (int part = 0; part < PART_COUNT; part++)
		vector_push(arena, &request->offers,
			    (struct offered_event){ .name = time_part_events[part],
						    .source = TIME_SOURCE,
						    .origin = ORIGIN_KERNEL,
						    .hidden = true });
	if (request->explains_time && request_is_empty(request) && !request->no_defaults)
		request->implied_metrics = TIME_GROUP;
}

static bool uses_rusage(const struct source_run *run)
{
	return run->start_on_exec && !run->may_pause;
}

/* Our process's account has grown by that of each child that we reaped; our thread's has not. */
static struct io_bytes bytes_of_reaped_children(void)
{
	struct io_bytes thread, process;
	size_t own_read = io_bytes_read("/proc/thread-self/io", &thread);

	if (!own_read || !io_bytes_read("/proc/self/io", &process))
		return (struct io_bytes){ 0 };
	return (struct io_bytes){ .read = process.read - thread.read - (int64_t)own_read,
				  .written = process.written - thread.written };
}

static int note_earlier_children(struct source *source, struct pmustat_diag *diag)
{
	struct breakdown *state = source->state;
	struct rusage usage;

	(void)diag;
	if (source->member_count && !getrusage(RUSAGE_CHILDREN, &usage) && usage.ru_maxrss)
		state->earlier_children = bytes_of_reaped_children();
	return 0;
}

static void begin_stretch(struct source *source)
{
	struct breakdown *state = source->state;
	const struct source_run *run = source->run;
	const pid_list *named = &source->options->target.processes;
	pid_list processes = { 0 };

	state->poller = (struct thread_poller){ .arena = run->arena,
						.is_attached = named->count,
						.adopts_orphans = !named->count };
	state->limits = (struct cpu_limits){ .arena = run->arena };
	state->began_ns = state->next_look_ns = run->now_ns;
	state->in_stretch = true;
	source->due_ns = run->now_ns + FIRST_POLL_NS;
	if (uses_rusage(run)) {
		poller_add_command(&state->poller, run->task, run->now_ns);
		return;
	}
	vector_for_each(process, named)
		vector_push(run->arena, &processes, *process);
	if (!named->count)
		vector_push(run->arena, &processes, run->task);
	/* The list grows as it is read. pmustat may be a child of the shell that it watches. */
	for (size_t i = 0; i < processes.count; i++) {
		pid_list children = { 0 };

		list_children_of(run->arena, processes.items[i], &children);
		vector_for_each(child, &children)
			if (*child != getpid() && !pid_list_has(&processes, *child))
				vector_push(run->arena, &processes, *child);
	}
	state->had_older_children = named->count && processes.count > named->count;
	process_tree_begin(&state->tree, run->arena, &processes, true);
	poller_add_processes(&state->poller, &processes);
}

static int poll_target(struct source *source, int fd, struct pmustat_diag *diag)
{
	struct breakdown *state = source->state;
	uint64_t now_ns;

	(void)fd;
	(void)diag;
	if (!state->in_stretch)
		return 0;
	source->due_ns = poller_poll(&state->poller);
	now_ns = state->poller.polled_ns;
	if (now_ns < state->next_look_ns)
		return 0;
	/* A command may move to a cgroup of its own, which may vanish with it. */
	state->next_look_ns = now_ns + MIN((now_ns - state->began_ns) / 2, NS_PER_SECOND);
	cpu_limits_watch(&state->limits, state->poller.active);
	state->poller.is_throttled = cpu_limits_throttled_ns(&state->limits);
	if (!uses_rusage(source->run))
		process_tree_update(&state->tree);
	return 0;
}

static void see_end(struct source *source, pid_t child)
{
	struct breakdown *state = source->state;

	if (!state->in_stretch)
		return;
	poller_see_end(&state->poller, child);
	if (!uses_rusage(source->run) && !state->poller.is_attached)
		process_tree_update(&state->tree);
}

static void add_usage(struct breakdown *state, const struct rusage *usage, struct io_bytes bytes,
		      double least_cpu_ns)
{
	double user_ns = (double)timeval_ns(usage->ru_utime);
	double cpu_ns = user_ns + (double)timeval_ns(usage->ru_stime);
	double user_share = cpu_ns > 0 ? user_ns / cpu_ns : 1;

	cpu_ns = fmax(cpu_ns, least_cpu_ns);
	state->parts[PART_USER] += cpu_ns * user_share;
	state->parts[PART_KERNEL] += cpu_ns * (1 - user_share);
	state->parts[PART_STOLEN] += cpu_limits_stolen_ns(&state->limits, cpu_ns);
	state->parts[PART_PEAK_MEMORY] =
		fmax(state->parts[PART_PEAK_MEMORY], 1024 * (double)usage->ru_maxrss);
	state->parts[PART_BYTES_READ] += (double)MAX(bytes.read, 0);
	state->parts[PART_BYTES_WRITTEN] += (double)MAX(bytes.written, 0);
}

static void add_command_usage(struct breakdown *state, const struct rusage *usage)
{
	struct io_bytes bytes = bytes_of_reaped_children();

	bytes.read -= state->earlier_children.read;
	bytes.written -= state->earlier_children.written;
	add_usage(state, usage, bytes, 0);
	/* Any thread that no poll saw has left its context switches in the sum. */
	state->is_lone_thread =
		state->poller.thread_count == 1 &&
		(uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw) <= state->poller.slices;
}

static void end_stretch(struct source *source)
{
	struct breakdown *state = source->state;
	struct thread_poller *poller = &state->poller;
	double throttled_ns = (double)cpu_limits_throttled_ns(&state->limits), held_back_ns;

	state->in_stretch = false;
	source->due_ns = NO_DEADLINE;
	poller->is_throttled = throttled_ns > 0;
	poller_finish(poller);
	/* Newer kernels take a throttled thread off the run queue, so that is no wait to them. */
	held_back_ns = throttled_ns > 0 ? poller->unexplained_ns : 0;
	state->parts[PART_CPU_WAIT] += held_back_ns;
	state->parts[PART_BLOCKED] += poller->unexplained_ns - held_back_ns;
	state->parts[PART_THROTTLED] += throttled_ns;
	for (int part = 0; part < PART_COUNT; part++)
		state->parts[part] += poller->parts[part];
	if (uses_rusage(source->run))
		return;
	process_tree_update(&state->tree);
	add_usage(state, &state->tree.usage, state->tree.bytes, (double)poller->run_ns);
	state->has_parts = true;
}

static int switch_stretch(struct source *source, bool on, struct pmustat_diag *diag)
{
	const struct breakdown *state = source->state;

	(void)diag;
	if (on && source->member_count && source->run->has_event_loop)
		begin_stretch(source);
	else if (state->in_stretch)
		end_stretch(source);
	return 0;
}

static uint32_t flags_of(const struct source *source, enum time_part_id part)
{
	const struct breakdown *state = source->state;
	bool is_kernels_sum = part == PART_USER || part == PART_KERNEL || part >= PART_PEAK_MEMORY;

	if (part == PART_CPU_WAIT)
		return state->is_lone_thread && state->parts[PART_THROTTLED] == 0
			       ? 0
			       : COUNT_LOWER_BOUND;
	return is_kernels_sum && uses_rusage(source->run) ? 0 : COUNT_POLLED;
}

static int add_parts(struct source *source, struct frame *frame, struct pmustat_diag *diag)
{
	struct breakdown *state = source->state;
	struct source_run *run = source->run;
	struct count count = { 0 };

	(void)diag;
	if (state->in_stretch)
		end_stretch(source);
	if (source->member_count && uses_rusage(run) && run->end && !run->stopped_early) {
		add_command_usage(state, &run->end->usage);
		state->has_parts = true;
	}
	if (!state->has_parts)
		return 0;
	count.site = source_whole_site(run);
	count.enabled_ns = count.running_ns = run->now_ns - state->began_ns;
	for (int part = 0; part < PART_COUNT; part++) {
		count.raw = (uint64_t)llround(fmax(0, state->parts[part]));
		count.flags = flags_of(source, part);
		source_add_count(source, frame, time_part_events[part], count);
	}
	if (state->had_older_children)
		notes_add(run->arena, &frame->notes,
			  "the parts of the time include children that were already running; as in "
			  "perf, the events do not");
	return 0;
}

const struct source_ops time_source = {
	.name = TIME_SOURCE,
	.state_size = sizeof(struct breakdown),
	.joins = has_processes,
	.offer = offer_parts,
	.start = note_earlier_children,
	.enable = switch_stretch,
	.wake = poll_target,
	.child_ended = see_end,
	.finish = add_parts,
};

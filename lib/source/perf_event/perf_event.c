#include "source/perf_event/perf_event.h"

#include "base/clock.h"
#include "base/notes.h"
#include "base/processes.h"
#include "source/perf_event/missed_work.h"
#include "source/perf_event/refusal.h"
#include "source/perf_event/state.h"

struct perf_event_run {
	struct counting *counting;
	uint64_t earlier_switches; /* of the command, before its exec */
};

struct counting_options perf_event_options(const struct source_options *options,
					   const struct perf_event_context *context)
{
	return (struct counting_options){
		.kernel = context && context->kernel ? context->kernel : &linux_kernel,
		.platform = options->platform,
		.target = options->target,
		.plan = options->plan,
		.in_library = options->in_library,
		.no_user_reads = options->no_user_reads,
		.trace = context ? context->trace : NULL,
	};
}

static void rule_out_machine_wide_events(struct selection *selection)
{
	vector_for_each(counter, &selection->counters)
		if (counter->kind == PMU_UNCORE || selection->events.items[counter->event].snapshot)
			counter->unsupported = "it is about the whole machine, not one thread's "
					       "region; `pmustat stat` can count it";
}

static bool is_user_only(const struct measured_member *member, uint64_t software_event)
{
	const struct encoding *encoding = member->planned ? &member->planned->encoding : NULL;

	return encoding && encoding->type == PERF_TYPE_SOFTWARE && encoding->exclude_kernel &&
	       encoding->config[0] == software_event;
}

/* A program that asked for these by their plain names would take their constant 0 for a count. */
static void rule_out_unseen_switches(struct preparation *preparation)
{
	vector_for_each(member, &preparation->plan->members)
		if (is_user_only(member, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
		    is_user_only(member, PERF_COUNT_SW_CPU_MIGRATIONS) ||
		    is_user_only(member, PERF_COUNT_SW_CGROUP_SWITCHES))
			preparation->selection->counters.items[member->counter].unsupported =
				"it happens only in the kernel, and only user mode is counted";
}

static bool rule_out_if_refused(struct preparation *preparation,
				const struct counting_options *options)
{
	struct selection *selection = preparation->resolved;
	struct pmustat_diag why;
	const char *note;

	if (!test_access(options, ACCESS_USER_MODE, 0, &why))
		return false;
	note = arena_printf(preparation->arena, "%s; %s", why.cause, why.remedy);
	notes_add(preparation->arena, &selection->notes, "%s", note);
	vector_for_each(counter, &selection->counters)
		counter->unsupported = note;
	preparation->measurement->is_sandboxed =
		!paranoid_refuses_all(platform_machine(options->platform));
	return true;
}

static int prepare_groups(struct source *source, struct preparation *preparation,
			  struct pmustat_diag *diag)
{
	const struct counting_options options =
		perf_event_options(source->options, source->options->context);
	struct measurement own = { 0 };
	int error;

	if (options.in_library)
		rule_out_machine_wide_events(preparation->resolved);
	error = counting_prepare(preparation->arena, &options, preparation->resolved, &own, diag);
	if (error && preparation->has_other_answers && rule_out_if_refused(preparation, &options))
		error = counting_prepare(preparation->arena, &options, preparation->resolved, &own,
					 diag);
	if (error)
		return error;
	*preparation->selection = *own.selection;
	*preparation->plan = *own.plan;
	if (options.in_library)
		rule_out_unseen_switches(preparation);
	return 0;
}

static int open_groups(struct source *source, struct pmustat_diag *diag)
{
	const struct counting_options options =
		perf_event_options(source->options, source->options->context);
	struct perf_event_run *state = source->state;
	const struct source_run *run = source->run;
	const struct counting_run how = {
		.task = run->task,
		.start_on_exec = run->start_on_exec,
		.run = run->run,
		.pass = run->pass,
		.may_pause = run->may_pause,
		.has_event_loop = run->has_event_loop,
	};
	int error = counting_open(run->measurement_arena, &options, run->measurement, &how,
				  &state->counting, diag);

	if (error)
		return error;
	vector_for_each(member, &run->measurement->plan->members)
		if (run->task && is_user_only(member, PERF_COUNT_SW_CONTEXT_SWITCHES))
			state->earlier_switches = task_switches(run->task);
	vector_push(run->arena, &source->descriptors, state->counting->cpu_watch.fd);
	vector_push(run->arena, &source->descriptors, state->counting->cgroup_watch.fd);
	source->due_ns = fractions_due_ns(state->counting);
	return 0;
}

static int follow_target(struct source *source, int fd, struct pmustat_diag *diag)
{
	struct counting *counting = perf_event_counting(source);

	(void)diag;
	source->due_ns = fractions_due_ns(counting);
	if (fd == NONE) {
		fractions_poll(counting);
	} else {
		follow_cpus(counting, true);
		follow_cgroups(counting);
	}
	return 0;
}

static int switch_groups(struct source *source, bool on, struct pmustat_diag *diag)
{
	struct counting *counting = perf_event_counting(source);

	return on ? counting_enable(counting, diag) : counting_disable(counting, diag);
}

static uint64_t switches_in(const struct rusage *usage)
{
	return (uint64_t)usage->ru_nvcsw + (uint64_t)usage->ru_nivcsw;
}

static int read_groups(struct source *source, struct frame *frame, struct pmustat_diag *diag)
{
	struct counting *counting = perf_event_counting(source);
	struct frame own;
	int error;

	if (source->run->end)
		counting->switches = switches_in(&source->run->end->usage);
	error = counting_read(counting, &own, diag);
	if (error)
		return error;
	frame->counts = own.counts;
	frame->length = own.length;
	frame->core_type_ns = own.core_type_ns;
	frame->notes = own.notes;
	return 0;
}

/* Uncore and cgroup events count on a CPU, whatever becomes of the tasks. */
static bool counts_tasks(const struct source_run *run, const struct measured_member *member)
{
	const struct measured_selection *selection = run->measurement->selection;
	const struct measured_counter *counter = &selection->counters.items[member->counter];
	int pass = run->measurement->plan->groups.items[member->group].pass;

	return member->planned && counter->resolved->kind != PMU_UNCORE &&
	       !selection->events.items[counter->event].cgroup &&
	       (pass == NONE || pass == (int)run->pass);
}

/*
 * Sets the counts against the kernel's accounts of the same tasks. Those show work that the events
 * missed, and have the context switches, which an event that excludes the kernel never sees.
 */
static int consult_accounts(struct source *source, struct frame *frame, struct pmustat_diag *diag)
{
	struct perf_event_run *state = source->state;
	struct source_run *run = source->run;
	const struct measured_plan *plan = run->measurement->plan;
	const char *missed;
	uint64_t switches;

	(void)diag;
	if (!run->usage)
		return 0;
	missed = explain_missed_work(run, counted_task_ns(state->counting));
	switches = switches_in(run->usage);
	vector_for_each(member, &plan->members) {
		/* The first site is a task's. */
		struct count count = { .member = (uint32_t)(member - plan->members.items) };

		if (!counts_tasks(run, member))
			continue;
		if (is_user_only(member, PERF_COUNT_SW_CONTEXT_SWITCHES) && run->start_on_exec &&
		    !run->was_paused && !source->options->target.no_inherit) {
			count.raw = switches - MIN(switches, state->earlier_switches);
		} else if (missed) {
			count.flags = COUNT_INCOMPLETE | COUNT_DISABLED;
			notes_add(run->arena, &frame->notes, "%s", missed);
		} else {
			continue;
		}
		source_append_count(run, frame, count);
	}
	return 0;
}

static void close_groups(struct source *source)
{
	counting_close(perf_event_counting(source));
}

struct counting *perf_event_counting(const struct source *source)
{
	const struct perf_event_run *state = source->state;

	return state->counting;
}

const struct source_ops perf_event_source = {
	.name = "perf_event",
	.state_size = sizeof(struct perf_event_run),
	.prepare = prepare_groups,
	.start = open_groups,
	.enable = switch_groups,
	.wake = follow_target,
	.read = read_groups,
	.finish = consult_accounts,
	.close = close_groups,
};

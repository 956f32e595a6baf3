#include "source/perf_event/perf_event.h"

#include "base/notes.h"
#include "source/perf_event/missed_work.h"
#include "source/perf_event/refusal.h"

struct perf_event_run {
	struct counting *counting;
	struct measurement view; /* the run's, without the groups of other sources */
	bool covers_command;	 /* all of its life, so far */
	uint64_t counted_ns;	 /* of the command's CPU time */
};

static struct counting_options counting_options_of(const struct source *source)
{
	const struct source_options *options = source->options;
	const struct perf_event_context *context = options->context;

	return (struct counting_options){
		.kernel = context && context->kernel ? context->kernel : &linux_kernel,
		.platform = options->platform,
		.target = options->target,
		.plan = options->plan,
		.in_library = options->in_library,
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

/* A program that asked for these by their plain names would take their constant 0 for a count. */
static void rule_out_unseen_switches(struct preparation *preparation)
{
	vector_for_each(member, &preparation->plan->members) {
		const struct encoding *encoding = &member->planned->encoding;
		uint64_t config = encoding->config[0];

		if (encoding->type == PERF_TYPE_SOFTWARE && encoding->exclude_kernel &&
		    (config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		     config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		     config == PERF_COUNT_SW_CGROUP_SWITCHES))
			preparation->selection->counters.items[member->counter].unsupported =
				"it happens only in the kernel, and only user mode is counted";
	}
}

static void rule_out_if_refused(struct preparation *preparation,
				const struct counting_options *options)
{
	struct selection *selection = preparation->resolved;
	struct pmustat_diag why;
	const char *note;

	if (!test_access(options, ACCESS_USER_MODE, 0, &why))
		return;
	note = arena_printf(preparation->arena, "%s; %s", why.cause, why.remedy);
	notes_add(preparation->arena, &selection->notes, "%s", note);
	vector_for_each(counter, &selection->counters)
		counter->unsupported = note;
}

static int prepare_groups(struct source *source, struct preparation *preparation,
			  struct pmustat_diag *diag)
{
	const struct counting_options options = counting_options_of(source);
	struct measurement *own = arena_array(preparation->arena, struct measurement, 1);
	int error;

	if (options.in_library)
		rule_out_machine_wide_events(preparation->resolved);
	if (source->options->survives_refusal)
		rule_out_if_refused(preparation, &options);
	error = counting_prepare(preparation->arena, &options, preparation->resolved, own, diag);
	if (error)
		return error;
	*preparation->selection = *own->selection;
	*preparation->plan = *own->plan;
	source->prepared = own;
	if (options.in_library)
		rule_out_unseen_switches(preparation);
	return 0;
}

static int open_groups(struct source *source, struct pmustat_diag *diag)
{
	const struct counting_options options = counting_options_of(source);
	const struct measurement *own = source->prepared;
	struct perf_event_run *state = source->state;
	const struct source_run *run = source->run;
	const struct counting_run how = {
		.task = run->task,
		.start_on_exec = run->start_on_exec,
		.run = run->run,
		.pass = run->pass,
		.may_pause = run->may_pause,
	};
	int error;

	state->covers_command = run->start_on_exec;
	state->view = *run->measurement;
	state->view.plan = own->plan;
	error = counting_open(run->measurement_arena, &options, &state->view, &how,
			      &state->counting, diag);
	run->measurement->sites = state->view.sites;
	return error;
}

static int switch_groups(struct source *source, bool on, struct pmustat_diag *diag)
{
	struct perf_event_run *state = source->state;

	state->covers_command &= on;
	return on ? counting_enable(state->counting, diag)
		  : counting_disable(state->counting, diag);
}

static int read_groups(struct source *source, struct frame *frame, struct pmustat_diag *diag)
{
	struct perf_event_run *state = source->state;
	struct measurement *measurement = source->run->measurement;
	struct frame own;
	int error;

	state->view.sites = measurement->sites;
	error = counting_read(state->counting, &own, diag);
	measurement->sites = state->view.sites;
	if (error)
		return error;
	frame->counts = own.counts;
	frame->length = own.length;
	frame->core_type_ns = own.core_type_ns;
	frame->notes = (string_list){ .items = own.notes.items, .count = own.notes.count };
	if (state->covers_command)
		check_for_missed_work(source, frame, &state->counted_ns);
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
	.read = read_groups,
	.close = close_groups,
};

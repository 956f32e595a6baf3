#include "sim/trial.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "sim/hardware.h"

struct sim_board board_named(const char *sysroot)
{
	/* The PMU types are those in the captures. */
	static const struct sim_board boards[] = {
		{ "a53", SIM_ARM, 1, { 10 }, { 0 }, 6 },
		{ "a55", SIM_ARM, 1, { 10 }, { 0 }, 6 },
		{ "n2-r0p0", SIM_ARM, 1, { 10 }, { 0 }, 6 },
		{ "n2-r0p3", SIM_ARM, 1, { 10 }, { 0 }, 6 },
		{ "biglittle", SIM_ARM, 2, { 10, 11 }, { 0, 1 }, 6 },
		{ "w400", SIM_ARM, 3, { 10, 10, 10 }, { 0, 0, 1 }, 6 },
		{ "power10", SIM_POWER10, 1, { PERF_TYPE_RAW }, { 0 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(boards); i++)
		if (text_equal(boards[i].sysroot, sysroot))
			return boards[i];
	abort();
}

int open_board(struct arena *arena, const struct sim_board *board, struct platform **out,
	       struct pmustat_diag *diag)
{
	struct platform_options options = {
		.sysroot = arena_printf(arena, SOURCE_ROOT "/tests/machines/%s", board->sysroot)
	};

	return platform_open(arena, &options, out, diag);
}

struct workload random_workload(unsigned short seed[3], const struct sim_board *board,
				size_t phase_limit, unsigned tick_limit)
{
	struct workload workload = { .phase_count = 1 + (size_t)nrand48(seed) % phase_limit };

	for (size_t i = 0; i < workload.phase_count; i++) {
		workload.phases[i].cpu = (int)(nrand48(seed) % board->cpu_count);
		workload.phases[i].ticks = 1 + (unsigned)nrand48(seed) % tick_limit;
		workload.phases[i].seed = (uint64_t)nrand48(seed);
	}
	return workload;
}

static uint64_t scramble(uint64_t value)
{
	for (int round = 0; round < 3; round++)
		value = (value ^ value >> 29) * 6364136223846793005U + 1442695040888963407U;
	return value >> 24;
}

struct running_phase {
	enum sim_family family;
	const struct phase *phase;
};

/*
 * Cycles are steady. Each other event has a rate of its own, which a phase multiplies by its pace
 * (1 to 4, the same for all events) and by up to 20% either way for that event.
 */
static uint64_t phase_rate(void *context, uint64_t meaning)
{
	const struct running_phase *running = context;
	uint64_t seed = running->phase->seed;

	if (meaning == hardware_cycles(running->family))
		return 2000000;
	return (200 + scramble(meaning) % 200) * (1 + scramble(seed) % 4) *
	       (80 + scramble(seed ^ meaning << 31) % 41);
}

int trial_prepare(struct trial *trial, struct pmustat_diag *diag)
{
	int error;

	trial->arena = arena_new();
	trial->sim = sim_new(&trial->board);
	trial->kernel = sim_kernel(trial->sim);
	trial->counting =
		(struct counting_options){ &trial->kernel, trial->platform, .plan = trial->plan };
	error = resolve_request(trial->arena, trial->platform, &trial->request, &trial->selection,
				diag);
	if (error)
		return error;
	return counting_prepare(trial->arena, &trial->counting, trial->selection,
				&trial->measurement, diag);
}

/* Reads after each phase where `in_intervals`, and otherwise at the end. */
static int run_pass(struct trial *trial, unsigned pass, bool in_intervals,
		    struct pmustat_diag *diag)
{
	struct counting *count = NULL;
	struct counting_run run = { SIM_TASK, true, 0, pass };
	int error = counting_open(trial->arena, &trial->counting, &trial->measurement, &run, &count,
				  diag);
	const struct workload *workload = pass && trial->later ? trial->later : &trial->workload;
	uint64_t unread_ns = 0;

	error = error ? error : counting_enable(count, diag);
	sim_exec(trial->sim);
	for (size_t i = 0; !error && i < workload->phase_count; i++) {
		const struct phase *phase = &workload->phases[i];
		struct frame frame;

		sim_run(trial->sim, phase->cpu, phase->ticks, phase_rate,
			&(struct running_phase){ trial->board.family, phase });
		unread_ns += (uint64_t)phase->ticks * SIM_TICK_NS;
		if (!in_intervals && i + 1 < workload->phase_count)
			continue;
		error = counting_read(count, &frame, diag);
		frame.elapsed_ns = unread_ns;
		unread_ns = 0;
		error = error ? error : evaluator_add(trial->evaluator, &frame, diag);
	}
	counting_close(count);
	return error;
}

int trial_measure(struct trial *trial, struct pmustat_diag *diag)
{
	int error = 0;

	trial->evaluator = evaluator_new(&trial->measurement);

	for (unsigned pass = 0; !error && pass < trial->measurement.plan->passes; pass++)
		error = run_pass(trial, pass, trial->measurement.has_intervals, diag);
	if (!error)
		trial->results = evaluator_results(trial->evaluator, SPAN_ALL);
	return error;
}

void trial_release(struct trial *trial)
{
	evaluator_free(trial->evaluator);
	sim_free(trial->sim);
	arena_free(trial->arena);
}

static double count_in_phase(const struct trial *trial, const struct event *event,
			     const struct phase *phase)
{
	if (event->source == EVENT_DURATION_TIME)
		return (double)phase->ticks * SIM_TICK_NS;
	for (int k = 0; k < event->counter_count; k++) {
		const struct counter *counter =
			&trial->selection->counters.items[event->first_counter + k];
		const struct encoding *encoding = &counter->encoding;

		if (encoding->type == PERF_TYPE_SOFTWARE)
			return encoding->config[0] <= PERF_COUNT_SW_TASK_CLOCK
				       ? (double)phase->ticks * SIM_TICK_NS
				       : 0;
		if (counter->core_type == trial->board.core_types[phase->cpu] &&
		    !counter->unsupported)
			return (double)phase->ticks *
			       (double)phase_rate(
				       &(struct running_phase){ trial->board.family, phase },
				       sim_meaning(trial->board.family, encoding->type,
						   encoding->config[0]));
	}
	return NAN;
}

double true_count(const struct trial *trial, size_t event, int core_type)
{
	const struct event *about = &trial->selection->events.items[event];
	double count = 0;

	for (size_t i = 0; i < trial->workload.phase_count; i++) {
		const struct phase *phase = &trial->workload.phases[i];

		if (core_type == NONE || core_type == trial->board.core_types[phase->cpu] ||
		    about->source != EVENT_COUNTED)
			count += count_in_phase(trial, about, phase);
	}
	return count;
}

double true_metric(const struct trial *trial, size_t metric, int variant, int core_type)
{
	const struct metric *about = &trial->selection->metrics.items[metric];
	const struct formula *formula = about->variants.items[variant].formula;
	double *inputs = arena_array(trial->arena, double, formula->inputs.count);

	for (size_t i = 0; i < formula->inputs.count; i++) {
		size_t event = (size_t)about->variants.items[variant].inputs[i];

		inputs[i] = true_count(trial, event, core_type);
		if (trial->selection->events.items[event].source == EVENT_DURATION_TIME)
			inputs[i] /= 1e9;
	}
	return about->scale *
	       formula_evaluate(formula, inputs, NULL,
				arena_array(trial->arena, double, formula->node_count));
}

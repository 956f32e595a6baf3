/* A diagnosis from perf's default counts, which have no top-down tree. Each sign is a clear one. */
#include <math.h>

#include "eval/diagnosis.h"

static const double IDLE_GHZ = 0.1, MOSTLY_WAITING_CPUS = 0.5, BUSY_IPC = 2.5;
static const double NOTABLE_STALLS_PCT = 30;
static const double CYCLES_PER_MISPREDICT = 15, NOTABLE_MISPREDICT_SHARE = 0.2,
		    NOTABLE_BRANCH_MPKI = 10;
static const double SHORTEST_SECONDS = 0.01;

/* NaN where it has no value that can be trusted. */
static double value_of(const struct rows *rows, const char *name)
{
	for (size_t i = 0; i < rows->selection->metrics.count; i++)
		if (text_equal(rows->selection->metrics.items[i].name, name) &&
		    rows->metrics[i].trust < TRUST_SUSPECT)
			return rows->metrics[i].value;
	return NAN;
}

static bool counts_all_cycles(const struct rows *rows)
{
	vector_for_each(event, &rows->selection->events)
		if (text_equal(event->key, "cycles") && event->modifiers && *event->modifiers)
			return false;
	return true;
}

#define SIGN(name, ...)                                                   \
	(struct diagnosis)                                                \
	{                                                                 \
		.cause = (name), .text = arena_printf(arena, __VA_ARGS__) \
	}

static struct diagnosis diagnose_by_clock(struct arena *arena, const struct results *results)
{
	const struct target *target = &results->measurement->target;
	const double ghz = value_of(results->rows, "ghz");
	double cpus = value_of(results->rows, "cpus_utilized");

	if (target_has_cpus(target) && ghz < IDLE_GHZ && counts_all_cycles(results->rows))
		return SIGN("idle",
			    "The machine was nearly idle: on average, a CPU ran %.0f million "
			    "cycles a second. These counts say little about any program.",
			    ghz * 1000);
	if (target_has_cpus(target) || !(results->elapsed > SHORTEST_SECONDS))
		return (struct diagnosis){ 0 };
	if (isnan(cpus))
		cpus = (results->user + results->system) / results->elapsed;
	if (cpus < MOSTLY_WAITING_CPUS)
		return SIGN("idle",
			    "The program was on a CPU for only %.0f%% of the time. perf's counts "
			    "do not say what it waited for, but 'pmustat stat' does.",
			    100 * cpus);
	if (results->system > results->user)
		return SIGN("kernel",
			    "The program spent %.0f%% of its CPU time in the kernel, on system "
			    "calls or page faults.",
			    100 * results->system / (results->system + results->user));
	return (struct diagnosis){ 0 };
}

struct diagnosis diagnose_by_counts(struct arena *arena, const struct results *results)
{
	const struct rows *rows = results->rows;
	const struct diagnosis by_clock = diagnose_by_clock(arena, results);
	const double back = value_of(rows, "backend_stalled_cycles"),
		     front = value_of(rows, "frontend_stalled_cycles");
	const double ipc = value_of(rows, "ipc"), mpki = value_of(rows, "branch_mpki");

	if (by_clock.cause)
		return by_clock;
	if (back > NOTABLE_STALLS_PCT && !(front > back))
		return SIGN("backend_stalled_cycles",
			    "The core's back end was stalled in %.0f%% of the cycles. It waits for "
			    "data or for execution units: check cache misses first, then "
			    "dependency chains.",
			    back);
	if (isnan(ipc) ? mpki > NOTABLE_BRANCH_MPKI
		       : mpki / 1000 * ipc * CYCLES_PER_MISPREDICT > NOTABLE_MISPREDICT_SHARE)
		return SIGN("bad_speculation",
			    "The core mispredicted %.1f branches in every 1,000 instructions, "
			    "which costs much of its time. Make the hot branches predictable, or "
			    "remove them.",
			    mpki);
	if (front > NOTABLE_STALLS_PCT)
		return SIGN("frontend_stalled_cycles",
			    "The core's front end was stalled in %.0f%% of the cycles. It runs "
			    "short of instructions: shrink the hot code, or lay it out better.",
			    front);
	if (ipc > BUSY_IPC)
		return SIGN("retiring",
			    "The core is well used, at %.2f instructions a cycle. To go faster, "
			    "the program must run fewer instructions.",
			    ipc);
	return (struct diagnosis){ 0 };
}

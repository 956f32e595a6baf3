/* What perf does not say about its counts, but its other figures give away. */
#include <math.h>

#include "base/notes.h"
#include "base/text.h"
#include "read/perf_stat/import.h"

enum counted_on {
	TARGET_UNKNOWN,
	TARGET_TASKS,
	TARGET_MACHINE
};

/* The bounds on the time for which a count was enabled. */
struct span_ns {
	double low, high;
};

/* Counters are enabled and read one by one, so their times agree only this well. */
static const double SKEW = 0.02;

static const struct printed_event *only_clock(const struct import *import)
{
	const struct printed_event *clock = NULL;

	vector_for_each(listing, &import->listings) {
		if (!listing->is_clock || listing->first.status != STATUS_COUNTED)
			continue;
		if (clock)
			return NULL;
		clock = listing;
	}
	return clock;
}

static bool has_enabled_time(const struct printed_event *listing)
{
	const struct printed_row *row = &listing->first;

	return listing->core_pmu != NONE && listing->total != NONE && row->run_ns != TIME_UNKNOWN &&
	       row->status == STATUS_COUNTED && row->share >= 0.05;
}

static struct span_ns enabled_time(const struct printed_row *row)
{
	return (struct span_ns){ (1 - SKEW) * (double)row->run_ns /
					 fmin(row->share + SHARE_STEP, 1),
				 (1 + SKEW) * (double)row->run_ns / row->share };
}

/*
 * A task's events are enabled on each core type for all of its time. Machine-wide, each type's are
 * enabled on its own CPUs, and those times add up to the clock's.
 */
static enum counted_on target_by_run_times(const struct import *import, int total,
					   const struct printed_event *clock)
{
	struct span_ns sum = { 0 }, shared = { 0, INFINITY };
	double shares = 0, clock_ns = clock ? row_clock_ns(&clock->first) : NAN;
	size_t parts = 0;

	vector_for_each(listing, &import->listings) {
		struct span_ns enabled;

		if (listing->total != total || !has_enabled_time(listing))
			continue;
		enabled = enabled_time(&listing->first);
		sum = (struct span_ns){ sum.low + enabled.low, sum.high + enabled.high };
		shared = (struct span_ns){ fmax(shared.low, enabled.low),
					   fmin(shared.high, enabled.high) };
		shares += listing->first.share;
		parts++;
	}
	if (clock_ns >= shared.low && clock_ns <= shared.high)
		return TARGET_TASKS;
	if (parts < import->core_pmus.count)
		return TARGET_UNKNOWN;
	if (clock_ns >= sum.low && clock_ns <= sum.high)
		return TARGET_MACHINE;
	return !clock && shared.low > shared.high && shares <= 1 ? TARGET_MACHINE : TARGET_UNKNOWN;
}

/* perf's default events have cpu-clock for a machine, where it counts a whole number of CPUs. */
static enum counted_on target_by_clock(const struct printed_event *clock,
				       const struct printed_block *block)
{
	uint64_t elapsed_ns = block->time_ns != TIME_UNKNOWN ? block->time_ns : block->elapsed_ns;
	double cpus;

	if (!clock || !name_equal(clock->base, "cpu-clock") || elapsed_ns == TIME_UNKNOWN)
		return TARGET_UNKNOWN;
	cpus = row_clock_ns(&clock->first) / (double)elapsed_ns;
	return cpus > 1.5 && fabs(cpus / round(cpus) - 1) < SKEW ? TARGET_MACHINE : TARGET_UNKNOWN;
}

static enum counted_on find_target(const struct import *import, const struct printed_block *block)
{
	const struct printed_event *clock;

	if (block->breakdown == SCOPE_THREAD)
		return TARGET_TASKS;
	if (block->breakdown != SCOPE_TOTAL || block->rows[0].cgroup ||
	    target_has_cpus(&import->measurement.target))
		return TARGET_MACHINE;
	if (block->title || !import_is_mixed(import))
		return TARGET_TASKS;
	clock = only_clock(import);
	vector_for_each(listing, &import->listings)
		if (has_enabled_time(listing))
			return target_by_run_times(import, listing->total, clock);
	return target_by_clock(clock, block);
}

/* Whether some core type's count was scaled, and whether several types counted. */
static void survey_core_types(const struct import *import, bool *scaled, bool *several)
{
	int seen = NONE;

	vector_for_each(listing, &import->listings) {
		if (listing->core_pmu == NONE || listing->first.status != STATUS_COUNTED)
			continue;
		*scaled |= listing->first.share < 1;
		*several |= seen != NONE && seen != listing->core_pmu;
		seen = listing->core_pmu;
	}
}

void import_infer_target(struct import *import, const struct printed_block *block,
			 bool machine_wide)
{
	enum counted_on target = machine_wide ? TARGET_MACHINE : find_target(import, block);
	string_list *notes = &import->selection.notes;
	bool scaled = false, several = false;

	import->follows_tasks = target != TARGET_MACHINE;
	import->measurement.core_wide |= machine_wide;
	survey_core_types(import, &scaled, &several);
	if (target == TARGET_UNKNOWN && scaled) {
		notes_add(import->arena, notes,
			  "the totals over core types take these for the counts of a "
			  "program; if perf had -a or -C, give -a here too");
		return;
	}
	import->lacks_shares = target == TARGET_TASKS && block->title && several && !scaled &&
			       block->breakdown == SCOPE_TOTAL;
	if (import->lacks_shares)
		notes_add(
			import->arena, notes,
			"no count of a core type ends in a share such as (40.00%%); if the shares "
			"were cut off, the totals count work twice");
}

void import_check_ending(struct import *import, const struct printed_block *block)
{
	if (!block->title || import->has_elapsed || block->breakdown == SCOPE_TOTAL)
		return;
	notes_add(import->arena, &import->selection.notes,
		  "perf's last line, with the elapsed time, is missing; if rows were cut off "
		  "with it, the totals are too low");
}

/* What perf does not say about its counts, but its other figures give away. */
#include <math.h>

#include "base/notes.h"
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

	return listing->core_pmu != NONE && listing->total && row->run_ns != TIME_UNKNOWN &&
	       row->status == STATUS_COUNTED && row->share >= 0.05;
}

/*
 * A task's events are enabled on each core type for all of its time. Machine-wide, each type's are
 * enabled on its own CPUs, and those times add up to the clock's.
 */
static enum counted_on target_by_run_times(const struct import *import, const struct total *total,
					   const struct printed_event *clock)
{
	struct span_ns sum = { 0 }, shared = { 0, INFINITY };
	double shares = 0, clock_ns = clock ? row_clock_ns(&clock->first) : NAN;
	size_t parts = 0;

	vector_for_each(part, &total->parts) {
		const struct printed_row *row = &(*part)->first;
		const double low =
			(1 - SKEW) * (double)row->run_ns / fmin(row->share + SHARE_STEP, 1);
		const double high = (1 + SKEW) * (double)row->run_ns / row->share;

		if (!has_enabled_time(*part))
			continue;
		sum = (struct span_ns){ sum.low + low, sum.high + high };
		shared = (struct span_ns){ fmax(shared.low, low), fmin(shared.high, high) };
		shares += row->share;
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

	if (!clock || !name_equal(clock->parts.base, "cpu-clock") || elapsed_ns == TIME_UNKNOWN)
		return TARGET_UNKNOWN;
	cpus = row_clock_ns(&clock->first) / (double)elapsed_ns;
	return cpus > 1.5 && fabs(cpus / round(cpus) - 1) < SKEW ? TARGET_MACHINE : TARGET_UNKNOWN;
}

static enum counted_on find_target(const struct import *import)
{
	const struct printed_block *block = import->block;
	const struct printed_event *clock = only_clock(import);

	if (import->options->machine_wide)
		return TARGET_MACHINE;
	if (block->breakdown == SCOPE_THREAD)
		return TARGET_TASKS;
	if (block->breakdown != SCOPE_TOTAL || block->rows[0].cgroup ||
	    target_has_cpus(&import->measurement.target))
		return TARGET_MACHINE;
	if (block->title || !import_is_mixed(import))
		return TARGET_TASKS;
	vector_for_each(listing, &import->listings)
		if (has_enabled_time(listing))
			return target_by_run_times(import, listing->total, clock);
	return target_by_clock(clock, block);
}

void import_infer_circumstances(struct import *import)
{
	const struct printed_block *block = import->block;
	const enum counted_on target = find_target(import);
	string_list *notes = &import->selection.notes;
	bool some_type_is_scaled = false, several_types_ran = false;
	int seen = NONE;

	vector_for_each(listing, &import->listings) {
		if (listing->core_pmu == NONE || listing->first.status != STATUS_COUNTED)
			continue;
		some_type_is_scaled |= listing->first.share < 1;
		several_types_ran |= seen != NONE && seen != listing->core_pmu;
		seen = listing->core_pmu;
	}
	import->follows_tasks = target != TARGET_MACHINE;
	import->lacks_shares = target == TARGET_TASKS && block->title && several_types_ran &&
			       !some_type_is_scaled && block->breakdown == SCOPE_TOTAL;
	if (target == TARGET_UNKNOWN && some_type_is_scaled)
		notes_add(import->arena, notes,
			  "the totals over core types take these for the counts of a "
			  "program; if perf had -a or -C, give -a here too");
	if (import->lacks_shares)
		notes_add(import->arena, notes,
			  "no count of a core type ends in a share such as (40.00%%); if the "
			  "shares were cut off, the totals count work twice");
	if (block->title && !import->has_elapsed && block->breakdown != SCOPE_TOTAL)
		notes_add(import->arena, notes,
			  "perf's last line, with the elapsed time, is missing; if rows were cut "
			  "off with it, the totals are too low");
}

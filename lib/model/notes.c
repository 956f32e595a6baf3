#include "model/notes.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/macros.h"

#define FEWER_EVENTS "count fewer events at once, run for longer, or use --rerun"

const char *trust_name(enum trust trust)
{
	static const char *const names[] = { "exact", "estimated", "suspect", "unavailable" };

	return names[trust];
}

/* For the codes that have no facts, and for the others where the facts are not known. */
static const char *const plain_sentences[NOTE_CODE_COUNT] = {
	[NOTE_DEFINED_DIFFERENTLY] =
		"the total adds core types that define one of its inputs differently",
	[NOTE_MULTIPLEXED] =
		"multiplexed: it shared a counter, and is scaled up from part of the time",
	[NOTE_SCALED_BY_PERF] = "perf scaled it up from part of the time; for the rest, the task "
				"was on another core type or the event had no counter",
	[NOTE_SEPARATE_GROUPS] =
		"its inputs come from separate groups, counted at different moments",
	[NOTE_SEPARATE_RUNS] = "its counts come from separate runs",
	[NOTE_SCALING_UNDONE] = "perf's scaling was undone to add up the core types, by the shares "
				"of time that it printed",
	[NOTE_TIME_SPLIT] =
		"the time on each core type is worked out from the shares that perf printed",
	[NOTE_ROUNDED] = "a spreadsheet rounded a count to a few digits, as in 1.23E+09: use the "
			 "file that perf wrote",
	[NOTE_SOME_CORE_TYPES] =
		"it covers only the core types that counted it, and is not scaled up",
	[NOTE_LAGGING] = "it may miss changes in the program's behaviour, since the CPU's top-down "
			 "fractions could not be read while the program ran: leave a second CPU "
			 "free for pmustat",
	[NOTE_POLLED] = "estimated by looking at the threads every few milliseconds",
	[NOTE_LOWER_BOUND] = "a lower bound: the last moments of each thread, and threads that "
			     "live only a few milliseconds, are not seen",
	[NOTE_SAMPLED] = "estimated from samples",
	[NOTE_SIMULATED] = "simulated, and of user mode only",
	[NOTE_PRINTED] = "perf printed this figure without the counts behind it",
	[NOTE_RUNS_DIFFER] = "the runs of --rerun were not alike",
	[NOTE_HARDLY_RAN] =
		"it hardly ran, under 2% of the time: count fewer events at once, or use --rerun",
	[NOTE_HARDLY_RAN_FOR_PERF] = "perf scaled it up from under 2% of the time",
	[NOTE_PART_NEVER_RAN] =
		"it never ran on a core type, CPU or interval where work was done: " FEWER_EVENTS,
	[NOTE_PART_AWAY] = "some of it was not counted: the task was on another core type, or the "
			   "event had no counter",
	[NOTE_WORK_MISSED] = "some of the work went uncounted, as the notes on the run explain",
	[NOTE_UNFINISHED] = "it covers only a part of the work, as the notes on the run explain",
	[NOTE_DEAD_COUNTER] = "a counter read 0 for an event that all running code causes; an "
			      "emulator or a hypervisor may not provide it",
	[NOTE_IMPOSSIBLE_COUNTS] = "two counts contradict each other, as when there are more "
				   "mispredicted branches than branches",
	[NOTE_CONTRADICTED] = "the count does not fit the figure or run time that perf printed "
			      "with it: a digit may be lost, or other output may have run into it",
	[NOTE_LAST_RUN] = "it is the last run's count, which this version of perf prints in place "
			  "of the mean",
	[NOTE_KERNEL_UNSEEN] = "an event that happens only in the kernel always reads 0 unless "
			       "kernel mode is counted",
	[NOTE_NOT_SCALED] = "multiplexed, and not scaled up because of --no-scale",
	[NOTE_SOURCES_UNKNOWN] = "the formula needs the number of PMUs behind a count, which "
				 "perf's output leaves out: 1 was taken",
	[NOTE_NO_FORMULA] = "no core type that did the work has this metric",
	[NOTE_FORMULAS_DIFFER] =
		"the core types compute it differently, so it has a value only for each type",
	[NOTE_UNDEFINED] = "its formula divides by zero for these counts",
	[NOTE_NEVER_RAN] = "it never got a counter: " FEWER_EVENTS,
	[NOTE_FEW_SAMPLES] = "too few samples fell here for a ratio: run for longer, or sample "
			     "more often with -F",
	[NOTE_NEVER_THERE] =
		"the task never ran on this core type, or the event had no counter there",
};

PRINTF_LIKE(2, 3) static const char *fill(struct sentence *room, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(room->text, sizeof(room->text), format, arguments);
	va_end(arguments);
	return room->text;
}

static const char *range_sentence(double low, double high, struct sentence *room)
{
	if (isfinite(low) && isfinite(high))
		return fill(room, "impossible value: it must lie between %g and %g", low, high);
	return fill(room, "impossible value: it cannot be %s %g", isfinite(low) ? "below" : "above",
		    isfinite(low) ? low : high);
}

const char *note_sentence(const struct note *note, struct sentence *room)
{
	const char *const *names = note->names;
	const double *numbers = note->numbers;

	if (note->text)
		return note->text;
	if (!names[0] && plain_sentences[note->code])
		return plain_sentences[note->code];
	switch (note->code) {
	case NOTE_DEFINED_DIFFERENTLY:
		return fill(room, "the total adds core types that define %s differently; on %s: %s",
			    names[0], names[1], names[2]);
	case NOTE_OTHER_REVISION_FITS:
	case NOTE_REVISION_IN_DOUBT:
		return fill(room,
			    "an erratum would explain it: check the revision, since these counts "
			    "fit %s",
			    names[0]);
	case NOTE_ONE_MODE:
		return fill(room, "from counts of %s mode only", names[0]);
	case NOTE_SOME_CORE_TYPES:
		return fill(room,
			    "it covers %.1f%% of the %s: it was counted only on some core types, "
			    "and is not scaled up",
			    numbers[0], names[0]);
	case NOTE_OUT_OF_RANGE:
		return range_sentence(numbers[0], numbers[1], room);
	case NOTE_BROKEN_IDENTITY:
		return fill(
			room,
			"the %s add up to %.4g, but should %s %.4g, so these counts are unreliable",
			names[0], numbers[0], names[1], numbers[1]);
	case NOTE_IMPOSSIBLE_SIBLING:
		return fill(room, "it adds up with an impossible value (%s), so it may be as wrong",
			    names[0]);
	case NOTE_SUSPECT_WHOLE:
		return fill(room, "it is a part of %s, which is suspect, so it may be as wrong",
			    names[0]);
	case NOTE_MISSING_INPUT:
		return fill(room, "it needs %s, which %s", names[0], names[1]);
	default:
		return "";
	}
}

/* Puts a row's reasons into words. */
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "eval/reasons.h"
#include "events/generic.h"

struct listener {
	note_taker *take;
	void *context;
};

PRINTF_LIKE(2, 3) static void say(const struct listener *to, const char *format, ...)
{
	char text[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	to->take(to->context, text);
}

static void say_all(const struct listener *to, const string_list *notes)
{
	vector_for_each(note, notes)
		to->take(to->context, *note);
}

static void say_coverage(const struct listener *to, const struct scope *scope, double covered_pct)
{
	/* A note for each thread's own share would drown the rest. */
	if (isnan(covered_pct) || (scope->kind != SCOPE_TOTAL && scope->kind != SCOPE_REGION))
		to->take(to->context,
			 "it covers only the core types that have it, and is not scaled up");
	else
		say(to,
		    "it covers %.1f%% of the %s: only some core types have it, and it is not "
		    "scaled up",
		    covered_pct, scope->kind == SCOPE_TOTAL ? "run" : "region");
}

/* Gives the reasons that are left to say. */
static uint32_t say_missed_time(const struct listener *to, uint32_t reasons)
{
	if (!(reasons & REASON_MAYBE_AWAY)) {
		if ((reasons & REASON_MULTIPLEXED) && !(reasons & REASON_NOT_SCALED))
			to->take(to->context, "multiplexed: scaled up from part of the time");
		return reasons;
	}
	if (reasons & REASON_MULTIPLEXED)
		to->take(to->context, "perf scaled it up from part of the time; for the rest, the "
				      "task was on another core type or the event had no counter");
	if (reasons & REASON_HARDLY_RAN)
		to->take(to->context, "perf scaled it up from under 2% of the time");
	if (reasons & REASON_PART_NEVER_RAN)
		to->take(to->context, "some of it was not counted: the task was on another core "
				      "type, or the event had no counter");
	return reasons & ~(uint32_t)(REASON_HARDLY_RAN | REASON_PART_NEVER_RAN);
}

static void say_counting_reasons(const struct listener *to, uint32_t reasons)
{
	static const struct {
		enum reason reason;
		const char *text;
	} texts[] = {
		{ REASON_SEPARATE_GROUPS,
		  "its inputs come from separate groups, counted at different moments" },
		{ REASON_SEPARATE_RUNS, "its counts come from separate runs" },
		{ REASON_RUNS_DIFFER, "the runs of --rerun were not alike" },
		{ REASON_SCALING_UNDONE,
		  "perf's scaling was undone to add up the core types, by the "
		  "shares of time that it printed" },
		{ REASON_TIME_SPLIT,
		  "the time on each core type is worked out from the shares that perf printed" },
		{ REASON_ROUNDED, "a spreadsheet rounded a count to a few digits, as in 1.23E+09: "
				  "use the file that perf wrote" },
		{ REASON_HARDLY_RAN, "it hardly ran, under 2% of the time: count fewer events at "
				     "once, or use --rerun" },
		{ REASON_PART_NEVER_RAN,
		  "it never ran on a core type, CPU or interval where work was done: count fewer "
		  "events at once, run for longer, or use --rerun" },
		{ REASON_WORK_MISSED,
		  "some of the work went uncounted, as the notes on the run explain" },
		{ REASON_KERNEL_UNSEEN, "an event that happens only in the kernel always reads 0 "
					"unless kernel mode is counted" },
		{ REASON_NOT_SCALED, "multiplexed, and not scaled up because of --no-scale" },
		{ REASON_SOURCES_UNKNOWN, "the formula needs the number of PMUs behind a count, "
					  "which perf's output leaves out: 1 was taken" },
	};

	reasons = say_missed_time(to, reasons);
	for (size_t i = 0; reasons && i < ARRAY_SIZE(texts); i++)
		if (reasons & texts[i].reason)
			to->take(to->context, texts[i].text);
}

static void say_definitions(const struct listener *to, const struct measured_selection *selection,
			    const struct event *event)
{
	for (int k = 0; k < event->counter_count; k++) {
		const struct measured_counter *counter =
			&selection->counters.items[event->first_counter + k];

		if (counter->definition && !counter->unsupported && counter->core_type != NONE)
			say(to, "the total adds core types that define %s differently; on %s: %s",
			    event->name, selection->core_types.items[counter->core_type].name,
			    counter->definition);
	}
}

/* Why counters of the event do not count on this core type, or on any. */
static bool say_unsupported(const struct listener *to, const struct measured_selection *selection,
			    const struct event *event, int core_type)
{
	const char *said = NULL;

	for (int k = 0; k < event->counter_count; k++) {
		const struct measured_counter *counter =
			&selection->counters.items[event->first_counter + k];

		if (!counter->unsupported || text_equal(counter->unsupported, said) ||
		    (core_type != NONE && counter->core_type != NONE &&
		     counter->core_type != core_type))
			continue;
		said = counter->unsupported;
		to->take(to->context, said);
	}
	return said;
}

void event_row_notes(const struct results *results, size_t scope, size_t event, note_taker *take,
		     void *context)
{
	const struct measured_selection *selection = results->measurement->selection;
	const struct event *about = &selection->events.items[event];
	const struct event_row *row = results_event(results, scope, event);
	const struct listener to = { take, context };

	if (row->status == STATUS_NOT_SUPPORTED || (row->reasons & REASON_SOME_CORE_TYPES))
		say_unsupported(&to, selection, about, results->scopes[scope].core_type);
	if (row->status == STATUS_NOT_COUNTED && row->running_pct == 0)
		take(context, row->reasons & REASON_MAYBE_AWAY
				      ? "the task never ran on this core type, or the event had no "
					"counter there"
				      : "it never got a counter: count fewer events at once, run "
					"for longer, "
					"or use --rerun");
	if (row->status != STATUS_COUNTED)
		return;
	say_counting_reasons(&to, row->reasons);
	if (row->reasons & REASON_SOME_CORE_TYPES)
		say_coverage(&to, &results->scopes[scope], row->covered_pct);
	if (row->reasons & REASON_DEFINED_DIFFERENTLY)
		say_definitions(&to, selection, about);
	say_all(&to, &about->notes);
}

static void say_missing_input(const struct listener *to, const struct results *results,
			      size_t scope, int index)
{
	const struct measured_selection *selection = results->measurement->selection;
	const struct event *event = &selection->events.items[index];
	bool unsupported =
		results_event(results, scope, (size_t)index)->status == STATUS_NOT_SUPPORTED;

	say(to, "it needs %s, which %s", event->name,
	    unsupported			     ? "is not supported"
	    : event->source == EVENT_COUNTED ? "was not counted"
					     : "is not known");
	say_unsupported(to, selection, event, results->scopes[scope].core_type);
}

static void say_range(const struct listener *to, const struct metric *metric)
{
	if (isfinite(metric->low) && isfinite(metric->high))
		say(to, "impossible value: it must lie between %g and %g", metric->low,
		    metric->high);
	else if (isfinite(metric->low))
		say(to, "impossible value: it cannot be below %g", metric->low);
	else
		say(to, "impossible value: it cannot be above %g", metric->high);
}

static void say_identity(const struct listener *to, const struct results *results, size_t scope,
			 const struct metric_row *row)
{
	const struct identity *identity =
		&results->measurement->selection->identities.items[row->identity];
	double sum = 0, whole = identity->constant;
	bool at_most = identity->at_most;

	if (row->reasons & REASON_SUSPECT_WHOLE) {
		say(to, "it is a part of %s, which is suspect, so it may be as wrong",
		    results->measurement->selection->metrics.items[identity->whole].name);
		return;
	}
	if (!(row->reasons & REASON_BROKEN_IDENTITY)) {
		say(to, "it adds up with an impossible value (%s), so it may be as wrong",
		    identity->name);
		return;
	}
	vector_for_each(part, &identity->parts) {
		if (joins_identities(results, scope, (size_t)*part))
			sum += results_metric(results, scope, (size_t)*part)->value;
		else
			at_most = true;
	}
	if (identity->whole != NONE)
		whole = results_metric(results, scope, (size_t)identity->whole)->value;
	say(to, "broken identity (%s): the parts add up to %.4g, but should %s %.4g",
	    identity->name, sum, at_most ? "not exceed" : "make", whole);
}

static void say_doubts(const struct listener *to, const struct results *results, size_t scope,
		       const struct metric *metric, const struct metric_row *row)
{
	const struct metric_variant *variant = &metric->variants.items[row->variant];
	int core_type = results->scopes[scope].core_type;

	if (row->reasons & REASON_OUT_OF_RANGE)
		say_range(to, metric);
	if (row->identity != NONE)
		say_identity(to, results, scope, row);
	if (row->reasons & REASON_OTHER_REVISION_FITS)
		say(to,
		    "an erratum would explain it: check the revision, since these counts fit %s",
		    variant->other_revision);
	for (size_t i = 0; (row->reasons & REASON_DOUBTED) && i < metric->variants.count; i++)
		if (metric->variants.items[i].doubt &&
		    ((int)i == row->variant || core_type == NONE))
			to->take(to->context, metric->variants.items[i].doubt);
}

static void say_trust(const struct listener *to, const struct results *results, size_t scope,
		      const struct metric *metric, const struct metric_row *row)
{
	const struct measured_selection *selection = results->measurement->selection;
	const struct metric_variant *variant = &metric->variants.items[row->variant];

	say_doubts(to, results, scope, metric, row);
	say_counting_reasons(to, row->reasons);
	if (row->reasons & REASON_SOME_CORE_TYPES)
		say_coverage(to, &results->scopes[scope], row->covered_pct);
	if (row->reasons & REASON_DEFINED_DIFFERENTLY)
		to->take(to->context,
			 "the total adds core types that define one of its inputs differently");
	say_all(to, &variant->notes);
	for (size_t i = 0; i < variant->formula->inputs.count; i++) {
		const struct event *input = &selection->events.items[variant->inputs[i]];

		/* The software clocks run in every mode, whatever their modifiers. */
		if (!input->modifiers || !name_in_list(input->modifiers, "u;k", ';') ||
		    generic_is_clock(input->key))
			continue;
		say(to, "from counts of %s mode only",
		    *input->modifiers == 'u' ? "user" : "kernel");
		break;
	}
}

void metric_row_notes(const struct results *results, size_t scope, size_t metric, note_taker *take,
		      void *context)
{
	const struct metric *about = &results->measurement->selection->metrics.items[metric];
	const struct metric_row *row = results_metric(results, scope, metric);
	const struct listener to = { take, context };

	if (row->reasons & REASON_NO_FORMULA)
		take(context, row->variant == NONE
				      ? "no core type that did the work has this metric"
				      : about->variants.items[row->variant].unavailable);
	else if (row->reasons & REASON_MISSING_INPUT)
		say_missing_input(&to, results, scope, row->culprit);
	else if (row->reasons & REASON_FORMULAS_DIFFER)
		take(context,
		     "the core types compute it differently, so it has a value only for each type");
	else if (row->reasons & REASON_UNDEFINED)
		take(context, "its formula divides by zero for these counts");
	else
		say_trust(&to, results, scope, about, row);
}

static uint32_t grave_reasons(uint32_t reasons)
{
	return reasons & (~(uint32_t)(REASON_HARDLY_RAN - 1) | REASON_MAYBE_AWAY);
}

void event_row_alarms(const struct results *results, size_t scope, size_t event, note_taker *take,
		      void *context)
{
	const struct event_row *row = results_event(results, scope, event);

	if (row->trust == TRUST_SUSPECT)
		say_counting_reasons(&(struct listener){ take, context },
				     grave_reasons(row->reasons));
}

void metric_row_alarms(const struct results *results, size_t scope, size_t metric, note_taker *take,
		       void *context)
{
	const struct metric_row *row = results_metric(results, scope, metric);
	const struct listener to = { take, context };

	if (row->trust != TRUST_SUSPECT)
		return;
	say_doubts(&to, results, scope, &results->measurement->selection->metrics.items[metric],
		   row);
	say_counting_reasons(&to, grave_reasons(row->reasons));
}

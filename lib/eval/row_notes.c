/* Turns a row's reasons into notes, with the facts that their sentences need. */
#include "eval/rows.h"
#include "events/generic.h"

struct listener {
	note_taker *take;
	void *context;
	const struct rows *rows;
};

#define TELL(to, ...) (to)->take((to)->context, &(struct note){ __VA_ARGS__ })

static void tell_texts(const struct listener *to, const string_list *notes)
{
	vector_for_each(note, notes)
		TELL(to, .code = NOTE_TEXT, .text = *note);
}

static note_set replace(note_set reasons, enum note_code code, enum note_code with)
{
	return reasons & NOTE_BIT(code) ? (reasons & ~NOTE_BIT(code)) | NOTE_BIT(with) : reasons;
}

/* The reasons that lie in how it was counted. */
static void tell_counting(const struct listener *to, note_set reasons, double covered_pct)
{
	enum scope_kind kind = to->rows->scope->kind;

	if (reasons & NOTE_BIT(NOTE_MAYBE_AWAY)) {
		reasons = replace(reasons, NOTE_MULTIPLEXED, NOTE_SCALED_BY_PERF);
		reasons = replace(reasons, NOTE_HARDLY_RAN, NOTE_HARDLY_RAN_FOR_PERF);
		reasons = replace(reasons, NOTE_PART_NEVER_RAN, NOTE_PART_AWAY);
	}
	if (reasons & NOTE_BIT(NOTE_NOT_SCALED))
		reasons &= ~NOTE_BIT(NOTE_MULTIPLEXED);
	for (int code = NOTE_MULTIPLEXED; code < NOTE_DOUBTED && reasons >> code; code++) {
		struct note note = { .code = code, .numbers = { covered_pct } };

		/* A note for each thread's own share would drown the rest. */
		if (code == NOTE_SOME_CORE_TYPES && !isnan(covered_pct))
			note.names[0] = kind == SCOPE_TOTAL    ? "run"
					: kind == SCOPE_REGION ? "region"
							       : NULL;
		if (reasons & NOTE_BIT(code))
			to->take(to->context, &note);
	}
}

static void tell_definitions(const struct listener *to, const struct event *event)
{
	const struct measured_selection *selection = to->rows->selection;

	for (int k = 0; k < event->counter_count; k++) {
		const struct measured_counter *counter = &counters_of(selection, event)[k];

		if (counter->definition && !counter->unsupported && counter->core_type != NONE)
			TELL(to, .code = NOTE_DEFINED_DIFFERENTLY,
			     .names = { event->name,
					selection->core_types.items[counter->core_type].name,
					counter->definition });
	}
}

/* Why counters of the event do not count on the scope's core type, or on any. */
static void tell_unsupported(const struct listener *to, const struct event *event)
{
	int core_type = to->rows->scope->core_type;
	const char *told = NULL;

	for (int k = 0; k < event->counter_count; k++) {
		const struct measured_counter *counter =
			&counters_of(to->rows->selection, event)[k];

		if (!counter->unsupported || text_equal(counter->unsupported, told) ||
		    (core_type != NONE && counter->core_type != NONE &&
		     counter->core_type != core_type))
			continue;
		told = counter->unsupported;
		TELL(to, .code = NOTE_UNSUPPORTED, .text = told);
	}
}

void event_row_notes(const struct rows *rows, size_t event, note_taker *take, void *context)
{
	const struct event *about = &rows->selection->events.items[event];
	const struct event_row *row = &rows->events[event];
	const struct listener to = { .take = take, .context = context, .rows = rows };

	if (row->status == STATUS_NOT_SUPPORTED || (row->reasons & NOTE_BIT(NOTE_SOME_CORE_TYPES)))
		tell_unsupported(&to, about);
	if (row->status == STATUS_NOT_COUNTED && row->running_pct == 0)
		TELL(&to, .code = row->reasons & NOTE_BIT(NOTE_MAYBE_AWAY) ? NOTE_NEVER_THERE
									   : NOTE_NEVER_RAN);
	if (row->status != STATUS_COUNTED)
		return;
	tell_counting(&to, row->reasons, row->covered_pct);
	if (row->reasons & NOTE_BIT(NOTE_DEFINED_DIFFERENTLY))
		tell_definitions(&to, about);
	tell_texts(&to, &about->notes);
}

static void tell_missing_input(const struct listener *to, int index)
{
	const struct event *event = &to->rows->selection->events.items[index];
	bool unsupported = to->rows->events[index].status == STATUS_NOT_SUPPORTED;

	TELL(to, .code = NOTE_MISSING_INPUT,
	     .names = { event->name, unsupported		      ? "is not supported"
				     : event->source == EVENT_COUNTED ? "was not counted"
								      : "is not known" });
	tell_unsupported(to, event);
}

static void tell_identity(const struct listener *to, const struct metric_row *row)
{
	const struct rows *rows = to->rows;
	const struct identity *identity = &rows->selection->identities.items[row->identity];
	bool at_most = identity->at_most;
	double sum = 0;

	if (row->reasons & NOTE_BIT(NOTE_SUSPECT_WHOLE)) {
		TELL(to, .code = NOTE_SUSPECT_WHOLE,
		     .names = { rows->selection->metrics.items[identity->whole].name });
		return;
	}
	if (!(row->reasons & NOTE_BIT(NOTE_BROKEN_IDENTITY))) {
		TELL(to, .code = NOTE_IMPOSSIBLE_SIBLING, .names = { identity->name });
		return;
	}
	vector_for_each(part, &identity->parts) {
		if (joins_identities(rows, (size_t)*part))
			sum += rows->metrics[*part].value;
		else
			at_most = true;
	}
	TELL(to, .code = NOTE_BROKEN_IDENTITY,
	     .names = { identity->name, at_most ? "not exceed" : "make" },
	     .numbers = { sum, identity->whole == NONE ? identity->constant
						       : rows->metrics[identity->whole].value });
}

static void tell_doubts(const struct listener *to, const struct metric *metric,
			const struct metric_row *row)
{
	const struct metric_variant *variants = metric->variants.items;

	if (row->reasons & NOTE_BIT(NOTE_OUT_OF_RANGE))
		TELL(to, .code = NOTE_OUT_OF_RANGE, .numbers = { metric->low, metric->high });
	if (row->identity != NONE)
		tell_identity(to, row);
	if (row->reasons & NOTE_BIT(NOTE_OTHER_REVISION_FITS))
		TELL(to, .names = { variants[row->variant].other_revision },
		     .code = row->trust == TRUST_SUSPECT ? NOTE_REVISION_IN_DOUBT
							 : NOTE_OTHER_REVISION_FITS);
	for (size_t i = 0; (row->reasons & NOTE_BIT(NOTE_DOUBTED)) && i < metric->variants.count;
	     i++)
		if (variants[i].doubt &&
		    ((int)i == row->variant || to->rows->scope->core_type == NONE))
			TELL(to, .code = NOTE_DOUBTED, .text = variants[i].doubt);
}

static void tell_mode(const struct listener *to, const struct metric_variant *variant)
{
	for (size_t i = 0; i < variant->formula->inputs.count; i++) {
		const struct event *input = &to->rows->selection->events.items[variant->inputs[i]];

		/* The software clocks run in every mode, whatever their modifiers. */
		if (!input->modifiers || !name_in_list(input->modifiers, "u;k", ';') ||
		    generic_is_clock(input->key))
			continue;
		TELL(to, .code = NOTE_ONE_MODE,
		     .names = { *input->modifiers == 'u' ? "user" : "kernel" });
		return;
	}
}

void metric_row_notes(const struct rows *rows, size_t metric, note_taker *take, void *context)
{
	const struct metric *about = &rows->selection->metrics.items[metric];
	const struct metric_row *row = &rows->metrics[metric];
	const struct listener to = { .take = take, .context = context, .rows = rows };

	if (row->reasons & NOTE_BIT(NOTE_NO_FORMULA)) {
		TELL(&to, .code = NOTE_NO_FORMULA,
		     .text = row->variant == NONE
				     ? NULL
				     : about->variants.items[row->variant].unavailable);
	} else if (row->reasons & NOTE_BIT(NOTE_MISSING_INPUT)) {
		tell_missing_input(&to, row->culprit);
	} else if (row->trust == TRUST_UNAVAILABLE) {
		TELL(&to, .code = row->reasons & NOTE_BIT(NOTE_DEAD_COUNTER) ? NOTE_DEAD_COUNTER
				  : row->reasons & NOTE_BIT(NOTE_UNDEFINED)  ? NOTE_UNDEFINED
									    : NOTE_FORMULAS_DIFFER);
	} else {
		tell_doubts(&to, about, row);
		tell_counting(&to, row->reasons, row->covered_pct);
		if (row->reasons & NOTE_BIT(NOTE_DEFINED_DIFFERENTLY))
			TELL(&to, .code = NOTE_DEFINED_DIFFERENTLY);
		tell_texts(&to, &about->variants.items[row->variant].notes);
		tell_mode(&to, &about->variants.items[row->variant]);
	}
}

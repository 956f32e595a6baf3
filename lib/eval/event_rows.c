#include "eval/rows.h"
#include "events/generic.h"

const char *status_name(enum count_status status)
{
	static const char *const names[] = { "counted", "not-counted", "not-supported" };

	return names[status];
}

static void take_amount(const struct event *event, const struct amount *amount,
			struct event_row *row)
{
	const struct tally *sum = &amount->sum;

	row->status = amount_status(amount);
	row->has_times = amount->sources && !(sum->flags & (COUNT_NO_TIMES | COUNT_NOT_SUPPORTED));
	row->enabled_ns = sum->enabled_ns;
	row->running_ns = sum->running_ns;
	if (sum->eligible > 0)
		row->running_pct = sum->ran >= sum->eligible ? 100 : 100 * sum->ran / sum->eligible;
	else if (amount->sources && row->status != STATUS_NOT_SUPPORTED)
		row->running_pct = sum->flags & TALLY_GAP ? 0 : 100;
	row->reasons = amount->reasons & NOTE_BIT(NOTE_MAYBE_AWAY);
	if (row->status != STATUS_COUNTED)
		return;
	row->reasons = amount->reasons;
	/* Dividing keeps a decimal scale exact: 482250000 ns is 482.25 ms to the last bit. */
	row->value = event->scale == 1e-6 ? sum->estimate / 1e6 : sum->estimate * event->scale;
	row->has_raw = !(sum->flags & COUNT_NO_RAW);
	row->raw = sum->raw;
	if (sum->flags & COUNT_SPREAD)
		row->spread_pct = sum->estimate > 0 ? sum->spread / sum->estimate : 0;
}

static void name_pmu_and_group(const struct workbench *bench, const struct event *event,
			       int core_type, struct event_row *row)
{
	bool first = true;

	for (int i = event->first_counter; i < event->first_counter + event->counter_count; i++) {
		const struct measured_counter *counter = &bench->selection->counters.items[i];
		int member = bench->bindings->first_members[i];

		if (core_type != NONE && counter->core_type != NONE &&
		    counter->core_type != core_type)
			continue;
		if (row->group == NONE && member != NONE)
			row->group = bench->plan->members.items[member].group;
		if (first || !text_equal(row->pmu_name, counter->pmu_name))
			row->pmu_name = first ? counter->pmu_name : NULL;
		first = false;
	}
}

static void note_mixed_cores(const struct workbench *bench, const struct event *event,
			     struct event_row *row)
{
	double covered = 0;

	for (int type = 0; type < (int)bench->selection->core_types.count; type++) {
		if (!lacks_core_type(bench->selection, event, type))
			covered += bench->shares[type];
		else if (scope_visits(bench, type))
			row->reasons |= NOTE_BIT(NOTE_SOME_CORE_TYPES);
	}
	if (row->reasons & NOTE_BIT(NOTE_SOME_CORE_TYPES))
		row->covered_pct = 100 * covered;
	if (is_defined_differently(bench->selection, event))
		row->reasons |= NOTE_BIT(NOTE_DEFINED_DIFFERENTLY);
}

/* The time on a core type is measured, so the clocks split although they count on every type. */
static void split_cpu_time(const struct workbench *bench, const struct event *clock,
			   struct event_row *row)
{
	double share = bench->shares[bench->rows->scope->core_type];

	row->present = row->has_raw && !isnan(share);
	row->reasons |= time_split_reasons(bench, clock, share);
	share = row->present ? share : 0;
	row->value *= share;
	row->raw = (uint64_t)((double)row->raw * share);
	row->enabled_ns = (uint64_t)((double)row->enabled_ns * share);
	row->running_ns = (uint64_t)((double)row->running_ns * share);
}

static void fill_tool_row(const struct workbench *bench, const struct event *event,
			  struct event_row *row)
{
	double ns = ledger_mean_ns(bench->ledger, event->source);

	/* As in perf, a breakdown shows these once. */
	row->present = bench->scope == 0 || bench->scope == bench->scopes->first_of_breakdown;
	if (isnan(ns))
		return;
	row->reasons = bench->ledger->totals.unfinished ? NOTE_BIT(NOTE_UNFINISHED) : 0;
	row->status = STATUS_COUNTED;
	row->value = ns * event->scale;
	row->running_pct = 100;
	row->has_raw = row->has_times = true;
	row->raw = row->enabled_ns = row->running_ns = ns < 0x1p64 ? (uint64_t)ns : UINT64_MAX;
}

static void fill_counted_row(const struct workbench *bench, size_t index, struct event_row *row)
{
	const struct measured_selection *selection = bench->selection;
	const struct event *event = &selection->events.items[index];
	const struct scope *place = bench->rows->scope;
	bool of_type = place->kind == SCOPE_CORE_TYPE,
	     is_clock = of_type && generic_is_clock(event->key);
	struct amount amount = { 0 };

	name_pmu_and_group(bench, event, place->core_type, row);
	if (is_unsupported(selection, event) ||
	    (place->core_type != NONE && lacks_core_type(selection, event, place->core_type))) {
		row->status = STATUS_NOT_SUPPORTED;
		row->present = bench->scope == 0 || of_type || !event->cgroup ||
			       text_equal(event->cgroup, place->cgroup);
		return;
	}
	amounts_begin(bench);
	amount_add_event(bench, event, &bench->bindings->first_members[event->first_counter],
			 of_type && !is_clock ? place->core_type : ANY_CORE_TYPE, &amount);
	row->present = bench->scope == 0 || amount.sources;
	take_amount(event, &amount, row);
	if (is_clock)
		split_cpu_time(bench, event, row);
	bench->estimates[index] = amount.sum.estimate;
	if (row->status == STATUS_COUNTED && has_mixed_cores(selection) && place->core_type == NONE)
		note_mixed_cores(bench, event, row);
}

void fill_event_rows(const struct workbench *bench)
{
	for (size_t i = 0; i < bench->selection->events.count; i++) {
		const struct event *event = &bench->selection->events.items[i];
		struct event_row *row = &bench->rows->events[i];

		*row = (struct event_row){ .status = STATUS_NOT_COUNTED,
					   .origin = event->origin,
					   .value = NAN,
					   .running_pct = NAN,
					   .spread_pct = NAN,
					   .covered_pct = NAN,
					   .group = NONE };
		if (event->source == EVENT_COUNTED)
			fill_counted_row(bench, i, row);
		else
			fill_tool_row(bench, event, row);
		row->reasons &= ~NOTE_BIT(NOTE_SEPARATE_GROUPS);
		/* Rows side by side invite a comparison, which unlike runs do not allow. */
		if (bench->runs_differ && row->status == STATUS_COUNTED)
			row->reasons |= NOTE_BIT(NOTE_RUNS_DIFFER);
		row->trust =
			row->status == STATUS_COUNTED ? trust_for(row->reasons) : TRUST_UNAVAILABLE;
		row->partial = row->reasons & NOTES_OF_PARTIAL_TOTAL;
	}
}

#include "eval/rows.h"

/* Below this share of the time, scaling multiplies chance by more than 50. */
static const double HARDLY_RAN_SHARE = 0.02;

/* Past this share, too much is guessed from other CPUs, threads or intervals. */
static const double BLIND_SHARE_LIMIT = 0.25;

static const note_set origin_reasons[] = {
	[ORIGIN_SAMPLED] = NOTE_BIT(NOTE_SAMPLED),
	[ORIGIN_SIMULATED] = NOTE_BIT(NOTE_SIMULATED),
	[ORIGIN_PRINTED] = NOTE_BIT(NOTE_PRINTED),
};

void amounts_begin(const struct workbench *bench)
{
	for (size_t i = 0; i <= bench->selection->core_types.count; i++)
		bench->seen_groups[i] = NONE;
}

void amount_note_pass(const struct workbench *bench, struct amount *amount, int pass)
{
	if (bench->plan->passes > 1 && amount->has_pass && amount->pass != pass)
		amount->reasons |= NOTE_BIT(NOTE_SEPARATE_RUNS) |
				   (bench->runs_differ ? NOTE_BIT(NOTE_RUNS_DIFFER) : 0);
	amount->has_pass = true;
	amount->pass = pass;
}

static note_set multiplexing_reasons(const struct workbench *bench, const struct tally *tally,
				     int group, int core_type)
{
	int *seen = &bench->seen_groups[core_type + 1];
	note_set reasons = NOTE_BIT(NOTE_MULTIPLEXED);

	if (*seen != NONE && *seen != group)
		reasons |= NOTE_BIT(NOTE_SEPARATE_GROUPS);
	*seen = group;
	if (tally->blind > tally->eligible * BLIND_SHARE_LIMIT)
		reasons |= NOTE_BIT(NOTE_PART_NEVER_RAN);
	else if (tally->ran < tally->eligible * HARDLY_RAN_SHARE)
		reasons |= NOTE_BIT(NOTE_HARDLY_RAN);
	if (bench->measurement->no_scale && !(tally->flags & TALLY_PRINTED))
		reasons |= NOTE_BIT(NOTE_NOT_SCALED);
	return reasons;
}

#define TALLY_ORDINARY (TALLY_SEEN | TALLY_RAN | COUNT_ESTIMATE | COUNT_NO_RAW | COUNT_NO_TIMES)

static const struct {
	uint32_t flag;
	enum note_code code;
} flag_reasons[] = {
	{ TALLY_GAP, NOTE_PART_NEVER_RAN },	   { COUNT_UNSCALED, NOTE_SCALING_UNDONE },
	{ COUNT_ROUNDED, NOTE_ROUNDED },	   { COUNT_INCOMPLETE, NOTE_WORK_MISSED },
	{ COUNT_MAYBE_AWAY, NOTE_MAYBE_AWAY },	   { COUNT_POLLED, NOTE_POLLED },
	{ COUNT_LOWER_BOUND, NOTE_LOWER_BOUND },   { COUNT_LAGGING, NOTE_LAGGING },
	{ COUNT_CONTRADICTED, NOTE_CONTRADICTED }, { COUNT_LAST_RUN, NOTE_LAST_RUN },
};

static void add_member(const struct workbench *bench, int member,
		       const struct measured_counter *counter, struct amount *amount)
{
	/* A member belongs to one core type, so the total's tallies serve the core types too. */
	size_t scope = bench->scope < bench->scopes->first_of_breakdown ? 0 : bench->scope;
	struct tally tally = *ledger_tally(bench->ledger, scope, (size_t)member);
	unsigned trials = bench->ledger->member_trials[member].count;
	int group = bench->plan->members.items[member].group;

	if (!(tally.flags & TALLY_SEEN))
		return;
	if (tally.flags & TALLY_MULTIPLEXED) {

		amount->reasons |= multiplexing_reasons(bench, &tally, group, counter->core_type);
		amount->largest_gap = MAX(amount->largest_gap, 1 - tally.ran / tally.eligible);
		if (tally.blind > 0 && tally.blind < tally.eligible &&
		    !bench->measurement->no_scale)
			tally.estimate *= tally.eligible / (tally.eligible - tally.blind);
	}
	for (size_t i = 0; tally.flags & ~TALLY_ORDINARY && i < ARRAY_SIZE(flag_reasons); i++)
		if (tally.flags & flag_reasons[i].flag)
			amount->reasons |= NOTE_BIT(flag_reasons[i].code);
	/* perf's own figures are shares and rates, which do not add up. */
	if (bench->selection->events.items[counter->event].origin == ORIGIN_PRINTED)
		trials = tally.readings;
	if (trials > 1) {
		tally.estimate /= trials;
		tally.spread /= trials;
		tally.raw /= trials;
		tally.enabled_ns /= trials;
		tally.running_ns /= trials;
	}
	if (!(tally.flags & TALLY_IDLE) || (tally.flags & TALLY_RAN))
		amount_note_pass(bench, amount, bench->plan->groups.items[group].pass);
	tally_add(&amount->sum, &tally);
	amount->sources++;
}

/* System calls and probes in a program are the tracepoints that fire with user mode's registers. */
static bool is_kernel_tracepoint(const char *key)
{
	static const char *const others[] = { "syscalls:", "probe_",	   "sdt_",
					      "uprobes:",  "user_events:", "mem:" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (text_starts_with(key, others[i]))
			return false;
	return key[strcspn(key, ":/")] == ':';
}

static bool cannot_fire(const struct event *event)
{
	return event->modifiers && strpbrk(event->modifiers, "uh") &&
	       !strchr(event->modifiers, 'k') &&
	       (name_in_list(event->key, "context-switches;cpu-migrations;cgroup-switches", ';') ||
		is_kernel_tracepoint(event->key));
}

void amount_add_event(const struct workbench *bench, const struct event *event, const int *members,
		      int core_type, struct amount *amount)
{
	for (int k = 0; k < event->counter_count; k++) {
		const struct measured_counter *counter = &counters_of(bench->selection, event)[k];

		if (members[k] != NONE && !counter->unsupported &&
		    (core_type == ANY_CORE_TYPE || core_type == counter->core_type))
			add_member(bench, members[k], counter, amount);
	}
	if (amount->sum.estimate == 0 && cannot_fire(event))
		amount->reasons |= NOTE_BIT(NOTE_KERNEL_UNSEEN);
	amount->reasons |= origin_reasons[event->origin];
	if (bench->ledger->totals.unfinished)
		amount->reasons |= NOTE_BIT(NOTE_UNFINISHED);
}

enum count_status amount_status(const struct amount *amount)
{
	uint32_t flags = amount->sum.flags;

	if (flags & TALLY_RAN)
		return STATUS_COUNTED;
	if (flags & COUNT_NOT_SUPPORTED)
		return STATUS_NOT_SUPPORTED;
	return (flags & TALLY_IDLE) && !(flags & (TALLY_MULTIPLEXED | TALLY_GAP))
		       ? STATUS_COUNTED
		       : STATUS_NOT_COUNTED;
}

note_set time_split_reasons(const struct workbench *bench, const struct event *clock, double share)
{
	int member =
		clock->counter_count ? bench->bindings->first_members[clock->first_counter] : NONE;
	bool printed = member != NONE &&
		       (ledger_tally(bench->ledger, 0, (size_t)member)->flags & TALLY_PRINTED);

	return printed && share > 0 && share < 1 ? NOTE_BIT(NOTE_TIME_SPLIT) : 0;
}

bool is_unsupported(const struct measured_selection *selection, const struct event *event)
{
	for (int k = 0; k < event->counter_count; k++)
		if (!counters_of(selection, event)[k].unsupported)
			return false;
	return event->source == EVENT_COUNTED;
}

bool lacks_core_type(const struct measured_selection *selection, const struct event *event,
		     int core_type)
{
	bool typed = false;

	for (int k = 0; k < event->counter_count; k++) {
		const struct measured_counter *counter = &counters_of(selection, event)[k];

		if (counter->core_type == core_type && !counter->unsupported)
			return false;
		typed |= counter->core_type != NONE;
	}
	return typed;
}

bool is_defined_differently(const struct measured_selection *selection, const struct event *event)
{
	const struct measured_counter *first = NULL;

	for (int k = 0; k < event->counter_count; k++) {
		const struct measured_counter *counter = &counters_of(selection, event)[k];

		if (counter->unsupported)
			continue;
		if (first && !text_equal(first->definition, counter->definition))
			return true;
		first = counter;
	}
	return false;
}

/* A thread, region or cgroup has no clocks of its own, but its counts carry their times. */
static double measure_core_times(const struct workbench *bench, double *times_ns)
{
	double all_ns = 0;

	for (size_t member = 0; member < bench->plan->members.count; member++) {
		const struct tally *tally = ledger_tally(bench->ledger, bench->scope, member);
		int counter = bench->plan->members.items[member].counter;
		int type = bench->selection->counters.items[counter].core_type;

		if (type != NONE && (tally->flags & TALLY_SEEN) && !(tally->flags & TALLY_PRINTED))
			times_ns[type] =
				fmax(times_ns[type],
				     tally->eligible / bench->ledger->member_trials[member].count);
	}
	for (size_t type = 0; type < bench->selection->core_types.count; type++)
		all_ns += times_ns[type];
	return all_ns;
}

void find_core_type_shares(const struct workbench *bench)
{
	const double *of_run = bench->run_shares;
	size_t type_count = bench->selection->core_types.count;
	bool is_part = bench->scope >= bench->scopes->first_of_breakdown;
	double all_ns;

	for (size_t type = 0; type < type_count; type++)
		bench->shares[type] =
			!of_run || (is_part && of_run[type] != 0) ? NAN : of_run[type];
	if (!of_run || !is_part)
		return;
	all_ns = measure_core_times(bench, bench->shares);
	for (size_t type = 0; type < type_count; type++)
		if (bench->shares[type] != 0 || all_ns == 0)
			bench->shares[type] = of_run[type] == 0 ? 0 : bench->shares[type] / all_ns;
}

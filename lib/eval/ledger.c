#include "eval/ledger.h"

struct ledger ledger_make(struct arena *arena, const struct measurement *measurement)
{
	size_t members = measurement->plan->members.count;
	size_t types = measurement->selection->core_types.count;

	return (struct ledger){ .member_count = members,
				.core_type_count = types,
				.member_trials = arena_array(arena, struct trials, members),
				.core_type_ns = arena_array(arena, uint64_t, types) };
}

void ledger_clear_scopes(struct ledger *ledger, size_t first, size_t count)
{
	memset(ledger_tally(ledger, first, 0), 0,
	       count * ledger->member_count * sizeof(struct tally));
}

void ledger_reserve(struct ledger *ledger, size_t scope_count)
{
	if (scope_count > ledger->scope_capacity) {
		ledger->scope_capacity = MAX(scope_count, ledger->scope_capacity * 3 / 2);
		ledger->tallies = heap_resize(ledger->tallies, ledger->scope_capacity,
					      MAX(ledger->member_count, 1) * sizeof(struct tally));
	}
	ledger_clear_scopes(ledger, ledger->scope_count, scope_count - ledger->scope_count);
	ledger->scope_count = scope_count;
}

void ledger_clear(struct ledger *ledger, size_t scope_count)
{
	ledger_clear_scopes(ledger, 0, scope_count);
	memset(ledger->member_trials, 0, ledger->member_count * sizeof(struct trials));
	memset(ledger->core_type_ns, 0, ledger->core_type_count * sizeof(uint64_t));
	ledger->totals = (struct ledger_totals){ 0 };
}

static void add_trials(struct trials *sum, struct trials more)
{
	*sum = (struct trials){ .count = sum->count + more.count, .last = more.last };
}

void ledger_add(struct ledger *sum, const struct ledger *more)
{
	ledger_reserve(sum, more->scope_count);
	for (size_t i = 0; i < more->scope_count * more->member_count; i++)
		tally_add(&sum->tallies[i], &more->tallies[i]);
	for (size_t i = 0; i < more->member_count; i++)
		add_trials(&sum->member_trials[i], more->member_trials[i]);
	for (size_t i = 0; i < more->core_type_count; i++)
		sum->core_type_ns[i] += more->core_type_ns[i];
	for (size_t i = 0; i < ARRAY_SIZE(sum->totals.ns); i++) {
		sum->totals.ns[i] += more->totals.ns[i];
		sum->totals.is_known[i] |= more->totals.is_known[i];
	}
	add_trials(&sum->totals.trials, more->totals.trials);
	sum->totals.frames += more->totals.frames;
	sum->totals.unfinished |= more->totals.unfinished;
}

static void add_time(struct ledger_totals *totals, enum event_source clock, uint64_t ns)
{
	totals->ns[clock] += ns == TIME_UNKNOWN ? 0 : (double)ns;
	totals->is_known[clock] |= ns != TIME_UNKNOWN;
}

void ledger_note_frame(struct ledger *ledger, const struct frame *frame, unsigned trial)
{
	trials_note(&ledger->totals.trials, trial);
	ledger->totals.frames += frame->length > 0;
	add_time(&ledger->totals, EVENT_DURATION_TIME, frame->elapsed_ns);
	add_time(&ledger->totals, EVENT_USER_TIME, frame->user_ns);
	add_time(&ledger->totals, EVENT_SYSTEM_TIME, frame->system_ns);
	/* Counts without their time would inflate every rate. CPU times come only at the end. */
	if (frame->elapsed_ns == TIME_UNKNOWN && frame->length)
		ledger->totals.ns[EVENT_DURATION_TIME] = NAN;
	for (size_t i = 0; frame->core_type_ns && i < ledger->core_type_count; i++)
		ledger->core_type_ns[i] += frame->core_type_ns[i];
}

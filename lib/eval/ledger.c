#include "eval/ledger.h"

#include <math.h>

void ledger_init(struct ledger *ledger, struct arena *arena, const struct measurement *measurement)
{
	size_t members = measurement->plan->members.count,
	       types = measurement->selection->core_types.count;

	*ledger = (struct ledger){
		.member_count = members,
		.core_type_count = types,
		.member_trials = arena_array(arena, unsigned, members),
		.member_last_trial = arena_array(arena, unsigned, members),
		.core_type_ns = arena_array(arena, uint64_t, types),
	};
}

void ledger_reserve(struct ledger *ledger, size_t scope_count)
{
	size_t members = ledger->member_count;

	if (scope_count > ledger->scope_capacity) {
		ledger->scope_capacity = MAX(scope_count, ledger->scope_capacity * 3 / 2);
		ledger->tallies = heap_resize(ledger->tallies, ledger->scope_capacity,
					      MAX(members, 1) * sizeof(struct tally));
	}
	memset(ledger_tally(ledger, ledger->scope_count, 0), 0,
	       (scope_count - ledger->scope_count) * members * sizeof(struct tally));
	ledger->scope_count = scope_count;
}

void ledger_clear(struct ledger *ledger)
{
	memset(ledger->tallies, 0,
	       ledger->scope_count * ledger->member_count * sizeof(struct tally));
	ledger_clear_totals(ledger);
}

void ledger_clear_scope(struct ledger *ledger, size_t scope)
{
	memset(ledger_tally(ledger, scope, 0), 0, ledger->member_count * sizeof(struct tally));
}

void ledger_clear_totals(struct ledger *ledger)
{
	ledger_clear_scope(ledger, 0);
	memset(ledger->member_trials, 0, ledger->member_count * sizeof(unsigned));
	memset(ledger->member_last_trial, 0, ledger->member_count * sizeof(unsigned));
	memset(ledger->core_type_ns, 0, ledger->core_type_count * sizeof(uint64_t));
	ledger->totals = (struct ledger_totals){ 0 };
}

void ledger_copy(struct ledger *to, const struct ledger *from)
{
	size_t members = from->member_count;

	ledger_reserve(to, from->scope_count);
	memcpy(to->tallies, from->tallies, from->scope_count * members * sizeof(struct tally));
	memcpy(to->member_trials, from->member_trials, members * sizeof(unsigned));
	memcpy(to->member_last_trial, from->member_last_trial, members * sizeof(unsigned));
	memcpy(to->core_type_ns, from->core_type_ns, from->core_type_count * sizeof(uint64_t));
	to->totals = from->totals;
}

static void add_clock(struct clock_sum *sum, const struct clock_sum *more)
{
	sum->ns += more->ns;
	sum->known |= more->known;
	sum->spoiled |= more->spoiled;
}

void ledger_add(struct ledger *sum, const struct ledger *more)
{
	ledger_reserve(sum, more->scope_count);
	for (size_t i = 0; i < more->scope_count * more->member_count; i++)
		tally_add(&sum->tallies[i], &more->tallies[i]);
	for (size_t i = 0; i < more->member_count; i++)
		sum->member_trials[i] += more->member_trials[i];
	for (size_t i = 0; i < more->core_type_count; i++)
		sum->core_type_ns[i] += more->core_type_ns[i];
	sum->totals.trials += more->totals.trials;
	sum->totals.frames += more->totals.frames;
	sum->totals.unfinished |= more->totals.unfinished;
	add_clock(&sum->totals.elapsed, &more->totals.elapsed);
	add_clock(&sum->totals.user, &more->totals.user);
	add_clock(&sum->totals.system, &more->totals.system);
}

static void add_time(struct clock_sum *clock, uint64_t ns)
{
	if (ns == TIME_UNKNOWN)
		return;
	clock->ns += ns;
	clock->known = true;
}

void ledger_note_frame(struct ledger *ledger, const struct frame *frame, unsigned trial)
{
	ledger->totals.trials += ledger->totals.last_trial != trial;
	ledger->totals.last_trial = trial;
	ledger->totals.frames += frame->length > 0;
	add_time(&ledger->totals.elapsed, frame->elapsed_ns);
	add_time(&ledger->totals.user, frame->user_ns);
	add_time(&ledger->totals.system, frame->system_ns);
	/* Counts without their time would inflate every rate. CPU times come only at a run's end.
	 */
	ledger->totals.elapsed.spoiled |= frame->elapsed_ns == TIME_UNKNOWN && frame->length;
	for (size_t i = 0; frame->core_type_ns && i < ledger->core_type_count; i++)
		ledger->core_type_ns[i] += frame->core_type_ns[i];
}

double ledger_mean_ns(const struct ledger *ledger, const struct clock_sum *clock)
{
	return clock->known && !clock->spoiled ? (double)clock->ns / ledger->totals.trials : NAN;
}

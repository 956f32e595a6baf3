#include "eval/ledger.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

bool ledger_init(struct ledger *ledger, struct arena *arena, const struct measurement *measurement)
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
	return ledger->member_trials && ledger->member_last_trial && ledger->core_type_ns;
}

void ledger_reserve(struct ledger *ledger, size_t scope_count)
{
	size_t row_size = MAX(ledger->member_count, 1) * sizeof(struct tally);
	char *grown;

	if (scope_count <= ledger->scope_capacity)
		return;
	grown = heap_resize(ledger->tallies, scope_count, row_size);
	memset(grown + ledger->scope_capacity * row_size, 0,
	       (scope_count - ledger->scope_capacity) * row_size);
	ledger->tallies = (void *)grown;
	ledger->scope_capacity = scope_count;
}

void ledger_release(struct ledger *ledger)
{
	heap_free(ledger->tallies);
}

void ledger_clear(struct ledger *ledger, size_t scope_count)
{
	memset(ledger->tallies, 0, scope_count * ledger->member_count * sizeof(struct tally));
	memset(ledger->member_trials, 0, ledger->member_count * sizeof(unsigned));
	memset(ledger->member_last_trial, 0, ledger->member_count * sizeof(unsigned));
	memset(ledger->core_type_ns, 0, ledger->core_type_count * sizeof(uint64_t));
	ledger->trials = ledger->last_trial = 0;
	ledger->elapsed = ledger->user = ledger->system = (struct clock_sum){ 0 };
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
	ledger->trials += ledger->last_trial != trial;
	ledger->last_trial = trial;
	add_time(&ledger->elapsed, frame->elapsed_ns);
	add_time(&ledger->user, frame->user_ns);
	add_time(&ledger->system, frame->system_ns);
	/* Counts without their time would inflate every rate. CPU times come only at a run's end.
	 */
	ledger->elapsed.spoiled |= frame->elapsed_ns == TIME_UNKNOWN && frame->length;
	for (size_t i = 0; frame->core_type_ns && i < ledger->core_type_count; i++)
		ledger->core_type_ns[i] += frame->core_type_ns[i];
}

double ledger_mean_ns(const struct ledger *ledger, const struct clock_sum *clock)
{
	return clock->known && !clock->spoiled ? (double)clock->ns / ledger->trials : NAN;
}

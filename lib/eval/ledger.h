/* The tallies and times of one span: a frame, a run, or all the runs. */
#pragma once

#include "eval/tally.h"

/* Nanoseconds that some frames may not know. */
struct clock_sum {
	uint64_t ns;
	bool known, spoiled;
};

/* A trial is one execution of the workload: a pass of a run. Values are means over trials. */
struct ledger {
	size_t slot_count, core_type_count;
	struct tally *tallies; /* slot_count for each scope; those of core types stay empty */
	size_t scope_capacity;
	unsigned trials, last_trial;
	unsigned *slot_trials, *slot_last_trial;
	struct clock_sum elapsed, user, system;
	uint64_t *core_type_ns;
};

/* These two give false when memory has run out. */
bool ledger_init(struct ledger *ledger, struct arena *arena, const struct layout *layout);
bool ledger_reserve(struct ledger *ledger, size_t scope_count);
void ledger_release(struct ledger *ledger);
void ledger_clear(struct ledger *ledger, size_t scope_count);

/* Adds all of a frame but its counts. `trial` numbers the trials from 1. */
void ledger_note_frame(struct ledger *ledger, const struct frame *frame, unsigned trial);

static inline void ledger_note_slot(struct ledger *ledger, size_t slot, unsigned trial)
{
	ledger->slot_trials[slot] += ledger->slot_last_trial[slot] != trial;
	ledger->slot_last_trial[slot] = trial;
}

static inline struct tally *ledger_tally(const struct ledger *ledger, size_t scope, size_t slot)
{
	return &ledger->tallies[scope * ledger->slot_count + slot];
}

/* The mean of one of the ledger's clocks, in nanoseconds, or NaN. */
double ledger_mean_ns(const struct ledger *ledger, const struct clock_sum *clock);

/* The tallies and times of one span: a frame, a run, or all the runs. */
#pragma once

#include "eval/tally.h"

/* Nanoseconds that some frames may not know. */
struct clock_sum {
	uint64_t ns;
	bool known, spoiled;
};

/* A trial is one execution of the workload: a pass of a run. Values are means over trials. */
struct ledger_totals {
	unsigned trials, last_trial, frames;
	struct clock_sum elapsed, user, system;
	bool unfinished;
};

struct ledger {
	size_t member_count, core_type_count, scope_count, scope_capacity;
	struct tally
		*tallies; /* on the heap, member_count for each scope; a core type's are empty */
	unsigned *member_trials, *member_last_trial;
	uint64_t *core_type_ns;
	struct ledger_totals totals;
};

void ledger_init(struct ledger *ledger, struct arena *arena, const struct measurement *measurement);
void ledger_reserve(struct ledger *ledger, size_t scope_count);
void ledger_clear(struct ledger *ledger);
void ledger_clear_totals(struct ledger *ledger); /* all but the scopes of the breakdown */
void ledger_clear_scope(struct ledger *ledger, size_t scope);
void ledger_copy(struct ledger *to, const struct ledger *from);

/* Adds the trials of `more`, which has the same scopes. */
void ledger_add(struct ledger *sum, const struct ledger *more);

/* Adds all of a frame but its counts. `trial` numbers the trials from 1. */
void ledger_note_frame(struct ledger *ledger, const struct frame *frame, unsigned trial);

static inline void ledger_note_member(struct ledger *ledger, size_t member, unsigned trial)
{
	ledger->member_trials[member] += ledger->member_last_trial[member] != trial;
	ledger->member_last_trial[member] = trial;
}

static inline struct tally *ledger_tally(const struct ledger *ledger, size_t scope, size_t member)
{
	return &ledger->tallies[scope * ledger->member_count + member];
}

/* The mean of one of the ledger's clocks, in nanoseconds, or NaN. */
double ledger_mean_ns(const struct ledger *ledger, const struct clock_sum *clock);

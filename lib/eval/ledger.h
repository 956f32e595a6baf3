/* The tallies and times of one span: a frame, a run, or all the runs. */
#pragma once

#include <math.h>

#include "eval/tally.h"

/* A trial is one execution of the workload: a pass of a run. Values are means over trials. */
struct trials {
	unsigned count, last;
};

/* `trial` numbers them from 1. */
static inline void trials_note(struct trials *trials, unsigned trial)
{
	trials->count += trials->last != trial;
	trials->last = trial;
}

struct ledger_totals {
	struct trials trials;
	unsigned frames;
	bool unfinished;

	/* The clocks, by the source of their events. Some frames do not know them. */
	double ns[EVENT_SYSTEM_TIME + 1];
	bool is_known[EVENT_SYSTEM_TIME + 1];
};

struct ledger {
	size_t member_count, core_type_count, scope_count, scope_capacity;
	struct tally *tallies; /* on the heap, member_count for each scope; none for a core type */
	struct trials *member_trials;
	uint64_t *core_type_ns;
	struct ledger_totals totals;
};

struct ledger ledger_make(struct arena *arena, const struct measurement *measurement);
void ledger_reserve(struct ledger *ledger, size_t scope_count);
void ledger_clear_scopes(struct ledger *ledger, size_t first, size_t count);

/* Clears the totals, and the tallies of the first `scope_count` scopes. */
void ledger_clear(struct ledger *ledger, size_t scope_count);

/* Adds the trials of `more`, and takes on its scopes. */
void ledger_add(struct ledger *sum, const struct ledger *more);

/* Adds all of a frame but its counts. */
void ledger_note_frame(struct ledger *ledger, const struct frame *frame, unsigned trial);

static inline struct tally *ledger_tally(const struct ledger *ledger, size_t scope, size_t member)
{
	return &ledger->tallies[scope * ledger->member_count + member];
}

/* The mean of a clock in nanoseconds, or NaN. */
static inline double ledger_mean_ns(const struct ledger *ledger, enum event_source clock)
{
	return ledger->totals.is_known[clock]
		       ? ledger->totals.ns[clock] / ledger->totals.trials.count
		       : NAN;
}

/* Whether events can run together, and if not, why. */
#pragma once

#include "plan/rules/rules.h"

struct seat {
	const struct way *way;
	int place;
};

/* With the pinned events, and clear of the vetoes. `seats` may be NULL. */
bool needs_fit(const struct rules *rules, const struct need *const *needs, size_t count,
	       struct seat *seats);

bool is_companion_of(const struct rules *rules, const struct selection *selection,
		     const struct need *companion, const struct need *dependant);

/* Every place that one of its ways could take. */
uint64_t need_places(const struct need *need);

/* How many shared registers there are of this kind. */
unsigned register_count(enum shared_register shared);

/* Whether the counters hold all of the veto's. */
bool holds_veto(const int *counters, size_t count, const struct plan_veto *veto);

/* What goes before an item in "a, b and c". */
const char *list_joint(size_t index, size_t count);

/* Says why these needs do not fit, naming the fewest events that are to blame. */
void explain_conflict(const struct rules *rules, const struct selection *selection,
		      const struct need *const *needs, size_t count, struct buffer *text);

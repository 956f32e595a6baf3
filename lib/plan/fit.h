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

/* The shared registers of one kind: how many there are, and their name. */
unsigned register_count(enum shared_register shared);
const char *register_name(enum shared_register shared);

/* Says why these needs do not fit, naming the fewest events that are to blame. */
void explain_conflict(const struct rules *rules, const struct selection *selection,
		      const struct need *const *needs, size_t count, struct buffer *text);

/* The scopes of a report, and which of them each site adds to. */
#pragma once

#include "base/names.h"
#include "eval/results.h"

struct scopes {
	VECTOR(struct scope) list;
	size_t first_of_breakdown;
	VECTOR(int) of_site; /* its scope in the breakdown, or NONE */
	struct names index;
};

/* Takes in the sites that are new since the last call. */
void scopes_update(struct arena *arena, const struct measurement *measurement,
		   struct scopes *scopes);

static inline bool has_mixed_cores(const struct measured_selection *selection)
{
	return selection->core_types.count > 1;
}

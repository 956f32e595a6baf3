/* The known names nearest to a mistyped one. */
#pragma once

#include "base/diag.h"

enum {
	SUGGESTION_COUNT = 3
};

/* Set `typed`, zero the rest, then offer every known name. The names are kept by reference. */
struct suggestions {
	const char *typed;
	const char *names[SUGGESTION_COUNT];
	size_t distances[SUGGESTION_COUNT];
};

void suggest_offer(struct suggestions *suggestions, const char *name);

/* Sets the remedy to "did you mean a or b? " and `advice`, or to `advice` where nothing is near. */
void suggest_remedy(const struct suggestions *suggestions, const char *advice,
		    struct pmustat_diag *diag);

/* Compares each later side with the first. */
#pragma once

#include "compare/side.h"

enum significance {
	SIGNIFICANCE_UNTESTED, /* a side has one sample, or the values are suspect */
	SIGNIFICANCE_WITHIN_NOISE,
	SIGNIFICANCE_BEYOND_NOISE,
};

struct change {
	const struct quantity *quantity; /* the baseline's */
	struct summary before, after;
	struct difference difference;
	enum significance significance;
	enum trust trust;
};

/* One part of the change in cycles. */
struct cause {
	const char *name;
	double cycles;
	double pct; /* of the baseline's cycles */
};

struct contrast {
	const struct side *side;
	VECTOR(struct change) changes; /* times, then events, then metrics */

	/* Largest first; they add up to `whole`. Empty where the counts do not allow it. */
	VECTOR(struct cause) causes;
	struct cause whole;
};

struct side_warning {
	const char *text;
	string_list labels; /* of the sides that it is about */
};

struct comparison {
	const struct side *baseline;
	VECTOR(struct contrast) contrasts;
	size_t tested; /* the rows that the verdicts allow for */
	string_list warnings, notes;
	VECTOR(struct side_warning) side_warnings; /* `warnings` has these in words */
};

/* Sides with nothing in common are -ENODATA. */
int comparison_make(struct arena *arena, const struct side *sides, size_t count,
		    struct comparison *out, struct pmustat_diag *diag);

/* Fills the causes of a contrast from its changes. Gives false when memory has run out. */
void contrast_explain(struct arena *arena, struct contrast *contrast);

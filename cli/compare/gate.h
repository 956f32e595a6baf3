/* --fail-if: a limit on the change in one time, event or metric. */
#pragma once

#include "compare/comparison.h"

struct gate {
	const char *text, *name;
	bool above, in_percent;
	double limit;
};
typedef VECTOR(struct gate) gate_list;

int gate_parse(struct arena *arena, const char *text, struct gate *out, struct pmustat_diag *diag);

/* Fails with the nearest names where the side has no value under the gate's name. */
int gate_check_name(const struct gate *gate, const struct side *side, struct pmustat_diag *diag);

/*
 * Adds a sentence to `failures` for each side whose change is past the limit and beyond noise, and
 * a warning where that cannot be told.
 */
int gate_apply(struct arena *arena, const struct gate *gate, struct comparison *comparison,
	       string_list *failures, struct pmustat_diag *diag);

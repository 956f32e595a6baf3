/* Chooses the members that each metric reads, from as few groups as the plan allows. */
#pragma once

#include "model/measurement.h"

/* For one formula: members[input][k] is the member for the event's k-th counter, or NONE. */
struct formula_binding {
	int **members;
	bool counts_sources;
};

struct variant_binding {
	struct formula_binding own, other;
	int *threshold_inputs; /* metrics, or NONE */
};

struct metric_binding {
	struct variant_binding *variants;
};

struct bindings {
	int *first_members; /* for each counter, or NONE */
	struct metric_binding *metrics;
	size_t most_inputs, most_nodes; /* of any formula */
};

/* Gives false when memory has run out. */
bool bindings_make(struct arena *arena, const struct measurement *measurement,
		   struct bindings *out);

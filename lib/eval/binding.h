/* Chooses the slots that each metric reads, from as few groups as the plan allows. */
#pragma once

#include "eval/readings.h"

/* For one formula: slots[input][k] is the slot for the event's k-th counter, or NONE. */
struct formula_binding {
	int **slots;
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
	int *first_slots; /* for each counter, or NONE */
	struct metric_binding *metrics;
	size_t most_inputs, most_nodes; /* of any formula */
};

/* Gives false when memory has run out. */
bool bindings_make(struct arena *arena, const struct layout *layout, struct bindings *out);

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
	bool is_of_time;
};

/* Two events of which one, or the pair, cannot read as it might: see plausibility.c. */
struct event_check {
	int event, other;
	double most; /* `event` is at most this many times `other`; 0 where it is never 0 beside it
		      */
};

struct bindings {
	VECTOR(struct event_check) checks;
	int *first_members; /* for each counter, or NONE */
	struct metric_binding *metrics;
	size_t most_inputs, most_nodes; /* of any formula */
};

void bindings_make(struct arena *arena, const struct measurement *measurement,
		   struct bindings *out);

void bind_event_checks(struct arena *arena, const struct measured_selection *selection,
		       struct bindings *out);

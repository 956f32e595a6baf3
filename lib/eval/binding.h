/* Chooses the members that each metric reads, from as few groups as the plan allows. */
#pragma once

#include "model/measurement.h"

struct bound_input {
	int event;
	int *members;	   /* for each of the event's counters, or NONE */
	bool is_as_in_row; /* it is the one count that the event's own row has */
};

struct bound_formula {
	const struct formula *formula; /* NULL where there is none */
	struct bound_input *inputs;
	bool counts_sources;
};

enum revision {
	OWN_REVISION,
	OTHER_REVISION, /* across an erratum's boundary */
};

struct variant_binding {
	struct bound_formula formulas[OTHER_REVISION + 1];
	int *threshold_inputs; /* metrics, or NONE */
};

struct metric_binding {
	struct variant_binding *variants;
	bool is_of_time, is_busy_cpus;
};

/* Two events of which one, or the pair, cannot read as it might: see plausibility.c. */
struct event_check {
	int event, other;
	double most; /* the most times `other` that `event` can be; 0 where it is never 0 */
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

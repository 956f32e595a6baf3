/* One side of a comparison: for each time, event and metric, its value in every run. */
#pragma once

#include "base/names.h"
#include "compare/statistics.h"
#include "eval/results.h"

enum quantity_kind {
	QUANTITY_TIME,
	QUANTITY_EVENT,
	QUANTITY_METRIC
};

struct quantity {
	enum quantity_kind kind;
	const char *name, *unit, *description;
	const char *id;	       /* its kind, scope and name, by which sides are matched */
	const char *key;       /* for an event: the same, but by what it counts; else NULL */
	const char *modifiers; /* that narrow the count, or a metric's inputs; "" for none */
	const char *cgroup;    /* its own, from -G; or NULL */
	enum scope_kind scope_kind;
	const char *scope;
	bool is_cycles, is_instructions;
	bool is_category; /* at level 1 of the top-down tree */
	enum trust trust; /* the worst of its runs */
	VECTOR(double) values;
	unsigned last_run;

	double step; /* the least that a value can change by; or 0 */

	/* Where perf printed only the mean of its repeats, with a spread; else a count of 0. */
	struct summary printed;
};

/* Set `arena` and `label`, and zero the rest. */
struct side {
	struct arena *arena;
	const char *label;
	const char *cores, *host; /* NULL where not known */
	const char *target;	  /* of the first run */
	bool has_other_targets;
	bool has_spreads; /* perf printed a +- for some event */
	unsigned runs;
	unsigned printed_runs; /* behind perf's means; else 0 */
	VECTOR(struct quantity) quantities;
	struct names index;
	string_list notes;
};

/* Takes the results of one run. It copies what it keeps. */
int side_add_run(struct side *side, const struct results *results, struct pmustat_diag *diag);

unsigned side_run_count(const struct side *side);

/* The quantity of this side that `other`, from another side, stands for; or NULL. */
const struct quantity *side_match(const struct side *side, const struct quantity *other);

struct summary quantity_summary(const struct quantity *quantity);

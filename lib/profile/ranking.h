/*
 * A profile by function, line, file, object or thread. A row's count is its share of an event's
 * samples times the event's counted total. The evaluator takes those counts as it takes any others,
 * so the metrics, errata and core types are the same as in `stat`.
 */
#pragma once

#include "eval/evaluator.h"
#include "profile/labels.h"

/* The frames of a measurement, added up. Empty when zeroed. */
struct profile_totals {
	struct count *counts; /* for each member */
	uint64_t *core_type_ns;
	struct frame frame; /* its times and notes */
	unsigned runs;
};

void totals_add(struct arena *arena, struct profile_totals *totals,
		const struct measurement *measurement, const struct frame *frame);

struct ranked_row {
	const char *name; /* the full label where another row has the brief one */
	struct row_label label;
	int location;		 /* one that lies in it; NONE for a thread */
	const char *caller;	 /* with stacks, the function that most of it was reached from */
	double weight;		 /* of the lead event */
	size_t index;		 /* among the ranking's sites */
	struct samples *samples; /* of each member */
};

struct ranking {
	struct arena *arena;
	struct profile *profile;
	struct measurement measurement; /* has a site for each row */
	struct evaluator *evaluator;
	const struct results *results;

	size_t lead;			/* the event that orders the rows */
	int *event_of_member;		/* NONE where an earlier group has the same counter */
	double *member_scale;		/* from a member's weights to counts */
	VECTOR(struct ranked_row) rows; /* the largest first */
	struct samples *member_samples;
};

struct ranking *ranking_new(const struct measurement *measurement,
			    const struct profile_totals *totals, enum scope_kind kind);
void ranking_cleanup(struct ranking **ranking); /* accepts NULL */

static inline const struct event *lead_event(const struct ranking *ranking)
{
	return &ranking->measurement.selection->events.items[ranking->lead];
}

static inline bool is_lead_member(const struct ranking *ranking, int member)
{
	return ranking->event_of_member[member] == (int)ranking->lead;
}

/* An event's samples in a row, or in all where `row` is NULL. */
struct samples ranking_samples(const struct ranking *ranking, const struct ranked_row *row,
			       size_t event);

/* Samples of unequal weight say less than their number. */
static inline double effective_count(struct samples samples)
{
	return samples.squares > 0 ? samples.weight * samples.weight / samples.squares : 0;
}

/* A value's 95% interval, which covers the luck of sampling and nothing else. */
struct estimate {
	double low, high;
	uint64_t samples; /* these two are for events */
	double share;	  /* of the event's total, from 0 to 1 */
};

struct estimated_rows {
	struct rows rows;
	struct estimate *events, *metrics;
};

struct estimated_rows *estimated_rows_new(struct arena *arena, const struct ranking *ranking);

/* Fills `out` for a row, or for the total where `row` is NULL. */
void ranking_estimate(const struct ranking *ranking, const struct ranked_row *row,
		      struct estimated_rows *out);

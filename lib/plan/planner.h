/* The planner's working state, and its stages in the order in which they run. */
#pragma once

#include "plan/fit.h"
#include "plan/sets.h"

struct candidate_member {
	int counter;
	struct seat seat; /* with no way where it needs no counter, or the rules are not known */
};

/* A group in the making. */
struct candidate_group {
	VECTOR(struct candidate_member) members;
	const char *reason;
	bool pinned, exclusive;
	bool stuck; /* by the rules it cannot run */
	double share;
	int pass;
};

static inline bool is_pinned_or_exclusive(const struct counter *counter)
{
	return counter->encoding.pinned || counter->encoding.exclusive;
}

/* `candidate` may be NULL. */
static inline bool stays_alone(const struct candidate_group *candidate)
{
	return candidate && (candidate->pinned || candidate->exclusive);
}

/* The counters of one PMU, core type and cgroup. All the software PMUs count as one. */
struct partition {
	const struct counter *first;
	VECTOR(int) counters; /* by item */
	struct rules rules;
	struct need *needs; /* by item; NULL where the rules are not known */
	int anchor;	    /* an item, or NONE */
	set_list metrics;
	VECTOR(struct candidate_group) candidates;
};

/* Where a counter stands. */
struct position {
	int partition, item; /* NONE for an unsupported counter */
	int candidate;	     /* the group that the user put it in, or NONE */
};

struct planner {
	struct arena *arena;   /* the plan's */
	struct arena *scratch; /* freed when the plan is made */
	const struct selection *selection;
	const struct plan_options *options;
	struct pmustat_diag *diag;
	struct plan *plan;
	VECTOR(struct partition) partitions;
	struct position *positions; /* by counter */
};

void make_partitions(struct planner *planner);
int keep_written_groups(struct planner *planner);
void group_software(struct planner *planner, struct partition *partition);
void group_unknown(struct planner *planner, struct partition *partition);
void group_packed(struct planner *planner, struct partition *partition);
void schedule_candidates(struct planner *planner);

/* Appends an empty candidate, which stays where it is until the next one. */
struct candidate_group *add_candidate(struct planner *planner, struct partition *partition,
				      const char *reason);
void add_member(struct planner *planner, struct candidate_group *candidate, int counter,
		const struct seat *seat);

/* Whether these hold all the counters of some veto. */
bool is_vetoed(const struct planner *planner, const int *counters, size_t count);
const char *counter_name(const struct planner *planner, int counter);

/* The group that the user put an item in, or NULL. */
const struct candidate_group *written_candidate(const struct planner *planner,
						const struct partition *partition, int item);

/*
 * The items of a metric that are ours to group: none where one of the user's groups has them all,
 * and never those that are pinned or exclusive.
 */
struct set metric_items(struct planner *planner, const struct partition *partition,
			const struct set *metric);

/* Why these ascending items are together: the metrics that they give. */
const char *name_metrics(struct planner *planner, const set_list *metrics, const int *items,
			 size_t count, const char *otherwise);
void note_split(struct planner *planner, const struct partition *partition, const struct set *set);

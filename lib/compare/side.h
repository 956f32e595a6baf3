/* One side of a comparison: for each time, event and metric, its value in every run. */
#pragma once

#include "base/names.h"
#include "compare/statistics.h"
#include "eval/time_use.h"
#include "profile/changes.h"

enum quantity_kind {
	QUANTITY_TIME,
	QUANTITY_EVENT,
	QUANTITY_METRIC
};

typedef VECTOR(double) value_list;

struct quantity {
	enum quantity_kind kind;
	const char *name, *unit;
	const char *id;	       /* its kind, scope and name, by which sides are matched */
	const char *event_key; /* what an event counts, such as "cycles"; else NULL */
	const char *key_id;    /* the same as `id`, but by `event_key`; or NULL */
	const char *modifiers; /* that narrow the count, or a metric's inputs; "" for none */
	const char *cgroup;    /* its own, from -G; or NULL */
	enum scope_kind scope_kind;
	const char *scope;
	bool is_of_time; /* in the group Time */
	bool is_unseen;	 /* as event_is_unasked_and_unseen says */
	bool is_simulated;
	bool is_repeatable; /* simulated, and with no threads whose order could change it */
	bool is_category;   /* at level 1 of the top-down tree */
	enum trust trust;   /* the worst of its runs */
	const char *doubt;  /* why it is suspect, in the first run where it was */
	struct possible_range range;
	double step; /* the least that a value can change by; or 0 */

	value_list values;
	unsigned last_run;

	/* Where perf printed only the mean of its repeats, with a spread; else a count of 0. */
	struct summary printed;

	/* For a metric; see jackknife.h. */
	value_list inputs; /* of its formula, run after run, in the current measurement */
	value_list pseudo_values;
	size_t earlier_runs; /* the values that come from earlier measurements */
};

/* Set `arena` and `label`, and zero the rest. */
struct side {
	struct arena *arena;
	const char *label;   /* its name, or else its file or command */
	const char *command; /* with --run */
	struct simulation simulation;
	struct profile_digest profile;
	struct time_use time;		   /* summed over its runs */
	const char *cores, *host, *kernel; /* NULL where not known */
	uint64_t started_s;		   /* of the first run, or 0 */
	const char *target;		   /* of the first run */
	bool has_other_targets;
	bool has_spreads;   /* perf printed a +- for some event */
	bool was_cut_short; /* some run, by a limit on the count */
	bool was_cut_off;   /* the recording */
	unsigned runs;
	unsigned printed_runs; /* behind perf's means; else 0 */
	unsigned good_runs, failed_runs;
	int failed_status; /* the exit status of the last run that failed */
	VECTOR(struct quantity) quantities;
	struct names index;
	string_list notes;
};

/*
 * Takes the results of one run, and copies what it keeps. As in a report, a run that failed is a
 * sample only while there is no other.
 */
void side_add_run(struct side *side, const struct results *run, int exit_status);
void side_add_failure(struct side *side, int exit_status); /* of a run that was not measured */

/*
 * Takes the means of the current measurement's runs, which give each metric the value that a report
 * shows. More runs of it may follow, until side_end_measurement.
 */
void side_add_means(struct side *side, const struct results *means);
/* The measurement's profile must have been named. */
void side_take_profile(struct side *side, const struct measurement *measurement,
		       const struct profile_totals *totals, enum scope_kind kind);
void side_end_measurement(struct side *side);

unsigned side_run_count(const struct side *side);

/* Whether its runs do not stand for the command's whole work, and why; or NULL. */
bool side_is_flawed(const struct side *side);
const char *side_flaw(struct arena *arena, const struct side *side);

/* Why a row of this side has only one sample, and how to get more. */
const char *side_one_sample_advice(const struct side *side);

/* The quantity of this side that `other`, from another side, stands for; or NULL. */
const struct quantity *side_match(const struct side *side, const struct quantity *other);

struct summary quantity_summary(const struct quantity *quantity);
bool quantity_is_zero(const struct quantity *quantity); /* in every run */

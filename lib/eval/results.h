/*
 * The values of events and metrics, with how far each can be trusted. The rows of the total and of
 * each core type come with the results. Those of any other scope (a CPU, a thread, a function) are
 * evaluated on demand into the caller's memory, so that 10,000 scopes need the room of one.
 */
#pragma once

#include "model/measurement.h"
#include "model/notes.h"

enum count_status {
	STATUS_COUNTED,
	STATUS_NOT_COUNTED,
	STATUS_NOT_SUPPORTED
};

const char *status_name(enum count_status status);

struct scope {
	enum scope_kind kind;
	const char *name;   /* "total", "cortex-a53", "CPU0", or the cgroup's */
	const char *cgroup; /* or NULL */
	int core_type;	    /* where all of it is on one type; else NONE */
	unsigned cpu_count;
	struct cpus cpus; /* those of them whose numbers are known */
	bool is_touched;  /* by the last frame */
};

/* Any double in a row is NaN where it does not exist or is not known. */
struct event_row {
	bool present; /* false where the event has no row in this scope */
	bool partial; /* the value leaves some of the work out, and a note says which */
	bool has_raw, has_times;
	enum count_status status;
	enum trust trust;
	enum origin origin;
	note_set reasons;
	double value; /* in the event's unit; over repeats, the mean */
	double running_pct;
	double spread_pct;  /* perf's +-: the standard error over repeats, as a share of the mean */
	double covered_pct; /* where only some core types count it: their share of its time */
	uint64_t raw, enabled_ns, running_ns;
	const char *pmu_name; /* NULL where it has none, or adds up several */
	int group;	      /* the first that counts it, or NONE */
};

struct metric_row {
	bool present, partial, over_threshold;
	enum trust trust;
	enum origin origin; /* the least direct of its inputs' */
	note_set reasons;
	double value; /* in the metric's unit */
	double spread_pct;
	double running_pct; /* the lowest of its inputs' */
	double covered_pct;
	double other_value; /* by the variant's `other_formula` */
	int variant;	    /* the one that gave the value, or NONE */
	int culprit;	    /* the event that makes it unavailable, or NONE */
	int identity;	    /* the one that it breaks, or NONE */
};

/* One scope's rows, in the order of the selection's events and metrics. */
struct rows {
	const struct results *results;
	const struct measured_selection *selection;
	const struct scope *scope;
	struct event_row *events;
	struct metric_row *metrics;
};

struct results {
	const struct measurement *measurement;
	double time;	 /* the end of the interval in seconds; NaN for a whole run */
	unsigned runs;	 /* that the means are over */
	bool unfinished; /* the counts end before the work did */
	double elapsed, elapsed_error, user, system; /* seconds; the error is the standard error */
	const double *run_elapsed;		     /* of each of `runs`, for --table */
	const double *core_type_share; /* of the time, from 0 to 1; NULL unless they are mixed */
	string_list notes;	       /* for a whole run: the selection's, plan's and frames' */

	/* The total comes first, then each core type where they are mixed, then the breakdown. */
	const struct scope *scopes;
	size_t scope_count, first_of_breakdown;
	const struct rows *rows; /* of the scopes before the breakdown: rows[0] is the total's */

	struct evaluator *evaluator;
};

/*
 * The next scope that may have rows, or scope_count. perf lists only the threads that ran in an
 * interval, and so does this.
 */
size_t results_next_scope(const struct results *results, size_t scope);

#define results_for_each_scope(scope, results)                   \
	for (size_t scope = 0; (scope) < (results)->scope_count; \
	     (scope) = results_next_scope(results, scope))

/* Room for any one scope's rows, in any results of the measurement. */
struct rows *rows_new(struct arena *arena, const struct measurement *measurement);

/* A scope's rows: in `room`, unless they came with the results. It allocates nothing. */
const struct rows *results_rows(const struct results *results, size_t scope, struct rows *room);

/* For each scope, the calls, wall time and threads of its regions. The total's name is NULL. */
struct site *results_region_sums(struct arena *arena, const struct results *results);

/* A default event that only the kernel causes, counted in user mode. One note covers them all. */
static inline bool event_is_unasked_and_unseen(const struct rows *rows, size_t event)
{
	return rows->selection->events.items[event].optional &&
	       rows->events[event].reasons & NOTE_BIT(NOTE_KERNEL_UNSEEN);
}

/* How many runs the values are the means of. A series that was cut short has fewer than -r. */
static inline unsigned results_mean_of(const struct results *results)
{
	return results->runs == 1 && results->measurement->holds_means
		       ? results->measurement->repeats
		       : results->runs;
}

/* How many decimals show a metric's value: two, or more where it is small. */
int metric_decimals(double value);

/* Calls `take` with each reason and remark of a row. */
void event_row_notes(const struct rows *rows, size_t event, note_taker *take, void *context);
void metric_row_notes(const struct rows *rows, size_t metric, note_taker *take, void *context);

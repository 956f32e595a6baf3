/* Event and metric values for each scope, with how far each can be trusted. */
#pragma once

#include "model/measurement.h"

enum count_status {
	STATUS_COUNTED,
	STATUS_NOT_COUNTED,
	STATUS_NOT_SUPPORTED
};
enum trust {
	TRUST_EXACT,
	TRUST_ESTIMATED,
	TRUST_SUSPECT,
	TRUST_UNAVAILABLE
}; /* best first */

const char *status_name(enum count_status status);
const char *trust_name(enum trust trust);

struct scope {
	enum scope_kind kind;
	const char *name;   /* "total", "cortex-a53", "CPU0", or the cgroup's */
	const char *cgroup; /* or NULL */
	int core_type;	    /* where all of it is on one type; else NONE */
	unsigned cpu_count;
};

/* Any double here is NaN where it does not exist or is not known. */
struct event_row {
	bool present; /* false where the event has no row in this scope */
	enum count_status status;
	enum trust trust;
	uint32_t reasons; /* for event_row_notes */
	double value;	  /* in the event's unit; over repeats, the mean */
	double running_pct;
	double spread_pct;  /* over repeats: the standard error as a share of the mean, as perf's +-
			     */
	double covered_pct; /* where only some core types count it: their share of its time */
	bool has_raw, has_times;
	uint64_t raw, enabled_ns, running_ns;
	const char *pmu_name; /* NULL where it has none, or adds up several */
	int group;	      /* the first that counts it, or NONE */
};

struct metric_row {
	bool present;
	enum trust trust;
	uint32_t reasons; /* for metric_row_notes */
	double value;	  /* in the metric's unit */
	double spread_pct;
	double running_pct; /* the lowest of its inputs' */
	double covered_pct;
	double other_value; /* by the variant's `other_formula` */
	int variant;	    /* the one that gave the value, or NONE */
	int culprit;	    /* the event that makes it unavailable, or NONE */
	int identity;	    /* the one that it breaks, or NONE */
	bool over_threshold;
};

struct results {
	const struct measurement *measurement;
	double time;   /* the end of the interval in seconds; NaN for a whole run */
	unsigned runs; /* that the means are over */
	double elapsed, elapsed_error, user, system; /* seconds; the error is the standard error */
	const double *run_elapsed;		     /* of each of `runs`, for --table */

	/* The total comes first, then each core type where they are mixed, then the breakdown. */
	const struct scope *scopes;
	size_t scope_count;
	const double *core_type_share; /* of the time, from 0 to 1; NULL unless they are mixed */

	struct event_row *events;
	struct metric_row *metrics;
	string_list notes; /* for a whole run: the selection's, the plan's and the frames' */
};

/* How many runs the values are the means of. A series that was cut short has fewer than -r. */
static inline unsigned results_mean_of(const struct results *results)
{
	return results->runs == 1 && results->measurement->holds_means
		       ? results->measurement->repeats
		       : results->runs;
}

static inline struct event_row *results_event(const struct results *results, size_t scope,
					      size_t event)
{
	return &results->events[scope * results->measurement->selection->events.count + event];
}

static inline struct metric_row *results_metric(const struct results *results, size_t scope,
						size_t metric)
{
	return &results->metrics[scope * results->measurement->selection->metrics.count + metric];
}

/* How well it was counted, whether or not it could happen in the modes that were counted. */
enum trust event_row_counting_trust(const struct event_row *row);

/* Calls `take` with each reason and remark of a row. The text lasts only for the call. */
typedef void note_taker(void *context, const char *text);
void event_row_notes(const struct results *results, size_t scope, size_t event, note_taker *take,
		     void *context);
void metric_row_notes(const struct results *results, size_t scope, size_t metric, note_taker *take,
		      void *context);

/* Only those of a row's notes that make it suspect. */
void event_row_alarms(const struct results *results, size_t scope, size_t event, note_taker *take,
		      void *context);
void metric_row_alarms(const struct results *results, size_t scope, size_t metric, note_taker *take,
		       void *context);

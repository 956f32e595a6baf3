/* Fills one scope's rows from one ledger. */
#pragma once

#include <math.h>

#include "eval/binding.h"
#include "eval/ledger.h"
#include "eval/scopes.h"

/* What computing rows needs. The arrays are scratch space. */
struct workbench {
	const struct measurement *measurement;
	const struct measured_selection *selection;
	const struct measured_plan *plan;
	const struct bindings *bindings;
	const struct scopes *scopes;
	const struct ledger *ledger;
	size_t scope; /* the one in hand */
	struct rows *rows;
	bool runs_differ; /* the passes of --rerun disagree on their anchor */
	double *inputs, *nodes;
	struct formula_sources *sources;
	double *estimates;    /* for each event, in the scope in hand */
	int *chosen_variants; /* for each core type */
	int *seen_groups;     /* for each core type, and one for no type */
	double *shares;	      /* for each core type, in the scope in hand */
	double *run_shares;   /* the same for the total; NULL unless they are mixed */
};

/* A sum of tallies on its way to a row. */
struct amount {
	struct tally sum; /* the estimate and times are means over trials */
	note_set reasons;
	unsigned sources;
	double largest_gap; /* the share of its time that a member did not run */
	bool has_pass;
	int pass;
};

enum {
	ANY_CORE_TYPE = -2
};

/* Starts a new row: the groups that its amounts come from are compared until the next call. */
void amounts_begin(const struct workbench *bench);

/*
 * Adds an event's counters of one core type (NONE for those of no type, or ANY_CORE_TYPE).
 * `members` has the member for each of its counters.
 */
void amount_add_event(const struct workbench *bench, const struct event *event, const int *members,
		      int core_type, struct amount *amount);
void amount_note_pass(const struct workbench *bench, struct amount *amount, int pass);
enum count_status amount_status(const struct amount *amount);

/* For a clock's part on some core types, which perf's output gives only roughly. */
note_set time_split_reasons(const struct workbench *bench, const struct event *clock, double share);
static inline const struct measured_counter *counters_of(const struct measured_selection *selection,
							 const struct event *event)
{
	return &selection->counters.items[event->first_counter];
}

bool is_unsupported(const struct measured_selection *selection, const struct event *event);

/* Whether the event has counters for some core types, but none that works on this one. */
bool lacks_core_type(const struct measured_selection *selection, const struct event *event,
		     int core_type);
bool is_defined_differently(const struct measured_selection *selection, const struct event *event);

/* Comes before a scope's rows. A core type's share of its time is NaN where that is not known. */
void find_core_type_shares(const struct workbench *bench);

static inline bool scope_visits(const struct workbench *bench, int core_type)
{
	int only = bench->rows->scope->core_type;

	return only == NONE ? bench->shares[core_type] != 0 : only == core_type;
}

void fill_event_rows(const struct workbench *bench);
void check_event_rows(const struct workbench *bench);
void fill_metric_rows(const struct workbench *bench);

/* Checks the ranges, identities and thresholds of a scope's metrics, and sets their trust. */
void judge_metric_rows(const struct workbench *bench);

/* A total that covers only some core types cannot be set against the others. */
static inline bool joins_identities(const struct rows *rows, size_t metric)
{
	const struct metric_row *row = &rows->metrics[metric];

	return row->present && !isnan(row->value) &&
	       (rows->scope->core_type != NONE || !(row->reasons & NOTE_BIT(NOTE_SOME_CORE_TYPES)));
}

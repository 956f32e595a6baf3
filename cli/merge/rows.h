/* A job as rows, for the formats that programs read. */
#pragma once

#include "merge/job.h"

struct job_row {
	const char *name, *unit, *cgroup;
	double value;
	enum trust trust;
	const struct event_row *counted; /* NULL for a metric */
	size_t rank_count;		 /* of the ranks that have a value for it */
	const char *scope_kind, *scope;

	/* Both are NULL in the total over several cohorts. */
	const struct cohort *cohort;
	const struct variation *variation;
	size_t index; /* among the cohort's events or metrics */
};

typedef void row_taker(void *context, const struct job_row *row);

void job_event_rows(const struct job *job, row_taker *take, void *context);
void job_metric_rows(const struct job *job, row_taker *take, void *context);
void job_row_notes(const struct job_row *row, note_taker *take, void *context);

/* The numbers of the ranks with the least and the greatest value, or NONE. */
int lowest_rank(const struct job *job, const struct variation *variation);
int highest_rank(const struct job *job, const struct variation *variation);

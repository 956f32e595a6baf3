/* The report of `report --merge`. */
#pragma once

#include "merge/job.h"
#include "stream/view.h"

void merge_write_page(const struct job *job, const struct presentation *options, struct sink *sink);
void merge_write_rows(const struct job *job, const struct presentation *options, struct sink *sink);

/* How an event or a metric, numbered as one list, differs among a cohort's ranks. */
static inline const struct variation *cohort_variation(const struct cohort *cohort, size_t row)
{
	size_t events = cohort->measurement.selection->events.count;

	return row < events ? &cohort->events[row] : &cohort->metrics[row - events];
}

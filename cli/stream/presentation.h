/* The options that shape a report of counts. */
#pragma once

#include "shared_options.h"

struct presentation {
	enum format format;
	const char *separator; /* -x */
	bool perf_json;	       /* -j */
	bool metric_only, no_big_num, table;
	bool summary;	     /* the totals follow the intervals, in the layouts of perf */
	bool no_csv_summary; /* -x: without the word "summary" before them */
	bool interval_clear;
	bool topdown, explain, verbose;
	unsigned topdown_level; /* --td-level, or 0 */
};

struct option_set presentation_option_set(struct presentation *presentation);

/* After parsing: refuses what conflicts, and sets `format` for -x and -j, and the tree's depth. */
int presentation_validate(struct presentation *presentation, struct pmustat_diag *diag);

static inline bool is_perf_layout(const struct presentation *presentation)
{
	return presentation->format == FORMAT_PERF_CSV || presentation->format == FORMAT_PERF_JSON;
}

/* Turns frames into a report. `stat` and `report` both go through it, so they print the same. */
#pragma once

#include "model/measurement.h"
#include "shared_options.h"

struct presentation {
	enum format format;
	const char *separator; /* -x */
	bool perf_json;	       /* -j */
	bool metric_only, no_big_num, table;
	bool summary;	     /* the totals follow the intervals, in the layouts of perf */
	bool no_csv_summary; /* -x: without the word "summary" before them */
	bool interval_clear;
	bool topdown, explain;
	unsigned topdown_level; /* --td-level, or 0 */
};

/* What the report holds and how it looks: --topdown, -x, --metric-only and the like. */
struct option_set presentation_option_set(struct presentation *presentation);

/* After parsing: refuses what conflicts, and sets `format` for -x and -j, and the top-down depth.
 */
int presentation_validate(struct presentation *presentation, struct pmustat_diag *diag);

struct presenter;

/* `destination` names `fd` in messages. Nothing is written before the first frame. */
int presenter_new(const struct presentation *presentation, int fd, const char *destination,
		  struct presenter **out, struct pmustat_diag *diag);
void presenter_free(struct presenter *presenter); /* accepts NULL */
void presenter_cleanup(struct presenter **presenter);

/* By default each interval goes out at once, in one write. This gathers them, for saved counts. */
void presenter_batch_writes(struct presenter *presenter);

/* A report holds one or more measurements: begin, frames, end for each; then finish. */
int presenter_begin(struct presenter *presenter, const struct measurement *measurement,
		    struct pmustat_diag *diag);
int presenter_frame(struct presenter *presenter, const struct frame *frame,
		    struct pmustat_diag *diag);
int presenter_end(struct presenter *presenter, struct pmustat_diag *diag);
int presenter_finish(struct presenter *presenter, struct pmustat_diag *diag);

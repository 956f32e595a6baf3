/* Counts through perf_event_open: the main source, unless a caller names another. */
#pragma once

#include "source/perf_event/counting.h"
#include "source/source.h"

/* Its `context`, which may be NULL. */
struct perf_event_context {
	const struct kernel *kernel; /* NULL for Linux itself */

	open_tracer *trace; /* may be NULL */
};

extern const struct source_ops perf_event_source;

/* For another source that opens perf events too. `context` may be NULL. */
struct counting_options perf_event_options(const struct source_options *options,
					   const struct perf_event_context *context);

/* The groups that a started source has open, for a thread that reads its own. */
struct counting *perf_event_counting(const struct source *source);

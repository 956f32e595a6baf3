/* Reads what perf stat printed, as measurements and their frames. */
#pragma once

#include "record/lines.h"
#include "record/source.h"

struct perf_reader;

struct perf_reader *perf_reader_new(struct lines *lines, const struct source_options *options);
void perf_reader_free(struct perf_reader *reader); /* accepts NULL */

/* As source_next_layout and source_next_frame. */
int perf_reader_next_layout(struct perf_reader *reader, const struct layout **layout,
			    struct pmustat_diag *diag);
int perf_reader_next_frame(struct perf_reader *reader, struct frame *frame,
			   struct pmustat_diag *diag);

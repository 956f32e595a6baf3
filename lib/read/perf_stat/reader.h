/* Reads what perf stat printed, as measurements and their frames. */
#pragma once

#include "read/lines.h"
#include "read/reader.h"

struct perf_reader;

struct perf_reader *perf_reader_new(struct lines *lines, const struct reader_options *options);
void perf_reader_free(struct perf_reader *reader); /* accepts NULL */

/* As source_next_layout and reader_next_frame. */
int perf_reader_next_measurement(struct perf_reader *reader, const struct measurement **measurement,
				 struct pmustat_diag *diag);
int perf_reader_next_frame(struct perf_reader *reader, struct frame *frame,
			   struct pmustat_diag *diag);

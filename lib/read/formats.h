/* The kinds of file that hold counts. Each operation is as reader.h describes it. */
#pragma once

#include "read/lines.h"
#include "read/reader.h"

struct reader_ops {
	void *(*open)(struct lines *lines, const struct reader_options *options);
	void (*close)(void *state);

	/* Called only once the last measurement has no more frames. */
	int (*next_measurement)(void *state, const struct measurement **measurement,
				struct pmustat_diag *diag);
	int (*next_frame)(void *state, struct frame *frame, struct pmustat_diag *diag);
};

extern const struct reader_ops recording_reader, perf_stat_reader;
bool recording_was_cut_off(const void *state);

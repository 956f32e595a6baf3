/* Writes a recording (docs/recordings.md): a header line, then a line for each frame. */
#pragma once

#include "base/output_file.h"
#include "model/measurement.h"

struct recorder;

/* The file is private, and replaces only another recording, once the first frame is there. */
int recorder_open(struct output_options options, struct recorder **out, struct pmustat_diag *diag);

/* Each frame goes out in one write, after the header and any sites that are new. */
int recorder_add(struct recorder *recorder, const struct measurement *measurement,
		 const struct frame *frame, struct pmustat_diag *diag);

/* Marks the recording as whole, with the workload's exit status (NONE for no workload). */
int recorder_finish(struct recorder *recorder, const struct measurement *measurement,
		    int exit_status, struct pmustat_diag *diag);
/* Marks one measurement as whole, so that the next frame starts another. */
int recorder_end_measurement(struct recorder *recorder, const struct measurement *measurement,
			     int exit_status, struct pmustat_diag *diag);

void recorder_close(struct recorder *recorder); /* accepts NULL */

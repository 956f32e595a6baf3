/* The report and the recording. Where one fails it says so, and the other goes on. */
#pragma once

#include <time.h>

#include "record/recorder.h"
#include "stat/stat_options.h"

struct outputs {
	const struct stat_options *options;
	const struct measurement *measurement;
	struct presenter *presenter; /* NULL with -q, and after it has failed */
	struct recorder *recorder;
	struct arena *arena;
	struct profile_totals totals; /* a profile's report needs no presenter */
	struct output_file report;
	time_t started;
	bool has_report, in_measurement, has_recording;
	bool failed;
};

/* Call outputs_close afterwards, whatever this gives. */
int outputs_open(struct arena *arena, const struct stat_options *options,
		 const struct measurement *measurement, struct outputs *outputs,
		 struct pmustat_diag *diag);

/* Gives false once all that was asked for has failed. */
bool outputs_add(struct outputs *outputs, const struct frame *frame);

/* Whether each run is reported alone, as perf does for -r 0. */
bool outputs_report_each_run(const struct outputs *outputs);
void outputs_end_run(struct outputs *outputs);
bool outputs_are_lost(const struct outputs *outputs);

/* Completes both. Gives false where anything was lost. */
bool outputs_close(struct outputs *outputs, int exit_status);

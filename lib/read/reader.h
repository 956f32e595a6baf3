/* Saved counts as a stream of frames: a recording of ours, or whatever perf stat printed. */
#pragma once

#include "metrics/resolve.h"
#include "model/measurement.h"

struct reader;

/*
 * Spares the recordings of one job from compiling the same metrics again. It serves readers that
 * have the same options and are read one after the other.
 */
struct setup_cache;
struct setup_cache *setup_cache_new(void);
void setup_cache_free(struct setup_cache *cache); /* accepts NULL */

struct reader_options {
	struct platform_options platform;
	struct request request; /* -M and --topdown; else a recording keeps its metrics */
	char decimal_mark;	/* '.' or ',' where the user gave it; else 0 */
	bool machine_wide;	/* the user says that perf had -a */
	bool no_scale;		/* the user says that perf had --no-scale */
	bool joins_runs;	/* all runs with the same events are one thing, as for `compare` */
	bool advise;		/* work out what would give more metrics from perf's output */
	struct setup_cache *cache; /* may be NULL */
};

/* "-" is standard input. The options must outlive the reader. */
int reader_open(const char *path, const struct reader_options *options, struct reader **out,
		struct pmustat_diag *diag);
void reader_close(struct reader *reader); /* accepts NULL */
void reader_cleanup(struct reader **reader);

/*
 * Moves to the next measurement in the file, the first included; single runs of one command are one
 * measurement. The measurement lasts until the next call. Gives 1, 0 at the end, or -errno.
 */
int reader_next_measurement(struct reader *reader, const struct measurement **measurement,
			    struct pmustat_diag *diag);

/* Gives 1, 0 at the end of this measurement, or -errno. The frame lasts until the next call. */
int reader_next_frame(struct reader *reader, struct frame *frame, struct pmustat_diag *diag);

bool reader_is_recording(const struct reader *reader);
bool reader_was_cut_off(const struct reader *reader); /* a recording that has no closing line */
double reader_progress(const struct reader *reader);  /* from 0 to 1; NaN for a pipe */

/* Saved counts as a stream of frames: a recording of ours, or whatever perf stat printed. */
#pragma once

#include "eval/readings.h"
#include "resolve/resolve.h"

struct source;

/*
 * Spares the recordings of one job from compiling the same metrics again. It serves sources that
 * have the same options and are read one after the other.
 */
struct setup_cache;
struct setup_cache *setup_cache_new(void);
void setup_cache_free(struct setup_cache *cache); /* accepts NULL */

struct source_options {
	struct platform_options platform;
	struct request
		request;   /* -M and --topdown; with neither, a recording keeps its own metrics */
	char decimal_mark; /* '.' or ',' where the user settled it; else 0 */
	bool machine_wide; /* the user says that perf had -a */
	bool advise;	   /* note the events that would give more metrics from perf's output */
	struct setup_cache *cache; /* may be NULL */
};

/* "-" is standard input. The options must outlive the source. */
int source_open(const char *path, const struct source_options *options, struct source **out,
		struct pmustat_diag *diag);
void source_close(struct source *source); /* accepts NULL */
void source_cleanup(struct source **source);

/*
 * Moves to the next measurement in the file, the first included; runs with the same events are one
 * measurement. The layout lasts until the next call. Gives 1, 0 at the end, or -errno.
 */
int source_next_layout(struct source *source, const struct layout **layout,
		       struct pmustat_diag *diag);

/* Gives 1, 0 at the end of this measurement, or -errno. The frame lasts until the next call. */
int source_next_frame(struct source *source, struct frame *frame, struct pmustat_diag *diag);

bool source_is_recording(const struct source *source);
bool source_was_cut_off(const struct source *source); /* a recording that has no closing line */
double source_progress(const struct source *source);  /* from 0 to 1; NaN for a pipe */

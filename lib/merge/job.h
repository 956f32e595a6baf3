/* The recordings of an MPI job's ranks, added up. */
#pragma once

#include "base/names.h"
#include "eval/evaluator.h"
#include "read/reader.h"

struct rank {
	int number; /* NONE where no launcher gave one */
	const char *file, *host;
	bool cut_off;
};

struct outlier {
	size_t rank; /* indices such as this are into the job's `ranks` */
	double value;
};

/* One event or metric across the ranks that have a value for it. */
struct variation {
	size_t count; /* of those ranks; with none, the figures are NaN */
	double min, mean, max;
	size_t min_rank, max_rank;
	VECTOR(struct outlier) outliers; /* the farthest first */
};

/* The ranks that counted the same events in the same way, on one CPU model and revision. */
struct cohort {
	const char *name; /* "neoverse-n2-r0p0" */
	VECTOR(size_t) ranks;
	const struct results *results;	    /* of their summed counts */
	struct variation *events, *metrics; /* parallel to the selection's */

	struct measurement measurement;
	struct site site;
	struct evaluator *evaluator;
	VECTOR(double) values; /* for each rank: its events, then its metrics */
};

/* An event over all the cohorts that have it. */
struct job_event {
	const struct event *event;
	struct event_row row;
	size_t rank_count; /* of the ranks that counted it */
	const struct cohort *last_cohort;
};

struct rank_range {
	int first, last;
};

/* What the reports of some ranks say of their whole run. */
struct rank_note {
	const char *text;
	size_t first_rank, rank_count;
};

/* What tells the ranks of one job from those of another. */
struct rank_origin {
	const char *file, *job, *host, *program, *title;
	double start, end; /* seconds since 1970, or NaN */
	bool is_precise;   /* to the millisecond; else to the second */
};

/* CPUs of one host that a recording counted whole. */
struct cpu_claim {
	const char *file;
	struct cpus cpus; /* empty for all */
	int earlier;	  /* the last claim on that host, or NONE */
};

struct job {
	VECTOR(struct rank) ranks;
	VECTOR(struct cohort *) cohorts;
	VECTOR(struct job_event) events;
	int expected_ranks; /* as the launcher said, or NONE */
	VECTOR(struct rank_range) missing;
	string_list empty_files; /* cut off before their first readings */
	double longest_elapsed;	 /* in seconds */
	const char *target;
	string_list notes;

	struct arena *arena;
	struct reader_options options;
	VECTOR(struct count) counts;
	VECTOR(struct rank_note) rank_notes;
	bool has_more_rank_notes;
	struct names paths;
	VECTOR(struct cpu_claim) claims;
	struct names last_claims; /* by host */
	struct rank_origin first;
	const char *sized_by; /* the file that gave `expected_ranks` */
};

/* The options are copied, but what they point to must outlive the job, as must each path. */
struct job *job_new(const struct reader_options *options);
void job_free(struct job *job); /* accepts NULL */
void job_cleanup(struct job **job);

int job_add_file(struct job *job, const char *path, struct pmustat_diag *diag);

/* After the last file: fills in the results, variations, totals, missing ranks and notes. */
int job_finish(struct job *job, struct pmustat_diag *diag);

/* "rank 3 on node7", or the file's name for a recording that has no rank. */
void job_put_rank(const struct job *job, size_t index, struct buffer *text);

/*
 * libpmustat counts CPU events in named regions of a program, and turns them into metrics.
 *
 * A call that can fail returns 0 or a negative errno. Every call accepts NULL for its object, so a
 * program that cannot count runs on unchanged. See libpmustat(3).
 */
#ifndef PMUSTAT_H
#define PMUSTAT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct pmustat;		/* a set of events and metrics, and the regions that they are counted in */
struct pmustat_results; /* the values at one moment */
struct pmustat_row;	/* one event or metric in one region */
struct pmustat_diag;	/* why a call failed; always optional */

/* Set `size`, and zero what you do not use: later versions add members at the end. */
struct pmustat_options {
	size_t size;	     /* sizeof(struct pmustat_options) */
	const char *events;  /* as for `pmustat stat -e`; with no metrics either, the default set */
	const char *metrics; /* as for -M */
	const char *catalog; /* as for --catalog */
	size_t flags;	     /* any of those below */
};

enum {
	/* Read counters with system calls alone, which is slower but safe from SIGILL. */
	PMUSTAT_NO_USER_READS = 1 << 0,
	/* A region counts every thread of the process, as is right around a parallel block. */
	PMUSTAT_WHOLE_PROCESS = 1 << 1
};

enum pmustat_trust {
	PMUSTAT_EXACT,	    /* counted all the time */
	PMUSTAT_ESTIMATED,  /* scaled up from part of the time */
	PMUSTAT_SUSPECT,    /* impossible, or built on counts that hardly ran */
	PMUSTAT_UNAVAILABLE /* there is no value */
};

/* On failure it sets `*out` to NULL. */
int pmustat_open(const struct pmustat_options *options, struct pmustat **out,
		 struct pmustat_diag *diag);
void pmustat_close(struct pmustat *stat);

/* Any thread may call these at any time. A region ends in the thread where it began. */
int pmustat_begin(struct pmustat *stat, const char *region);
int pmustat_end(struct pmustat *stat, const char *region);

/* Both take in every region that has ended so far, in all threads. */
int pmustat_read(struct pmustat *stat, struct pmustat_results **out, struct pmustat_diag *diag);
int pmustat_record(struct pmustat *stat, const char *path, struct pmustat_diag *diag);

/* Rows and their strings last until the results are freed. NULL where there is no such entry. */
const struct pmustat_row *pmustat_results_row(const struct pmustat_results *results, size_t index);
const struct pmustat_row *pmustat_results_find(const struct pmustat_results *results,
					       const char *region, const char *name);
const char *pmustat_results_note(const struct pmustat_results *results, size_t index);
double
pmustat_results_cpu_outside(const struct pmustat_results *results); /* seconds, in no region */
void pmustat_results_free(struct pmustat_results *results);

const char *pmustat_row_region(const struct pmustat_row *row); /* "outer/inner"; "" for the total */
const char *pmustat_row_name(const struct pmustat_row *row);
const char *pmustat_row_unit(const struct pmustat_row *row);
double pmustat_row_value(const struct pmustat_row *row); /* NaN where unavailable */
enum pmustat_trust pmustat_row_trust(const struct pmustat_row *row);
const char *pmustat_row_note(const struct pmustat_row *row, size_t index);
uint64_t pmustat_row_calls(const struct pmustat_row *row);   /* how often its region ended */
uint64_t pmustat_row_threads(const struct pmustat_row *row); /* how many have been in its region */
double
pmustat_row_wall_time(const struct pmustat_row *row); /* seconds in its region, over all calls */
int pmustat_row_is_metric(const struct pmustat_row *row);

const char *pmustat_trust_name(enum pmustat_trust trust);

int pmustat_diag_new(struct pmustat_diag **out);
void pmustat_diag_free(struct pmustat_diag *diag);
const char *pmustat_diag_cause(const struct pmustat_diag *diag);
const char *pmustat_diag_remedy(const struct pmustat_diag *diag);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif

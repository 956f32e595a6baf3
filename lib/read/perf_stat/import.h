/* The measurement that a block of perf's output implies, and how later blocks fit it. */
#pragma once

#include "base/interned.h"
#include "plan/plan.h"
#include "read/perf_stat/blocks.h"
#include "read/reader.h"

/* -x cuts shares down to whole percents, so each may be this much too low. */
#define SHARE_STEP 0.01

/* An event as perf listed it. One that is in three groups is listed three times. */
struct printed_event {
	struct printed_row first; /* its first row */
	const char *cgroup;
	size_t nth; /* of the listings of this event and cgroup */

	const char *name; /* for the report */
	struct name_parts parts;
	bool is_clock;
	enum divisor divisor;		 /* of which of perf's figures it is that */
	const struct relation *relation; /* the last that was found to hold of it */
	bool everywhere; /* a core's or the kernel's event, which every CPU counts */
	int core_pmu;	 /* its place in `core_pmus` where those are several; else NONE */

	int event, member;   /* the member is NONE for duration_time and its like */
	struct total *total; /* over PMUs, to which it adds; or NULL */
	int total_member;    /* or NONE */
	bool part_only;	     /* no metric may use it, as it is one PMU's part of a whole */
	bool may_be_away;    /* it counts on one core type, which its task may have left */
	double run_sum;	     /* of this run's intervals, to know their summary by */
};
typedef VECTOR(struct printed_event *) listing_list;

struct total {
	const char *name;
	listing_list parts;
	struct total *next; /* that of the same name in a later group, or NULL */
};

/* Where a row of the block belongs. */
struct row_place {
	int listing, site;
	int next_part;	  /* the next row of the same total and site, or NONE */
	int next_divisor; /* a site's first row heads a chain of those that figures divide by */
	bool first_part;
	bool is_vouched_for, is_accused; /* by a figure */
};

/* A hash table's entry, whose key is its first three members. Equal names are one pointer. */
struct row_key {
	const void *name, *cgroup;
	size_t number;
	int value;
};
typedef INTERNED(struct row_key) row_key_table;

struct import {
	const struct printed_block *block; /* which changes as the file is read */
	const struct catalog *catalog;	   /* the built-in one */
	const struct reader_options *options;

	struct arena *arena;
	struct measurement measurement;
	struct selection selection;
	struct plan plan;
	struct platform *platform;
	string_list machines; /* that the names fit, where none was given */

	VECTOR(struct printed_event) listings;
	string_list core_pmus;
	int *core_types;     /* for each of `core_pmus` where those are several */
	size_t whole_events; /* those that metrics may use, which come first */
	const struct printed_row *last_whole_row; /* in the plan so far, that ran all the time */
	bool cgroups_are_sites, has_elapsed, has_noted_gaps;
	bool named_by_pmus;  /* the CPU was told from its PMUs, and not from its events */
	bool follows_tasks;  /* so that time on another core type looks like multiplexing */
	bool lacks_shares;   /* of the core types, which a task's counts should have */
	bool shows_last_run; /* of several, so that the spreads belong to other values */
	unsigned intervals;  /* of this run, so far */

	row_key_table listing_keys;	 /* parallel to the listings */
	row_key_table site_keys;	 /* parallel to the sites; a value is the first row there */
	VECTOR(struct row_place) places; /* parallel to the block's rows */
	VECTOR(bool) has_counted;	 /* for each site: it has had an event that is everywhere */
	bool has_every_listing;
	VECTOR(struct count) gaps; /* one for each event that lacks a CPU that others have */

	struct count *counts;
	size_t count_capacity;
	uint64_t *core_type_ns;
	double *type_shares;
};

/* import.c. Runs the stages below on a measurement's first block. Release it in any case. */
int import_build(struct import *import, const struct printed_block *block,
		 const struct catalog *catalog, const struct reader_options *options,
		 struct pmustat_diag *diag);
void import_release(struct import *import);

/* listings.c. Learns the listings and sites of the first block. */
int import_list(struct import *import, struct pmustat_diag *diag);

/* Places the rows of a block. Gives false where it has an event that is not listed. */
bool import_place(struct import *import);

/* events.c. Makes the events, counters and totals, without their keys. */
int import_make_events(struct import *import, struct pmustat_diag *diag);

/* circumstances.c. Whose work was counted, and whether the paste may have been cut. */
void import_infer_circumstances(struct import *import);

/* machines.c. Fills `machines`, or leaves it empty where the names say nothing. */
void import_guess_machines(struct import *import);

/* Why a metric has no value where the machines that fit disagree on it. */
extern const char ambiguous_cpu[];

/* Says which CPU was taken, and which metrics wait for --machine. */
void import_note_cpu(struct import *import, const struct selection *resolved);

/* metrics.c. Identifies the CPU, then the events' keys and the metrics. */
int import_make_metrics(struct import *import, struct pmustat_diag *diag);

/* missing.c. Notes the events that would have given more metrics. */
void import_note_missing(struct import *import, struct selection *resolved);

/* printed_metrics.c. The figures that perf showed without their counts. */
bool import_has_printed_tree(const struct import *import);
void import_add_printed_metrics(struct import *import);

/* groups.c. Works out which events were counted together, and makes the plan. */
void import_make_plan(struct import *import);

/* inquiry.c. Fills measurement.printed: what holds on every CPU that fits, and what to ask for. */
void import_try_machines(struct import *import, const struct selection *resolved);
void import_make_perf_command(struct import *import);

/* self_check.c. These and the next are for a block that has been placed. */
void import_check_means(struct import *import);
void import_check_figures(struct import *import);

/* counts.c. Fills the counts and times of a frame. */
void import_counts(struct import *import, struct frame *frame);

double row_clock_ns(const struct printed_row *row);

static inline bool import_is_mixed(const struct import *import)
{
	return import->core_pmus.count > 1;
}

static inline struct printed_event *listing_of(const struct import *import, int row)
{
	return &import->listings.items[import->places.items[row].listing];
}

static inline int first_row_at_site(const struct import *import, int row)
{
	return import->site_keys.items[import->places.items[row].site].value;
}

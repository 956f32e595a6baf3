/* The layout that a block of perf's output implies, and how later blocks fit it. */
#pragma once

#include "plan/plan.h"
#include "read/perf_stat/blocks.h"
#include "read/perf_stat/pairs.h"
#include "read/reader.h"

/* -x cuts shares down to whole percents, so each may be this much too low. */
#define SHARE_STEP 0.01

/* An event as perf listed it. One that is in three groups is listed three times. */
struct printed_event {
	struct printed_row first; /* its first row */
	const char *cgroup;
	int next_twin;

	const char *name;		    /* for the report */
	const char *pmu, *base, *modifiers; /* of its name; the PMU may be NULL */
	bool has_terms, pmu_in_brackets, is_clock;
	enum divisor divisor;		 /* of which of perf's figures it is that */
	const struct relation *relation; /* the last that was found to hold of it */
	bool everywhere; /* a core's or the kernel's event, which every CPU counts */
	int core_pmu;	 /* its place in `core_pmus` where those are several; else NONE */

	int event, member;	 /* the member is NONE for duration_time and its like */
	int total, total_member; /* where it adds to a total over PMUs; else NONE */
	bool part_only;		 /* no metric may use it, as it is one PMU's part of a whole */
	bool may_be_away;	 /* it counts on one core type, which its task may have left */
	double run_sum;		 /* of this run's intervals, to know their summary by */
};

/* Where a row of the current block belongs. */
struct row_place {
	const char *event, *scope, *cgroup;
	int listing, site;
	int next_part; /* the next row of the same total and site, or NONE */
	bool first_part;
	bool is_vouched_for, is_accused; /* by a figure, in the block in hand */
	int next_divisor; /* the next row of the same kind at the same site, or NONE */
};

struct import {
	struct arena *arena;
	struct measurement measurement;
	struct selection selection;
	struct plan plan;
	struct platform *platform;
	string_list machines;	       /* that the names fit, where none was given */
	const struct catalog *catalog; /* the built-in one */

	VECTOR(struct printed_event) listings;
	string_list core_pmus;
	int *core_types; /* for each of `core_pmus` where those are several */
	const struct printed_row
		*last_whole_row; /* while the plan is made: one that ran all the time */
	size_t total_count;
	bool cgroups_are_sites, has_elapsed, has_noted_gaps;
	bool named_by_pmus;  /* the CPU was told from its PMUs, and not from its events */
	bool follows_tasks;  /* so that time on another core type looks like multiplexing */
	bool lacks_shares;   /* of the core types, which a task's counts should have */
	bool shows_last_run; /* of several, so that the spreads belong to other values */
	bool is_unscaled;    /* perf ran with --no-scale */
	bool waits_for_cpu;  /* the top-down tree has no values until the CPU or its revision is
				named */
	unsigned intervals;  /* of this run, so far */

	VECTOR(struct row_place) places;
	size_t listings_placed;
	VECTOR(struct count) gaps; /* one for each event that lacks a CPU that others have */
	struct pairs site_index, listing_index, visits;

	struct count *counts;
	size_t count_capacity;
	uint64_t *core_type_ns;
	double *type_shares;
};

/* import.c. Runs the stages below on a measurement's first block. Release it even where this fails.
 */
int import_build(struct import *import, const struct printed_block *block,
		 const struct catalog *catalog, const struct reader_options *options,
		 struct pmustat_diag *diag);
void import_release(struct import *import);

/* listings.c. Learns the listings and sites of a measurement's first block. */
int import_list(struct import *import, const struct printed_block *block,
		struct pmustat_diag *diag);

/* Places the rows. Gives false where the block has an event that is not listed. */
bool import_place(struct import *import, const struct printed_block *block);

/* events.c. Makes the events, counters and totals, without their keys. */
int import_make_events(struct import *import, struct pmustat_diag *diag);

/* circumstances.c. Each may add a note. */
void import_infer_target(struct import *import, const struct printed_block *block,
			 bool machine_wide);
void import_check_ending(struct import *import, const struct printed_block *block);
/* self_check.c. Both are for the block that was last placed. */
void import_check_means(struct import *import, const struct printed_block *block);
void import_check_figures(struct import *import, const struct printed_block *block);

/* printed_metrics.c. The figures that perf showed without their counts. */
bool import_has_printed_tree(const struct import *import);
void import_add_printed_metrics(struct import *import);

/* inquiry.c. Fills measurement.printed: what holds on every CPU that fits, and what to ask for. */
void import_inquire(struct import *import, const struct printed_block *block,
		    const struct reader_options *options);

/* groups.c. Works out which events were counted together, and makes the plan. */
void import_make_plan(struct import *import);

/* machines.c. The values of --machine that the names fit; none where they say nothing. */
void import_guess_machines(struct import *import, string_list *machines);

/* Why a metric has no value where the machines that fit disagree on it. */
extern const char ambiguous_cpu[];

/* Says which CPU was taken, and which metrics wait for --machine. */
void import_note_cpu(struct import *import, const string_list *machines,
		     const struct selection *resolved);

/* metrics.c. Identifies the CPU, then the events' keys and the metrics. */
int import_make_metrics(struct import *import, const struct reader_options *options,
			struct pmustat_diag *diag);

/* missing.c. Notes the events that would have given more metrics. */
void note_missing_events(struct arena *arena, struct platform *platform,
			 struct selection *selection);

/* counts.c. Fills the counts and times of a frame from the block that was last placed. */
void import_counts(struct import *import, const struct printed_block *block, struct frame *frame);

double row_clock_ns(const struct printed_row *row);

static inline bool import_is_mixed(const struct import *import)
{
	return import->core_pmus.count > 1;
}

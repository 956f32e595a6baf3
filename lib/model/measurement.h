/*
 * What every source of counts and every reader of saved ones delivers: one measurement, which says
 * what was counted where, and then frames, which hold the counts of an interval or a run.
 */
#pragma once

#include "model/selection.h"
#include "model/target.h"

/* Counters of one core type, hardware PMU and cgroup, which run together or not at all. */
struct group {
	int first_member, member_count; /* the first is the leader */
	const char *pmu_name;
	int core_type;	       /* NONE for a group with no core PMU event */
	int pass;	       /* with --rerun, the one run that it counts in; else NONE for all */
	double expected_share; /* of the time, 0 to 1; NaN where the counters are not known */
	const char *reason;    /* why these are together, for `plan` */
};
typedef VECTOR(struct group) group_list;

/* One member of one group. A counter has a member in each group that needs it. */
struct measured_member {
	int counter, group;
	const char *placement;	      /* "PMC5", "cycle counter", or NULL */
	const struct member *planned; /* opaque, as a counter's `resolved` is */
};

/* Which counters were counted together. */
struct measured_plan {
	group_list groups;
	VECTOR(struct measured_member) members;
	unsigned lower_bound; /* no plan has fewer groups */
	unsigned passes;      /* 1, or the runs that --rerun needs */
	int anchor;	      /* the event that every pass counts, to compare the runs; or NONE */
	string_list notes;
};

/* A place where groups are open: a thread, a CPU, a cgroup on a CPU. */
struct site {
	const char *scope;  /* its row in the breakdown, as perf labels it: "CPU0", "sh-12" */
	const char *cgroup; /* or NULL */
	int cpu;	    /* or NONE */
	unsigned cpu_count; /* for a row that perf had already added up; else 0 */
	bool nested;	    /* another site counts the same work, so totals leave this one out */

	/* Of a region. The time is summed over its calls. */
	uint64_t calls, wall_ns;
	unsigned thread_count;
};

/* What simulated counts depend on, beside the program. Each is NULL where it is not known. */
struct simulation {
	const char *tool; /* with its version; NULL where the counts are not simulated */
	const char *caches, *libc, *cpu_features;
	string_list environment; /* the names of the variables that the command got */
	bool has_threads;	 /* whose order may differ from run to run */
};

/* What a reader of perf's output can add, since that names neither its CPU nor its version. */
struct printed_source {
	bool is_perfs;
	bool may_be_last_run;	  /* its means may be the last run's counts, as in perf 6.1 */
	const char *cause;	  /* the bottleneck on every CPU that fits, or NULL */
	const char *finding;	  /* the same in words */
	string_list machines;	  /* the values of --machine that would give a top-down tree */
	const char *perf_command; /* whose output would tell more; or NULL */
};

/* Constant once it is made, but for its sites, and the two things that a run finds out. */
struct measurement {
	const struct measured_selection *selection;
	const struct measured_plan *plan;
	enum scope_kind breakdown; /* SCOPE_TOTAL for none; SCOPE_CGROUP only if it is alone */
	VECTOR(struct site) sites; /* may grow from one frame to the next */

	struct target target;
	const char *title;  /* the target in words, only to be shown: "ls -l", "system wide" */
	const char *host;   /* or NULL */
	const char *job;    /* the launcher's name for the MPI job, or NULL */
	const char *kernel; /* its release, or NULL */
	uint64_t started_s, started_ms; /* since 1970, or 0. The first release kept seconds */
	int rank, rank_count;		/* in an MPI job; else NONE */
	unsigned merged_ranks;		/* whose counts and elapsed times this adds up; else 0 */
	literal_list literals;		/* filled only for a recording */
	uint64_t interval_ns; /* 0 where there are no intervals, or their length is not known */
	bool core_wide;
	bool has_intervals;
	bool no_scale;		     /* --no-scale */
	bool regions_cover_process;  /* each counts all threads, not only the one that is in it */
	unsigned repeats;	     /* -r, or the runs behind perf's means; else 1 */
	bool holds_means;	     /* a frame is perf's mean of `repeats` runs, not one run */
	double elapsed_spread_pct;   /* perf's +- on the mean time of its repeats; else 0 */
	uint64_t outside_regions_ns; /* the CPU time of the process that fell in no region */
	const char *side;	     /* its name in a comparison, or NULL */
	struct simulation simulation;
	struct printed_source printed;
	struct profile *profile; /* where in the code the counts fell, or NULL */
	bool is_profile;	 /* the profile is its point, not a by-product */
	bool is_sandboxed;	 /* perf events were refused, and not by perf_event_paranoid */
};

static inline const struct event *measurement_event_of(const struct measurement *measurement,
						       int member)
{
	const struct measured_selection *selection = measurement->selection;

	return &selection->events
			.items[selection->counters
				       .items[measurement->plan->members.items[member].counter]
				       .event];
}

/* They stay below 1 << 24: the evaluator has the bits from there on. */
enum count_flag {
	COUNT_ESTIMATE = 1 << 0, /* `estimate` and `share` hold what perf printed, already scaled */
	COUNT_NO_RAW = 1 << 1,	 /* `raw` is not known */
	COUNT_NO_TIMES = 1 << 2, /* nor are the two times */
	COUNT_NOT_COUNTED = 1 << 3, /* perf printed <not counted> */
	COUNT_NOT_SUPPORTED = 1 << 4,
	COUNT_UNSCALED = 1 << 5, /* perf's scaling on mixed cores is undone: an estimate */
	COUNT_SPREAD = 1 << 6,	 /* `spread` holds perf's +- percentage */
	COUNT_ROUNDED = 1 << 7,	 /* a spreadsheet cut it down to a few digits */
	/* Counting was off all the time, which is not a count of 0. */
	COUNT_DISABLED = 1 << 8,
	COUNT_INCOMPLETE = 1 << 9, /* work went uncounted that its times do not show */
	/* perf's share does not tell multiplexing from time on another core type. */
	COUNT_MAYBE_AWAY = 1 << 10,
	COUNT_POLLED = 1 << 11,	     /* from looking at the threads now and then */
	COUNT_LOWER_BOUND = 1 << 12, /* the same, where what the polls missed can only add to it */
	COUNT_LAGGING = 1 << 13, /* a top-down fraction that could not be started afresh for long */
	COUNT_CONTRADICTED = 1 << 14, /* by a figure or a run time that perf printed beside it */
	COUNT_LAST_RUN = 1 << 15,     /* perf printed it in place of the mean */
};

/*
 * What one member counted at one site since the last frame. On mixed cores `enabled_ns` is the time
 * spent on the member's own core type, so running_ns < enabled_ns always means real multiplexing.
 */
struct count {
	uint32_t member, site;
	uint64_t raw, enabled_ns, running_ns;
	uint32_t flags;
	float spread;
	double estimate; /* a count: before the event's scale */
	double share;	 /* of the time that it ran, from 0 to 1 */
};

#define TIME_UNKNOWN UINT64_MAX

/* One interval, or one whole run. */
struct frame {
	unsigned run;	     /* from 0; it rises with each repeat */
	unsigned pass;	     /* from 0, within a run of --rerun */
	uint64_t end_ns;     /* since the run began. This and the next three may be TIME_UNKNOWN */
	uint64_t elapsed_ns; /* of this frame: its duration_time */
	uint64_t user_ns, system_ns;
	int exit_status; /* on the last frame of a run whose command failed; else 0 or NONE */
	bool partial; /* what came after the last interval that was shown: it adds to totals only */
	bool unfinished; /* the work went on, but was counted no more: the totals are partial */
	bool cut_short; /* the command would have gone on, but the user had set a limit on the count
			 */
	const struct count *counts;
	size_t length;
	const uint64_t *core_type_ns; /* the time on each core type; NULL unless they are mixed */
	string_list notes;	      /* what happened meanwhile, such as a CPU going offline */
};

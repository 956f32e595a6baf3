/* What counting, a recording and perf's output all deliver: one measurement, then frames. */
#pragma once

#include "plan/plan.h"

enum scope_kind {
	SCOPE_TOTAL,
	SCOPE_CORE_TYPE,
	SCOPE_CPU,
	SCOPE_CORE,
	SCOPE_DIE,
	SCOPE_SOCKET,
	SCOPE_NODE,
	SCOPE_CLUSTER,
	SCOPE_CACHE,
	SCOPE_THREAD,
	SCOPE_CGROUP,
	SCOPE_REGION,
};

const char *scope_kind_name(enum scope_kind kind); /* "total", "core-type", "cpu" … */

/* A place where groups are open: a thread, a CPU, a cgroup on a CPU. */
struct site {
	const char *scope;  /* its row in the breakdown, as perf labels it: "CPU0", "S0-D0-C1",
			       "sh-12" */
	const char *cgroup; /* or NULL */
	int cpu;	    /* or NONE */
	unsigned cpu_count; /* for a row that perf had already added up; else 0 */
	bool nested;	    /* another site counts the same work, so totals leave this one out */
};

struct measurement {
	const struct selection *selection;
	const struct plan *plan;
	enum scope_kind
		breakdown; /* SCOPE_TOTAL for none; SCOPE_CGROUP only where there is no other */
	VECTOR(struct site) sites; /* may grow from one frame to the next */

	const char *target;    /* as in perf's title: "ls -l", "system wide" */
	string_list command;   /* the workload's words, where they are known */
	const char *host;      /* or NULL */
	int rank, rank_count;  /* in an MPI job; else NONE */
	literal_list literals; /* filled only for a recording */
	bool core_wide;
	uint64_t interval_ns; /* 0 where there are no intervals, or their length is not known */
	bool has_intervals;
	unsigned repeats;	   /* -r, or the runs behind perf's means; else 1 */
	bool holds_means;	   /* a frame is perf's mean of `repeats` runs, not one run */
	double elapsed_spread_pct; /* perf's +- on the mean time of its repeats; else 0 */
	bool no_scale;		   /* --no-scale */
};

/* What a target's title says: that -a was given, and that -a or -C was. It may be NULL. */
bool title_is_machine(const char *title);
bool title_is_cpus(const char *title);

enum count_flag {
	COUNT_ESTIMATE = 1 << 0, /* `estimate` and `share` hold what perf printed, already scaled */
	COUNT_NO_RAW = 1 << 1,	 /* `raw` is not known */
	COUNT_NO_TIMES = 1 << 2, /* nor are the two times */
	COUNT_NOT_COUNTED = 1 << 3, /* perf printed <not counted> */
	COUNT_NOT_SUPPORTED = 1 << 4,
	COUNT_UNSCALED =
		1 << 5, /* a mixed core's count with perf's scaling undone: an estimate at best */
	COUNT_SPREAD = 1 << 6,	/* `spread` holds perf's +- percentage */
	COUNT_ROUNDED = 1 << 7, /* a spreadsheet cut it down to a few digits */
	/* Counting was off all the time, which is not a count of 0. */
	COUNT_DISABLED = 1 << 8,
	COUNT_INCOMPLETE = 1 << 9, /* work went uncounted that its times do not show */
	/* perf's share does not tell multiplexing from time on another core type. */
	COUNT_MAYBE_AWAY = 1 << 10,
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
	unsigned run;	 /* from 0; it rises with each repeat */
	unsigned pass;	 /* from 0, within a run of --rerun */
	uint64_t end_ns; /* since the run began; TIME_UNKNOWN where not known, as for the next three
			  */
	uint64_t elapsed_ns; /* of this frame: its duration_time */
	uint64_t user_ns, system_ns;
	bool partial; /* what came after the last interval that was shown: it adds to totals only */
	const struct count *counts;
	size_t length;
	const uint64_t
		*core_type_ns; /* the time spent on each core type; NULL unless they are mixed */
	string_list notes;     /* what happened meanwhile, such as a CPU going offline */
};

/* Settles a plan with the kernel, opens it on a target and reads it. */
#pragma once

#include "count/kernel.h"
#include "eval/readings.h"
#include "resolve/platform.h"

typedef VECTOR(pid_t) pid_list;

/* With none of the first four, the target is the task given to count_open. */
struct target {
	bool all_cpus;	     /* -a */
	struct cpus cpus;    /* -C */
	pid_list processes;  /* -p */
	pid_list threads;    /* -t */
	string_list cgroups; /* --for-each-cgroup: paths or patterns; every group opens in each */
	bool no_inherit;
	enum scope_kind breakdown;
};

struct count_options {
	const struct kernel *kernel;
	struct platform *platform;
	struct target target;
	struct plan_options plan;

	/* Inside a user's program: leave its limits alone, and prepare for reads in user space. */
	bool in_library;

	/* For -v: sees each attempt to open, with its descriptor or -errno. May be NULL. */
	void (*trace)(void *context, const char *event, const struct perf_event_attr *attr,
		      pid_t pid, int cpu, int result);
	void *trace_context;
};

/*
 * Plans, and gives the kernel the last word before any workload starts. It marks the counters that
 * the kernel lacks as `unsupported`, falls back to user-only counting where it must, plans again
 * around counters that others hold, and notes each of these. A refusal names its cause and remedy.
 * It fills the selection, plan and breakdown of a zeroed layout.
 */
int count_prepare(struct arena *arena, const struct count_options *options,
		  struct selection *selection, struct layout *layout, struct pmustat_diag *diag);

/* Explains SAMPLE_INCOMPLETE on a task's counts. */
#define STRAY_NOTE "some work ran on a CPU that came online after counting began: start again"

struct count;

struct count_run {
	pid_t task;	    /* the workload, held before its exec; 0 for the calling thread */
	bool start_on_exec; /* else nothing counts before count_enable */
	unsigned run, pass;
	bool may_pause; /* counting starts late, or is switched, while the tasks run */
};

/*
 * Opens the groups of one pass, and adds their sites to the layout; a later run uses the same
 * sites. It raises the soft descriptor limit where it must.
 */
int count_open(struct arena *arena, const struct count_options *options, struct layout *layout,
	       const struct count_run *run, struct count **out, struct pmustat_diag *diag);
void count_close(struct count *count); /* accepts NULL */
void count_cleanup(struct count **count);

/* The first count_enable after `start_on_exec` starts only the groups that no exec will start. */
int count_enable(struct count *count, struct pmustat_diag *diag);
int count_disable(struct count *count, struct pmustat_diag *diag);

/*
 * Gives what was counted since the last read, valid until the next; it allocates nothing. The
 * caller fills in the frame's four times, which start as TIME_UNKNOWN.
 */
int count_read(struct count *count, struct frame *frame, struct pmustat_diag *diag);

/*
 * What is in the way of counting here, as `info` shows it: gives 0 where a task's hardware events
 * can be counted in full, and otherwise -errno with the one real cause and its remedy.
 */
int count_diagnose(const struct kernel *kernel, struct platform *platform,
		   struct pmustat_diag *diag);

/* The same for an ordinary user of a captured machine, from its files alone. It opens nothing. */
int count_diagnose_capture(struct platform *platform, struct pmustat_diag *diag);

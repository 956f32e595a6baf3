/* Tries a plan on the kernel, opens its groups on a target and reads them. */
#pragma once

#include "plan/plan.h"
#include "platform/platform.h"
#include "source/perf_event/kernel.h"

/* For -v: sees each attempt to open, with its descriptor or -errno. */
typedef void open_tracer(const char *event, const union wide_attr *wide, pid_t pid, int cpu,
			 int result);

struct counting_options {
	const struct kernel *kernel;
	struct platform *platform;
	struct target target;
	struct plan_options plan;

	/* Inside a user's program: leave its limits alone, and prepare for reads in user space. */
	bool in_library;
	bool no_user_reads; /* there, read with system calls alone */

	open_tracer *trace; /* may be NULL */
};

static inline bool counts_own_thread(const struct counting_options *options)
{
	return options->in_library && !target_has_tasks(&options->target);
}

/*
 * Plans, and gives the kernel the last word before any workload starts. It marks the counters that
 * the kernel lacks as `unsupported`, falls back to user-only counting where it must, plans again
 * around counters that others hold, and notes each of these. A refusal names its cause and remedy.
 * It fills the selection, plan and breakdown of a zeroed measurement.
 */
int counting_prepare(struct arena *arena, const struct counting_options *options,
		     struct selection *selection, struct measurement *measurement,
		     struct pmustat_diag *diag);

/* Explains COUNT_INCOMPLETE on a task's counts. */
#define STRAY_NOTE "some work ran on a CPU that came online after counting began: start again"

struct counting;

struct counting_run {
	pid_t task;	    /* the workload, held before its exec; 0 for the calling thread */
	bool start_on_exec; /* else nothing counts before counting_enable */
	unsigned run, pass;
	bool may_pause;	     /* counting starts late, or is switched, while the tasks run */
	bool has_event_loop; /* the watches on CPUs and cgroups will be polled */
};

/*
 * Opens the groups of one pass, and adds their sites to the measurement; a later run uses the same
 * sites. It raises the soft descriptor limit where it must. Close the count even where this fails.
 */
int counting_open(struct arena *arena, const struct counting_options *options,
		  struct measurement *measurement, const struct counting_run *run,
		  struct counting **out, struct pmustat_diag *diag);
void counting_close(struct counting *counting); /* accepts NULL */

/* After `start_on_exec`, the first counting_enable starts only the groups that no exec will. */
int counting_enable(struct counting *counting, struct pmustat_diag *diag);
int counting_disable(struct counting *counting, struct pmustat_diag *diag);

/*
 * Gives what was counted since the last read, valid until the next; it allocates nothing. The
 * caller fills in the frame's four times, which start as TIME_UNKNOWN.
 */
int counting_read(struct counting *counting, struct frame *frame, struct pmustat_diag *diag);

/*
 * What is in the way of counting here, as `info` shows it: gives 0 where a task's hardware events
 * can be counted in full, and otherwise -errno with the one real cause and its remedy.
 */
int counting_diagnose(const struct kernel *kernel, struct platform *platform,
		      struct pmustat_diag *diag);

/* The same for an ordinary user of a captured machine, from its files alone. It opens nothing. */
int counting_diagnose_capture(struct platform *platform, struct pmustat_diag *diag);

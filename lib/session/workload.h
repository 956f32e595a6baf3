/* A command that we start, signal and wait for. It inherits nothing that we changed. */
#pragma once

#include <sched.h>

#include "session/supervisor.h"

enum {
	EXIT_STAT_FAILED = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

struct workload {
	/* Set these, and zero the rest. */
	struct supervisor *supervisor;
	struct arena *arena;
	const char *const *command; /* ends with NULL */
	bool discard_output;	    /* its standard output goes to /dev/null */
	string_list environment;    /* NAME=VALUE */
	bool replaces_environment;
	const cpu_set_t *affinity; /* or NULL */

	/* May be NULL. It sees each child of ours that has ended, while that is still in /proc. */
	void (*before_reaping)(void *context, pid_t child);
	void *context;

	pid_t pid; /* 0 before its start and after its end */
	int gate;
	uint64_t first_signal_ns; /* when it was first asked to end, or 0 */
	bool adopts_orphans;
	pid_list strangers; /* children of ours that do not end with it */

	/* After its end. */
	struct command_end end;
	int exec_error; /* an errno, or 0 where it started */
};

/* Forks, and holds the child before its exec until workload_release. */
int workload_start(struct workload *workload, struct pmustat_diag *diag);
void workload_release(struct workload *workload);

/* Passes on a signal, or notices the end. Gives true once the workload has ended. */
bool workload_handle(struct workload *workload, const struct wakeup *wakeup);

void workload_wait(struct workload *workload);

/* Sends SIGTERM, and SIGKILL if that is not enough. A held child ends without its exec. */
void workload_stop(struct workload *workload);

/* Call it last. Where the workload was asked to end, it ends the descendants left behind. */
void workload_end_orphans(struct workload *workload);

/* Gives -errno with the cause where the exec failed, and otherwise 0. */
int workload_check_exec(const struct workload *workload, struct pmustat_diag *diag);

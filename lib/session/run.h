/*
 * Counts one run of a command, or of a target without one, and hands over its frames. Before it:
 * supervisor_prepare, session_prepare and supervisor_open.
 */
#pragma once

#include "session/control.h"
#include "session/session.h"
#include "session/workload.h"

/* Zeroed, it counts from start to end and gives one frame. */
struct schedule {
	uint64_t delay_ns, interval_ns, timeout_ns;
	uint64_t interval_count; /* 0 for no limit */
	bool start_disabled;
	struct control *control; /* or NULL */
};

struct run_request {
	struct session *session;
	struct supervisor *supervisor;
	const char *const *command; /* ends with NULL; NULL for no command */
	bool discard_output;	    /* the command's standard output goes to /dev/null */
	const cpu_set_t *affinity;  /* the command's; NULL leaves it ours */
	struct schedule schedule;
	unsigned run, pass; /* a plan for --rerun needs a call for each of its passes */

	/* The frame lasts for the call. Giving false ends the count, but not the command. */
	bool (*take_frame)(void *context, const struct frame *frame);
	void (*announce)(void *context, bool enabled); /* for a delay and control; may be NULL */
	void *context;
};

/*
 * Leaves no child running. The status is the command's as a shell gives it, and 126 or 127 with an
 * error where it could not start; after any other error it is 125. Afterwards the supervisor's
 * `stop_signal` says whether the user wants no more runs.
 */
int run_once(const struct run_request *request, int *exit_status, struct pmustat_diag *diag);

/* Runs an uncounted shell command for `option`, such as "--pre". Its failure is an error. */
int run_hook(struct supervisor *supervisor, const char *option, const char *script,
	     struct pmustat_diag *diag);

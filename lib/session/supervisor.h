/* Waits for signals, deadlines and descriptors, and remembers what a child must get back. */
#pragma once

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "source/source.h"

/* A child that cannot exec queues this to its parent, with the errno as the value. */
#define EXEC_FAILURE_SIGNAL SIGRTMIN

enum {
	SUPERVISOR_FD_COUNT = 2
};

struct supervisor {
	int signal_fd, timer_fd;
	int stop_signal;  /* the first signal that asked us to stop, or 0 */
	bool interrupted; /* by Ctrl-C */

	/* As our own parent left them. */
	sigset_t mask;
	struct sigaction child_action;
	struct rlimit descriptor_limit;
};

struct wakeup {
	int signal; /* SIGCHLD, a request to stop, a message for the workload, or 0 */
	bool from_terminal;
};

/*
 * Call this first, before anything raises the descriptor limit. From here on a write to a closed
 * pipe, or past the file size limit, fails instead of ending us.
 */
void supervisor_prepare(struct supervisor *supervisor);

/* From here on requests to stop, and messages, arrive only through supervisor_wait. */
int supervisor_open(struct supervisor *supervisor, struct pmustat_diag *diag);
void supervisor_close(struct supervisor *supervisor);

/* In a child, before its exec. */
void supervisor_restore(const struct supervisor *supervisor);

/*
 * Polls `count` entries, of which it fills in the first SUPERVISOR_FD_COUNT itself. `polled` may be
 * NULL for no others. It may wake with nothing to report.
 */
struct wakeup supervisor_wait(struct supervisor *supervisor, uint64_t deadline_ns,
			      struct pollfd *polled, size_t count);

/* Takes in any request to stop that has come since the last wait. */
bool supervisor_should_stop(struct supervisor *supervisor);

/*
 * A shell leaves its loop or script at Ctrl-C only if the command dies of it. So where `status`
 * says that Ctrl-C ended the work, this does not return, and the shell sees that same status.
 */
void supervisor_die_if_interrupted(const struct supervisor *supervisor, int status);

bool signal_is_ignored(int signal);

/* Whether it means what the workload makes of it, and so is no request to stop. */
bool signal_is_message(int signal);

/* Notices when all the tasks of -p and -t have ended. */
#pragma once

#include "model/target.h"

struct task_watch {
	const struct target *target;
	size_t ended; /* the processes first, then the threads */
	int pidfd;    /* readable when the next of them ends; NONE where it must be polled */
};

void task_watch_open(struct task_watch *watch, const struct target *target);
void task_watch_close(struct task_watch *watch);

/* `readable` says whether `pidfd` was. */
bool task_watch_is_over(struct task_watch *watch, bool readable);

/* Whether any task of -p or -t has ended. */
bool target_has_lost_task(const struct target *target);

/* What /proc says of other processes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

typedef VECTOR(pid_t) pid_list;
bool pid_list_has(const pid_list *tasks, pid_t task);

bool task_is_running(pid_t task, bool with_its_threads); /* false for a zombie */
bool task_is_busy(pid_t task); /* on a CPU, ready for one, or waiting for a disk */
bool task_ignores(pid_t task, int signal);

/* Appends our children, zombies included. Gives false where they cannot be listed. */
bool list_children(struct arena *arena, pid_list *children);

/* Appends those of any process. Gives false where the kernel does not list them. */
bool list_children_of(struct arena *arena, pid_t process, pid_list *children);

/* How often the task has left its CPU; 0 where it has gone. */
uint64_t task_switches(pid_t task);

/* A new process, or a new thread where `tid` differs from `process`. */
struct birth {
	pid_t tid, process, parent;
};
typedef VECTOR(struct birth) birth_list;

/* Finds new tasks by their ids, which the kernel hands out in turn. With none, that is one read. */
struct birth_watch {
	pid_t newest;
	pid_list unseen; /* ids that were taken, but had no task yet or any more */
	birth_list births;
};
struct birth_watch birth_watch_begin(void);

/* The tasks that were born since the last call and are still there, parents first. */
const birth_list *birth_watch_next(struct arena *arena, struct birth_watch *watch);

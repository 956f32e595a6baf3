/* The processes of -p and those that they start from now on, as /proc shows them. */
#pragma once

#include <sys/resource.h>

#include "base/processes.h"

/* The times are in clock ticks. */
struct account {
	int64_t user, system, faults;
};

struct process_tree {
	struct arena *arena;
	struct birth_watch births;
	pid_list processes; /* parents first */
	size_t root_count;
	pid_list strangers;	 /* children that the roots had before: their work is not ours */
	bool strangers_mixed_in; /* one has ended, so its parent's account of children holds its
				    work */
	struct account start, own_start; /* of the roots, with and without their children */
	int64_t most_ticks;
	struct rusage usage; /* since the start: the most that has been seen */
};

void process_tree_begin(struct process_tree *tree, struct arena *arena, const pid_list *roots);

/* Takes in new children, and brings `usage` up to date. It has the times and the page faults. */
void process_tree_update(struct process_tree *tree);

/* The processes of -p and those that they start from now on, as /proc shows them. */
#pragma once

#include <sys/resource.h>

#include "base/processes.h"

/* What passed through read, write and their like. */
struct io_bytes {
	int64_t read, written;
};

/* Reads such a file as /proc/self/io. Gives its length, or 0. */
size_t io_bytes_read(const char *path, struct io_bytes *out);

/* The times are in clock ticks. */
struct account {
	int64_t user, system, faults;
	struct io_bytes bytes;
	long peak_kb; /* of the largest process */
};

struct process_tree {
	struct arena *arena;
	struct birth_watch births;
	pid_list processes; /* parents first */
	size_t root_count;
	pid_list strangers;	 /* children that the roots had before: their work is not ours */
	bool strangers_mixed_in; /* one has ended, and its work is in its parent's account */
	struct account start, own_start; /* of the roots, with and without their children */
	int64_t most_ticks;
	struct rusage usage; /* since the start: the most that has been seen */
	bool in_detail;	     /* it has the peak memory too, and `bytes` is kept */
	struct io_bytes bytes;
};

void process_tree_begin(struct process_tree *tree, struct arena *arena, const pid_list *roots,
			bool in_detail);

/* Takes in new children, and brings `usage` up to date. It has the times and the page faults. */
void process_tree_update(struct process_tree *tree);

/*
 * Whether the dumps add up to the work of all the processes. A fork copies its parent's counts, and
 * an exec throws them away. A dump just before each makes the sum right, but Callgrind finds those
 * moments by the C library's function names, which a static program may lack.
 */
#pragma once

#include "base/interned.h"
#include "source/valgrind/dump.h"

/* For --dump-before. Ends with NULL. */
extern const char *const lineage_functions[];

struct traced_process {
	int pid;
	uint64_t first_block; /* the earliest that a dump went on from; 0 where none did */
	bool has_ended;
};

/* Set the arena, and zero the rest. */
struct lineage {
	struct arena *arena;
	INTERNED(struct traced_process) processes;
	INTERNED(uint64_t) fork_blocks;
	unsigned started_programs; /* by Valgrind's log, which the caller reads */
	unsigned dumped_programs, forks, inner_forks, spawns;
	bool has_threads;
};

void lineage_add(struct lineage *lineage, const struct dump *dump);
bool lineage_has_ended(const struct lineage *lineage, int pid);

/* Why the sum may be wrong, with the remedy; NULL where it is right. */
const char *lineage_doubt(struct lineage *lineage, int root);

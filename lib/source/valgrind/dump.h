/* One of Callgrind's output files: what a process counted since its last one. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum column {
	INSTRUCTIONS,
	DATA_READS,
	DATA_WRITES,
	FETCH_MISSES,
	READ_MISSES,
	WRITE_MISSES,
	LAST_FETCH_MISSES,
	LAST_READ_MISSES,
	LAST_WRITE_MISSES,
	CONDITIONALS,
	CONDITIONAL_MISSES,
	INDIRECTS,
	INDIRECT_MISSES,
	COLUMN_COUNT
};

struct costs {
	uint64_t of[COLUMN_COUNT];
};

struct dump {
	int pid;
	const char *creator;
	const char *trigger; /* the function that it came before; NULL at the end of the process */
	const char *libc;    /* its path, or NULL */
	uint64_t first_block, last_block; /* a fork goes on from its parent's, and an exec from 0 */
	struct costs total;
};

/* Gets the costs of one instruction. `object` is a path. */
typedef void cost_taker(void *context, const char *object, uint64_t address,
			const struct costs *costs);

/* `take` may be NULL. Gives false for a file that is empty or was cut off. */
bool dump_read(struct arena *arena, const char *path, cost_taker *take, void *context,
	       struct dump *out);

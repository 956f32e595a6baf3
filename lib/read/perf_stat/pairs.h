/* A hash table from pairs of pointers or indices to indices, empty when zeroed. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct pairs {
	struct pair *entries;
	size_t count, capacity;
	uint32_t age; /* so that clearing takes no time */
};

/* The index of a pair, NONE at first, valid until the next call. */
int *pairs_at(struct arena *arena, struct pairs *pairs, uintptr_t first, uintptr_t second);
void pairs_clear(struct arena *arena, struct pairs *pairs);

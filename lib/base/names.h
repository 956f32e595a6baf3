/* A hash table from names to indices, empty when zeroed. It keeps the keys by reference. */
#pragma once

#include "base/arena.h"

struct names {
	struct name_entry *entries;
	size_t count, capacity;
	bool exact_case; /* set before the first insertion; otherwise any letter case matches */
};

/* The index stored under `name`, or NONE. */
int names_find(const struct names *names, const char *name);

/* Adds or replaces an entry. */
void names_put(struct arena *arena, struct names *names, const char *name, int index);

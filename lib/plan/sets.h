/* Sets of items that belong in one group. An item is a counter's position in its partition. */
#pragma once

#include "base/arena.h"

struct set {
	int *items; /* ascending */
	size_t count, capacity;
	const struct metric *metric; /* whose inputs they are, or NULL */
	const char *constraint;
	unsigned freedom; /* how many places its most restricted item has */
	size_t order;	  /* breaks ties in sorting */
};
typedef VECTOR(struct set) set_list;

/* Copies the items, sorted and each once. */
void set_assign(struct arena *arena, struct set *set, const int *items, size_t count);

/* Whether the ascending `items` hold all of the set. */
bool set_within(const struct set *set, const int *items, size_t count);

/* Puts the hardest to place first, and drops each set that lies within another. */
void sets_reduce(struct arena *arena, set_list *sets, size_t item_count);

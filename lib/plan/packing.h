/* Covers sets with the fewest groups that fit. Effort is counted in steps, never in time. */
#pragma once

#include "plan/fit.h"
#include "plan/sets.h"

struct bin {
	size_t count;
	int items[MEMBER_LIMIT]; /* ascending */
};
typedef VECTOR(struct bin) bin_list;

struct packing {
	struct arena *arena;
	const struct rules *rules;
	const struct need *needs; /* by item */
	size_t item_count;
	set_list sets; /* each fits a group by itself */

	bin_list bins;
	size_t lower_bound;
	long steps; /* that the search under way may still take */
};

void pack_sets(struct packing *packing);

/* Keeps each wish in one bin, where that takes no more bins. */
void pack_wishes(struct packing *packing, const set_list *wishes);

void find_lower_bound(struct packing *packing);
size_t bound_by_repeats(struct packing *packing);
void improve_bins(struct packing *packing);

/*
 * Looks for the fewest bins from `enough` to `most`. Gives whether it found any, which then replace
 * packing->bins. With steps left afterwards, it has tried everything.
 */
bool search_exactly(struct packing *packing, size_t enough, size_t most);

/* Whether the bin and the set fit together. `out` gets their union, and must not be `bin`. */
bool bin_join(struct packing *packing, const struct bin *bin, const struct set *set,
	      struct bin *out);
void bin_fill(struct bin *bin, const struct set *set);
void bin_copy(struct bin *to, const struct bin *from);

/* The first bin that holds the set, or NONE. */
int bin_holding(const bin_list *bins, const struct set *set);

/*
 * Local search: empty one bin, then put its sets back among the others, pushing out whatever weighs
 * least. A set gains weight each time it has to push, so the hard ones stay and easy ones move.
 */
#include "plan/packing.h"

struct search {
	struct packing *packing;
	const struct set *sets;
	struct bin *bins;
	size_t bin_count;
	int *first; /* by bin: its sets, as a list with the heaviest first */
	int *next;  /* by set */
	long *weights;
	int *pool; /* the sets that are in no bin */
	size_t pool_count;
	uint32_t random;
};

/* Xorshift from a fixed seed: the same request takes the same path. */
static size_t random_below(struct search *search, size_t limit)
{
	search->random ^= search->random << 13;
	search->random ^= search->random >> 17;
	search->random ^= search->random << 5;
	return search->random % limit;
}

static void enlist(struct search *search, size_t bin, int set)
{
	int *link = &search->first[bin];

	while (*link != NONE && search->weights[*link] > search->weights[set])
		link = &search->next[*link];
	search->next[set] = *link;
	*link = set;
}

/* The weight that `set` would push out of the bin. It stops counting above `limit`. */
static long weigh_push(struct search *search, size_t bin, int set, long limit)
{
	struct bin pair[2];
	size_t current = 0;
	long cost = 0;

	bin_fill(&pair[0], &search->sets[set]);
	for (int other = search->first[bin]; other != NONE && cost <= limit;
	     other = search->next[other]) {
		if (bin_join(search->packing, &pair[current], &search->sets[other],
			     &pair[!current]))
			current = !current;
		else
			cost += search->weights[other];
	}
	return cost;
}

static void push_into(struct search *search, size_t bin, int set)
{
	struct bin joined;

	bin_fill(&search->bins[bin], &search->sets[set]);
	for (int *link = &search->first[bin]; *link != NONE;) {
		if (bin_join(search->packing, &search->bins[bin], &search->sets[*link], &joined)) {
			bin_copy(&search->bins[bin], &joined);
			link = &search->next[*link];
		} else {
			search->pool[search->pool_count++] = *link;
			*link = search->next[*link];
		}
	}
	enlist(search, bin, set);
}

static void place_one(struct search *search)
{
	size_t pick = random_below(search, search->pool_count);
	size_t start = random_below(search, search->bin_count), best = start;
	int set = search->pool[pick];
	long least = __LONG_MAX__;

	search->pool[pick] = search->pool[--search->pool_count];
	for (size_t i = 0; i < search->bin_count && least; i++) {
		size_t bin = (start + i) % search->bin_count;
		long cost = weigh_push(search, bin, set, least - 1);

		if (cost < least) {
			least = cost;
			best = bin;
		}
	}
	search->weights[set] += least > 0;
	push_into(search, best, set);
}

static void empty_lightest_bin(struct search *search)
{
	size_t lightest = 0;
	long least = __LONG_MAX__;

	for (size_t bin = 0; bin < search->bin_count; bin++) {
		long weight = 0;

		for (int set = search->first[bin]; set != NONE; set = search->next[set])
			weight += search->weights[set];
		if (weight <= least) {
			least = weight;
			lightest = bin;
		}
	}
	for (int set = search->first[lightest]; set != NONE; set = search->next[set])
		search->pool[search->pool_count++] = set;
	search->bin_count--;
	search->first[lightest] = search->first[search->bin_count];
	search->bins[lightest] = search->bins[search->bin_count];
}

void improve_bins(struct packing *packing)
{
	struct arena *arena = packing->arena;
	size_t set_count = packing->sets.count;
	struct search search = {
		.packing = packing,
		.sets = packing->sets.items,
		.bins = arena_array(arena, struct bin, packing->bins.count),
		.bin_count = packing->bins.count,
		.first = arena_array(arena, int, packing->bins.count),
		.next = arena_array(arena, int, set_count),
		.weights = arena_array(arena, long, set_count),
		.pool = arena_array(arena, int, set_count),
		.random = 0x9e3779b9,
	};

	for (size_t bin = 0; bin < search.bin_count; bin++) {
		search.bins[bin] = packing->bins.items[bin];
		search.first[bin] = NONE;
	}
	for (size_t set = 0; set < set_count; set++) {
		search.weights[set] = (long)search.sets[set].count;
		enlist(&search, (size_t)bin_holding(&packing->bins, &search.sets[set]), (int)set);
	}
	while (search.bin_count > packing->lower_bound) {
		empty_lightest_bin(&search);
		while (search.pool_count && packing->steps > 0)
			place_one(&search);
		if (search.pool_count)
			break;
		packing->bins.count = search.bin_count;
		memcpy(packing->bins.items, search.bins, search.bin_count * sizeof(struct bin));
	}
}

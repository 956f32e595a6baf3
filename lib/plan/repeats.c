/*
 * A third proof. Sets that share items form a cluster, and a cluster too big for one bin must
 * repeat some of them. The fewest general counters that each cluster takes add up to a bound.
 */
#include "plan/packing.h"

enum {
	CLUSTER_SETS = 16,
	CLUSTER_STEPS = 4000,
};

struct cluster_search {
	struct packing *packing;
	const bool *general; /* by item: it can use only general counters */
	const struct set *sets[CLUSTER_SETS];
	struct bin bins[CLUSTER_SETS];
	size_t set_count, bin_count, least;
};

static size_t cost_of(const bool *general, const struct bin *bin)
{
	size_t cost = 0;

	for (size_t i = 0; i < bin->count; i++)
		cost += general[bin->items[i]];
	return cost;
}

static void spread(struct cluster_search *search, size_t index, size_t cost)
{
	struct bin before, joined;

	if (cost >= search->least || search->packing->steps <= 0)
		return;
	if (index == search->set_count) {
		search->least = cost;
		return;
	}
	for (size_t i = 0, count = search->bin_count; i <= count; i++) {
		struct bin *bin = &search->bins[i];

		if (i == count)
			bin->count = 0;
		if (!bin_join(search->packing, bin, search->sets[index], &joined))
			continue;
		bin_copy(&before, bin);
		bin_copy(bin, &joined);
		search->bin_count = count + (i == count);
		spread(search, index + 1,
		       cost + cost_of(search->general, &joined) -
			       cost_of(search->general, &before));
		search->bin_count = count;
		bin_copy(bin, &before);
	}
}

static int root_of(int *parents, int item)
{
	while (parents[item] != item)
		item = parents[item] = parents[parents[item]];
	return item;
}

/* Where the cluster is too big to search, each of its items still takes a counter. */
static size_t cluster_cost(struct packing *packing, const bool *general, int *parents, int root)
{
	struct cluster_search search = { .packing = packing,
					 .general = general,
					 .least = SIZE_MAX };
	size_t distinct = 0;

	for (int item = 0; item < (int)packing->item_count; item++)
		distinct += general[item] && root_of(parents, item) == root;
	vector_for_each(set, &packing->sets) {
		if (root_of(parents, set->items[0]) != root)
			continue;
		if (search.set_count == CLUSTER_SETS)
			return distinct;
		search.sets[search.set_count++] = set;
	}
	packing->steps = CLUSTER_STEPS;
	spread(&search, 0, 0);
	return packing->steps > 0 ? search.least : distinct;
}

size_t bound_by_repeats(struct packing *packing)
{
	bool *general = arena_array(packing->arena, bool, packing->item_count);
	int *parents = arena_array(packing->arena, int, packing->item_count);
	size_t room = packing->rules->general_free, total = 0;
	uint64_t fixed = ~GENERAL_PLACES & ~packing->rules->busy;

	for (int item = 0; item < (int)packing->item_count; item++)
		parents[item] = item;
	vector_for_each(set, &packing->sets) {
		for (size_t i = 0; i < set->count; i++) {
			int item = set->items[i], root = root_of(parents, set->items[0]);

			general[item] = !(need_places(&packing->needs[item]) & fixed);
			parents[root_of(parents, item)] = root;
		}
	}
	for (int item = 0; item < (int)packing->item_count; item++)
		if (parents[item] == item)
			total += cluster_cost(packing, general, parents, item);
	return room ? (total + room - 1) / room : 0;
}

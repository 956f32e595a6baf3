/* Two proofs that no packing has fewer bins: by counting places, and by sets that all clash. */
#include "plan/packing.h"

enum {
	MASK_LIMIT = 64,
	CLIQUE_SETS = 320,
	CLIQUE_STARTS = 16,
	REPEAT_ITEMS = 256,
};

static size_t width_of(const struct need *need, uint64_t busy)
{
	for (const struct way *way = need->ways; way < need->ways + need->way_count; way++)
		if (!way->pair || (way->places & ~GENERAL_PLACES & ~busy))
			return 1;
	return 2;
}

/* The items that can go nowhere but `mask` must share its places. `uses` counts sets by item. */
static size_t count_places(const struct packing *packing, const size_t *uses, uint64_t mask)
{
	const struct rules *rules = packing->rules;
	size_t general = (size_t)__builtin_popcountll(mask & GENERAL_PLACES);
	size_t room = MIN(general, rules->general_free) +
		      (size_t)__builtin_popcountll(mask & ~GENERAL_PLACES);
	size_t wanted = 0, everywhere = 0;

	for (size_t i = 0; i < rules->pinned_count; i++)
		everywhere += !(need_places(&rules->pinned[i]) & ~rules->busy & ~mask);
	for (size_t item = 0; item < packing->item_count; item++) {
		const struct need *need = &packing->needs[item];

		if (!uses[item] || (need_places(need) & ~rules->busy & ~mask))
			continue;
		/* What is in every set is in every bin. */
		*(uses[item] == packing->sets.count ? &everywhere : &wanted) +=
			width_of(need, rules->busy);
	}
	return room > everywhere ? (wanted + room - everywhere - 1) / (room - everywhere) : 0;
}

static void raise_bound(struct packing *packing, size_t bound)
{
	packing->lower_bound = MAX(packing->lower_bound, bound);
}

static void bound_by_places(struct packing *packing)
{
	size_t *uses = arena_array(packing->arena, size_t, packing->item_count);
	uint64_t masks[MASK_LIMIT] = { packing->rules->general }, all = 0;
	size_t mask_count = 1;

	vector_for_each(set, &packing->sets)
		for (size_t i = 0; i < set->count; i++)
			uses[set->items[i]]++;
	for (size_t item = 0; item < packing->item_count; item++) {
		uint64_t mask = need_places(&packing->needs[item]) & ~packing->rules->busy;
		size_t i = 0;

		if (!uses[item])
			continue;
		all |= mask;
		while (i < mask_count && masks[i] != mask)
			i++;
		if (i == mask_count && mask_count < MASK_LIMIT)
			masks[mask_count++] = mask;
	}
	raise_bound(packing, count_places(packing, uses, all));
	for (size_t i = 0; i < mask_count; i++)
		raise_bound(packing, count_places(packing, uses, masks[i]));
}

/* Grows a clique from one set, always by the candidate that clashes with the most sets. */
static size_t grow_clique(const bool *clashes, const size_t *degrees, size_t count, size_t start)
{
	bool candidates[CLIQUE_SETS];
	size_t size = 0;

	memset(candidates, true, sizeof(candidates));
	for (size_t chosen = start; chosen < count; size++) {
		const bool *row = &clashes[chosen * count];

		chosen = count;
		for (size_t i = 0; i < count; i++) {
			candidates[i] = candidates[i] && row[i];
			if (candidates[i] && (chosen == count || degrees[i] > degrees[chosen]))
				chosen = i;
		}
	}
	return size;
}

static void bound_by_clashes(struct packing *packing)
{
	size_t count = MIN(packing->sets.count, CLIQUE_SETS);
	bool *clashes = arena_array(packing->arena, bool, count *count);
	size_t degrees[CLIQUE_SETS] = { 0 };

	for (size_t left = 0; left < count; left++) {
		struct bin bin, joined;

		bin_fill(&bin, &packing->sets.items[left]);
		for (size_t right = 0; right < left; right++) {
			if (bin_join(packing, &bin, &packing->sets.items[right], &joined))
				continue;
			clashes[left * count + right] = clashes[right * count + left] = true;
			degrees[left]++;
			degrees[right]++;
		}
	}
	for (size_t start = 0; start < count; start += count / CLIQUE_STARTS + 1)
		raise_bound(packing, grow_clique(clashes, degrees, count, start));
}

void find_lower_bound(struct packing *packing)
{
	bound_by_places(packing);
	if (packing->lower_bound < packing->bins.count)
		bound_by_clashes(packing);
	if (packing->lower_bound < packing->bins.count && packing->item_count <= REPEAT_ITEMS)
		raise_bound(packing, bound_by_repeats(packing));
}

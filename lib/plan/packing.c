#include "plan/packing.h"

#include <limits.h>

/* How hard to try, by the number of sets. */
enum {
	ALWAYS_EXACT_SETS = 12,
	EXACT_SETS = 40,
	EXACT_STEPS = 10000,
	WISH_STEPS = 2000,
	SEARCH_SETS = 2048,
	SEARCH_STEPS_PER_SET = 1000,
	SEARCH_STEPS = 250000,
	RECENT_BINS = 64, /* past SEARCH_SETS only these are tried, to keep the time linear */
};

void bin_fill(struct bin *bin, const struct set *set)
{
	bin->count = set->count;
	memcpy(bin->items, set->items, set->count * sizeof(*set->items));
}

void bin_copy(struct bin *to, const struct bin *from)
{
	to->count = from->count;
	memcpy(to->items, from->items, from->count * sizeof(*from->items));
}

bool bin_join(struct packing *packing, const struct bin *bin, const struct set *set,
	      struct bin *out)
{
	const struct need *needs[MEMBER_LIMIT];
	size_t left = 0, right = 0, count = 0;

	packing->steps--;
	while (left < bin->count || right < set->count) {
		int item = left < bin->count ? bin->items[left] : set->items[right];

		if (right < set->count && set->items[right] <= item)
			item = set->items[right++];
		if (left < bin->count && bin->items[left] == item)
			left++;
		if (count == MEMBER_LIMIT)
			return false;
		needs[count] = &packing->needs[item];
		out->items[count++] = item;
	}
	out->count = count;
	return count == bin->count || needs_fit(packing->rules, needs, count, NULL);
}

int bin_holding(const bin_list *bins, const struct set *set)
{
	for (size_t i = 0; i < bins->count; i++)
		if (set_within(set, bins->items[i].items, bins->items[i].count))
			return (int)i;
	return NONE;
}

/* Adds the set to the bin, from `first` on, that it makes grow least. */
static bool join_best(struct packing *packing, const struct set *set, size_t first)
{
	struct bin *best = NULL, best_joined, joined;

	for (size_t i = first; i < packing->bins.count; i++) {
		struct bin *bin = &packing->bins.items[i];

		if (!bin_join(packing, bin, set, &joined) ||
		    (best && joined.count - bin->count >= best_joined.count - best->count))
			continue;
		best = bin;
		bin_copy(&best_joined, &joined);
	}
	if (best)
		bin_copy(best, &best_joined);
	return best;
}

static size_t first_to_try(const struct packing *packing)
{
	size_t count = packing->bins.count;

	return packing->sets.count > SEARCH_SETS && count > RECENT_BINS ? count - RECENT_BINS : 0;
}

static void pack_greedily(struct packing *packing)
{
	vector_for_each(set, &packing->sets) {
		struct bin bin = { 0 };

		if (join_best(packing, set, first_to_try(packing)))
			continue;
		bin_fill(&bin, set);
		vector_push(packing->arena, &packing->bins, bin);
	}
}

static bool is_optimal(const struct packing *packing)
{
	return packing->bins.count <= packing->lower_bound;
}

void pack_sets(struct packing *packing)
{
	size_t count;

	sets_reduce(packing->arena, &packing->sets, packing->item_count);
	pack_greedily(packing);
	count = packing->sets.count;
	packing->lower_bound = count > 0;
	if (!is_optimal(packing))
		find_lower_bound(packing);
	if (!is_optimal(packing) && count <= EXACT_SETS) {
		packing->steps = count <= ALWAYS_EXACT_SETS ? LONG_MAX : EXACT_STEPS;
		search_exactly(packing, packing->lower_bound, packing->bins.count - 1);
		if (packing->steps > 0)
			packing->lower_bound = packing->bins.count;
	}
	if (!is_optimal(packing) && count <= SEARCH_SETS) {
		packing->steps = MIN((long)count * SEARCH_STEPS_PER_SET, SEARCH_STEPS);
		improve_bins(packing);
	}
}

/* Packs everything again with the wish as one more set, and keeps it only if that works. */
static void repack_with(struct packing *packing, const struct set *wish)
{
	struct packing trial = *packing;

	trial.sets = (set_list){ 0 };
	vector_for_each(set, &packing->sets)
		vector_push(packing->arena, &trial.sets, *set);
	trial.steps = WISH_STEPS;
	vector_push(packing->arena, &trial.sets, *wish);
	sets_reduce(packing->arena, &trial.sets, packing->item_count);
	if (search_exactly(&trial, packing->bins.count, packing->bins.count))
		*packing = trial;
}

void pack_wishes(struct packing *packing, const set_list *wishes)
{
	bool small = packing->sets.count <= EXACT_SETS && wishes->count <= EXACT_SETS;

	if (packing->bins.count < 2)
		return;
	vector_for_each(wish, wishes) {
		if (small && bin_holding(&packing->bins, wish) == NONE)
			repack_with(packing, wish);
		/* A wish that is granted becomes a set, so that no later repacking undoes it. */
		if (join_best(packing, wish, first_to_try(packing)) && small)
			vector_push(packing->arena, &packing->sets, *wish);
	}
}

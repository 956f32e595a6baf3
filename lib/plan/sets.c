#include "plan/sets.h"

#include <stdlib.h>
#include <string.h>

static int compare_items(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

void set_assign(struct arena *arena, struct set *set, const int *items, size_t count)
{
	int *copy = arena_array(arena, int, count);

	if (count)
		memcpy(copy, items, count * sizeof(*copy));
	qsort(copy, count, sizeof(*copy), compare_items);
	set->items = copy;
	set->count = 0;
	for (size_t i = 0; i < count; i++)
		if (!set->count || copy[set->count - 1] != copy[i])
			copy[set->count++] = copy[i];
}

bool set_within(const struct set *set, const int *items, size_t count)
{
	size_t found = 0;

	for (size_t i = 0; i < count && found < set->count && items[i] <= set->items[found]; i++)
		found += items[i] == set->items[found];
	return found == set->count;
}

static int compare_sets(const void *left_set, const void *right_set)
{
	const struct set *left = left_set, *right = right_set;

	if (left->count != right->count)
		return left->count > right->count ? -1 : 1;
	if (left->freedom != right->freedom)
		return left->freedom < right->freedom ? -1 : 1;
	return (left->order > right->order) - (left->order < right->order);
}

typedef VECTOR(size_t) holder_list;

/* Any set that holds this one is among the holders of its rarest item. */
static bool is_held(const struct set *set, const set_list *sets, const holder_list *holders)
{
	const holder_list *fewest = &holders[set->items[0]];

	for (size_t i = 1; i < set->count; i++)
		if (holders[set->items[i]].count < fewest->count)
			fewest = &holders[set->items[i]];
	vector_for_each(holder, fewest)
		if (set_within(set, sets->items[*holder].items, sets->items[*holder].count))
			return true;
	return false;
}

void sets_reduce(struct arena *arena, set_list *sets, size_t item_count)
{
	holder_list *holders = arena_array(arena, holder_list, item_count);
	size_t kept = 0;

	for (size_t i = 0; i < sets->count; i++)
		sets->items[i].order = i;
	if (sets->count)
		qsort(sets->items, sets->count, sizeof(*sets->items), compare_sets);
	for (size_t i = 0; i < sets->count; i++) {
		struct set set = sets->items[i];

		if (!set.count || is_held(&set, sets, holders))
			continue;
		for (size_t item = 0; item < set.count; item++)
			vector_push(arena, &holders[set.items[item]], kept);
		sets->items[kept++] = set;
	}
	sets->count = kept;
}

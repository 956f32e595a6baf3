#include "read/perf_stat/pairs.h"

enum {
	LARGEST_KEPT = 1 << 16
};

struct pair {
	uintptr_t first, second;
	int index;
	uint32_t age; /* it is in use where this is one more than the table's */
};

static bool in_use(const struct pairs *pairs, const struct pair *pair)
{
	return pair->age > pairs->age;
}

static struct pair *place_for(const struct pairs *pairs, uintptr_t first, uintptr_t second)
{
	const uint64_t golden = 0x9e3779b97f4a7c15;

	for (size_t at = (size_t)((first * golden + second) * golden >> 32);; at++) {
		struct pair *pair = &pairs->entries[at & (pairs->capacity - 1)];

		if (!in_use(pairs, pair) || (pair->first == first && pair->second == second))
			return pair;
	}
}

static void enlarge(struct arena *arena, struct pairs *pairs)
{
	struct pairs larger = { NULL, pairs->count, pairs->capacity ? pairs->capacity * 2 : 16,
				pairs->age };

	larger.entries = arena_array(arena, struct pair, larger.capacity);
	for (size_t i = 0; i < pairs->capacity; i++) {
		const struct pair *pair = &pairs->entries[i];

		if (in_use(pairs, pair))
			*place_for(&larger, pair->first, pair->second) = *pair;
	}
	arena_release(arena, pairs->entries);
	*pairs = larger;
}

int *pairs_at(struct arena *arena, struct pairs *pairs, uintptr_t first, uintptr_t second)
{
	struct pair *pair;

	if (pairs->count * 4 >= pairs->capacity * 3)
		enlarge(arena, pairs);
	pair = place_for(pairs, first, second);
	if (!in_use(pairs, pair)) {
		*pair = (struct pair){ first, second, NONE, pairs->age + 1 };
		pairs->count++;
	}
	return &pair->index;
}

void pairs_clear(struct arena *arena, struct pairs *pairs)
{
	pairs->count = 0;
	if (++pairs->age < UINT32_MAX && pairs->capacity <= LARGEST_KEPT)
		return;
	arena_release(arena, pairs->entries);
	*pairs = (struct pairs){ 0 };
}

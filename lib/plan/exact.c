/* Branch and bound over every way to share the sets out among bins. */
#include "plan/packing.h"

struct exact {
	struct packing *packing;
	bin_list open, best;
	size_t enough, most;
};

static bool is_over(const struct exact *exact)
{
	return exact->packing->steps <= 0 || exact->most < exact->enough ||
	       exact->open.count > exact->most;
}

static void place_from(struct exact *exact, size_t index)
{
	const set_list *sets = &exact->packing->sets;
	const struct set *set;
	struct bin before, joined;

	/* A set that is already within a bin costs nothing there, so nowhere else is better. */
	while (index < sets->count && bin_holding(&exact->open, &sets->items[index]) != NONE)
		index++;
	if (index == sets->count) {
		exact->best.count = exact->open.count;
		memcpy(exact->best.items, exact->open.items,
		       exact->open.count * sizeof(struct bin));
		exact->most = exact->open.count - 1;
		return;
	}
	set = &sets->items[index];
	for (size_t i = 0; i < exact->open.count && !is_over(exact); i++) {
		struct bin *bin = &exact->open.items[i];

		if (!bin_join(exact->packing, bin, set, &joined))
			continue;
		bin_copy(&before, bin);
		bin_copy(bin, &joined);
		place_from(exact, index + 1);
		bin_copy(bin, &before);
	}
	if (exact->open.count < exact->most && !is_over(exact)) {
		bin_fill(&exact->open.items[exact->open.count++], set);
		place_from(exact, index + 1);
		exact->open.count--;
	}
}

bool search_exactly(struct packing *packing, size_t enough, size_t most)
{
	struct exact exact = {
		.packing = packing,
		.open = { .items = arena_array(packing->arena, struct bin, most) },
		.best = { .items = arena_array(packing->arena, struct bin, most),
			  .capacity = most },
		.enough = enough,
		.most = most,
	};

	place_from(&exact, 0);
	if (exact.best.count)
		packing->bins = exact.best;
	return exact.best.count > 0;
}

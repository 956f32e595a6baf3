#include "plan/fit.h"

struct seating {
	const struct rules *rules;
	const struct need *needs[MEMBER_LIMIT];
	struct seat seats[MEMBER_LIMIT];
	size_t count;
};

/* What the ways chosen so far have fixed. */
struct claims {
	uint64_t places; /* of the ways that have only one */
	uint64_t selector_mask, selector_value;
};

unsigned register_count(enum shared_register shared)
{
	return shared == REGISTER_OFFCORE || shared == REGISTER_SNOOP ? 2 : 1;
}

uint64_t need_places(const struct need *need)
{
	uint64_t places = 0;

	for (const struct way *way = need->ways; way < need->ways + need->way_count; way++)
		places |= way->places | (way->pair ? (way->places & GENERAL_PLACES) << 1 : 0);
	return places;
}

static bool register_is_free(const struct seating *attempt, size_t index)
{
	const struct way *way = attempt->seats[index].way, *other = NULL;
	unsigned taken = 0;

	for (size_t i = 0; i < attempt->count; i++) {
		const struct way *earlier = attempt->seats[i].way;

		if (i == index || earlier->shared != way->shared ||
		    earlier->shared_value == way->shared_value)
			continue;
		if (!other || other->shared_value != earlier->shared_value)
			taken++;
		other = earlier;
	}
	return taken < register_count(way->shared);
}

static bool take_place(struct seat *seat, uint64_t *used, int *general_free)
{
	uint64_t vacant = seat->way->places & ~*used;

	if (vacant & ~GENERAL_PLACES) {
		seat->place = __builtin_ctzll(vacant & ~GENERAL_PLACES);
		*used |= PLACE(seat->place);
		return true;
	}
	if (seat->way->pair)
		vacant &= ~*used >> 1;
	*general_free -= seat->way->pair ? 2 : 1;
	if (!vacant || *general_free < 0)
		return false;
	seat->place = __builtin_ctzll(vacant);
	*used |= (seat->way->pair ? UINT64_C(3) : 1) << seat->place;
	return true;
}

/*
 * As x86's driver does it: the events with the fewest places go first, each to a fixed counter or
 * else the lowest one. Where places nest, as on Arm and POWER, that finds any seating there is.
 */
static bool assign_places(struct seating *attempt)
{
	uint64_t used = attempt->rules->busy, weights = 0;
	int general_free = (int)attempt->rules->general_free;

	for (size_t i = 0; i < attempt->count; i++) {
		weights |= PLACE(attempt->seats[i].way->weight);
		if (attempt->seats[i].way->shared && !register_is_free(attempt, i))
			return false;
	}
	for (; weights; weights &= weights - 1) {
		unsigned weight = (unsigned)__builtin_ctzll(weights);

		for (size_t i = 0; i < attempt->count; i++)
			if (attempt->seats[i].way->weight == weight &&
			    !take_place(&attempt->seats[i], &used, &general_free))
				return false;
	}
	return true;
}

static bool claim(struct claims *claims, const struct way *way)
{
	if ((claims->selector_value ^ way->selector_value) & claims->selector_mask &
	    way->selector_mask)
		return false;
	claims->selector_mask |= way->selector_mask;
	claims->selector_value |= way->selector_value;
	if (way->weight > 1)
		return true;
	if (claims->places & way->places)
		return false;
	claims->places |= way->places;
	return true;
}

/* Tries the ways of the needs from `index` on that have a choice. */
static bool assign_counters(struct seating *attempt, size_t index, struct claims claims)
{
	while (index < attempt->count && attempt->needs[index]->way_count == 1)
		index++;
	if (index == attempt->count)
		return assign_places(attempt);
	for (unsigned i = 0; i < attempt->needs[index]->way_count; i++) {
		struct claims next = claims;

		attempt->seats[index].way = &attempt->needs[index]->ways[i];
		if (claim(&next, attempt->seats[index].way) &&
		    assign_counters(attempt, index + 1, next))
			return true;
	}
	return false;
}

bool holds_veto(const int *counters, size_t count, const struct plan_veto *veto)
{
	vector_for_each(counter, &veto->counters) {
		size_t i = 0;

		while (i < count && counters[i] != *counter)
			i++;
		if (i == count)
			return false;
	}
	return veto->counters.count > 0;
}

static bool needs_are_vetoed(const struct rules *rules, const struct need *const *needs,
			     size_t count)
{
	int counters[MEMBER_LIMIT];

	for (size_t i = 0; i < count; i++)
		counters[i] = needs[i]->counter;
	vector_for_each(veto, &rules->vetoes)
		if (holds_veto(counters, count, *veto))
			return true;
	return false;
}

bool needs_fit(const struct rules *rules, const struct need *const *needs, size_t count,
	       struct seat *seats)
{
	struct seating attempt;
	struct claims claims = { .places = rules->busy };
	uint64_t all = 0;

	if (count + rules->pinned_count > MEMBER_LIMIT)
		return false;
	attempt.rules = rules;
	attempt.count = count + rules->pinned_count;
	for (size_t i = 0; i < attempt.count; i++) {
		const struct need *need = i < rules->pinned_count ? &rules->pinned[i]
								  : needs[i - rules->pinned_count];

		attempt.needs[i] = need;
		attempt.seats[i].way = need->ways;
		if (need->way_count == 1 && !claim(&claims, need->ways))
			return false;
		for (unsigned way = 0; way < need->way_count; way++)
			all |= need->ways[way].places;
	}
	/* Counting first spares trying every choice of ways in a group that is simply too big. */
	if (attempt.count > (size_t)__builtin_popcountll(all) ||
	    !assign_counters(&attempt, 0, claims) ||
	    (rules->vetoes.count && needs_are_vetoed(rules, needs, count)))
		return false;
	if (seats)
		memcpy(seats, attempt.seats + rules->pinned_count, count * sizeof(*seats));
	return true;
}

bool is_companion_of(const struct rules *rules, const struct selection *selection,
		     const struct need *companion, const struct need *dependant)
{
	const struct encoding *left = &selection->counters.items[companion->counter].encoding;
	const struct encoding *right = &selection->counters.items[dependant->counter].encoding;
	const struct need *both[] = { companion, dependant };
	const struct rules idle = rules_idle(rules);

	if (companion->role != ROLE_COMPANION)
		return false;
	if (rules->family->companion_leads && (left->exclude_user != right->exclude_user ||
					       left->exclude_kernel != right->exclude_kernel))
		return false;
	return needs_fit(&idle, both, 2, NULL);
}

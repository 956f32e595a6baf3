/* Puts into words why some events cannot run together. */
#include "plan/fit.h"

struct culprits {
	const struct rules *rules;
	const struct selection *selection;
	const struct need *needs[MEMBER_LIMIT + 1];
	size_t count;
};

/* Drops each event without which the rest still do not fit. */
static void narrow(struct culprits *culprits)
{
	for (size_t i = culprits->count; i-- > 0;) {
		const struct need *rest[MEMBER_LIMIT + 1];
		size_t count = 0;

		for (size_t other = 0; other < culprits->count; other++)
			if (other != i)
				rest[count++] = culprits->needs[other];
		if (count && !needs_fit(culprits->rules, rest, count, NULL)) {
			memcpy(culprits->needs, rest, count * sizeof(*rest));
			culprits->count = count;
		}
	}
}

static const char *joint(size_t index, size_t count)
{
	return index == 0 ? "" : index + 1 == count ? " and " : ", ";
}

static void put_events(const struct culprits *culprits, struct buffer *text)
{
	const struct selection *selection = culprits->selection;

	for (size_t i = 0; i < culprits->count; i++) {
		int event = selection->counters.items[culprits->needs[i]->counter].event;

		buffer_printf(text, "%s%.60s", joint(i, culprits->count),
			      selection->events.items[event].name);
	}
}

static void put_places(const struct rules *rules, uint64_t places, struct buffer *text)
{
	size_t count = (size_t)__builtin_popcountll(places);

	for (size_t i = 0; places; places &= places - 1) {
		buffer_puts(text, joint(i++, count));
		rules_name_place(rules, __builtin_ctzll(places), false, text);
	}
}

static bool explain_selector(const struct culprits *culprits, struct buffer *text)
{
	const struct way *left = culprits->needs[0]->ways;
	const struct way *right = culprits->needs[culprits->count - 1]->ways;
	uint64_t differences = (left->selector_value ^ right->selector_value) &
			       left->selector_mask & right->selector_mask;

	if (culprits->count != 2)
		return false;
	for (const struct selector *selector = culprits->rules->family->selectors;
	     selector && selector->name; selector++) {
		if (selector->mask & differences) {
			buffer_printf(text, " disagree on %s, which the counters share",
				      selector->name);
			return true;
		}
	}
	return false;
}

static bool explain_register(const struct culprits *culprits, struct buffer *text)
{
	enum shared_register shared = culprits->needs[0]->ways->shared;

	if (!shared || culprits->count != register_count(shared) + 1)
		return false;
	for (size_t i = 1; i < culprits->count; i++) {
		const struct way *way = culprits->needs[i]->ways;

		if (way->shared != shared ||
		    way->shared_value == culprits->needs[i - 1]->ways->shared_value)
			return false;
	}
	buffer_printf(text, " need %zu different values in the %s registers, and the PMU has %u",
		      culprits->count, register_name(shared), register_count(shared));
	return true;
}

static void explain_places(const struct culprits *culprits, struct buffer *text)
{
	uint64_t places = 0;
	size_t wanted = 0;

	for (size_t i = 0; i < culprits->count; i++) {
		const struct need *need = culprits->needs[i];

		wanted += need->ways->pair ? 2 : 1;
		for (const struct way *way = need->ways; way < need->ways + need->way_count; way++)
			places |=
				way->places | (way->pair ? (way->places & GENERAL_PLACES) << 1 : 0);
	}
	if (!(places & (places - 1))) {
		buffer_puts(text, " both need ");
	} else if (wanted <= (size_t)__builtin_popcountll(places)) {
		buffer_puts(text, " cannot all be placed on ");
	} else {
		buffer_printf(text, " need %zu counters, and can use only these %d: ", wanted,
			      __builtin_popcountll(places));
	}
	put_places(culprits->rules, places, text);
}

/* For events that fit an idle PMU. */
static const char *blame_others(const struct rules *rules, const struct culprits *culprits)
{
	struct rules fewer = *rules;

	fewer.vetoes.count = 0;
	if (needs_fit(&fewer, culprits->needs, culprits->count, NULL))
		return "the kernel does not run these events together";
	fewer.pinned_count = 0;
	if (needs_fit(&fewer, culprits->needs, culprits->count, NULL))
		return "pinned events take a counter that it needs";
	return rules->watchdog ? "the NMI watchdog holds a counter that it needs"
			       : "the NMI watchdog, a hypervisor or another user holds a counter "
				 "that it needs";
}

void explain_conflict(const struct rules *rules, const struct selection *selection,
		      const struct need *const *needs, size_t count, struct buffer *text)
{
	struct rules idle;
	struct culprits culprits = { .rules = &idle,
				     .selection = selection,
				     .count = count > MEMBER_LIMIT ? MEMBER_LIMIT + 1 : count };

	rules_idle(rules, &idle);
	memcpy(culprits.needs, needs, culprits.count * sizeof(*needs));
	if (needs_fit(&idle, culprits.needs, culprits.count, NULL)) {
		buffer_puts(text, blame_others(rules, &culprits));
		return;
	}
	narrow(&culprits);
	put_events(&culprits, text);
	if (culprits.count == 1)
		buffer_printf(text, " cannot be counted: %s",
			      culprits.needs[0]->invalid ? culprits.needs[0]->invalid
							 : "this PMU has too few counters");
	else if (!explain_selector(&culprits, text) && !explain_register(&culprits, text))
		explain_places(&culprits, text);
}

int plan_conflict(const struct selection *selection, const int *counters, size_t count,
		  struct buffer *why)
{
	static const enum freedom freedoms[] = { CODE_AS_GROUPED, CODE_FREE };
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct need needs[MEMBER_LIMIT + 1];
	const struct need *list[MEMBER_LIMIT + 1];
	struct rules rules = { 0 };

	if (count)
		rules_init(&rules, selection, counters, count, NULL);
	if (!rules.family)
		return 0;
	if (count > ARRAY_SIZE(needs))
		count = ARRAY_SIZE(needs);
	for (size_t pass = 0; pass < ARRAY_SIZE(freedoms); pass++) {
		for (size_t i = 0; i < count; i++) {
			list[i] = &needs[i];
			rules_describe(arena, &rules, selection, counters[i], freedoms[pass],
				       &needs[i]);
		}
		if (needs_fit(&rules, list, count, NULL))
			return 0;
	}
	explain_conflict(&rules, selection, list, count, why);
	return 1;
}

/* Judges a group on an idle PMU, and puts into words why some events cannot run together. */
#include "plan/fit.h"

struct culprits {
	const struct rules *rules;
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

const char *list_joint(size_t index, size_t count)
{
	return index == 0 ? "" : index + 1 == count ? " and " : ", ";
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
	static const char *const names[] = {
		[REGISTER_OFFCORE] = "off-core response",
		[REGISTER_SNOOP] = "snoop response",
		[REGISTER_FRONT_END] = "front-end",
		[REGISTER_LATENCY] = "load-latency",
		[REGISTER_FILTER] = "filter",
	};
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
		      culprits->count, names[shared], register_count(shared));
	return true;
}

static void explain_places(const struct culprits *culprits, struct buffer *text)
{
	uint64_t places = 0;
	size_t wanted = 0, count;

	for (size_t i = 0; i < culprits->count; i++) {
		wanted += culprits->needs[i]->ways->pair ? 2 : 1;
		places |= need_places(culprits->needs[i]);
	}
	count = (size_t)__builtin_popcountll(places);
	if (count <= 1)
		buffer_puts(text, " both need ");
	else if (wanted <= count)
		buffer_puts(text, " cannot all be placed on ");
	else
		buffer_printf(text, " need %zu counters, and can use only these %zu: ", wanted,
			      count);
	for (size_t i = 0; places; places &= places - 1) {
		buffer_puts(text, list_joint(i++, count));
		rules_name_place(culprits->rules, __builtin_ctzll(places), false, text);
	}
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
	const struct rules idle = rules_idle(rules);
	struct culprits culprits = { .rules = &idle, .count = MIN(count, MEMBER_LIMIT + 1) };

	memcpy(culprits.needs, needs, culprits.count * sizeof(*needs));
	if (needs_fit(&idle, culprits.needs, culprits.count, NULL)) {
		buffer_puts(text, blame_others(rules, &culprits));
		return;
	}
	narrow(&culprits);
	for (size_t i = 0; i < culprits.count; i++) {
		int event = selection->counters.items[culprits.needs[i]->counter].event;

		buffer_printf(text, "%s%.60s", list_joint(i, culprits.count),
			      selection->events.items[event].name);
	}
	if (culprits.count == 1)
		buffer_printf(text, " cannot be counted: %s",
			      culprits.needs[0]->invalid ? culprits.needs[0]->invalid
							 : "this PMU has too few counters");
	else if (!explain_selector(&culprits, text) && !explain_register(&culprits, text))
		explain_places(&culprits, text);
}

/* Some counters by themselves on an idle PMU. */
struct idle_trial {
	struct rules rules;
	struct need needs[MEMBER_LIMIT + 1]; /* one too many is enough to fail */
	const struct need *list[MEMBER_LIMIT + 1];
	struct seat seats[MEMBER_LIMIT];
	size_t count; /* 0 where the rules are not known */
};

static bool try_counters(struct arena *arena, const struct selection *selection,
			 const int *counters, size_t count, enum freedom freedom,
			 struct idle_trial *trial)
{
	trial->count = 0;
	if (count)
		rules_init(&trial->rules, selection, counters, count, NULL);
	if (!count || !trial->rules.family)
		return true;
	trial->count = MIN(count, ARRAY_SIZE(trial->needs));
	for (size_t i = 0; i < trial->count; i++) {
		trial->needs[i] =
			rules_describe(arena, &trial->rules, selection, counters[i], freedom);
		trial->list[i] = &trial->needs[i];
	}
	return needs_fit(&trial->rules, trial->list, trial->count, trial->seats);
}

int plan_fits(const struct selection *selection, const int *counters, size_t count,
	      bool alternatives, uint64_t *codes)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct idle_trial trial;
	bool fits = try_counters(arena, selection, counters, count,
				 alternatives ? CODE_FREE : CODE_FIXED, &trial);

	for (size_t i = 0; codes && i < count; i++)
		codes[i] = fits && trial.count && trial.seats[i].way->recoded
				   ? trial.seats[i].way->code
				   : selection->counters.items[counters[i]].code;
	return fits;
}

int plan_conflict(const struct selection *selection, const int *counters, size_t count,
		  struct buffer *why)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct idle_trial trial;

	if (try_counters(arena, selection, counters, count, CODE_AS_GROUPED, &trial) ||
	    try_counters(arena, selection, counters, count, CODE_FREE, &trial))
		return 0;
	explain_conflict(&trial.rules, selection, trial.list, trial.count, why);
	return 1;
}

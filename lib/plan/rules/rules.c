#include "plan/rules/rules.h"

#include <linux/perf_event.h>
#include <stdlib.h>

#include "base/text.h"

const struct family *find_family(const char *name)
{
	static const struct family *const families[] = {
		&amd_family,   &apple_family,  &arm_family,    &arm_long_family,
		&intel_family, &power8_family, &power9_family, &power10_family,
	};

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (name_equal(families[i]->name, name))
			return families[i];
	return NULL;
}

static void set_general(struct rules *rules, unsigned count)
{
	rules->general_free = MIN(count, FIRST_FIXED);
	rules->general |= PLACE(rules->general_free) - 1;
}

/* An uncore PMU's rules are known only where the catalogue places every one of its events. */
static void init_uncore(struct rules *rules, const struct selection *selection, const int *counters,
			size_t count)
{
	uint64_t all = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t places = uncore_places(&selection->counters.items[counters[i]]);

		if (!places)
			return;
		all |= places;
	}
	rules->family = &uncore_family;
	rules->general = all & GENERAL_PLACES;
	rules->general_free = (unsigned)__builtin_popcountll(rules->general);
}

static void apply_limit(struct rules *rules, const struct plan_limit *limit)
{
	if (!rules->family)
		rules->family = &plain_family;
	set_general(rules, limit->general);
	if (limit->cycle_counter_held)
		rules->busy = rules->family->cycle_place;
}

/* The watchdog is a pinned cycles event. */
static void apply_watchdog(struct rules *rules)
{
	rules->watchdog = true;
	if (rules->family->cycle_place && rules->fixed_count)
		rules->busy = rules->family->cycle_place;
	else
		rules->general_free--;
}

void rules_init(struct rules *rules, const struct selection *selection, const int *counters,
		size_t count, const struct plan_options *options)
{
	const struct counter *first = &selection->counters.items[counters[0]];

	*rules = (struct rules){ 0 };
	if (first->kind == PMU_SOFTWARE)
		return;
	if (first->kind == PMU_UNCORE) {
		init_uncore(rules, selection, counters, count);
	} else if (first->kind == PMU_CORE && first->core_type != NONE) {
		const struct counter_supply *supply =
			&selection->core_types.items[first->core_type].supply;

		rules->family = supply->general ? find_family(supply->family) : NULL;
		rules->fixed_count = supply->fixed;
		rules->supply = supply;
		set_general(rules, supply->general);
	}
	if (!options)
		return;
	vector_for_each(limit, &options->limits) {
		if (limit->core_type == first->core_type &&
		    text_equal(limit->pmu_name, first->pmu_name)) {
			apply_limit(rules, limit);
			return;
		}
	}
	if (options->watchdog && first->kind == PMU_CORE && rules->family)
		apply_watchdog(rules);
}

struct rules rules_idle(const struct rules *rules)
{
	return (struct rules){ .family = rules->family,
			       .general = rules->general,
			       .fixed_count = rules->fixed_count,
			       .supply = rules->supply,
			       .general_free = (unsigned)__builtin_popcountll(rules->general) };
}

struct need rules_describe(struct arena *arena, const struct rules *rules,
			   const struct selection *selection, int counter, enum freedom freedom)
{
	struct description description = { .counter = &selection->counters.items[counter],
					   .freedom = freedom,
					   .invalid = "this PMU lacks the counter that it needs" };
	struct way *ways;

	if (freedom == CODE_FREE && description.counter->as_written)
		description.freedom = CODE_FIXED;
	rules->family->describe(rules, &description);
	ways = arena_array(arena, struct way, description.way_count);
	memcpy(ways, description.ways, description.way_count * sizeof(*ways));
	return (struct need){ .counter = counter,
			      .ways = ways,
			      .way_count = description.way_count,
			      .invalid = description.way_count ? NULL : description.invalid,
			      .role = description.role };
}

void rules_name_place(const struct rules *rules, int place, bool pair, struct buffer *name)
{
	const struct family *family = rules->family;

	if (place >= FIRST_VIRTUAL)
		buffer_printf(name, "metric %d", place - FIRST_VIRTUAL);
	else if (place >= FIRST_FIXED && family->fixed_names)
		buffer_puts(name, family->fixed_names[place - FIRST_FIXED]);
	else if (place >= FIRST_FIXED)
		buffer_printf(name, "fixed %d", place - FIRST_FIXED);
	else if (pair)
		buffer_printf(name, "counters %d+%d", place, place + 1);
	else if (family->has_pmcs)
		buffer_printf(name, "PMC%d", place + 1);
	else
		buffer_printf(name, "counter %d", place);
}

bool rules_counts_instructions(const struct rules *rules, const struct counter *counter)
{
	if (counter->kind != PMU_CORE)
		return false;
	if (is_generic(counter))
		return is_generic_event(counter, PERF_COUNT_HW_INSTRUCTIONS);
	if (!rules->family || counter->encoding.config[1] > 1)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(rules->family->instruction_codes); i++)
		if (counter->code && rules->family->instruction_codes[i] == counter->code)
			return true;
	return false;
}

void add_way(struct description *description, struct way way)
{
	if (!way.places || description->way_count == WAY_LIMIT)
		return;
	for (unsigned i = 0; i < description->way_count; i++)
		if (description->ways[i].code == way.code &&
		    description->ways[i].places == way.places)
			return;
	way.weight = (unsigned)__builtin_popcountll(way.places);
	description->ways[description->way_count++] = way;
}

uint64_t general_places(const struct rules *rules, bool pair)
{
	return pair ? rules->general & (rules->general >> 1) & 0x55555555 : rules->general;
}

void for_each_code(const struct rules *rules, struct description *description, uint64_t own,
		   void (*add)(const struct rules *, struct description *, struct way))
{
	add(rules, description, (struct way){ .code = own });
	if (description->freedom != CODE_FREE)
		return;
	vector_for_each(code, &description->counter->alternatives)
		add(rules, description, (struct way){ .code = *code, .recoded = true });
}

bool is_generic(const struct counter *counter)
{
	return counter->encoding.type == PERF_TYPE_HARDWARE ||
	       counter->encoding.type == PERF_TYPE_HW_CACHE;
}

/* The upper half of the config may name a PMU. */
bool is_generic_event(const struct counter *counter, unsigned id)
{
	return counter->encoding.type == PERF_TYPE_HARDWARE &&
	       (uint32_t)counter->encoding.config[0] == id;
}

uint64_t listed_places(const char *list)
{
	uint64_t places = 0;

	while (list && *list) {
		char *end;
		unsigned long first = strtoul(list, &end, 10), last = first;

		if (end == list)
			return 0;
		if (*end == '-')
			last = strtoul(end + 1, &end, 10);
		if (last >= FIRST_FIXED || first > last)
			return 0;
		places |= PLACE(last + 1) - PLACE(first);
		list = end + strspn(end, ",; ");
	}
	return places;
}

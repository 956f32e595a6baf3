/* Intel: fixed counters, general ones by `Counter`, extra registers and the slots leader. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "plan/rules/rules.h"
#include "platform/lists.h"

/* Edge, invert, counter mask and the two TSX filters: no fixed counter has them. */
#define FILTER_BITS UINT64_C(0x3ff840000)

enum {
	INSTRUCTIONS = 0x00c0,
	CYCLES = 0x003c,
	REFERENCE_CYCLES = 0x0300,
	GENERAL_REFERENCE_CYCLES =
		0x013c, /* the driver's choice where it may take fixed counter 2 */
	FIXED_LIMIT = FIRST_VIRTUAL - FIRST_FIXED,

	/* A core with this many has fixed counters 4 to 6 for top-down, and none for slots. */
	TOPDOWN_FIXED_COUNT = 6,
};

static bool has_fixed(const struct rules *rules, unsigned number)
{
	if (rules->fixed_count == TOPDOWN_FIXED_COUNT)
		return number != 3 && number <= 6;
	return number < rules->fixed_count;
}

static uint64_t fixed_places(const struct rules *rules, uint64_t code)
{
	static const struct {
		uint16_t event;
		unsigned number;
	} events[] = {
		{ INSTRUCTIONS, 0 }, { CYCLES, 1 }, { 0x0073, 4 }, { 0x019c, 5 }, { 0x02c2, 6 }
	};
	unsigned event = code & 0xffff, umask = event >> 8;

	if (code & FILTER_BITS)
		return 0;
	/* Event 0 names a fixed counter by its unit mask. */
	if (!(event & 0xff) && umask)
		return umask <= FIXED_LIMIT && has_fixed(rules, umask - 1)
			       ? PLACE(FIRST_FIXED + umask - 1)
			       : 0;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].event == event && has_fixed(rules, events[i].number))
			return PLACE(FIRST_FIXED + events[i].number);
	return 0;
}

static enum shared_register shared_register(uint64_t code)
{
	static const struct {
		uint16_t event;
		enum shared_register shared;
	} events[] = {
		{ 0x01b7, REGISTER_OFFCORE },	{ 0x02b7, REGISTER_OFFCORE },
		{ 0x01bb, REGISTER_OFFCORE },	{ 0x012a, REGISTER_OFFCORE },
		{ 0x012b, REGISTER_OFFCORE },	{ 0x0127, REGISTER_SNOOP },
		{ 0x0227, REGISTER_SNOOP },	{ 0x01cd, REGISTER_LATENCY },
		{ 0x05d0, REGISTER_LATENCY },	{ 0x100b, REGISTER_LATENCY },
		{ 0x01c6, REGISTER_FRONT_END }, { 0x02c6, REGISTER_FRONT_END },
		{ 0x03c6, REGISTER_FRONT_END }, { 0x40ad, REGISTER_FRONT_END },
		{ 0x04c2, REGISTER_FRONT_END },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].event == (code & 0xffff))
			return events[i].shared;
	return REGISTER_NONE;
}

/* Other cores use the same codes for events that have no register. */
static bool has_register(const struct rules *rules, uint64_t code, uint64_t value)
{
	struct list_reader limits;
	char name[sizeof("0x0000")];

	snprintf(name, sizeof(name), "0x%04x", (unsigned)(code & 0xffff));
	return value || (list_find(&limits, rules->supply->limits, "registers") &&
			 name_in_list(name, limits.value, ','));
}

static void add_metric(const struct rules *rules, struct description *description, struct way way)
{
	description->role = ROLE_DEPENDANT;
	if (!has_fixed(rules, 3))
		description->invalid = "this core has no slots counter";
	else if (way.code >> 16 || description->counter->encoding.config[1])
		description->invalid = "a top-down metric event takes no other terms";
	else
		way.places = PLACE(FIRST_VIRTUAL + ((way.code - INTEL_FIRST_FRACTION) >> 8));
	add_way(description, way);
}

/* An entry names one event with its unit mask, or a range of event codes under any mask. */
static bool limit_covers(const char *codes, unsigned event)
{
	char *end;
	unsigned long first = strtoul(codes, &end, 0);
	unsigned long last = *end == '-' ? strtoul(end + 1, NULL, 0) : first;
	unsigned code = first > 0xff ? event : event & 0xff;

	return code >= first && code <= last;
}

/* The driver's own table, of which the first match holds. */
static uint64_t driver_places(const struct rules *rules, uint64_t code)
{
	struct list_reader limits = { .rest = rules->supply->limits };

	while (list_next(&limits)) {
		uint64_t fixed, listed = listed_places(limits.value) & rules->general;

		if (text_equal(limits.name, "registers") ||
		    !limit_covers(limits.name, code & 0xffff))
			continue;
		if (!text_starts_with(limits.value, "fixed "))
			return listed ? listed : rules->general;
		if (!(code & FILTER_BITS) && text_to_u64(limits.value + strlen("fixed "), &fixed) &&
		    fixed < rules->fixed_count)
			return rules->general | PLACE(FIRST_FIXED + fixed % FIXED_LIMIT);
	}
	return rules->general;
}

/* What both the driver and the event's `Counter` allow; in a dispute, what the driver does. */
static uint64_t allowed_places(const struct rules *rules, const struct counter *counter,
			       uint64_t code)
{
	uint64_t listed = listed_places(counter->allowed_counters);
	uint64_t places = driver_places(rules, code);

	/* A list of all the counters that its author knew of restricts nothing. */
	if (!(listed & places) || listed == PLACE(rules->supply->listed % FIRST_FIXED) - 1)
		return places;
	return places & (listed | ~GENERAL_PLACES);
}

static void add(const struct rules *rules, struct description *description, struct way way)
{
	const struct counter *counter = description->counter;
	unsigned event = way.code & 0xffff;
	bool pseudo = event && !(event & 0xff);

	if (pseudo && is_intel_fraction(event)) {
		add_metric(rules, description, way);
		return;
	}
	if (event == INTEL_SLOTS)
		description->role = ROLE_COMPANION;
	way.places = fixed_places(rules, way.code);
	if (!pseudo || (way.code & FILTER_BITS))
		way.places |=
			way.places ? rules->general : allowed_places(rules, counter, way.code);

	/* For a generic cache event the driver supplies the register's value. */
	way.shared_value =
		is_generic(counter) ? counter->register_value : counter->encoding.config[1];
	if (has_register(rules, way.code, way.shared_value))
		way.shared = shared_register(way.code);
	add_way(description, way);
}

static void describe(const struct rules *rules, struct description *description)
{
	const struct counter *counter = description->counter;
	uint64_t code = counter->code;

	if (is_generic_event(counter, PERF_COUNT_HW_CPU_CYCLES)) {
		code = CYCLES;
	} else if (is_generic_event(counter, PERF_COUNT_HW_INSTRUCTIONS)) {
		code = INSTRUCTIONS;
	} else if (is_generic_event(counter, PERF_COUNT_HW_REF_CPU_CYCLES) &&
		   (driver_places(rules, GENERAL_REFERENCE_CYCLES) & ~GENERAL_PLACES)) {
		code = GENERAL_REFERENCE_CYCLES;
	} else if (is_generic(counter) && !counter->code_known) {
		if (!is_generic_event(counter, PERF_COUNT_HW_REF_CPU_CYCLES)) {
			describe_plain(rules, description);
			return;
		}
		code = REFERENCE_CYCLES;
	}
	for_each_code(rules, description, code, add);
}

const struct family intel_family = {
	.name = "intel",
	.describe = describe,
	.cycle_place = PLACE(FIRST_FIXED + 1),
	.companion = "slots, with the same modifiers, as the group's first event",
	.companion_leads = true,
	.instruction_codes = { INSTRUCTIONS, 0x0100 },
};

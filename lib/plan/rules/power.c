/* POWER8 to POWER10: an event's code names its PMC, and sets selectors that PMC1-4 share. */
#include <linux/perf_event.h>

#include "plan/rules/rules.h"

#define BITS(first, count) (((UINT64_C(1) << (count)) - 1) << (first))

/* Event-based branches and their branch history: Linux's own bits. */
#define LINUX_BITS BITS(60, 4)
#define POWER8_VALID_BITS ((BITS(0, 50) & ~BITS(9, 2)) | LINUX_BITS)
#define POWER9_VALID_BITS ((BITS(0, 52) & ~BITS(9, 1)) | LINUX_BITS)

/* Where each shared field lies in a way's selector. */
#define CACHE_SEL BITS(0, 2)
#define L2L3_SEL BITS(2, 8)
#define RADIX_SCOPE BITS(10, 1)
#define SAMPLE_MODE BITS(11, 5)
#define THRESHOLD BITS(16, 22)
#define EBB BITS(38, 1)
#define BRANCH_FILTER BITS(39, 2)
#define FABRIC_MATCH BITS(41, 8)

enum {
	PMC5_PLACE = FIRST_FIXED,
	PMC6_PLACE,

	PMC5_INSTRUCTIONS = 0x500fa,
	PMC4_INSTRUCTIONS = 0x400fa,
	ANY_INSTRUCTIONS = 0x2,
	PMC6_CYCLES = 0x600f4,
	PMC2_CYCLES = 0x200f4,
	ANY_CYCLES = 0x1e,
};

/* Each list ends with a zeroed pair. */
typedef uint32_t code_pair[2];

/* PMC6 has no such twin: on POWER10 it counts idle cycles too, which PMC2's event leaves out. */
static const code_pair run_events[] = { { PMC4_INSTRUCTIONS, PMC5_INSTRUCTIONS }, { 0 } };

/* The driver swaps these by itself: POWER10's always, the others' when they count a task. */
static const code_pair task_swaps[] = { { ANY_INSTRUCTIONS, PMC5_INSTRUCTIONS },
					{ ANY_CYCLES, PMC6_CYCLES },
					{ 0 } };
static const code_pair power9_swaps[] = { { 0x20036, 0x40036 },
					  { 0x200f2, 0x300f2 },
					  { 0x3e054, 0x400f0 },
					  { PMC2_CYCLES, PMC6_CYCLES },
					  { PMC4_INSTRUCTIONS, PMC5_INSTRUCTIONS },
					  { 0 } };

static const code_pair power8_swaps[] = { { 0x10134, 0x301e2 },
					  { 0x10138, 0x40138 },
					  { 0x18082, 0x3e05e },
					  { 0x1d14e, 0x401e8 },
					  { 0x1e054, 0x4000a },
					  { 0x20036, 0x40036 },
					  { 0x200f2, 0x300f2 },
					  { 0x2013c, 0x3012e },
					  { 0x3e054, 0x400f0 },
					  { PMC2_CYCLES, PMC6_CYCLES },
					  { PMC4_INSTRUCTIONS, PMC5_INSTRUCTIONS },
					  { 0 } };

static uint64_t partner(const code_pair *pairs, uint64_t code)
{
	for (; (*pairs)[0]; pairs++)
		if ((*pairs)[0] == code || (*pairs)[1] == code)
			return (*pairs)[(*pairs)[0] == code];
	return 0;
}

static uint64_t field(uint64_t code, unsigned first, unsigned count)
{
	return code >> first & BITS(0, count);
}

static void select_field(struct way *way, uint64_t mask, uint64_t value)
{
	way->selector_mask |= mask;
	way->selector_value |= value << __builtin_ctzll(mask) & mask;
}

static bool is_power10(const struct rules *rules)
{
	return rules->family == &power10_family;
}

static bool is_power8(const struct rules *rules)
{
	return rules->family == &power8_family;
}

/* On POWER8, two events keep a value to match in the threshold's start and stop. */
static bool matches_fabric(uint64_t code)
{
	return (code & 0xff0fe) == 0x30056 || (code & 0xff0fe) == 0x4f052;
}

static bool has_bad_threshold(uint64_t code)
{
	return field(code, 47, 3) && !field(code, 45, 2);
}

static bool is_l2_or_l3(uint64_t code)
{
	return field(code, 12, 4) >= 6 && field(code, 12, 4) <= 9;
}

static const char *why_invalid_on_power8(uint64_t code)
{
	if (code & ~POWER8_VALID_BITS)
		return "its code sets reserved bits";
	if (is_l2_or_l3(code) && field(code, 20, 3))
		return "its cache_sel is one that only the hypervisor can set";
	if (!matches_fabric(code) && has_bad_threshold(code))
		return "its thresh_cmp is not a valid number";
	return NULL;
}

static const char *why_invalid(const struct rules *rules, uint64_t code)
{
	static const uint32_t reserved_modes = 1U << 0x5 | 1U << 0x9 | 1U << 0xd | 1U << 0x19 |
					       1U << 0x1a | 1U << 0x1d | 1U << 0x1e;
	uint64_t pmc = field(code, 16, 4), mode = field(code, 24, 5), event = code & ~LINUX_BITS;

	if (pmc > 6)
		return "its code names a PMC that does not exist";
	if (pmc >= 5 && event != PMC5_INSTRUCTIONS && event != PMC6_CYCLES)
		return "PMC5 counts only 0x500fa, and PMC6 only 0x600f4";
	if (field(code, 62, 1) > field(code, 63, 1) || (field(code, 63, 1) && !pmc))
		return "its event-based branch bits are not valid";
	if (is_power8(rules))
		return why_invalid_on_power8(code);
	if ((mode & 3) == 3 || (reserved_modes >> mode & 1) ||
	    mode == (is_power10(rules) ? 0x10 : 0xc))
		return "its sample_mode is a reserved value";
	if (field(code, 32, 4) == 0xf || field(code, 36, 4) == 0xf)
		return "its thresh_start or thresh_stop is a reserved value";
	if (is_power10(rules))
		return NULL;
	if (code & ~POWER9_VALID_BITS)
		return "its code sets reserved bits";
	if (field(code, 29, 3) && has_bad_threshold(code))
		return "its thresh_cmp is not a valid number";
	return NULL;
}

/* POWER10 keeps 8 bits of the threshold and a power of 4, so near values are the same one. */
static uint64_t encode_threshold(uint64_t value)
{
	uint64_t exponent = 0;

	for (value = MIN(value, 261120); value > 0xff; value >>= 2)
		exponent++;
	return exponent << 8 | value;
}

static void select_shared_on_power8(struct way *way)
{
	uint64_t code = way->code;

	if (!is_l2_or_l3(code) && field(code, 22, 1))
		select_field(way, CACHE_SEL, field(code, 20, 2));
	if (field(code, 8, 1))
		select_field(way, SAMPLE_MODE, field(code, 24, 5));
	if (matches_fabric(code))
		select_field(way, FABRIC_MATCH, field(code, 32, 8));
	else
		select_field(way, THRESHOLD, field(code, 29, 21));
}

static void select_shared(const struct rules *rules, uint64_t config1, struct way *way)
{
	uint64_t code = way->code;

	if (!is_l2_or_l3(code))
		select_field(way, CACHE_SEL, field(code, 20, 2));
	else if (!is_power10(rules))
		select_field(way, L2L3_SEL, field(code, 0, 8));
	else if (field(code, 12, 4) == 6)
		select_field(way, L2L3_SEL, field(code, 40, 5));
	if (is_power10(rules))
		select_field(way, RADIX_SCOPE, field(code, 9, 1));
	if (field(code, 8, 1))
		select_field(way, SAMPLE_MODE, field(code, 24, 5));
	if (field(code, 29, 3))
		select_field(way, THRESHOLD,
			     is_power10(rules)
				     ? field(code, 29, 11) | encode_threshold(config1) << 11
				     : field(code, 29, 21));
}

static bool place(const struct rules *rules, struct description *description, struct way *way)
{
	uint64_t pmc = field(way->code, 16, 4);
	const char *invalid = why_invalid(rules, way->code);

	if (invalid) {
		description->invalid = invalid;
		return false;
	}
	if (pmc >= 5) {
		way->places = PLACE(PMC5_PLACE + pmc - 5);
	} else {
		way->places = pmc ? PLACE(pmc - 1) : BITS(0, 4);
		if (is_power8(rules))
			select_shared_on_power8(way);
		else
			select_shared(rules, description->counter->encoding.config[1], way);
	}
	select_field(way, EBB, field(way->code, 63, 1));
	if (field(way->code, 62, 1))
		select_field(way, BRANCH_FILTER, field(way->code, 60, 2));
	return true;
}

static void add(const struct rules *rules, struct description *description, struct way way)
{
	if (place(rules, description, &way))
		add_way(description, way);
}

/* The event opens as `own`, and the driver counts it as `code`. */
static void add_swap(const struct rules *rules, struct description *description, uint64_t own,
		     uint64_t code)
{
	struct way way = { .code = code };

	for (unsigned i = 0; i < description->way_count; i++)
		if (description->ways[i].code == code)
			return;
	if (code && place(rules, description, &way)) {
		way.code = own;
		add_way(description, way);
	}
}

static void add_swaps(const struct rules *rules, struct description *description, uint64_t own)
{
	uint64_t other = is_power10(rules)
				 ? 0
				 : partner(is_power8(rules) ? power8_swaps : power9_swaps, own);

	add_swap(rules, description, own, other);
	if (is_power10(rules) || description->freedom == CODE_AS_GROUPED) {
		add_swap(rules, description, own, partner(task_swaps, own));
		add_swap(rules, description, own, partner(task_swaps, other));
	}
}

/* PMC5 and PMC6 can count nothing else, so they are the best place for what they can count. */
static void prefer_fixed(struct description *description)
{
	for (unsigned i = 0; i < description->way_count; i++) {
		struct way way = description->ways[i];

		if (way.places & GENERAL_PLACES)
			continue;
		/* The driver leaves a code that fits where it is. */
		if (i && !way.recoded)
			return;
		memmove(description->ways + 1, description->ways, i * sizeof(way));
		description->ways[0] = way;
		return;
	}
}

static void describe(const struct rules *rules, struct description *description)
{
	const struct counter *counter = description->counter;
	uint64_t own = counter->code;

	if (is_generic_event(counter, PERF_COUNT_HW_CPU_CYCLES)) {
		own = is_power10(rules) ? PMC6_CYCLES : ANY_CYCLES;
	} else if (is_generic_event(counter, PERF_COUNT_HW_INSTRUCTIONS)) {
		own = is_power10(rules) ? PMC5_INSTRUCTIONS : ANY_INSTRUCTIONS;
	} else if (is_generic(counter) && !counter->code_known) {
		describe_plain(rules, description);
		return;
	}
	for_each_code(rules, description, own, add);
	if (description->freedom == CODE_FREE && partner(run_events, own))
		add(rules, description,
		    (struct way){ .code = partner(run_events, own), .recoded = true });
	add_swaps(rules, description, own);
	prefer_fixed(description);

	/* On POWER9, PMC4's event selects the L2 or L3 bank for the other three. */
	if (rules->family == &power9_family && is_l2_or_l3(own))
		description->role = field(own, 16, 4) == 4 ? ROLE_COMPANION : ROLE_DEPENDANT;
}

static const char *const fixed_names[] = { "PMC5", "PMC6" };

static const struct selector selectors[] = {
	{ "cache_sel", CACHE_SEL },
	{ "l2l3_sel", L2L3_SEL },
	{ "radix_scope", RADIX_SCOPE },
	{ "sample_mode", SAMPLE_MODE },
	{ "the threshold fields", THRESHOLD | FABRIC_MATCH },
	{ "the event-based branch fields", EBB | BRANCH_FILTER },
	{ 0 },
};

#define EVERY_POWER_FAMILY                                                  \
	.describe = describe, .has_pmcs = true, .fixed_names = fixed_names, \
	.cycle_place = PLACE(PMC6_PLACE), .selectors = selectors

const struct family power8_family = {
	.name = "power8",
	EVERY_POWER_FAMILY,
	.instruction_codes = { PMC5_INSTRUCTIONS, PMC4_INSTRUCTIONS, ANY_INSTRUCTIONS },
};

const struct family power9_family = {
	.name = "power9",
	EVERY_POWER_FAMILY,
	.companion = "the PMC4 event of the same L2 or L3 bank earlier in its group",
	.instruction_codes = { PMC5_INSTRUCTIONS, PMC4_INSTRUCTIONS, ANY_INSTRUCTIONS },
};

const struct family power10_family = {
	.name = "power10",
	EVERY_POWER_FAMILY,
	.instruction_codes = { PMC5_INSTRUCTIONS, PMC4_INSTRUCTIONS, ANY_INSTRUCTIONS, 0x100fe },
};

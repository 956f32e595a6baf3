/* Arm: interchangeable counters, a cycle counter and, on some cores, an instruction counter. */
#include <linux/perf_event.h>

#include "base/text.h"
#include "plan/rules/rules.h"

enum {
	CYCLE_PLACE = FIRST_FIXED,
	INSTRUCTION_PLACE,

	INST_RETIRED = 0x08,
	CPU_CYCLES = 0x11,
	ARMV7_CYCLES = 0xff,

	/* In config1. */
	LONG_COUNTER_BIT = 1 << 0,
	USER_READ_BIT = 1 << 1,
	THRESHOLD_BITS = 0xfff << 5,
};

static void add_armv8(const struct rules *rules, struct description *description, struct way way)
{
	uint64_t config1 = description->counter->encoding.config[1];
	uint64_t event = way.code & 0xffff;

	way.pair = (config1 & LONG_COUNTER_BIT) && rules->family != &arm_long_family;
	way.places = general_places(rules, way.pair);
	if (event == CPU_CYCLES && !(config1 & THRESHOLD_BITS))
		way.places |= PLACE(CYCLE_PLACE);
	if (event == INST_RETIRED && rules->fixed_count > 1 &&
	    !(config1 & (THRESHOLD_BITS | USER_READ_BIT)))
		way.places |= PLACE(INSTRUCTION_PLACE);
	add_way(description, way);
}

/* The 32-bit driver has a code of its own for the cycle counter, which never spills. */
static void add_armv7(const struct rules *rules, struct description *description, struct way way)
{
	bool on_cycle_counter = (way.code & 0xff) == ARMV7_CYCLES;
	struct way other = { .recoded = true,
			     .code = on_cycle_counter ? CPU_CYCLES : ARMV7_CYCLES,
			     .places = on_cycle_counter ? rules->general : PLACE(CYCLE_PLACE) };

	way.places = on_cycle_counter ? PLACE(CYCLE_PLACE) : rules->general;
	add_way(description, way);
	if (description->freedom == CODE_FREE && (on_cycle_counter || way.code == CPU_CYCLES))
		add_way(description, other);
}

static void describe(const struct rules *rules, struct description *description)
{
	const struct counter *counter = description->counter;
	bool armv7 = text_starts_with(counter->pmu_name, "armv7");
	uint64_t code = counter->code;

	if (is_generic_event(counter, PERF_COUNT_HW_CPU_CYCLES))
		code = armv7 ? ARMV7_CYCLES : CPU_CYCLES;
	else if (is_generic_event(counter, PERF_COUNT_HW_INSTRUCTIONS))
		code = INST_RETIRED;
	else if (is_generic(counter) && !counter->code_known) {
		describe_plain(rules, description);
		return;
	}
	for_each_code(rules, description, code, armv7 ? add_armv7 : add_armv8);
}

static const char *const fixed_names[] = { "cycle counter", "instruction counter" };

const struct family arm_family = {
	.name = "arm",
	.describe = describe,
	.fixed_names = fixed_names,
	.cycle_place = PLACE(CYCLE_PLACE),
	.instruction_codes = { INST_RETIRED },
};

/* From PMUv3p5 on, every counter has 64 bits. */
const struct family arm_long_family = {
	.name = "arm-long",
	.describe = describe,
	.fixed_names = fixed_names,
	.cycle_place = PLACE(CYCLE_PLACE),
	.instruction_codes = { INST_RETIRED },
};

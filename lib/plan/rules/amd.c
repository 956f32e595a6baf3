/* AMD from Zen on: interchangeable counters, of which the FLOPs event takes two. */
#include "plan/rules/rules.h"

#define EVENT_BITS UINT64_C(0xf000000ff)

enum {
	RETIRED_FLOPS = 0x003,
	RETIRED_INSTRUCTIONS = 0x0c0,
};

static void add(const struct rules *rules, struct description *description, struct way way)
{
	way.pair = (way.code & EVENT_BITS) == RETIRED_FLOPS && !is_generic(description->counter);
	way.places = general_places(rules, way.pair);
	add_way(description, way);
}

static void describe(const struct rules *rules, struct description *description)
{
	for_each_code(rules, description, description->counter->code, add);
}

const struct family amd_family = {
	.name = "amd",
	.describe = describe,
	.instruction_codes = { RETIRED_INSTRUCTIONS },
};

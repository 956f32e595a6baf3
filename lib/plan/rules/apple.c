/* Apple: counters 0 and 1 take only cycles and instructions, and some events need one of the rest.
 */
#include "plan/rules/rules.h"

enum {
	INST_ALL = 0x8c,
	FIRST_FREE_COUNTER = 2,
};

static void describe(const struct rules *rules, struct description *description)
{
	const struct counter *counter = description->counter;
	uint64_t listed = listed_places(counter->allowed_counters);

	add_way(description,
		(struct way){ .code = counter->code,
			      .places = rules->general &
					(listed ? listed : ~(PLACE(FIRST_FREE_COUNTER) - 1)) });
}

const struct family apple_family = {
	.name = "apple",
	.describe = describe,
	.instruction_codes = { INST_ALL },
};

/* PMUs with no rules of their own: those that a catalogue's `Counter` or a probe describes. */
#include "base/text.h"
#include "plan/rules/rules.h"

uint64_t uncore_places(const struct counter *counter)
{
	if (counter->allowed_counters && name_starts_with(counter->allowed_counters, "fixed"))
		return PLACE(FIRST_FIXED);
	return listed_places(counter->allowed_counters);
}

static void describe_uncore(const struct rules *rules, struct description *description)
{
	const struct counter *counter = description->counter;
	const uint64_t *config = counter->encoding.config;

	(void)rules;
	/* A box has one set of filter registers for all its counters. */
	add_way(description,
		(struct way){ .code = counter->code,
			      .places = uncore_places(counter),
			      .shared = config[1] || config[2] ? REGISTER_FILTER : REGISTER_NONE,
			      .shared_value = config[1] ^ (config[2] << 32 | config[2] >> 32) });
}

const struct family uncore_family = { .describe = describe_uncore };

void describe_plain(const struct rules *rules, struct description *description)
{
	add_way(description,
		(struct way){ .code = description->counter->code, .places = rules->general });
}

const struct family plain_family = { .describe = describe_plain };

/* Event names as formulas and saved outputs write them. */
#pragma once

#include "events/resolver.h"

struct input {
	struct resolved_event resolved; /* with no counters where `unknown` */
	const char *unknown;		/* why it names no event here, or NULL */
	const char *name;      /* in one spelling, without modifiers or a core PMU's prefix */
	const char *bare_name; /* without the prefix of any other PMU; NULL where it has none */
	bool has_modifiers;
	bool names_box; /* its PMU is one of a numbered set, such as cha_0 */
};

bool is_box_name(const char *pmu);

/* Any text will do. Fails only for want of memory, or on a damaged catalogue or machine. */
int input_read(struct resolver *resolver, const struct name_context *origin, const char *text,
	       struct input *out);

/* The same, remembered for each name and origin. */
int input_find(struct resolver *resolver, const struct name_context *origin, const char *text,
	       const struct input **out);

/* The counter for this core type, or else the first that is for none in particular; or NULL. */
const struct resolved_counter *input_counter(const struct input *input, int core_type);

const char *input_key(const struct input *input, int core_type);

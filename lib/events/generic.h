/* The events that perf names itself: hardware, cache, software and tool events. */
#pragma once

#include "events/selection.h"

/* perf's generic hardware, cache, software and tool events, by their first names. */
struct generic_event {
	const char *name, *alias, *description;
	enum pmu_kind kind;
};
bool generic_event_at(size_t index, struct generic_event *out);
bool generic_is_cache(const char *name);

struct generic {
	struct generic_event about;
	uint64_t config;
	uint32_t type;
	enum event_source source;
};

/* By any of perf's spellings, in any letter case. */
bool generic_find(const char *name, struct generic *out);
bool generic_exists(const char *name);
bool generic_is_software(const char *name); /* accepts NULL */

bool generic_find_software(uint64_t config, struct generic *out);
bool generic_is_clock(const char *key);

/* The events that perf names itself: hardware, cache, software and tool events. */
#pragma once

#include "metrics/resolve.h"

struct generic {
	struct generic_event about;
	uint64_t config;
	uint32_t type;
	enum event_source source;
};

/* By any of perf's spellings, in any letter case. */
bool generic_find(const char *name, struct generic *out);
bool generic_exists(const char *name);

bool generic_find_software(uint64_t config, struct generic *out);
bool generic_is_clock(const char *key);

/* Tries hardware groups on the kernel, for a moment each. */
#pragma once

#include "source/perf_event/attempt.h"

enum {
	PROBE_MEMBER_LIMIT = 64
};

/* Where groups are tried. */
struct probe {
	const struct counting_options *options;
	int cpu;		 /* counts this whole CPU; ANY_CPU for the calling thread */
	const struct cpus *move; /* the thread must be on one of these; NULL for anywhere */
};

enum group_fate {
	GROUP_RUNS,
	GROUP_REFUSED, /* it would not fit an empty PMU */
	GROUP_STARVED, /* it opens, but others hold what it needs */
};

/* Gives a fate, or -errno where the failure says nothing about the group. */
int probe_group(const struct probe *probe, const struct encoding *members, size_t count);

struct free_counters {
	unsigned general;
	bool cycle_counter_held;
	bool held_by_others; /* else the kernel offers no more than these */
	bool several_held;   /* which the NMI watchdog, a single event, cannot explain */
};

/*
 * Counts them with copies of an event that fits any general counter, which take their exclude bits
 * from `like`. Gives false where the architecture has no such event.
 */
bool probe_free_counters(const struct probe *probe, const core_type_list *types, int core_type,
			 const struct encoding *like, struct free_counters *out);

/* `cycles` on one core type, in a form that every kernel takes. */
struct encoding cycles_encoding(struct machine *machine, const core_type_list *types,
				int core_type);

/* Snapshots of a thread that may move between core types. */
#pragma once

#include "source/perf_event/tap.h"

/* On mixed cores a snapshot starts with these times. */
enum {
	ROAMING_STRAY_WORD,  /* on CPUs that have no taps */
	ROAMING_DRIFT_WORDS, /* for each reading: missed by its taps, and put down to drift */
};

struct roaming;

/* `taps` are a clock for each CPU, and then the groups that belong to a core type. */
struct roaming *roaming_new(const struct counting *counting, const tap_list *taps);

/* Each tap's enabled time in the snapshot is only the time spent on its own CPUs, less drift. */
bool roaming_read(struct roaming *roaming, uint64_t *snapshot);

/*
 * Samples through perf_event_open, and fills the measurement's profile. Each event samples for
 * itself: a group read at each sample would blur short functions into their neighbours.
 */
#pragma once

#include "source/source.h"

/* Its `context`. */
struct sampling_options {
	unsigned frequency; /* 0 for the default */
	bool with_stacks;
	bool waiting; /* where threads block, in place of events */
};

extern const struct source_ops sampling_source;

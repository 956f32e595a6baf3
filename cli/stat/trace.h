#pragma once

#include "count/kernel.h"

/* For -v, as count_options' `trace`: shows one attempt to open an event, on stderr. */
void trace_open(void *context, const char *event, const struct perf_event_attr *attr, pid_t pid,
		int cpu, int result);

#pragma once

#include "source/perf_event/kernel.h"

/* For -v, as counting_options' `trace`: shows one attempt to open an event, on stderr. */
void trace_open(void *context, const char *event, const struct perf_event_attr *attr, pid_t pid,
		int cpu, int result);

/*
 * What the kernel accounts for every process, with no perf event: perf's tool events duration_time,
 * user_time and system_time.
 */
#pragma once

#include "source/source.h"

/* In the library its group has the members of duration_time, since each region has its own. */
extern const struct source_ops accounting_source;

/* The parts of the time (model/time_parts.h), for a command or -p. */
extern const struct source_ops time_source;

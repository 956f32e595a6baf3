/* Names from a list of addresses in text: /proc/kallsyms, and a JIT's /tmp/perf-PID.map. */
#pragma once

#include "model/profile.h"

/* Gives each of these locations its place, and sets the object's `naming`. It reorders them. */
void name_from_list(struct profile *profile, int object, int *locations, size_t count);

/* A set of CPU numbers, empty when zeroed. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"

struct cpus {
	uint64_t *words;
	size_t word_count;
};

/* Parses a list such as "0-3,8". Returns 0, -EINVAL or -ERANGE. */
int cpus_parse(struct arena *arena, const char *text, struct cpus *out, struct pmustat_diag *diag);

void cpus_add(struct arena *arena, struct cpus *cpus, int cpu);

bool cpus_has(const struct cpus *cpus, int cpu);
size_t cpus_count(const struct cpus *cpus);

/* The lowest CPU above `after`, or NONE. */
int cpus_next(const struct cpus *cpus, int after);
#define cpus_for_each(cpu, cpus) \
	for (int(cpu) = cpus_next(cpus, NONE); (cpu) != NONE; (cpu) = cpus_next(cpus, cpu))

void cpus_print(const struct cpus *cpus, struct buffer *buffer);

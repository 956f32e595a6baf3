/* CPU time that others kept from the target: its cgroup's limit, and the hypervisor. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct throttled_cgroup {
	const char *path; /* of its cpu.stat */
	uint64_t first_ns, last_ns;
};

/* In clock ticks, over the whole machine. */
struct machine_ticks {
	double busy, stolen;
};

/* Set the arena, and zero the rest. */
struct cpu_limits {
	struct arena *arena;
	VECTOR(struct throttled_cgroup) cgroups;
	const char *membership; /* the last one seen */
	struct machine_ticks first;
	bool has_begun;
};

/* Watches the thread's cgroup from now on, with its ancestors, whose limits hold for it too. */
void cpu_limits_watch(struct cpu_limits *limits, pid_t thread);

uint64_t cpu_limits_throttled_ns(struct cpu_limits *limits);

/* The kernel knows it only for the machine, so a target gets its share by its own CPU time. */
double cpu_limits_stolen_ns(const struct cpu_limits *limits, double cpu_ns);

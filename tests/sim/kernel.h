/*
 * A kernel that runs a made-up task on made-up counters, behind the table of system calls.
 * It follows the rules of Linux's perf core and drivers, and shares no code with the planner.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "source/perf_event/kernel.h"

enum {
	SIM_TASK = 4242,
	SIM_CPU_LIMIT = 3,
	SIM_TICK_NS = 1000000
};

enum sim_family {
	SIM_ARM,
	SIM_POWER10
};

struct sim_board {
	const char *sysroot; /* under tests/machines */
	enum sim_family family;
	int cpu_count;
	uint32_t pmu_types[SIM_CPU_LIMIT]; /* of each CPU */
	int core_types[SIM_CPU_LIMIT];
	unsigned general_counters; /* Arm only: a hypervisor may offer fewer than the core has */
	bool watchdog;		   /* a pinned cycles event on every CPU */
};

/* The count in one tick, for the event that an encoding means. */
typedef uint64_t sim_rate(void *context, uint64_t meaning);

struct sim;

struct sim *sim_new(const struct sim_board *board);
void sim_free(struct sim *sim);
struct kernel sim_kernel(struct sim *sim);

void sim_exec(struct sim *sim);
void sim_run(struct sim *sim, int cpu, unsigned ticks, sim_rate *rate, void *context);
unsigned sim_open_descriptors(const struct sim *sim);

/* One number for all the encodings that count the same thing. */
uint64_t sim_meaning(enum sim_family family, uint32_t type, uint64_t config);
#define SIM_UNMAPPED UINT64_MAX

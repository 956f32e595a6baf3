/* What the files of lib/machine share. */
#pragma once

#include "machine/machine.h"

#define CPU_DIR "/sys/devices/system/cpu"
#define NODE_DIR "/sys/devices/system/node"
#define PMEM_TABLE "/sys/firmware/acpi/tables/NFIT"
#define PMU_DIR "/sys/bus/event_source/devices"

/* One processor's block of /proc/cpuinfo. */
struct cpuinfo_entry {
	int cpu;
	const char *arch, *cpu_id; /* NULL where the block does not say */
	double nominal_hz;	   /* from the model's name, or 0 */
};
typedef VECTOR(struct cpuinfo_entry) cpuinfo_list;

struct known_place {
	struct cpu_place place;
	bool read;
};

enum {
	LITERAL_COUNT = 8,
	CPUINFO_LIMIT = 32 << 20,
};

struct known_literal {
	double value;
	bool read;
};

struct machine {
	struct arena *arena;
	const char *root; /* "" for the running machine, NULL where offline */
	const char *arch;
	const char *tracepoint_dir;
	int tracefs_fd; /* our own mount, or NONE */

	cluster_list clusters;
	struct cpus online;
	pmu_list pmus;
	cpuinfo_list cpuinfo;
	VECTOR(struct known_place) places; /* by CPU number */
	struct known_literal literals[LITERAL_COUNT];
	bool clusters_read, online_read, pmus_read, cpuinfo_read, nodes_read;
};

const cpuinfo_list *machine_cpuinfo(struct machine *machine);
void cpuinfo_filter_line(const char *line, struct buffer *kept); /* keeps what we read */

/* The id of one CPU, or NULL. Only Arm's differ from CPU to CPU. */
const char *machine_cpu_id(struct machine *machine, int cpu);
double machine_tsc_hz(struct machine *machine); /* 0 where not known */

struct pmu *pmu_new(struct arena *arena, const char *name, const char *directory);
struct pmu *pmu_new_offline(struct arena *arena, const char *name, enum pmu_kind kind,
			    uint32_t type);
bool pmu_is_core(struct pmu *pmu); /* reads less than pmu_kind */

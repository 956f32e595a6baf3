/*
 * The cores, topology and PMUs of a machine, read under a sysroot. Everything is read on first use,
 * so a request pays only for the files that it needs. All memory belongs to the arena.
 */
#pragma once

#include "base/cpus.h"
#include "machine/pmu.h"

struct machine;

/* CPUs with one id behind one PMU. */
struct cluster {
	const char *cpu_id; /* as perf spells it: 0x410fd493, 0x00800200, GenuineIntel-6-8F-8; or
			       NULL */
	struct cpus cpus;
	struct pmu *pmu; /* NULL where these CPUs have no core PMU */
};
typedef VECTOR(struct cluster) cluster_list;

/* NONE where the kernel does not say. */
struct cpu_place {
	int core, die, socket, node;
};

/* `sysroot` is NULL for the running machine. */
int machine_open(struct arena *arena, const char *sysroot, struct machine **out,
		 struct pmustat_diag *diag);

/* Releases the descriptor that machine_tracepoint_dir may hold. Accepts NULL. */
void machine_close(struct machine *machine);

/* A machine with no files: it has the kernel's fixed PMUs, and whatever is added below. */
struct machine *machine_new_offline(struct arena *arena, const char *arch);
int machine_add_pmu(struct machine *machine, const char *name, enum pmu_kind kind, struct pmu **out,
		    struct pmustat_diag *diag);
void machine_add_cluster(struct machine *machine, const char *cpu_id, struct pmu *pmu);

bool machine_is_offline(const struct machine *machine);
bool machine_is_live(const struct machine *machine); /* neither offline nor under a sysroot */

/* As Linux's pmu-events names it: "arm64" (32-bit Arm too), "powerpc", "x86", "s390", "riscv". */
const char *machine_arch(struct machine *machine);
bool machine_is_32_bit(struct machine *machine); /* the kernel, not this program */

bool machine_is_virtual(struct machine *machine);

/* At least one, in order of their first CPU. */
int machine_clusters(struct machine *machine, const cluster_list **out, struct pmustat_diag *diag);
const struct cpus *machine_online_cpus(struct machine *machine);
struct cpu_place machine_cpu_place(struct machine *machine, int cpu);

/* The CPU of `entries` that shares the smallest part of the machine with `cpu`; or NONE. */
int machine_nearest_cpu(struct machine *machine, int cpu, const struct cpus *entries);

/* Whether a CPU that has come online since is the same core as all the rest, with the same PMU. */
bool machine_cpu_is_like_the_rest(struct machine *machine, int cpu);

/* Sorted by name. */
int machine_pmus(struct machine *machine, const pmu_list **out, struct pmustat_diag *diag);
struct pmu *machine_find_pmu(struct machine *machine, const char *name); /* any letter case */

/*
 * #smt_on, #num_cpus, #num_cpus_online, #num_cores, #num_dies, #num_packages, #has_pmem and
 * #system_tsc_freq, without the '#'. Gives 0, -ENOENT (no such literal) or -ENODATA (not known).
 */
int machine_literal(struct machine *machine, const char *name, double *value);

/* What goes before every path: "" for the running machine, and NULL where offline. */
const char *machine_root(const struct machine *machine);

/* `path`, such as "/proc/sys/kernel/nmi_watchdog", under the sysroot. NULL where offline. */
const char *machine_path(struct machine *machine, const char *path);
const char *machine_read(struct machine *machine, const char *path); /* trimmed, or NULL */
bool machine_read_long(struct machine *machine, const char *path, long *value);
bool machine_read_cpus(struct machine *machine, const char *path, struct cpus *out);

/* The tracefs `events` directory. Fails with how to mount it or gain access. */
int machine_tracepoint_dir(struct machine *machine, const char **path, struct pmustat_diag *diag);

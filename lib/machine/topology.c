/* Which CPUs are online, where each sits, and the literals that count them. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/text.h"
#include "machine/internal.h"

static void read_online(struct machine *machine)
{
	struct cpus *online = &machine->online;

	if (machine_read_cpus(machine, CPU_DIR "/online", online))
		return;
	*online = (struct cpus){ 0 };
	vector_for_each(entry, machine_cpuinfo(machine))
		if (entry->cpu != NONE)
			cpus_add(machine->arena, online, entry->cpu);
	if (!cpus_count(online))
		cpus_add(machine->arena, online, 0);
}

const struct cpus *machine_online_cpus(struct machine *machine)
{
	if (!machine->online_read)
		read_online(machine);
	machine->online_read = true;
	return &machine->online;
}

static struct known_place *place_of(struct machine *machine, int cpu)
{
	const struct known_place unknown = { .place = { NONE, NONE, NONE, NONE } };

	if (cpu < 0 || cpu >= CPU_LIMIT)
		return NULL;
	while (machine->places.count <= (size_t)cpu)
		vector_push(machine->arena, &machine->places, unknown);
	return &machine->places.items[cpu];
}

static void read_nodes(struct machine *machine)
{
	const char *directory = machine_path(machine, NODE_DIR);
	string_list names = { 0 };

	machine->nodes_read = true;
	if (!directory || file_list(machine->arena, directory, &names))
		return;
	vector_for_each(name, &names) {
		struct cpus cpus = { 0 };
		char path[PATH_MAX];
		uint64_t node;

		snprintf(path, sizeof(path), NODE_DIR "/%s/cpulist", *name);
		if (!text_starts_with(*name, "node") ||
		    !text_to_u64(*name + strlen("node"), &node) || node > INT_MAX ||
		    !machine_read_cpus(machine, path, &cpus))
			continue;
		cpus_for_each(cpu, &cpus) {
			struct known_place *known = place_of(machine, cpu);

			if (known)
				known->place.node = (int)node;
		}
	}
}

static int topology_id(struct machine *machine, int cpu, const char *name)
{
	char path[96];
	long id;

	snprintf(path, sizeof(path), CPU_DIR "/cpu%d/topology/%s", cpu, name);
	return machine_read_long(machine, path, &id) && id >= 0 && id < INT_MAX ? (int)id : NONE;
}

struct cpu_place machine_cpu_place(struct machine *machine, int cpu)
{
	struct known_place *known;

	if (!machine->nodes_read)
		read_nodes(machine);
	known = place_of(machine, cpu);
	if (!known)
		return (struct cpu_place){ NONE, NONE, NONE, NONE };
	if (!known->read) {
		known->place.core = topology_id(machine, cpu, "core_id");
		known->place.die = topology_id(machine, cpu, "die_id");
		known->place.socket = topology_id(machine, cpu, "physical_package_id");
		known->read = true;
	}
	return known->place;
}

static bool list_has(struct machine *machine, int cpu, const char *file, int other)
{
	struct cpus listed = { 0 };
	char path[96];

	snprintf(path, sizeof(path), CPU_DIR "/cpu%d/%s", cpu, file);
	return machine_read_cpus(machine, path, &listed) && cpus_has(&listed, other);
}

/* A bit for each part that two CPUs share. The smaller the part, the higher its bit. */
static unsigned closeness(struct machine *machine, int cpu, int other)
{
	struct cpu_place here = machine_cpu_place(machine, cpu),
			 there = machine_cpu_place(machine, other);
	bool same_die = here.socket == there.socket && here.die == there.die;
	const bool shared[] = {
		cpu == other,
		list_has(machine, cpu, "topology/thread_siblings_list", other),
		list_has(machine, cpu, "topology/cluster_cpus_list", other),
		list_has(machine, cpu, "cache/index3/shared_cpu_list", other),
		same_die && here.core == there.core &&
			!list_has(machine, cpu, "topology/thread_siblings_list", cpu),
		here.socket == there.socket && here.node == there.node,
		same_die,
		here.socket == there.socket,
	};
	unsigned bits = 0;

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		bits = bits << 1 | shared[i];
	return bits;
}

int machine_nearest_cpu(struct machine *machine, int cpu, const struct cpus *entries)
{
	int nearest = cpus_count(entries) == 1 ? cpus_next(entries, NONE) : NONE;
	unsigned best = 0;

	if (cpus_has(entries, cpu))
		return cpu;
	cpus_for_each(entry, entries) {
		unsigned shared = closeness(machine, cpu, entry);

		if (shared > best) {
			best = shared;
			nearest = entry;
		}
	}
	return nearest;
}

/* How many different sets the online CPUs name in that file, or 0. It reads one file a set. */
static size_t count_sets(struct machine *machine, const struct cpus *online, const char *name)
{
	struct cpus seen = { 0 };
	size_t count = 0;

	cpus_for_each(cpu, online) {
		struct cpus set = { 0 };
		char path[96];

		if (cpus_has(&seen, cpu))
			continue;
		snprintf(path, sizeof(path), CPU_DIR "/cpu%d/topology/%s", cpu, name);
		if (!machine_read_cpus(machine, path, &set))
			return 0;
		cpus_for_each(member, &set)
			cpus_add(machine->arena, &seen, member);
		count++;
	}
	return count;
}

/* Each of these gives a negative number where the machine does not say. */

static double positive(double value)
{
	return value > 0 ? value : NONE;
}

static double num_cpus_online(struct machine *machine)
{
	return (double)cpus_count(machine_online_cpus(machine));
}

/* As in perf, one more than the highest CPU number. */
static double num_cpus(struct machine *machine)
{
	struct cpus present = { 0 };
	const struct cpus *cpus = &present;
	int highest = NONE;

	if (!machine_read_cpus(machine, CPU_DIR "/present", &present))
		cpus = machine_online_cpus(machine);
	cpus_for_each(cpu, cpus)
		highest = cpu;
	return positive(highest + 1);
}

static double num_sets(struct machine *machine, const char *name)
{
	return positive((double)count_sets(machine, machine_online_cpus(machine), name));
}

static double num_cores(struct machine *machine)
{
	double cores = num_sets(machine, "core_cpus_list");

	return cores > 0 ? cores : num_sets(machine, "thread_siblings_list");
}

static double num_packages(struct machine *machine)
{
	double packages = num_sets(machine, "package_cpus_list");

	return packages > 0 ? packages : num_sets(machine, "core_siblings_list");
}

/* Where the kernel knows no dies, each package is one. */
static double num_dies(struct machine *machine)
{
	double dies = num_sets(machine, "die_cpus_list");

	return dies > 0 ? dies : num_packages(machine);
}

static double smt_on(struct machine *machine)
{
	double cores;
	long active;

	if (machine_read_long(machine, CPU_DIR "/smt/active", &active))
		return active > 0;
	cores = num_cores(machine);
	return cores < 0 ? NONE : cores < num_cpus_online(machine);
}

static double has_pmem(struct machine *machine)
{
	const char *path = machine_path(machine, PMEM_TABLE);

	return path ? access(path, F_OK) == 0 : NONE;
}

static double system_tsc_freq(struct machine *machine)
{
	return positive(machine_tsc_hz(machine));
}

int machine_literal(struct machine *machine, const char *name, double *value)
{
	static const struct {
		const char *name;
		double (*read)(struct machine *machine);
	} literals[LITERAL_COUNT] = {
		{ "smt_on", smt_on },
		{ "num_cpus", num_cpus },
		{ "num_cpus_online", num_cpus_online },
		{ "num_cores", num_cores },
		{ "num_dies", num_dies },
		{ "num_packages", num_packages },
		{ "has_pmem", has_pmem },
		{ "system_tsc_freq", system_tsc_freq },
	};

	for (size_t i = 0; i < ARRAY_SIZE(literals); i++) {
		struct known_literal *known = &machine->literals[i];

		if (!name_equal(name, literals[i].name))
			continue;
		if (!known->read)
			known->value =
				machine_is_offline(machine) ? NONE : literals[i].read(machine);
		known->read = true;
		if (known->value < 0)
			return -ENODATA;
		*value = known->value;
		return 0;
	}
	return -ENOENT;
}

/* A machine's PMUs, and its CPUs sorted by id and core PMU. */
#include <linux/perf_event.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/internal.h"

static int by_name(const void *left, const void *right)
{
	return strverscmp(pmu_name(*(struct pmu *const *)left),
			  pmu_name(*(struct pmu *const *)right));
}

static void keep_pmu(struct machine *machine, struct pmu *pmu)
{
	vector_push(machine->arena, &machine->pmus, pmu);
}

/* Every kernel with perf events has these, whether or not sysfs is there to show them. */
static void add_fixed_pmus(struct machine *machine)
{
	static const struct {
		const char *name;
		uint32_t type;
	} fixed[] = {
		{ "breakpoint", PERF_TYPE_BREAKPOINT },
		{ "software", PERF_TYPE_SOFTWARE },
		{ "tracepoint", PERF_TYPE_TRACEPOINT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		keep_pmu(machine, pmu_new_offline(machine->arena, fixed[i].name, PMU_SOFTWARE,
						  fixed[i].type));
}

static int read_pmus(struct machine *machine, struct pmustat_diag *diag)
{
	const char *directory = machine_path(machine, PMU_DIR);
	string_list names = { 0 };
	int error = directory ? file_list(machine->arena, directory, &names) : -ENOENT;

	machine->pmus.count = 0;
	if (error == -ENOENT || error == -EACCES) {
		add_fixed_pmus(machine);
		return 0;
	}
	if (error)
		return diag_fail(diag, error, NULL, "cannot list the PMUs in %s: %s", directory,
				 strerror(-error));
	vector_for_each(name, &names)
		keep_pmu(machine, pmu_new(machine->arena, *name, directory));
	return 0;
}

int machine_pmus(struct machine *machine, const pmu_list **out, struct pmustat_diag *diag)
{
	int error = machine->pmus_read ? 0 : read_pmus(machine, diag);

	if (error)
		return error;
	machine->pmus_read = true;
	*out = &machine->pmus;
	return 0;
}

struct pmu *machine_find_pmu(struct machine *machine, const char *name)
{
	const pmu_list *pmus;

	if (machine_pmus(machine, &pmus, NULL))
		return NULL;
	vector_for_each(pmu, pmus)
		if (name_equal(pmu_name(*pmu), name))
			return *pmu;
	return NULL;
}

/* As on x86 and POWER, the first core PMU takes the raw type. The rest are numbered in turn. */
static uint32_t next_offline_type(const pmu_list *pmus, enum pmu_kind kind)
{
	bool raw_is_free = kind == PMU_CORE;

	vector_for_each(pmu, pmus)
		raw_is_free = raw_is_free && pmu_type(*pmu) != PERF_TYPE_RAW;
	return raw_is_free ? PERF_TYPE_RAW : PERF_TYPE_MAX + (uint32_t)pmus->count;
}

int machine_add_pmu(struct machine *machine, const char *name, enum pmu_kind kind, struct pmu **out,
		    struct pmustat_diag *diag)
{
	const pmu_list *pmus;
	int error = machine_pmus(machine, &pmus, diag);
	struct pmu *pmu;

	if (error)
		return error;
	pmu = pmu_new_offline(machine->arena, name, kind, next_offline_type(pmus, kind));
	keep_pmu(machine, pmu);
	qsort(machine->pmus.items, machine->pmus.count, sizeof(pmu), by_name);
	*out = pmu;
	return 0;
}

/* Each cluster of an offline machine has one CPU. */
void machine_add_cluster(struct machine *machine, const char *cpu_id, struct pmu *pmu)
{
	struct arena *arena = machine->arena;
	struct cluster cluster = { .cpu_id = arena_strdup(arena, cpu_id), .pmu = pmu };
	int cpu = (int)machine->clusters.count;

	cpus_add(arena, &cluster.cpus, cpu);
	cpus_add(arena, &machine->online, cpu);
	vector_push(arena, &machine->clusters, cluster);
	machine->clusters_read = machine->online_read = true;
}

static int find_core_pmus(struct machine *machine, pmu_list *cores, struct pmustat_diag *diag)
{
	struct pmu *lone = machine_find_pmu(machine, "cpu");
	const pmu_list *pmus;
	int error = machine_pmus(machine, &pmus, diag);

	if (error)
		return error;
	/* `cpu` never has a sibling, which spares a look into each of a server's uncore PMUs. */
	vector_for_each(pmu, pmus)
		if (lone ? *pmu == lone : pmu_is_core(*pmu))
			vector_push(machine->arena, cores, *pmu);
	return 0;
}

static struct pmu *pmu_of_cpu(const pmu_list *cores, int cpu)
{
	vector_for_each(pmu, cores) {
		const struct cpus *cpus = pmu_cpus(*pmu);

		if (!cpus || cpus_has(cpus, cpu))
			return *pmu;
	}
	return NULL;
}

static void join_cluster(struct machine *machine, int cpu, const char *cpu_id, struct pmu *pmu)
{
	struct cluster first = { .cpu_id = cpu_id, .pmu = pmu };

	vector_for_each(cluster, &machine->clusters)
		if (cluster->pmu == pmu && text_equal(cluster->cpu_id, cpu_id)) {
			cpus_add(machine->arena, &cluster->cpus, cpu);
			return;
		}
	cpus_add(machine->arena, &first.cpus, cpu);
	vector_push(machine->arena, &machine->clusters, first);
}

static int read_clusters(struct machine *machine, struct pmustat_diag *diag)
{
	bool ids_differ = text_equal(machine_arch(machine), "arm64");
	const char *shared_id = ids_differ ? NULL : machine_cpu_id(machine, 0);
	const struct cpus *online = machine_online_cpus(machine);
	pmu_list cores = { 0 };
	int error = find_core_pmus(machine, &cores, diag);
	if (error)
		return error;
	machine->clusters.count = 0;
	cpus_for_each(cpu, online)
		join_cluster(machine, cpu, ids_differ ? machine_cpu_id(machine, cpu) : shared_id,
			     pmu_of_cpu(&cores, cpu));
	return 0;
}

int machine_clusters(struct machine *machine, const cluster_list **out, struct pmustat_diag *diag)
{
	int error = machine->clusters_read ? 0 : read_clusters(machine, diag);

	if (error)
		return error;
	machine->clusters_read = true;
	*out = &machine->clusters;
	return 0;
}

bool machine_cpu_is_like_the_rest(struct machine *machine, int cpu)
{
	const cluster_list *clusters;
	struct cpus served = { 0 };
	struct pmu *pmu;

	if (machine_clusters(machine, &clusters, NULL) || clusters->count > 1 ||
	    !text_equal(clusters->items->cpu_id, machine_cpu_id(machine, cpu)))
		return false;
	pmu = clusters->items->pmu;
	return !pmu ||
	       !machine_read_cpus(machine,
				  arena_printf(machine->arena, PMU_DIR "/%s/cpus", pmu_name(pmu)),
				  &served) ||
	       cpus_has(&served, cpu);
}

#include "stat/sysroot_guard.h"

#include <linux/perf_event.h>

#include "base/notes.h"
#include "base/text.h"

static bool have_same_cores(const cluster_list *left, const cluster_list *right)
{
	if (left->count != right->count)
		return false;
	for (size_t i = 0; i < left->count; i++)
		if (!name_equal(left->items[i].cpu_id, right->items[i].cpu_id))
			return false;
	return true;
}

/* A PMU's type is a number that each boot hands out anew. */
static bool reaches_its_pmu(struct machine *running, const struct counter *counter)
{
	struct pmu *pmu;

	if (counter->encoding.type < PERF_TYPE_MAX)
		return true;
	pmu = machine_find_pmu(running, counter->pmu_name);
	return pmu && pmu_type(pmu) == counter->encoding.type;
}

int guard_against_sysroot(struct arena *arena, struct platform *platform,
			  struct selection *selection, struct pmustat_diag *diag)
{
	const cluster_list *described, *real;
	struct machine *running;
	int error = machine_open(arena, NULL, &running, diag);

	if (!error)
		error = machine_clusters(running, &real, diag);
	if (!error)
		error = machine_clusters(platform_machine(platform), &described, diag);
	if (error)
		return error;
	vector_for_each(counter, &selection->counters) {
		if (counter->unsupported)
			continue;
		if (counter->kind == PMU_CORE && !have_same_cores(described, real))
			counter->unsupported =
				"--sysroot describes other cores than this machine's";
		else if (!reaches_its_pmu(running, counter))
			counter->unsupported =
				"--sysroot describes a PMU that is not on this machine";
	}
	notes_add(arena, &selection->notes,
		  "counted on this machine, with the PMUs and topology of --sysroot");
	return 0;
}

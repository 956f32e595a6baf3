/*
 * PAPI counts nothing, not even software events, on a CPU that is newer than its libpfm: it insists
 * on a core PMU. Here the kernel's generic events pass for one. Only PAPI's start-up asks.
 */
#include <dlfcn.h>
#include <perfmon/pfmlib.h>

pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *output)
{
	pfm_err_t (*from_libpfm)(pfm_pmu_t, pfm_pmu_info_t *);
	pfm_err_t result;

	*(void **)&from_libpfm = dlsym(RTLD_NEXT, "pfm_get_pmu_info");
	result = from_libpfm(pmu, output);
	if (result == PFM_SUCCESS && pmu == PFM_PMU_PERF_EVENT)
		output->type = PFM_PMU_TYPE_CORE;
	return result;
}

/* The words for scopes and origins. Programs and recordings hold them, so they never change. */
#include "model/measurement.h"

const char *const scope_kind_names[] = {
	[SCOPE_TOTAL] = "total",
	[SCOPE_CORE_TYPE] = "core-type",
	[SCOPE_CPU] = "cpu",
	[SCOPE_CORE] = "core",
	[SCOPE_DIE] = "die",
	[SCOPE_SOCKET] = "socket",
	[SCOPE_NODE] = "node",
	[SCOPE_CLUSTER] = "cluster",
	[SCOPE_CACHE] = "cache",
	[SCOPE_THREAD] = "thread",
	[SCOPE_CGROUP] = "cgroup",
	[SCOPE_REGION] = "region",
	NULL,
};

const char *const origin_names[] = {
	[ORIGIN_HARDWARE] = "hardware", [ORIGIN_KERNEL] = "kernel",
	[ORIGIN_SAMPLED] = "sampled",	[ORIGIN_SIMULATED] = "simulated",
	[ORIGIN_PRINTED] = "printed",	NULL,
};

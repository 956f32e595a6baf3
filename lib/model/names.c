/* The words for scopes and origins. Programs and recordings hold them, so they never change. */
#include "base/text.h"
#include "model/measurement.h"
#include "model/time_parts.h"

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
	[SCOPE_FUNCTION] = "function",
	[SCOPE_LINE] = "line",
	[SCOPE_FILE] = "file",
	[SCOPE_OBJECT] = "object",
	NULL,
};

const char *const origin_names[] = {
	[ORIGIN_HARDWARE] = "hardware", [ORIGIN_KERNEL] = "kernel",
	[ORIGIN_SAMPLED] = "sampled",	[ORIGIN_SIMULATED] = "simulated",
	[ORIGIN_PRINTED] = "printed",	NULL,
};

const char *const time_part_events[] = {
	[PART_USER] = "accounted_user",
	[PART_KERNEL] = "accounted_kernel",
	[PART_CPU_WAIT] = "accounted_cpu_wait",
	[PART_BLOCKED] = "accounted_blocked",
	[PART_DISK] = "accounted_disk",
	[PART_LOCK] = "accounted_lock",
	[PART_SLEEP] = "accounted_sleep",
	[PART_IO] = "accounted_io",
	[PART_IDLE_REST] = "accounted_idle_rest",
	[PART_IDLE_SLEEP] = "accounted_idle_sleep",
	[PART_IDLE_IO] = "accounted_idle_io",
	[PART_THROTTLED] = "accounted_throttled",
	[PART_STOLEN] = "accounted_stolen",
	[PART_PEAK_MEMORY] = "accounted_peak_memory",
	[PART_BYTES_READ] = "accounted_bytes_read",
	[PART_BYTES_WRITTEN] = "accounted_bytes_written",
	[PART_COUNT] = NULL,
};

const char *time_part_event(const char *name)
{
	const char *const *event = time_part_events;

	while (*event && !name_equal(*event, name))
		event++;
	return *event;
}

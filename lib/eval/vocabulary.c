/* The words for scopes, statuses and trust. Programs read them, so they never change. */
#include "base/text.h"
#include "eval/results.h"

static const char *const scope_kinds[] = {
	[SCOPE_TOTAL] = "total",   [SCOPE_CORE_TYPE] = "core-type",
	[SCOPE_CPU] = "cpu",	   [SCOPE_CORE] = "core",
	[SCOPE_DIE] = "die",	   [SCOPE_SOCKET] = "socket",
	[SCOPE_NODE] = "node",	   [SCOPE_CLUSTER] = "cluster",
	[SCOPE_CACHE] = "cache",   [SCOPE_THREAD] = "thread",
	[SCOPE_CGROUP] = "cgroup", [SCOPE_REGION] = "region",
};

const char *scope_kind_name(enum scope_kind kind)
{
	return scope_kinds[kind];
}

const char *status_name(enum count_status status)
{
	static const char *const names[] = { "counted", "not-counted", "not-supported" };

	return names[status];
}

const char *trust_name(enum trust trust)
{
	static const char *const names[] = { "exact", "estimated", "suspect", "unavailable" };

	return names[trust];
}

bool title_is_machine(const char *title)
{
	return text_equal(title, "system wide");
}

bool title_is_cpus(const char *title)
{
	return title_is_machine(title) || (title && text_starts_with(title, "CPU(s) "));
}

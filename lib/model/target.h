/* Whose work is counted, and by what it is broken down. */
#pragma once

#include <sys/types.h>

#include "base/cpus.h"
#include "base/processes.h"

enum scope_kind {
	SCOPE_TOTAL,
	SCOPE_CORE_TYPE,
	SCOPE_CPU,
	SCOPE_CORE,
	SCOPE_DIE,
	SCOPE_SOCKET,
	SCOPE_NODE,
	SCOPE_CLUSTER,
	SCOPE_CACHE,
	SCOPE_THREAD,
	SCOPE_CGROUP,
	SCOPE_REGION,
	SCOPE_FUNCTION,
	SCOPE_LINE,
	SCOPE_FILE,
	SCOPE_OBJECT,
};

extern const char *const scope_kind_names[]; /* "total", "core-type", "cpu" …; ends with NULL */

static inline const char *scope_kind_name(enum scope_kind kind)
{
	return scope_kind_names[kind];
}

/* With none of the first four, it is the command or, in the library, the calling thread. */
struct target {
	bool all_cpus;	     /* -a */
	struct cpus cpus;    /* -C */
	pid_list processes;  /* -p */
	pid_list threads;    /* -t */
	string_list command; /* where known. Beside the four above it only sets the time */

	/* Recordings do not keep these. */
	string_list cgroups; /* --for-each-cgroup: paths or patterns; every group opens in each */
	bool no_inherit;
	enum scope_kind breakdown;
};

static inline bool target_has_cpus(const struct target *target)
{
	return target->all_cpus || cpus_next(&target->cpus, NONE) != NONE;
}

static inline bool target_has_tasks(const struct target *target)
{
	return target->processes.count || target->threads.count;
}

static inline bool target_is_command(const struct target *target)
{
	return !target_has_cpus(target) && !target_has_tasks(target);
}

/* As in perf's title: "ls -l", "system wide", "CPU(s) 0-3", "process id 11, thread id 22". */
const char *target_title(struct arena *arena, const struct target *target);

/* Appends " -a", " -C 0-3", " -p 11 -t 22", or nothing for a command. */
void target_put_options(const struct target *target, struct buffer *out);

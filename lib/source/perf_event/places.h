/* Turns a target into the threads, CPUs and cgroups where groups open. */
#pragma once

#include "source/perf_event/counting.h"

bool target_is_attached(const struct target *target); /* to threads that already run */
bool target_is_cpus(const struct target *target);

/* Those of -C, which must all be online, or else all that are. */
int target_cpus(struct machine *machine, const struct target *target, const struct cpus **out,
		struct pmustat_diag *diag);

/* As perf labels a CPU's row in this breakdown. */
const char *cpu_label(struct arena *arena, struct machine *machine, enum scope_kind breakdown,
		      int cpu);

/* As machine_path, but in `arena`: a server opens counts without end, and must not grow. */
const char *path_under_root(struct arena *arena, struct machine *machine, const char *path);

struct thread {
	pid_t tid;
	pid_t asked_for; /* the entry of -p or -t that it belongs to; 0 with -a */
};
typedef VECTOR(struct thread) thread_list;

/* Sorted by id, and each once. With `must_exist`, a process that has gone is an error. */
int target_threads(struct arena *arena, struct machine *machine, const struct target *target,
		   bool must_exist, thread_list *out, struct pmustat_diag *diag);
bool threads_hold(const thread_list *threads, pid_t tid);
const char *thread_label(struct arena *arena, struct machine *machine, enum scope_kind breakdown,
			 pid_t tid);

struct cgroup {
	const char *name; /* as the user wrote it, or from the root where a pattern found it */
	const char *path; /* with no symbolic link or doubled slash */
	bool matched;	  /* by a pattern, so that it may vanish without being an error */
	bool nested;	  /* inside another of the list */
};
typedef VECTOR(struct cgroup) cgroup_list;

/* Where the hierarchy that has the perf_event controller is mounted. */
int cgroup_root(struct arena *arena, struct machine *machine, const char **root,
		struct pmustat_diag *diag);
int cgroup_find(struct arena *arena, const char *root, const char *name, struct cgroup *out,
		struct pmustat_diag *diag);

/* Each entry is a path or, where no such cgroup exists, a regular expression. */
int cgroups_expand(struct arena *arena, const char *root, const string_list *entries,
		   cgroup_list *out, struct pmustat_diag *diag);

#include "source/perf_event/places.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "source/perf_event/refusal.h"

bool target_is_attached(const struct target *target)
{
	return target_has_tasks(target) ||
	       (target->all_cpus && target->breakdown == SCOPE_THREAD && !target->cgroups.count);
}

bool target_is_cpus(const struct target *target)
{
	return !target_is_attached(target) &&
	       (target->all_cpus || cpus_count(&target->cpus) || target->cgroups.count);
}

int target_cpus(struct machine *machine, const struct target *target, const struct cpus **out,
		struct pmustat_diag *diag)
{
	const struct cpus *online = machine_online_cpus(machine);

	cpus_for_each(cpu, &target->cpus)
		if (!cpus_has(online, cpu))
			return explain_offline_cpu(machine, cpu, diag);
	*out = cpus_count(&target->cpus) ? &target->cpus : online;
	return 0;
}

const char *cpu_label(struct arena *arena, struct machine *machine, enum scope_kind breakdown,
		      int cpu)
{
	struct cpu_place place;
	int socket, die;

	if (breakdown != SCOPE_CORE && breakdown != SCOPE_DIE && breakdown != SCOPE_SOCKET &&
	    breakdown != SCOPE_NODE)
		return arena_printf(arena, "CPU%d", cpu);
	place = machine_cpu_place(machine, cpu);
	socket = MAX(place.socket, 0);
	die = MAX(place.die, 0);
	if (breakdown == SCOPE_NODE)
		return arena_printf(arena, "N%d", MAX(place.node, 0));
	if (breakdown == SCOPE_SOCKET)
		return arena_printf(arena, "S%d", socket);
	if (breakdown == SCOPE_DIE)
		return arena_printf(arena, "S%d-D%d", socket, die);
	return arena_printf(arena, "S%d-D%d-C%d", socket, die,
			    place.core == NONE ? cpu : place.core);
}

const char *path_under_root(struct arena *arena, struct machine *machine, const char *path)
{
	const char *root = machine_root(machine);

	return root ? arena_printf(arena, "%s%s", root, path) : NULL;
}

/* Appends the entries of a folder of /proc that are numbers. */
static int list_ids(struct arena *arena, struct machine *machine, const char *folder,
		    pid_t asked_for, thread_list *ids)
{
	const char *path = path_under_root(arena, machine, folder);
	string_list names = { 0 };
	int error = path ? file_list(arena, path, &names) : -ENOENT;

	vector_for_each(name, &names) {
		uint64_t id;

		if (text_to_u64(*name, &id))
			vector_push(arena, ids, (struct thread){ (pid_t)id, asked_for });
	}
	return error;
}

static int list_process(struct arena *arena, struct machine *machine, pid_t pid, pid_t asked_for,
			thread_list *threads)
{
	const char *folder = arena_printf(arena, "/proc/%d/task", (int)pid);

	return list_ids(arena, machine, folder, asked_for, threads);
}

static int list_every_thread(struct arena *arena, struct machine *machine, thread_list *threads,
			     struct pmustat_diag *diag)
{
	thread_list processes = { 0 };
	int error = list_ids(arena, machine, "/proc", 0, &processes);

	if (error)
		return diag_fail(diag, error, "mount it with `sudo mount -t proc proc /proc`",
				 "cannot list /proc: %s", strerror(-error));
	vector_for_each(process, &processes)
		list_process(arena, machine, process->tid, 0, threads);
	return 0;
}

static int list_named_threads(struct arena *arena, struct machine *machine,
			      const struct target *target, bool must_exist, thread_list *threads,
			      struct pmustat_diag *diag)
{
	vector_for_each(pid, &target->processes) {
		int error = list_process(arena, machine, *pid, *pid, threads);

		if (error && must_exist && (error == -ENOENT || error == -ESRCH))
			return explain_no_task(*pid, diag);
		if (error && must_exist)
			return diag_fail(diag, error, "run pmustat as its user, or with sudo",
					 "cannot list the threads of process %d: %s", (int)*pid,
					 strerror(-error));
	}
	vector_for_each(tid, &target->threads) {
		if (*tid <= 0)
			return explain_no_task(*tid, diag);
		vector_push(arena, threads, (struct thread){ *tid, *tid });
	}
	return 0;
}

static int by_id(const void *left, const void *right)
{
	pid_t first = ((const struct thread *)left)->tid;
	pid_t second = ((const struct thread *)right)->tid;

	return (first > second) - (first < second);
}

int target_threads(struct arena *arena, struct machine *machine, const struct target *target,
		   bool must_exist, thread_list *out, struct pmustat_diag *diag)
{
	thread_list threads = { 0 };
	size_t kept = 0;
	int error = target_has_tasks(target)
			    ? list_named_threads(arena, machine, target, must_exist, &threads, diag)
			    : list_every_thread(arena, machine, &threads, diag);

	if (error)
		return error;
	if (threads.count)
		qsort(threads.items, threads.count, sizeof(*threads.items), by_id);
	vector_for_each(thread, &threads)
		if (!kept || threads.items[kept - 1].tid != thread->tid)
			threads.items[kept++] = *thread;
	threads.count = kept;
	*out = threads;
	return 0;
}

bool threads_hold(const thread_list *threads, pid_t tid)
{
	struct thread wanted = { .tid = tid };

	return threads->count &&
	       bsearch(&wanted, threads->items, threads->count, sizeof(wanted), by_id);
}

const char *thread_label(struct arena *arena, struct machine *machine, enum scope_kind breakdown,
			 pid_t tid)
{
	const char *name;

	if (breakdown != SCOPE_THREAD)
		return arena_printf(arena, "%d", (int)tid);
	name = machine_read(machine, arena_printf(arena, "/proc/%d/comm", (int)tid));
	return arena_printf(arena, "%s-%d", name ? name : "unknown", (int)tid);
}

/*
 * Attaches to threads that already run (-p and -t). A task that is born while the groups open
 * inherits all of them, some or none, and nothing tells which. Closing a group takes its copies
 * away too, so we then start again, with the newborn among the targets. Nothing counts meanwhile.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/processes.h"
#include "source/perf_event/state.h"

enum {
	FEWEST_TRIES = 3,
	MOST_TRIES = 64,
	BRIEF_LIFE_MS = 10,
};
#define PATIENCE_NS (500 * NS_PER_MS)

static void sleep_a_millisecond(void)
{
	nanosleep(&(struct timespec){ .tv_nsec = NS_PER_MS }, NULL);
}

/*
 * A fork copies the events first and the memory next, and only then shows in /proc. Reading the
 * command line waits for the lock that it holds over the memory.
 */
static void wait_for_forks(struct counting *counting)
{
	CLEANUP(buffer_release) struct buffer start = { 0 };

	sleep_a_millisecond();
	vector_for_each(process, &counting->tasks.processes)
		file_read(arena_printf(counting->arena, "/proc/%d/cmdline", (int)*process), 0,
			  &start);
}

/* /proc names only the parent's process, so a lone thread's own list of children decides. */
static bool is_child_of_target(struct counting *counting, const struct birth *birth)
{
	if (pid_list_has(&counting->tasks.processes, birth->parent))
		return true;
	vector_for_each(tid, &counting->tasks.threads) {
		const char *children =
			machine_read(counting->machine,
				     arena_printf(counting->arena, "/proc/%d/task/%d/children",
						  (int)birth->parent, (int)*tid));

		if (children && strstr(arena_printf(counting->arena, " %s ", children),
				       arena_printf(counting->arena, " %d ", (int)birth->tid)))
			return true;
	}
	return false;
}

static void adopt_children(struct counting *counting, struct birth_watch *watch, pid_list *born)
{
	const birth_list *births;

	wait_for_forks(counting);
	births = birth_watch_next(counting->arena, watch);
	vector_for_each(birth, births) {
		if (birth->tid != birth->process || !is_child_of_target(counting, birth) ||
		    pid_list_has(&counting->tasks.processes, birth->tid))
			continue;
		vector_push(counting->arena, &counting->tasks.processes, birth->tid);
		vector_push(counting->arena, born, birth->tid);
	}
}

/* One that ends before counting starts leaves nothing in doubt. */
static bool all_end_soon(const pid_list *born)
{
	size_t ended = 0;

	for (int waited_ms = 0; ended < born->count && waited_ms < BRIEF_LIFE_MS;) {
		if (!task_is_running(born->items[ended], false)) {
			ended++;
			continue;
		}
		sleep_a_millisecond();
		waited_ms++;
	}
	return ended == born->count;
}

/* Gives how many tasks may lack some of the groups, or -errno. */
static int count_tasks_in_doubt(struct counting *counting, struct birth_watch *watch,
				struct pmustat_diag *diag)
{
	bool is_live = machine_is_live(counting->machine);
	pid_list born = { 0 };
	thread_list now;
	int error;

	if (is_live && target_has_tasks(&counting->tasks) && !counting->tasks.no_inherit)
		adopt_children(counting, watch, &born);
	error = target_threads(counting->arena, counting->machine, &counting->tasks, false, &now,
			       diag);
	if (error)
		return error;
	vector_for_each(thread, &now)
		if (!threads_hold(&counting->threads, thread->tid) &&
		    !pid_list_has(&born, thread->tid))
			vector_push(counting->arena, &born, thread->tid);
	return is_live && all_end_soon(&born) ? 0 : (int)born.count;
}

int attach_to_tasks(struct counting *counting, struct pmustat_diag *diag)
{
	struct birth_watch watch = birth_watch_begin();
	uint64_t deadline_ns = monotonic_ns() + PATIENCE_NS;
	int in_doubt;

	counting->tasks.processes.capacity = 0; /* the caller's list must not grow in place */
	for (;;) {
		int error = open_readings(counting, diag);

		in_doubt = error ? error : count_tasks_in_doubt(counting, &watch, diag);
		if (in_doubt <= 0)
			return in_doubt;
		if (++counting->attach_try == MOST_TRIES ||
		    (counting->attach_try >= FEWEST_TRIES && monotonic_ns() > deadline_ns))
			break;
		close_readings(counting);
	}
	counting->misses_work = true;
	live_note(counting,
		  "the target starts tasks faster than pmustat can attach to them, so %d may not "
		  "be counted; start it under pmustat, or count its cgroup",
		  in_doubt);
	return 0;
}

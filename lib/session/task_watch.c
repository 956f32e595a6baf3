#include "session/task_watch.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/processes.h"

/* The task that we wait for, or 0 after the last. */
static pid_t awaited_task(const struct task_watch *watch)
{
	const struct target *target = watch->target;
	size_t thread = watch->ended - target->processes.count;

	if (watch->ended < target->processes.count)
		return target->processes.items[watch->ended];
	return thread < target->threads.count ? target->threads.items[thread] : 0;
}

/* Linux has had these descriptors since 5.3. Those of threads would miss a leader's own end. */
static void open_pidfd(struct task_watch *watch)
{
	watch->pidfd = NONE;
	if (watch->ended < watch->target->processes.count)
		watch->pidfd = (int)syscall(SYS_pidfd_open, awaited_task(watch), 0);
}

void task_watch_open(struct task_watch *watch, const struct target *target)
{
	*watch = (struct task_watch){ .target = target };
	open_pidfd(watch);
}

void task_watch_close(struct task_watch *watch)
{
	if (watch->pidfd != NONE)
		close(watch->pidfd);
	watch->pidfd = NONE;
}

bool task_watch_is_over(struct task_watch *watch, bool readable)
{
	for (pid_t task; (task = awaited_task(watch)); readable = false) {
		bool is_process = watch->ended < watch->target->processes.count;

		if (watch->pidfd != NONE ? !readable : task_is_running(task, is_process))
			return false;
		task_watch_close(watch);
		watch->ended++;
		open_pidfd(watch);
	}
	return true;
}

bool target_has_lost_task(const struct target *target)
{
	vector_for_each(process, &target->processes)
		if (!task_is_running(*process, true))
			return true;
	vector_for_each(thread, &target->threads)
		if (!task_is_running(*thread, false))
			return true;
	return false;
}

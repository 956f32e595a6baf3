#include "base/processes.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/text.h"

enum {
	MANY_THREADS = 200
};

bool pid_list_has(const pid_list *tasks, pid_t task)
{
	vector_for_each(each, tasks)
		if (*each == task)
			return true;
	return false;
}

static long number_after(const char *text, const char *label)
{
	const char *field = strstr(text, label);

	return field ? strtol(field + strlen(label), NULL, 10) : 0;
}

/* The text after `label` in the task's status file, valid while `status` is; or NULL. */
static const char *status_field(struct buffer *status, pid_t task, const char *label)
{
	char path[32];
	const char *field;

	snprintf(path, sizeof(path), "/proc/%d/status", task);
	if (file_read(path, LINE_LIMIT, status))
		return NULL;
	field = strstr(buffer_text(status), label);
	return field ? field + strlen(label) : NULL;
}

bool task_is_running(pid_t task, bool with_its_threads)
{
	static const char threads_label[] = "\nThreads:\t";
	CLEANUP(buffer_release) struct buffer status = { 0 };
	const char *state = status_field(&status, task, "\nState:\t"), *threads;

	/* The counters may have taken our last descriptor. */
	if (!state)
		return kill(task, 0) == 0 || errno == EPERM;
	if (*state != 'Z' && *state != 'X')
		return true;
	threads = with_its_threads ? strstr(state, threads_label) : NULL;
	return threads && strtol(threads + strlen(threads_label), NULL, 10) > 1;
}

bool task_is_busy(pid_t task)
{
	CLEANUP(buffer_release) struct buffer status = { 0 };
	const char *state = status_field(&status, task, "\nState:\t");

	return state && (*state == 'R' || *state == 'D');
}

bool task_ignores(pid_t task, int signal)
{
	CLEANUP(buffer_release) struct buffer status = { 0 };
	const char *mask = status_field(&status, task, "\nSigIgn:\t");

	return mask && strtoull(mask, NULL, 16) >> (signal - 1) & 1;
}

static bool is_child(pid_t task, pid_t process)
{
	CLEANUP(buffer_release) struct buffer status = { 0 };
	const char *parent = status_field(&status, task, "\nPPid:\t");

	return parent && strtol(parent, NULL, 10) == process;
}

/* Asks every process for its parent. Gives false where /proc has over `most` entries. */
static bool find_children(struct arena *arena, pid_t process, size_t most, pid_list *children)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	string_list names = { 0 };
	uint64_t task;

	if (file_list(scratch, "/proc", &names) || names.count > most)
		return false;
	vector_for_each(name, &names)
		if (text_to_u64(*name, &task) && is_child((pid_t)task, process))
			vector_push(arena, children, (pid_t)task);
	return true;
}

bool list_children(struct arena *arena, pid_list *children)
{
	return find_children(arena, getpid(), SIZE_MAX, children);
}

bool list_children_of(struct arena *arena, pid_t process, pid_list *children)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const char *folder = arena_printf(scratch, "/proc/%d/task", process);
	string_list threads = { 0 };
	bool listed = false;

	file_list(scratch, folder, &threads);
	/* Each thread has its own list of children, and a server may have thousands. */
	if (threads.count > MANY_THREADS &&
	    find_children(arena, process, threads.count / 2, children))
		return true;
	vector_for_each(thread, &threads) {
		const char *path = arena_printf(scratch, "%s/%s/children", folder, *thread), *text;
		char *end;

		if (file_read_attribute(scratch, path, &text))
			continue;
		listed = true;
		for (long child; (child = strtol(text, &end, 10)) > 0; text = end)
			vector_push(arena, children, (pid_t)child);
	}
	return listed;
}

uint64_t task_switches(pid_t task)
{
	CLEANUP(buffer_release) struct buffer status = { 0 };
	const char *text = status_field(&status, task, "\nPid:");

	return text ? (uint64_t)number_after(text, "\nvoluntary_ctxt_switches:") +
			       (uint64_t)number_after(text, "\nnonvoluntary_ctxt_switches:")
		    : 0;
}

/* The last number in a small file, or 0. */
static pid_t last_number_of(const char *path)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const char *space;

	if (file_read(path, LINE_LIMIT, &text))
		return 0;
	space = strrchr(buffer_text(&text), ' ');
	return (pid_t)strtol(space ? space : buffer_text(&text), NULL, 10);
}

struct birth_watch birth_watch_begin(void)
{
	return (struct birth_watch){ .newest = last_number_of("/proc/loadavg") };
}

static bool add_birth(struct arena *arena, struct birth_watch *watch, pid_t tid)
{
	CLEANUP(buffer_release) struct buffer status = { 0 };
	const char *text = status_field(&status, tid, "\nTgid:");

	if (text)
		vector_push(arena, &watch->births,
			    (struct birth){ .tid = tid,
					    .process = (pid_t)strtol(text, NULL, 10),
					    .parent = (pid_t)number_after(text, "\nPPid:") });
	return text;
}

const birth_list *birth_watch_next(struct arena *arena, struct birth_watch *watch)
{
	pid_t newest = birth_watch_begin().newest;
	pid_t limit = newest < watch->newest ? last_number_of("/proc/sys/kernel/pid_max") : 0;

	watch->births.count = 0;
	vector_for_each(tid, &watch->unseen)
		add_birth(arena, watch, *tid);
	watch->unseen.count = 0;
	while (newest && watch->newest != newest) {
		bool wraps = watch->newest > newest && watch->newest >= limit;

		watch->newest = wraps ? 1 : watch->newest + 1;
		if (!add_birth(arena, watch, watch->newest))
			vector_push(arena, &watch->unseen, watch->newest);
	}
	return &watch->births;
}

#include "session/processes.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/text.h"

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

bool task_ignores(pid_t task, int signal)
{
	CLEANUP(buffer_release) struct buffer status = { 0 };
	const char *mask = status_field(&status, task, "\nSigIgn:\t");

	return mask && strtoull(mask, NULL, 16) >> (signal - 1) & 1;
}

static bool is_child(pid_t task)
{
	CLEANUP(buffer_release) struct buffer status = { 0 };
	const char *parent = status_field(&status, task, "\nPPid:\t");

	return parent && strtol(parent, NULL, 10) == getpid();
}

bool list_children(struct arena *arena, pid_list *children)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	string_list names = { 0 };
	uint64_t task;

	if (file_list(scratch, "/proc", &names))
		return false;
	vector_for_each(name, &names)
		if (text_to_u64(*name, &task) && is_child((pid_t)task))
			vector_push(arena, children, (pid_t)task);
	return true;
}

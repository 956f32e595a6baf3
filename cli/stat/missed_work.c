#include "stat/missed_work.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define REMEDY "count it with -a, or run pmustat as the user and group that it runs as"

/* Uncore events count on a CPU, whatever becomes of the command. */
static bool follows_task(const struct measurement *measurement, const struct count *count)
{
	return measurement->sites.items[count->site].cpu == NONE;
}

bool frame_follows_task(const struct measurement *measurement, const struct frame *frame)
{
	for (size_t i = 0; i < frame->length; i++)
		if (follows_task(measurement, &frame->counts[i]))
			return true;
	return false;
}

uint64_t frame_counted_ns(const struct measurement *measurement, const struct frame *frame)
{
	uint64_t counted_ns = 0;

	for (size_t i = 0; frame->core_type_ns && i < measurement->selection->core_types.count; i++)
		counted_ns += frame->core_type_ns[i];
	for (size_t i = 0; i < frame->length; i++)
		if (follows_task(measurement, &frame->counts[i]))
			counted_ns = MAX(counted_ns, frame->counts[i].enabled_ns);
	return counted_ns;
}

/* As execvp finds it; or NULL. */
static const char *find_program(struct arena *arena, const char *name)
{
	const char *folders = getenv("PATH");

	if (strchr(name, '/'))
		return name;
	for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
		int length = (int)strcspn(folders, ":");
		const char *path =
			arena_printf(arena, "%.*s%s%s", length, folders, length ? "/" : "", name);

		if (access(path, X_OK) == 0)
			return path;
		folders += length;
		if (!*folders)
			return NULL;
	}
}

/* The exec of such a program takes the events off its task. */
static bool is_guarded_program(struct arena *arena, const char *name)
{
	const char *path = find_program(arena, name);
	struct stat file;

	if (!path || stat(path, &file))
		return false;
	return ((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
	       ((file.st_mode & S_ISGID) && file.st_gid != getgid()) || access(path, R_OK) != 0 ||
	       (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/*
 * The start of an exec and the end of an exit are never counted, so system time gets a wide
 * margin. User time is always counted, but the kernel splits the two only by the tick. A short run
 * hides in those margins, so there the program's file decides.
 */
const char *explain_missed_work(const struct workload *workload, uint64_t counted_ns,
				bool counts_children)
{
	uint64_t cpu_ns = workload->user_ns + workload->system_ns;

	if (cpu_ns > 4 * counted_ns && is_guarded_program(workload->arena, workload->command[0]))
		return "the kernel does not count a program that is set-user-ID, set-group-ID, "
		       "given capabilities or unreadable: " REMEDY;
	if (counts_children && (workload->user_ns > counted_ns + counted_ns / 2 + 20 * NS_PER_MS ||
				cpu_ns > 100 * counted_ns))
		return "the command used much more CPU time than was counted, as when it starts a "
		       "program that is set-user-ID, like sudo, or unreadable: " REMEDY;
	return NULL;
}

void frame_mark_incomplete(struct arena *arena, const struct measurement *measurement,
			   struct frame *frame)
{
	struct count *counts = arena_array(arena, struct count, frame->length);

	for (size_t i = 0; i < frame->length; i++) {
		counts[i] = frame->counts[i];
		if (follows_task(measurement, &counts[i]))
			counts[i].flags |= COUNT_INCOMPLETE;
	}
	frame->counts = counts;
}

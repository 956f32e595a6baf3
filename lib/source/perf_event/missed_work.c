#include "source/perf_event/missed_work.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/notes.h"

#define REMEDY "count it with -a, or run pmustat as the user and group that it runs as"

/* Uncore events count on a CPU, whatever becomes of the command. */
static bool follows_task(const struct measurement *measurement, const struct count *count)
{
	return measurement->sites.items[count->site].cpu == NONE;
}

static bool frame_follows_task(const struct measurement *measurement, const struct frame *frame)
{
	for (size_t i = 0; i < frame->length; i++)
		if (follows_task(measurement, &frame->counts[i]))
			return true;
	return false;
}

static uint64_t frame_counted_ns(const struct measurement *measurement, const struct frame *frame)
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
static const char *explain_missed_work(const struct source_run *run, uint64_t counted_ns,
				       bool counts_children)
{
	uint64_t user_ns = timeval_ns(run->end->usage.ru_utime);
	uint64_t cpu_ns = user_ns + timeval_ns(run->end->usage.ru_stime);

	if (cpu_ns > 4 * counted_ns && is_guarded_program(run->arena, run->command[0]))
		return "the kernel does not count a program that is set-user-ID, set-group-ID, "
		       "given capabilities or unreadable: " REMEDY;
	if (counts_children &&
	    (user_ns > counted_ns + counted_ns / 2 + 20 * NS_PER_MS || cpu_ns > 100 * counted_ns))
		return "the command used much more CPU time than was counted, as when it starts a "
		       "program that is set-user-ID, like sudo, or unreadable: " REMEDY;
	return NULL;
}

void check_for_missed_work(const struct source *source, struct frame *frame, uint64_t *counted_ns)
{
	struct source_run *run = source->run;
	struct count *counts;
	const char *missed;

	*counted_ns += frame_counted_ns(run->measurement, frame);
	if (!run->end || !frame_follows_task(run->measurement, frame))
		return;
	missed = explain_missed_work(run, *counted_ns, !source->options->target.no_inherit);
	if (!missed)
		return;
	notes_add(run->arena, &frame->notes, "%s", missed);
	counts = source_own_counts(run, frame);
	for (size_t i = 0; i < frame->length; i++)
		if (follows_task(run->measurement, &counts[i]))
			counts[i].flags |= COUNT_INCOMPLETE;
}

#include "source/perf_event/missed_work.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define REMEDY "count it with -a, or run pmustat as the user and group that it runs as"
#define CLOCK_TICK_NS (10 * NS_PER_MS)

enum {
	STEP_NS = 2000,
	SLOW_MACHINE_FACTOR = 60, /* an emulator's */
};

/* The exec of such a program takes the events off its task. */
static bool is_guarded_program(struct arena *arena, const char *name)
{
	const char *path = file_find_program(arena, name);
	struct stat file;

	if (!path || stat(path, &file))
		return false;
	return ((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
	       ((file.st_mode & S_ISGID) && file.st_gid != getgid()) || access(path, R_OK) != 0 ||
	       (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/*
 * Events never see the start of the first exec, the end of each exit, or a part of each context
 * switch. All that is system time, and it grows with the pages and switches, more on a slow
 * machine. The kernel splits user from system time only by the tick, so system time alone is no
 * bound.
 */
static uint64_t unseen_limit_ns(const struct source_run *run, uint64_t cpu_ns)
{
	const struct rusage *usage = run->usage;
	uint64_t system_ns = timeval_ns(usage->ru_stime);
	uint64_t steps = (uint64_t)usage->ru_minflt + (uint64_t)usage->ru_majflt +
			 (uint64_t)usage->ru_nvcsw + (uint64_t)usage->ru_nivcsw +
			 (uint64_t)usage->ru_maxrss / 32;
	uint64_t fast_ns = steps * STEP_NS;

	/* Of another's child, /proc gives hundredths of a second, and no switches. */
	if (!target_is_command(&run->measurement->target))
		return 4 * CLOCK_TICK_NS + cpu_ns / 50 + fast_ns + system_ns;
	return CLOCK_TICK_NS + cpu_ns / 50 +
	       MIN(fast_ns + system_ns * 3 / 4, SLOW_MACHINE_FACTOR * fast_ns);
}

const char *explain_missed_work(const struct source_run *run, uint64_t counted_ns)
{
	const struct target *target = &run->measurement->target;
	uint64_t cpu_ns = timeval_ns(run->usage->ru_utime) + timeval_ns(run->usage->ru_stime);

	/* A short run hides in the margin, so there the program's file decides. */
	if (target_is_command(target) && cpu_ns > 4 * counted_ns &&
	    is_guarded_program(run->arena, run->command[0]))
		return "the kernel does not count a program that is set-user-ID, set-group-ID, "
		       "given capabilities or unreadable: " REMEDY;
	if (!target->no_inherit && cpu_ns > counted_ns + unseen_limit_ns(run, cpu_ns))
		return "the target used more CPU time than was counted, as when it starts a "
		       "program that is set-user-ID, like sudo, or unreadable: " REMEDY;
	return NULL;
}

#include "source/accounting/cpu_limits.h"

#include "base/text.h"
#include "source/accounting/small_file.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only the first line is wanted, and the rest can be long. */
static struct machine_ticks read_machine_ticks(void)
{
	enum {
		IDLE = 3,
		IOWAIT,
		STEAL = 7
	};
	struct machine_ticks ticks = { 0 };
	char line[256], *cursor = line + strlen("cpu");

	if (!small_file_read(line, sizeof(line), "/proc/stat"))
		return ticks;
	for (int i = 0; i < STEAL; i++)
		ticks.busy += (double)strtoull(cursor, &cursor, 10) * (i != IDLE && i != IOWAIT);
	ticks.stolen = (double)strtoull(cursor, NULL, 10);
	return ticks;
}

/* Version 2 of cgroups gives microseconds, and version 1 nanoseconds. */
static bool read_throttled_ns(const char *path, uint64_t *ns)
{
	static const char label[] = "\nthrottled_";
	char text[1024];
	const char *field =
		small_file_read(text, sizeof(text), "%s", path) ? strstr(text, label) : NULL;

	if (field)
		*ns = strtoull(field + strcspn(field, " "), NULL, 10) *
		      (text_starts_with(field + strlen(label), "usec") ? 1000 : 1);
	return field;
}

static void watch_folder(struct cpu_limits *limits, const char *mount, const char *cgroup)
{
	struct throttled_cgroup watched = { .path = arena_printf(limits->arena, "%s%s/cpu.stat",
								 mount, cgroup) };

	vector_for_each(known, &limits->cgroups)
		if (text_equal(known->path, watched.path))
			return;
	if (read_throttled_ns(watched.path, &watched.first_ns)) {
		watched.last_ns = watched.first_ns;
		vector_push(limits->arena, &limits->cgroups, watched);
	}
}

/* A container sees its own cgroup at the mount point, whatever the path says. */
static void watch_ancestors(struct cpu_limits *limits, const char *mount, char *cgroup)
{
	for (char *slash; (slash = strrchr(cgroup, '/')); *slash = '\0')
		if (slash[1])
			watch_folder(limits, mount, cgroup);
	watch_folder(limits, mount, "");
}

void cpu_limits_watch(struct cpu_limits *limits, pid_t thread)
{
	char membership[4096], *rest = membership;

	if (!limits->has_begun)
		limits->first = read_machine_ticks();
	limits->has_begun = true;
	if (!thread_file_read(thread, "cgroup", membership, sizeof(membership)) ||
	    text_equal(membership, limits->membership))
		return;
	limits->membership = arena_strdup(limits->arena, membership);
	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *controllers = strsep(&line, ":") ? strsep(&line, ":") : NULL;

		if (line && !*controllers)
			watch_ancestors(limits, "/sys/fs/cgroup", line);
		else if (line && name_in_list("cpu", controllers, ','))
			watch_ancestors(limits, "/sys/fs/cgroup/cpu", line);
	}
}

uint64_t cpu_limits_throttled_ns(struct cpu_limits *limits)
{
	uint64_t most_ns = 0;

	vector_for_each(cgroup, &limits->cgroups) {
		read_throttled_ns(cgroup->path, &cgroup->last_ns);
		if (cgroup->last_ns > cgroup->first_ns)
			most_ns = MAX(most_ns, cgroup->last_ns - cgroup->first_ns);
	}
	return most_ns;
}

double cpu_limits_stolen_ns(const struct cpu_limits *limits, double cpu_ns)
{
	struct machine_ticks now = limits->has_begun ? read_machine_ticks() : limits->first;
	double tick_ns = 1e9 / (double)sysconf(_SC_CLK_TCK);
	double busy_ns = (now.busy - limits->first.busy) * tick_ns;

	return fmax(0, now.stolen - limits->first.stolen) * tick_ns *
	       (busy_ns > cpu_ns ? cpu_ns / busy_ns : 1);
}

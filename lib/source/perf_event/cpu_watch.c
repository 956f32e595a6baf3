/* Notices a CPU that comes online in mid-run. No counter sees its work, and no time shows that. */
#include <fcntl.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "source/perf_event/state.h"

static bool is_bound_to_cpus(const struct counting *counting, const struct reading *reading)
{
	return reading->pid == EVERY_TASK &&
	       counter_in_member(counting->measurement, reading->first_member)->kind != PMU_UNCORE;
}

void watch_for_new_cpus(struct counting *counting)
{
	struct cpu_watch *watch = &counting->cpu_watch;
	struct machine *machine = platform_machine(counting->options.platform);
	bool bound = false;

	vector_for_each(reading, &counting->readings)
		bound |= is_bound_to_cpus(counting, reading);
	if (bound && !cpus_count(&counting->options.target.cpus) &&
	    machine_online_cpus(machine, &watch->known, NULL) == 0)
		watch->path =
			path_under_root(counting->arena, machine, "/sys/devices/system/cpu/online");
}

static int first_new_cpu(const struct cpu_watch *watch, const char *list)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	const char *line = arena ? arena_strndup(arena, list, strcspn(list, "\n")) : NULL;
	struct cpus online;

	if (line && cpus_parse(arena, line, &online, NULL) == 0)
		cpus_for_each(cpu, &online)
			if (!cpus_has(watch->known, cpu))
				return cpu;
	return NONE;
}

/* The machine's CPUs are looked at once a second and at the end, which keeps ticks cheap. */
static bool is_time_to_look(struct counting *counting)
{
	struct timespec now;

	if (!counting->enabled || counting->run.start_on_exec)
		return true;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (now.tv_sec == counting->cpu_watch.last_look)
		return false;
	counting->cpu_watch.last_look = now.tv_sec;
	return true;
}

int find_new_cpu(struct counting *counting)
{
	struct cpu_watch *watch = &counting->cpu_watch;
	char list[sizeof(watch->last_list)];
	ssize_t length;
	int fd;

	if (!watch->path || !is_time_to_look(counting))
		return NONE;
	fd = open(watch->path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? -1 : read(fd, list, sizeof(list) - 1);
	if (fd >= 0)
		close(fd);
	/* Of a list that does not fit, whole entries are kept. */
	if (length == sizeof(list) - 1)
		while (length > 0 && list[--length] != ',')
			continue;
	list[MAX(length, 0)] = '\0';
	if (text_equal(list, watch->last_list))
		return NONE;
	memcpy(watch->last_list, list, strlen(list) + 1);
	return first_new_cpu(watch, list);
}

/*
 * Follows CPUs that come online in mid-run. Groups that count whole CPUs open there as soon as the
 * kernel's uevent arrives. A task's groups follow it by themselves, but only onto a core of the
 * kind that they were encoded for, and an offline core does not tell its kind.
 */
#include <fcntl.h>
#include <linux/netlink.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/text.h"
#include "source/perf_event/state.h"

#define ONLINE_EVENT "online@/devices/system/cpu/cpu"

static bool is_bound_to_cpus(const struct counting *counting, const struct reading *reading)
{
	return !follows_task(reading) &&
	       member_counter(counting, reading->first_member)->kind != PMU_UNCORE;
}

/* On mixed cores, a task's clocks show the time that it spends on an unknown CPU. */
static bool may_meet_another_core(const struct counting *counting, const struct reading *reading)
{
	struct machine *machine = counting->machine;
	double present, online;
	struct pmu *pmu;

	if (!follows_task(reading) || reading->core_type == NONE || counting->core_type_ns)
		return false;
	pmu = machine_find_pmu(machine, counting->types->items->pmu_name);
	return pmu && pmu_cpus(pmu) && !machine_literal(machine, "num_cpus", &present) &&
	       !machine_literal(machine, "num_cpus_online", &online) && present > online;
}

static int listen_for_uevents(void)
{
	const struct sockaddr_nl kernel = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd < 0 || bind(fd, (const struct sockaddr *)&kernel, sizeof(kernel)) == 0)
		return fd;
	close(fd);
	return NONE;
}

void watch_cpus(struct counting *counting)
{
	struct cpu_watch *watch = &counting->cpu_watch;
	bool matters = false;

	vector_for_each(reading, &counting->readings)
		matters = matters || is_bound_to_cpus(counting, reading) ||
			  may_meet_another_core(counting, reading);
	if (!matters)
		return;
	cpus_for_each(cpu, machine_online_cpus(counting->machine))
		cpus_add(counting->arena, &watch->known, cpu);
	watch->path = path_under_root(counting->arena, counting->machine,
				      "/sys/devices/system/cpu/online");
	if (counting->run.has_event_loop && machine_is_live(counting->machine))
		watch->fd = listen_for_uevents();
	if (counting->run.run || counting->run.pass)
		follow_cpus(counting, true);
}

static void add_new_cpu(struct counting *counting, int cpu)
{
	bool bound = false, has_core_events = false;

	cpus_add(counting->arena, &counting->cpu_watch.known, cpu);
	if (cpus_count(&counting->options.target.cpus))
		return;
	vector_for_each(reading, &counting->readings) {
		bound |= is_bound_to_cpus(counting, reading);
		has_core_events |= reading->core_type != NONE;
	}
	if (has_core_events && !machine_cpu_is_like_the_rest(counting->machine, cpu)) {
		counting->misses_core_events = true;
		live_note(
			counting,
			"CPU %d came online, and its kind of core was not planned for: start again",
			cpu);
	}
	if (bound) {
		arrange_late_cpu(counting, cpu);
		frame_make_room(counting);
	}
}

static void follow_cpu(struct counting *counting, int cpu)
{
	if (!cpus_has(&counting->cpu_watch.known, cpu))
		add_new_cpu(counting, cpu);
	vector_for_each(reading, &counting->readings)
		if (reading->cpu == cpu && is_bound_to_cpus(counting, reading) &&
		    !reading_revive(counting, reading))
			counting->missed_work |= counting->was_enabled;
}

static void take_uevents(struct counting *counting)
{
	char event[64];
	ssize_t length;

	while ((length = recv(counting->cpu_watch.fd, event, sizeof(event) - 1, 0)) > 0) {
		uint64_t cpu;

		event[length] = '\0';
		if (text_starts_with(event, ONLINE_EVENT) &&
		    text_to_u64(event + strlen(ONLINE_EVENT), &cpu) && cpu < CPU_LIMIT)
			follow_cpu(counting, (int)cpu);
	}
}

/* The list is looked at once a second and at the end, which keeps ticks cheap. */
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

static void look_at_list(struct counting *counting)
{
	CLEANUP(arena_cleanup) struct arena *scratch = NULL;
	struct cpu_watch *watch = &counting->cpu_watch;
	int fd = open(watch->path, O_RDONLY | O_CLOEXEC);
	char list[sizeof(watch->last_list)];
	ssize_t length = fd < 0 ? -1 : read(fd, list, sizeof(list) - 1);
	struct cpus online;

	if (fd >= 0)
		close(fd);
	/* Of a list that does not fit, whole entries are kept. */
	if (length == sizeof(list) - 1)
		while (length > 0 && list[--length] != ',')
			continue;
	list[MAX(length, 0)] = '\0';
	if (text_equal(list, watch->last_list))
		return;
	memcpy(watch->last_list, list, strlen(list) + 1);
	scratch = arena_new();
	if (cpus_parse(scratch, text_trim(list), &online, NULL) == 0)
		cpus_for_each(cpu, &online)
			if (!cpus_has(&watch->known, cpu))
				follow_cpu(counting, cpu);
}

void follow_cpus(struct counting *counting, bool at_once)
{
	if (!counting->cpu_watch.path || !(at_once || is_time_to_look(counting)))
		return;
	if (counting->cpu_watch.fd != NONE)
		take_uevents(counting);
	look_at_list(counting);
}

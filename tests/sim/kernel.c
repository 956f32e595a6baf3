#include "sim/kernel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/hardware.h"

enum {
	DESCRIPTOR_LIMIT = 4096,
	MEMBER_LIMIT = 64,
	FIRST_FD = 10000,
	NO_PMU = 0
};

struct sim_event {
	bool open;
	struct perf_event_attr attr;
	pid_t pid;
	int cpu;
	uint32_t pmu; /* for a leader: that of its hardware members */
	uint64_t code, count;
	struct sim_event *leader, *next_member;

	/* For a leader. */
	bool enabled;
	uint64_t enabled_ns, running_ns;
	uint64_t turn; /* the lowest goes first */
};

struct sim {
	struct sim_board board;
	struct sim_event *events;
	int event_count;
	int own_cpu; /* where the measuring thread is */
	uint64_t next_turn;
};

struct sim *sim_new(const struct sim_board *board)
{
	struct sim *sim = calloc(1, sizeof(*sim));

	sim->board = *board;
	sim->events = malloc(DESCRIPTOR_LIMIT * sizeof(*sim->events));
	return sim;
}

void sim_free(struct sim *sim)
{
	free(sim->events);
	free(sim);
}

static bool is_hardware(const struct sim_event *event)
{
	return event->attr.type != PERF_TYPE_SOFTWARE;
}

static size_t append_codes(const struct sim_event *leader, uint64_t *codes, size_t count)
{
	for (const struct sim_event *member = leader; member; member = member->next_member)
		if (is_hardware(member))
			codes[count++] = member->code;
	return count;
}

/* As on Linux 6.1, a generic event cannot name its PMU, and binds to the first. */
static int bind_to_pmu(const struct sim *sim, struct sim_event *event)
{
	const struct sim_board *board = &sim->board;
	uint32_t type = event->attr.type;

	event->code = hardware_code(board->family, type, event->attr.config);
	for (int cpu = 0; cpu < board->cpu_count && event->code != SIM_UNMAPPED; cpu++) {
		if ((event->cpu < 0 || event->cpu == cpu) &&
		    (type <= PERF_TYPE_RAW || type == board->pmu_types[cpu])) {
			event->pmu = board->pmu_types[cpu];
			return 0;
		}
	}
	return -ENOENT;
}

/* The test is against an empty PMU. Arm's leaves out a leader that no exec will enable. */
static int join_group(const struct sim *sim, struct sim_event *leader, struct sim_event *event)
{
	uint64_t codes[MEMBER_LIMIT + 1];
	size_t members = 0, count;
	struct sim_event *last = leader;
	bool skips_leader =
		sim->board.family == SIM_ARM && !leader->enabled && !leader->attr.enable_on_exec;

	if (leader->pid != event->pid || leader->cpu != event->cpu || event->attr.pinned ||
	    (event->pmu != NO_PMU && leader->pmu != NO_PMU && event->pmu != leader->pmu))
		return -EINVAL;
	for (; last->next_member; last = last->next_member)
		members++;
	if (members + 2 > MEMBER_LIMIT)
		return -E2BIG;
	count = append_codes(skips_leader ? leader->next_member : leader, codes, 0);
	if (!hardware_fits(&sim->board, codes, append_codes(event, codes, count)))
		return -EINVAL;
	if (event->pmu != NO_PMU)
		leader->pmu = event->pmu;
	event->leader = leader;
	last->next_member = event;
	return 0;
}

static int open_event(void *context, struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
		      unsigned long flags)
{
	struct sim *sim = context;
	struct sim_event *event;
	int index = 0, error;

	if ((pid != 0 && pid != SIM_TASK) || cpu >= sim->board.cpu_count ||
	    (flags & ~PERF_FLAG_FD_CLOEXEC))
		return -EINVAL;
	while (index < sim->event_count && sim->events[index].open)
		index++;
	if (index == DESCRIPTOR_LIMIT)
		return -EMFILE;
	event = &sim->events[index];
	*event = (struct sim_event){ .attr = *attr,
				     pid,
				     cpu,
				     .leader = event,
				     .enabled = !attr->disabled,
				     .turn = sim->next_turn++ };
	error = is_hardware(event) ? bind_to_pmu(sim, event) : 0;
	if (!error && group_fd >= 0)
		error = join_group(sim, &sim->events[group_fd - FIRST_FD], event);
	if (error)
		return error;
	event->open = true;
	sim->event_count += index == sim->event_count;
	return FIRST_FD + index;
}

static void count_tick(const struct sim *sim, struct sim_event *leader, sim_rate *rate,
		       void *context)
{
	leader->running_ns += SIM_TICK_NS;
	for (struct sim_event *member = leader; member; member = member->next_member) {
		if (is_hardware(member))
			member->count += rate(context, sim_meaning(sim->board.family, PERF_TYPE_RAW,
								   member->code));
		else if (member->attr.config <= PERF_COUNT_SW_TASK_CLOCK)
			member->count += SIM_TICK_NS;
	}
}

static int by_turn(const void *left, const void *right)
{
	const struct sim_event *a = *(struct sim_event *const *)left;
	const struct sim_event *b = *(struct sim_event *const *)right;

	return a->turn < b->turn ? -1 : 1;
}

/* Groups go on in turn until one does not fit. Then the first moves to the back. */
static void run_tick(struct sim *sim, pid_t pid, int cpu, sim_rate *rate, void *context)
{
	struct sim_event *waiting[DESCRIPTOR_LIMIT];
	uint64_t codes[2 * MEMBER_LIMIT] = { hardware_cycles(sim->board.family) };
	size_t waiting_count = 0, code_count = sim->board.watchdog;

	for (struct sim_event *event = sim->events; event < sim->events + sim->event_count;
	     event++) {
		if (!event->open || event->leader != event || event->pid != pid || !event->enabled)
			continue;
		event->enabled_ns += SIM_TICK_NS;
		if (event->cpu >= 0 && event->cpu != cpu)
			continue;
		if (event->pmu == NO_PMU)
			count_tick(sim, event, rate, context);
		else if (event->pmu == sim->board.pmu_types[cpu])
			waiting[waiting_count++] = event;
	}
	qsort(waiting, waiting_count, sizeof(*waiting), by_turn);
	for (size_t i = 0; i < waiting_count; i++) {
		code_count = append_codes(waiting[i], codes, code_count);
		if (!hardware_fits(&sim->board, codes, code_count)) {
			waiting[0]->turn = sim->next_turn++;
			return;
		}
		count_tick(sim, waiting[i], rate, context);
	}
}

static uint64_t steady_rate(void *context, uint64_t meaning)
{
	(void)context;
	return 1 + meaning % 7;
}

static ssize_t read_group(void *context, int fd, void *buffer, size_t size)
{
	struct sim *sim = context;
	const struct sim_event *leader = sim->events[fd - FIRST_FD].leader;
	uint64_t words[3 + MEMBER_LIMIT] = { 0 };

	if (leader->attr.read_format !=
	    (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING))
		return -EINVAL;
	if (leader->pid == 0) /* the measuring thread runs while it reads */
		run_tick(sim, 0, sim->own_cpu, steady_rate, NULL);
	words[1] = leader->enabled_ns;
	words[2] = leader->running_ns;
	for (const struct sim_event *member = leader; member; member = member->next_member)
		words[3 + words[0]++] = member->count;
	if (size < (3 + words[0]) * sizeof(*words))
		return -ENOSPC;
	memcpy(buffer, words, (3 + words[0]) * sizeof(*words));
	return (ssize_t)((3 + words[0]) * sizeof(*words));
}

static int control(void *context, int fd, unsigned long request, unsigned long argument)
{
	struct sim *sim = context;

	(void)argument;
	if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE)
		return -ENOTTY;
	sim->events[fd - FIRST_FD].enabled = request == PERF_EVENT_IOC_ENABLE;
	return 0;
}

/* Closing a leader turns its members into groups of their own. */
static void close_event(void *context, int fd)
{
	struct sim_event *event = &((struct sim *)context)->events[fd - FIRST_FD];

	event->open = false;
	for (struct sim_event *member = event->leader, *next; member; member = next) {
		next = member->next_member;
		if (event == event->leader) {
			member->leader = member;
			member->next_member = NULL;
		} else if (next == event) {
			member->next_member = event->next_member;
			return;
		}
	}
}

static int run_on_cpu(void *context, int cpu, int (*work)(void *argument), void *argument)
{
	struct sim *sim = context;
	int result;

	sim->own_cpu = cpu;
	result = work(argument);
	sim->own_cpu = 0;
	return result;
}

struct kernel sim_kernel(struct sim *sim)
{
	return (struct kernel){ sim, open_event, read_group, control, close_event, run_on_cpu };
}

void sim_exec(struct sim *sim)
{
	for (struct sim_event *event = sim->events; event < sim->events + sim->event_count; event++)
		if (event->open && event->pid == SIM_TASK && event->attr.enable_on_exec)
			event->enabled = true;
}

void sim_run(struct sim *sim, int cpu, unsigned ticks, sim_rate *rate, void *context)
{
	while (ticks--)
		run_tick(sim, SIM_TASK, cpu, rate, context);
}

unsigned sim_open_descriptors(const struct sim *sim)
{
	unsigned count = 0;

	for (int i = 0; i < sim->event_count; i++)
		count += sim->events[i].open;
	return count;
}

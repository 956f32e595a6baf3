#include <fcntl.h>
#include <unistd.h>

#include "source/perf_event/state.h"
#include "source/perf_event/user_read.h"

/* On mixed cores a thread could move, in mid-read, to a CPU where the instruction faults. */
static bool may_read_in_user_space(const struct counting *counting, int member_count)
{
	const struct counter_supply *supply;

	if (!HAS_USER_READS || !counts_own_thread(&counting->options) ||
	    counting->options.no_user_reads || counting->types->count != 1)
		return false;
	supply = &counting->types->items[0].supply;
	/* Arm's instruction counter is closed to such reads, and the group may need it to fit. */
	return !text_equal(counting->measurement->selection->arch, "arm64") || supply->fixed <= 1 ||
	       (unsigned)member_count <= supply->general;
}

static void study_members(const struct counting *counting, struct reading *reading)
{
	const struct measurement *measurement = counting->measurement;
	int first = reading->first_member;

	reading->in_user_space = may_read_in_user_space(counting, reading->member_count);
	reading->needs_counter = reading->has_levels = reading->has_fractions = false;
	for (int member = first; member < first + reading->member_count; member++) {
		const struct counter *counter = member_counter(counting, member);

		reading->needs_counter |= counter->kind != PMU_SOFTWARE;
		reading->has_levels |= measurement_event_of(measurement, member)->snapshot;
		reading->has_fractions |= needs_slots_leader(measurement->selection->arch, counter);
		reading->in_user_space &= counter->kind == PMU_CORE && !reading->has_fractions;
	}
	reading->is_pinned_to_task = follows_task(reading) && !is_clock(reading) &&
				     member_counter(counting, first)->encoding.pinned;
}

void reading_set_up(const struct counting *counting, struct reading *reading)
{
	struct arena *arena = counting->arena;
	int cpu = reading->cpu;

	study_members(counting, reading);
	reading->raw = arena_array(arena, uint64_t, (size_t)reading->member_count);
	reading->open_groups.count = reading->cpus ? cpus_count(reading->cpus) : 1;
	reading->open_groups.items =
		arena_array(arena, struct open_group, reading->open_groups.count);
	vector_for_each(open_group, &reading->open_groups) {
		open_group->cpu = cpu = reading->cpus ? cpus_next(reading->cpus, cpu) : cpu;
		open_group->last = arena_alloc(arena, 1, values_size(reading));
		open_group->fds = arena_array(arena, int, (size_t)reading->descriptors);
		for (int i = 0; i < reading->descriptors; i++)
			open_group->fds[i] = NONE;
	}
}

static int open_cgroup(const struct counting *counting, const struct cgroup *cgroup)
{
	int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	int fd = open(cgroup->path, flags);

	if (fd < 0 && errno == EMFILE && raise_descriptor_limit(&counting->options, UINT64_MAX))
		fd = open(cgroup->path, flags);
	return fd < 0 ? -errno : fd;
}

/* Arm's PMUs need telling; they ignore it while the sysctl perf_user_access is off. */
static void ask_for_user_access(struct pmu *pmu, struct encoding *encoding)
{
	const struct pmu_format *format = pmu ? pmu_find_format(pmu, "rdpmc") : NULL;
	const struct pmu_format *chained = pmu ? pmu_find_format(pmu, "long") : NULL;

	/* Two chained counters cannot be read as one, and the kernel would refuse the event. */
	if (format && !(chained && encoding->config[chained->word] & chained->mask))
		pmu_format_store(format, 1, encoding->config);
}

static void describe_member(const struct counting *counting, const struct reading *reading, int nth,
			    struct attempt *attempt)
{
	int member = reading->first_member + nth;

	attempt->member = nth;
	if (nth < reading->member_count) {
		attempt->name = measurement_event_of(counting->measurement, member)->name;
		attempt->encoding =
			counting->measurement->plan->members.items[member].planned->encoding;
		if (reading->in_user_space)
			ask_for_user_access(member_counter(counting, member)->pmu,
					    &attempt->encoding);
		return;
	}
	attempt->name = NULL;
	attempt->encoding = user_clock_encoding();
	if (!is_clock(reading))
		attempt->encoding.config[0] = PERF_COUNT_SW_DUMMY;
}

int group_open(const struct counting *counting, const struct reading *reading,
	       struct open_group *open_group, struct attempt *failed)
{
	int folder = reading->cgroup ? open_cgroup(counting, reading->cgroup) : 0;
	int error = 0;

	*failed = (struct attempt){
		.pid = reading->cgroup ? folder : reading->pid,
		.cpu = open_group->cpu,
		.inherit = follows_task(reading) && !counting->options.target.no_inherit,
		.on_exec = reading->on_exec,
		.in_cgroup = reading->cgroup != NULL,
	};
	for (int i = 0; !error && i < reading->descriptors; i++) {
		int fd;

		describe_member(counting, reading, i, failed);
		failed->leader_fd = open_group->fds[0];
		fd = folder < 0 ? folder : attempt_open(&counting->options, failed);
		if (fd < 0)
			error = fd;
		else
			open_group->fds[i] = fd;
	}
	if (reading->cgroup && folder >= 0)
		close(folder);
	if (error)
		group_close(counting, reading, open_group);
	else
		memset(open_group->last, 0, values_size(reading));
	return error;
}

void group_close(const struct counting *counting, const struct reading *reading,
		 struct open_group *open_group)
{
	/* The leader goes last, or its members would become groups of their own. */
	for (int i = reading->descriptors; i-- > 0;) {
		if (open_group->fds[i] != NONE)
			counting->kernel->close(counting->kernel->context, open_group->fds[i]);
		open_group->fds[i] = NONE;
	}
}

int group_switch(const struct counting *counting, const struct open_group *open_group, bool on)
{
	return counting->kernel->ioctl(counting->kernel->context, open_group->fds[0],
				       on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

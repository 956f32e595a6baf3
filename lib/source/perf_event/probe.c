#include "source/perf_event/probe.h"

#include "base/text.h"

enum {
	ARM_MISPREDICTED_BRANCH = 0x10,
	ARM_CYCLES = 0x11,
	POWER_L1_FETCH = 0x4080, /* any of PMC1-4 takes it, and no other counter does */
	POWER_PMC6_CYCLES = 0x600f4,
	READS_FOR_CLOCK_TO_MOVE = 64,
};

struct group_trial {
	const struct probe *probe;
	const struct encoding *members;
	size_t count;
	bool may_run; /* false where the thread could not get onto the core type */
	bool done;
};

static int judge_running(const struct kernel *kernel, int leader_fd, size_t count)
{
	uint64_t words[sizeof(struct group_values) / sizeof(uint64_t) + PROBE_MEMBER_LIMIT];
	const struct group_values *group = (const struct group_values *)words;
	int error = kernel->ioctl(kernel->context, leader_fd, PERF_EVENT_IOC_ENABLE, 0);

	if (error)
		return error;
	for (int i = 0; i < READS_FOR_CLOCK_TO_MOVE; i++) {
		ssize_t got =
			kernel->read(kernel->context, leader_fd, words, group_values_size(count));

		if (got <= 0) /* a pinned group that did not fit reads as empty */
			return got ? (int)got : GROUP_STARVED;
		if (group->enabled_ns)
			return group->running_ns ? GROUP_RUNS : GROUP_STARVED;
	}
	return GROUP_RUNS;
}

static int run_trial(void *argument)
{
	struct group_trial *trial = argument;
	const struct probe *probe = trial->probe;
	const struct kernel *kernel = probe->options->kernel;
	/* Arm's test of the fit leaves out a disabled leader, unless an exec would enable it. */
	struct attempt attempt = { .pid = probe->cpu == ANY_CPU ? 0 : EVERY_TASK,
				   .cpu = probe->cpu,
				   .leader_fd = NONE,
				   .on_exec = true };
	int fds[PROBE_MEMBER_LIMIT], result = GROUP_RUNS;
	size_t opened = 0;

	trial->done = true;
	while (opened < trial->count && result == GROUP_RUNS) {
		int fd;

		attempt.encoding = trial->members[opened];
		/* Groups on a CPU take turns, so only what is pinned there can starve ours. */
		attempt.encoding.pinned |= probe->cpu != ANY_CPU;
		fd = attempt_open(probe->options, &attempt);
		if (fd < 0) {
			result = fd == -EINVAL || fd == -ENOSPC || fd == -ENOENT ? GROUP_REFUSED
										 : fd;
		} else {
			fds[opened++] = fd;
			attempt.leader_fd = fds[0];
		}
	}
	if (result == GROUP_RUNS && trial->may_run)
		result = judge_running(kernel, attempt.leader_fd, trial->count);
	/* The leader goes last, or its members would become groups of their own. */
	while (opened)
		kernel->close(kernel->context, fds[--opened]);
	return result;
}

int probe_group(const struct probe *probe, const struct encoding *members, size_t count)
{
	const struct kernel *kernel = probe->options->kernel;
	struct group_trial trial = { probe, members, count, .may_run = true };

	if (!probe->move)
		return run_trial(&trial);
	cpus_for_each(cpu, probe->move) {
		int result = kernel->run_on_cpu(kernel->context, cpu, run_trial, &trial);

		if (trial.done)
			return result;
	}
	trial.may_run = false;
	return run_trial(&trial);
}

static bool has_several_pmus(const core_type_list *types)
{
	vector_for_each(type, types)
		if (!text_equal(type->pmu_name, types->items[0].pmu_name))
			return true;
	return false;
}

static struct encoding common_event(struct machine *machine, const core_type_list *types,
				    int core_type, uint64_t generic, uint64_t arm_code)
{
	struct pmu *pmu = machine_find_pmu(machine, types->items[core_type].pmu_name);
	bool several = has_several_pmus(types);

	/* On 32-bit Arm only the generic event gets the cycle counter. */
	if (pmu && pmu_takes_arm_codes(pmu_name(pmu)) &&
	    (several || generic != PERF_COUNT_HW_CPU_CYCLES))
		return (struct encoding){ pmu_type(pmu), { arm_code }, .exclude_guest = true };
	if (pmu && several)
		generic |= (uint64_t)pmu_type(pmu) << 32;
	return (struct encoding){ PERF_TYPE_HARDWARE, { generic }, .exclude_guest = true };
}

struct encoding cycles_encoding(struct machine *machine, const core_type_list *types, int core_type)
{
	return common_event(machine, types, core_type, PERF_COUNT_HW_CPU_CYCLES, ARM_CYCLES);
}

static struct encoding with_modes_of(struct encoding encoding, const struct encoding *like)
{
	encoding.exclude_kernel = like->exclude_kernel;
	encoding.exclude_hv = like->exclude_hv;
	encoding.exclude_guest = like->exclude_guest;
	return encoding;
}

bool probe_free_counters(const struct probe *probe, const core_type_list *types, int core_type,
			 const struct encoding *like, struct free_counters *out)
{
	struct machine *machine = platform_machine(probe->options->platform);
	const char *arch = machine_arch(machine);
	struct encoding members[PROBE_MEMBER_LIMIT], filler, cycles;
	int fate = GROUP_RUNS;
	size_t count = 0;

	if (text_equal(arch, "powerpc") && types->items[core_type].supply.family) {
		filler = (struct encoding){ PERF_TYPE_RAW, { POWER_L1_FETCH } };
		cycles = (struct encoding){ PERF_TYPE_RAW, { POWER_PMC6_CYCLES } };
	} else if (text_equal(arch, "arm64") || text_equal(arch, "x86")) {
		filler = common_event(machine, types, core_type, PERF_COUNT_HW_BRANCH_MISSES,
				      ARM_MISPREDICTED_BRANCH);
		cycles = cycles_encoding(machine, types, core_type);
	} else {
		return false;
	}
	filler = with_modes_of(filler, like);
	while (fate == GROUP_RUNS && count < PROBE_MEMBER_LIMIT) {
		members[count++] = filler;
		fate = probe_group(probe, members, count);
	}
	if (fate <= GROUP_RUNS || (fate == GROUP_REFUSED && count == 1))
		return false;
	*out = (struct free_counters){ count - 1, .held_by_others = fate == GROUP_STARVED };
	if (out->held_by_others && count < PROBE_MEMBER_LIMIT) {
		members[count] = filler;
		out->several_held = probe_group(probe, members, count + 1) == GROUP_STARVED;
	}
	if (types->items[core_type].supply.fixed) {
		members[count - 1] = with_modes_of(cycles, like);
		fate = probe_group(probe, members, count);
		out->cycle_counter_held = fate != GROUP_RUNS;
		out->held_by_others |= fate == GROUP_STARVED;
	}
	return true;
}

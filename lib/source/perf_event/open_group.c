#include <fcntl.h>
#include <unistd.h>

#include "source/perf_event/state.h"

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
		attempt->name = event_in_member(counting->measurement, member)->name;
		attempt->encoding =
			counting->measurement->plan->members.items[member].planned->encoding;
		if (reading->in_user_space)
			ask_for_user_access(counter_in_member(counting->measurement, member)->pmu,
					    &attempt->encoding);
		return;
	}
	attempt->name = NULL;
	attempt->encoding = user_clock_encoding();
	if (!is_clock(reading))
		attempt->encoding.config[0] = PERF_COUNT_SW_DUMMY;
}

static int open_members(const struct counting *counting, const struct reading *reading,
			struct open_group *open_group, struct attempt *attempt)
{
	for (int i = 0; i < reading->descriptors; i++) {
		int fd;

		describe_member(counting, reading, i, attempt);
		fd = attempt_open(&counting->options, attempt);
		if (fd < 0) {
			group_close(counting, reading, open_group);
			return fd;
		}
		open_group->fds[i] = fd;
		attempt->leader_fd = open_group->fds[0];
	}
	memset(open_group->last, 0, group_values_size((size_t)reading->descriptors));
	return 0;
}

int group_open(const struct counting *counting, const struct reading *reading,
	       struct open_group *open_group, struct attempt *failed)
{
	int error;

	*failed = (struct attempt){
		.pid = reading->cgroup ? open_cgroup(counting, reading->cgroup) : reading->pid,
		.cpu = open_group->cpu,
		.leader_fd = NONE,
		.inherit = reading->pid != EVERY_TASK && !counting->options.target.no_inherit,
		.on_exec = reading->on_exec,
		.in_cgroup = reading->cgroup != NULL,
	};
	if (failed->in_cgroup && failed->pid < 0) {
		describe_member(counting, reading, 0, failed);
		return failed->pid;
	}
	error = open_members(counting, reading, open_group, failed);
	if (failed->in_cgroup)
		close(failed->pid);
	return error;
}

void group_close(const struct counting *counting, const struct reading *reading,
		 struct open_group *open_group)
{
	const struct kernel *kernel = counting->options.kernel;

	/* The leader goes last, or its members would become groups of their own. */
	for (int i = reading->descriptors; open_group->fds && i-- > 0;) {
		if (open_group->fds[i] != NONE)
			kernel->close(kernel->context, open_group->fds[i]);
		open_group->fds[i] = NONE;
	}
}

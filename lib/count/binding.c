#include <fcntl.h>
#include <unistd.h>

#include "count/state.h"

static int open_cgroup(const struct count *count, const struct cgroup *cgroup)
{
	int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	int fd = open(cgroup->path, flags);

	if (fd < 0 && errno == EMFILE && raise_descriptor_limit(&count->options, UINT64_MAX))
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

static void choose_member(const struct count *count, const struct reading *reading, int nth,
			  struct attempt *attempt)
{
	int slot = reading->first_slot + nth;

	attempt->member = nth;
	if (nth < reading->slot_count) {
		attempt->name = event_in_slot(count->layout, slot)->name;
		attempt->encoding = count->layout->plan->slots.items[slot].encoding;
		if (reading->in_user_space)
			ask_for_user_access(counter_in_slot(count->layout, slot)->pmu,
					    &attempt->encoding);
		return;
	}
	attempt->name = NULL;
	attempt->encoding = user_clock_encoding();
	if (!is_clock(reading))
		attempt->encoding.config[0] = PERF_COUNT_SW_DUMMY;
}

static int open_members(const struct count *count, const struct reading *reading,
			struct binding *binding, struct attempt *attempt)
{
	for (int i = 0; i < reading->members; i++) {
		int fd;

		choose_member(count, reading, i, attempt);
		fd = attempt_open(&count->options, attempt);
		if (fd < 0) {
			binding_close(count, reading, binding);
			return fd;
		}
		binding->fds[i] = fd;
		attempt->leader_fd = binding->fds[0];
	}
	memset(binding->last, 0, group_values_size((size_t)reading->members));
	return 0;
}

int binding_open(const struct count *count, const struct reading *reading, struct binding *binding,
		 struct attempt *failed)
{
	int error;

	*failed = (struct attempt){
		.pid = reading->cgroup ? open_cgroup(count, reading->cgroup) : reading->pid,
		.cpu = binding->cpu,
		.leader_fd = NONE,
		.inherit = reading->pid != EVERY_TASK && !count->options.target.no_inherit,
		.on_exec = reading->on_exec,
		.in_cgroup = reading->cgroup != NULL,
	};
	if (failed->in_cgroup && failed->pid < 0) {
		choose_member(count, reading, 0, failed);
		return failed->pid;
	}
	error = open_members(count, reading, binding, failed);
	if (failed->in_cgroup)
		close(failed->pid);
	return error;
}

void binding_close(const struct count *count, const struct reading *reading,
		   struct binding *binding)
{
	const struct kernel *kernel = count->options.kernel;

	/* The leader goes last, or its members would become groups of their own. */
	for (int i = reading->members; binding->fds && i-- > 0;) {
		if (binding->fds[i] != NONE)
			kernel->close(kernel->context, binding->fds[i]);
		binding->fds[i] = NONE;
	}
}

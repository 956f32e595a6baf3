#include "source/sampling/samplers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/bounds.h"
#include "source/perf_event/places.h"
#include "source/perf_event/refusal.h"

enum {
	FLAT_RING_BYTES = 512 << 10, /* what the kernel lets any user lock for each CPU */
	STACK_RING_BYTES = 4 << 20,
	ALL_RINGS_BYTES = 128 << 20,
	FORMAT_LOST = 1 << 4, /* Linux 6.0 */
};

/* A task, or a cgroup's folder, on one CPU. */
struct post {
	pid_t pid;
	bool in_cgroup;
	int cpu;
	bool is_sampled;
	int ring_fd; /* that CPU's, or NONE */
	size_t ring_size;
};

static struct perf_event_attr terms_for(const struct samplers *samplers, bool is_tracker)
{
	const struct profile *profile = samplers->collector->profile;
	struct perf_event_attr attr = {
		.sample_type = SAMPLE_FIELDS,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			       (samplers->lacks_lost_counts ? 0 : FORMAT_LOST),
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	if (is_tracker) {
		attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
		attr.build_id = !samplers->lacks_build_ids;
		attr.context_switch = profile->kind == PROFILE_WAITING;
		return attr;
	}
	attr.freq = profile->kind != PROFILE_WAITING;
	attr.sample_freq = attr.freq ? profile->frequency : 1;
	if (profile->stack_method != STACKS_NONE)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (profile->stack_method == STACKS_UNWOUND) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = unwind_registers();
		attr.sample_stack_user = STACK_COPY_BYTES;
		attr.exclude_callchain_user = 1;
	}
	return attr;
}

/* Gives a descriptor or -errno. */
static int open_sampler(struct samplers *samplers, const struct post *post, struct attempt *attempt,
			int member)
{
	const struct source_run *run = samplers->source->run;
	struct perf_event_attr terms = terms_for(samplers, member == NONE);
	int fd;

	/* Newer kernels refuse an ordinary user who leaves this open, even in user mode. */
	terms.exclude_callchain_kernel = attempt->encoding.exclude_kernel;

	attempt->pid = post->pid;
	attempt->cpu = post->cpu;
	attempt->in_cgroup = post->in_cgroup;
	attempt->inherit =
		!target_has_cpus(&samplers->options.target) && !samplers->options.target.no_inherit;
	attempt->on_exec = run->start_on_exec;
	attempt->sampling = &terms;
	fd = attempt_open(&samplers->options, attempt);
	attempt->sampling = NULL;
	if (fd >= 0)
		vector_push(run->arena, &samplers->open,
			    (struct sampler){ .fd = fd,
					      .cpu = post->is_sampled ? post->cpu : NONE,
					      .member = member,
					      .leads = attempt->leader_fd == NONE });
	return fd;
}

static int join_ring(struct samplers *samplers, struct post *post, int fd,
		     struct pmustat_diag *diag)
{
	struct source *source = samplers->source;
	struct ring ring;
	int error;

	if (post->ring_fd != NONE) {
		error = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, post->ring_fd) ? -errno : 0;
	} else if (!(error = ring_map(fd, post->is_sampled ? post->ring_size : FLAT_RING_BYTES,
				      &ring))) {
		post->ring_fd = fd;
		vector_push(source->run->arena, &samplers->rings, ring);
		vector_push(source->run->arena, &source->descriptors, fd);
	}
	if (error)
		return diag_fail(diag, error,
				 "end other profilers, or raise kernel.perf_event_mlock_kb",
				 "cannot map a buffer for the samples of CPU %d: %s", post->cpu,
				 strerror(-error));
	return 0;
}

/* A thread may end while we attach to the others. */
static int refuse(const struct samplers *samplers, const struct attempt *attempt, int error,
		  struct pmustat_diag *diag)
{
	if (error == -ESRCH)
		return 0;
	if (attempt->name && (error == -EOPNOTSUPP || error == -EINVAL))
		return diag_fail(diag, error, "sample by time instead, with -e cpu-clock",
				 "this machine can count %s, but cannot sample it", attempt->name);
	return explain_failed_open(platform_machine(samplers->options.platform), attempt, error,
				   diag);
}

static int open_group(struct samplers *samplers, struct post *post, const struct group *group,
		      struct pmustat_diag *diag)
{
	const struct measurement *measurement = samplers->source->run->measurement;
	int leader = NONE, error = 0;

	for (int i = group->first_member; !error && i < group->first_member + group->member_count;
	     i++) {
		struct attempt attempt = {
			.name = measurement_event_of(measurement, i)->name,
			.encoding = measurement->plan->members.items[i].planned->encoding,
			.leader_fd = leader,
			.member = i - group->first_member
		};
		uint64_t id = 0;
		int fd;

		attempt.encoding.exclude_idle |= attempt.encoding.type == PERF_TYPE_SOFTWARE;
		fd = open_sampler(samplers, post, &attempt, i);
		if (fd < 0)
			return refuse(samplers, &attempt, fd, diag);
		leader = leader == NONE ? fd : leader;
		ioctl(fd, PERF_EVENT_IOC_ID, &id);
		collector_expect(samplers->collector, id, i);
		error = join_ring(samplers, post, fd, diag);
	}
	return error;
}

static bool runs_on(const struct measured_selection *selection, int core_type, int cpu)
{
	return core_type == NONE || selection->core_types.count < 2 ||
	       cpus_has(&selection->core_types.items[core_type].cpus, cpu);
}

static int open_post(struct samplers *samplers, struct post *post, struct pmustat_diag *diag)
{
	const struct measurement *measurement = samplers->source->run->measurement;
	struct attempt tracker = { .encoding = user_clock_encoding(), .leader_fd = NONE };
	int fd, error;

	tracker.encoding.config[0] = PERF_COUNT_SW_DUMMY;
	while ((fd = open_sampler(samplers, post, &tracker, NONE)) == -EINVAL &&
	       !samplers->lacks_build_ids) {
		samplers->lacks_build_ids = samplers->lacks_lost_counts;
		samplers->lacks_lost_counts = true;
	}
	if (fd < 0)
		return refuse(samplers, &tracker, fd, diag);
	error = join_ring(samplers, post, fd, diag);
	vector_for_each(group, &measurement->plan->groups)
		if (!error && post->is_sampled &&
		    runs_on(measurement->selection, group->core_type, post->cpu))
			error = open_group(samplers, post, group, diag);
	return error;
}

static int open_cgroups(struct samplers *samplers, pid_list *folders, struct pmustat_diag *diag)
{
	struct arena *arena = samplers->source->run->arena;
	cgroup_list cgroups = { 0 };
	const char *root;
	int error = cgroup_root(arena, platform_machine(samplers->options.platform), &root, diag);

	if (!error)
		error = cgroups_expand(arena, root, &samplers->options.target.cgroups, &cgroups,
				       diag);
	if (error)
		return error;
	vector_for_each(cgroup, &cgroups) {
		int fd;

		if (cgroup->nested)
			continue;
		fd = open(cgroup->path, O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			return diag_fail(diag, -EACCES, NULL, "cannot open %s: %s", cgroup->path,
					 strerror(errno));
		vector_push(arena, folders, fd);
	}
	return 0;
}

static int list_tasks(struct samplers *samplers, pid_list *tasks, struct pmustat_diag *diag)
{
	const struct target *target = &samplers->options.target;
	struct source_run *run = samplers->source->run;
	thread_list threads = { 0 };
	int error;

	if (target->cgroups.count)
		return open_cgroups(samplers, tasks, diag);
	if (!target_has_tasks(target)) {
		vector_push(run->arena, tasks, target_has_cpus(target) ? EVERY_TASK : run->task);
		return 0;
	}
	error = target_threads(run->arena, platform_machine(samplers->options.platform), target,
			       true, &threads, diag);
	vector_for_each(thread, &threads)
		vector_push(run->arena, tasks, thread->tid);
	return error;
}

int samplers_open(struct samplers *samplers, struct pmustat_diag *diag)
{
	const struct target *target = &samplers->options.target;
	struct machine *machine = platform_machine(samplers->options.platform);
	bool unwinds = samplers->collector->profile->stack_method == STACKS_UNWOUND;
	struct post post = { .in_cgroup = target->cgroups.count,
			     .ring_size = unwinds ? STACK_RING_BYTES : FLAT_RING_BYTES };
	const struct cpus *cpus;
	pid_list tasks = { 0 };
	int error = target_cpus(machine, target, &cpus, diag);

	if (error)
		return error;
	/* An ordinary user's allowance must reach to the last CPU. */
	while (post.ring_size > FLAT_RING_BYTES &&
	       post.ring_size * cpus_count(cpus) > (geteuid() ? STACK_RING_BYTES : ALL_RINGS_BYTES))
		post.ring_size /= 2;
	error = list_tasks(samplers, &tasks, diag);
	cpus_for_each(cpu, machine_online_cpus(machine)) {
		post.cpu = cpu;
		post.is_sampled = cpus_has(cpus, cpu);
		post.ring_fd = NONE;
		for (size_t i = 0; !error && i < tasks.count; i++) {
			post.pid = tasks.items[i];
			error = open_post(samplers, &post, diag);
		}
	}
	for (size_t i = 0; post.in_cgroup && i < tasks.count; i++)
		close(tasks.items[i]);
	return error;
}

void samplers_switch(const struct samplers *samplers, bool on)
{
	vector_for_each(sampler, &samplers->open)
		if (sampler->leads)
			ioctl(sampler->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void samplers_close(const struct samplers *samplers)
{
	vector_for_each(ring, &samplers->rings)
		ring_unmap(ring);
	vector_for_each(sampler, &samplers->open)
		close(sampler->fd);
}

/* An event's enabled time includes the task's on other CPUs, unlike its tracker's running time. */
uint64_t samplers_read(const struct samplers *samplers, struct count *counts, uint64_t *type_ns)
{
	const struct measured_selection *selection = samplers->source->run->measurement->selection;
	uint64_t lost = 0, here_ns = 0;

	vector_for_each(sampler, &samplers->open) {
		struct {
			uint64_t value, enabled_ns, running_ns, lost;
		} read_out = { 0 };

		if (read(sampler->fd, &read_out, sizeof(read_out)) < 0)
			continue;
		lost += read_out.lost;
		if (sampler->member != NONE) {
			counts[sampler->member].raw += read_out.value;
			counts[sampler->member].running_ns += read_out.running_ns;
			counts[sampler->member].enabled_ns += here_ns;
			continue;
		}
		here_ns = read_out.running_ns;
		for (size_t type = 0; type < selection->core_types.count; type++)
			type_ns[type] += runs_on(selection, (int)type, sampler->cpu) ? here_ns : 0;
	}
	return lost;
}


#include <unistd.h>

#include "base/notes.h"
#include "source/perf_event/refusal.h"
#include "source/perf_event/state.h"

enum {
	ATTACH_TRIES = 16,
	DESCRIPTORS_IN_USE = 128, /* a guess: where it is too low, EMFILE raises the limit */
};

struct opening {
	struct counting *counting;
	struct pmustat_diag *diag;
	bool attaching;
	size_t wanted, opened; /* descriptors */
	size_t refused_threads;
};

static void allocate_groups(struct counting *counting, struct reading *reading)
{
	for (size_t i = 0; i < reading->open_group_count; i++) {
		struct open_group *open_group = &reading->open_groups[i];

		open_group->fds = arena_array(counting->arena, int, (size_t)reading->descriptors);
		for (int k = 0; k < reading->descriptors; k++)
			open_group->fds[k] = NONE;
		open_group->last = arena_alloc(counting->arena, 1,
					       group_values_size((size_t)reading->descriptors));
	}
}

static void close_reading(const struct counting *counting, struct reading *reading)
{
	for (size_t i = 0; i < reading->open_group_count; i++)
		group_close(counting, reading, &reading->open_groups[i]);
}

/*
 * A thread that forks between two opens of a group leaves its child with part of it. The next
 * member is then refused, or else every read is. Closing the group removes the child's part too.
 * The kernel may also swap the two tasks' events, so that the child's exit seems to be the
 * leader's: only a leader's refusal shows that the thread has gone.
 */
static int attach_group(struct counting *counting, const struct reading *reading,
			struct open_group *open_group, struct attempt *failed)
{
	const struct kernel *kernel = counting->options.kernel;

	for (int try = 0; try < ATTACH_TRIES; try++) {
		int error = group_open(counting, reading, open_group, failed);

		if (failed->member && (error == -EINVAL || error == -ENODEV || error == -ESRCH))
			continue;
		if (error ||
		    kernel->read(kernel->context, open_group->fds[0], counting->scratch,
				 group_values_size((size_t)reading->descriptors)) != -ECHILD)
			return error;
		group_close(counting, reading, open_group);
	}
	return -ECHILD;
}

static int open_all_groups(struct opening *opening, struct reading *reading, struct attempt *failed)
{
	struct counting *counting = opening->counting;
	bool may_fork = opening->attaching && reading->pid > 0 && reading->descriptors > 1;

	allocate_groups(counting, reading);
	for (size_t i = 0; i < reading->open_group_count; i++) {
		struct open_group *open_group = &reading->open_groups[i];
		int error;

		error = may_fork ? attach_group(counting, reading, open_group, failed)
				 : group_open(counting, reading, open_group, failed);
		/* A CPU that has just gone offline is opened when it comes back. */
		if (error && (error != -ENODEV || reading->pid != EVERY_TASK))
			return error;
		opening->opened += (size_t)reading->descriptors;
	}
	return 0;
}

static bool is_expected_loss(struct opening *opening, const struct reading *reading, int error)
{
	const struct target *target = &opening->counting->options.target;

	if (reading->cgroup)
		return error == -ENOENT && reading->cgroup->matched;
	if (!opening->attaching || reading->pid == EVERY_TASK)
		return false;
	if (error == -EACCES && !target->processes.count && !target->threads.count) {
		opening->refused_threads++;
		return true;
	}
	/* A child of the target may have become another user's. */
	if (error == -EACCES && opening->counting->attach_try) {
		opening->refused_threads++;
		opening->counting->misses_work = true;
		return true;
	}
	return error == -ESRCH || error == -ENODEV;
}

static int open_reading(struct opening *opening, struct reading reading);

/* Single events cannot be caught half open, however fast their thread forks. */
static int open_apart(struct opening *opening, const struct reading *group)
{
	int error = 0;

	for (int i = 0; !error && i < group->member_count; i++) {
		struct reading single = *group;

		single.first_member += i;
		single.member_count = single.descriptors = 1;
		single.open_groups = arena_array(opening->counting->arena, struct open_group,
						 group->open_group_count);
		for (size_t j = 0; j < group->open_group_count; j++)
			single.open_groups[j].cpu = group->open_groups[j].cpu;
		error = open_reading(opening, single);
	}
	return error;
}

/* Adds the reading to the count, unless what it would count has gone. */
static int open_reading(struct opening *opening, struct reading reading)
{
	struct counting *counting = opening->counting;
	struct attempt failed = { 0 };
	int error = open_all_groups(opening, &reading, &failed);

	if (!error) {
		vector_push(counting->arena, &counting->readings, reading);
		return 0;
	}
	close_reading(counting, &reading);
	if (error == -ECHILD && reading.descriptors > 1)
		return open_apart(opening, &reading);
	if (is_expected_loss(opening, &reading, error))
		return 0;
	if (error == -EMFILE)
		return explain_descriptor_limit(
			opening->wanted - opening->opened - (size_t)failed.member, opening->diag);
	return explain_failed_open(platform_machine(counting->options.platform), &failed, error,
				   opening->diag);
}

/* A process whose threads have all ended, such as a zombie, is still listed in /proc. */
static int check_attached(const struct counting *counting, const pid_list *wanted,
			  struct pmustat_diag *diag)
{
	vector_for_each(pid, wanted) {
		const struct thread *thread = counting->threads.items;
		bool listed = false, open = false;

		vector_for_each(other, &counting->threads)
			listed |= other->asked_for == *pid;
		/* Threads and their readings are both in the order of their ids. */
		vector_for_each(reading, &counting->readings) {
			while (reading->pid > 0 && thread->tid < reading->pid)
				thread++;
			open |= reading->pid > 0 && thread->asked_for == *pid;
		}
		if (listed && !open)
			return explain_no_task(*pid, diag);
	}
	return 0;
}

int open_readings(struct counting *counting, struct pmustat_diag *diag)
{
	const struct target *target = &counting->options.target;
	struct opening opening = { .counting = counting,
				   .diag = diag,
				   .attaching = target_is_attached(target) };
	const struct reading *arranged = counting->readings.items;
	size_t arranged_count = counting->readings.count, largest = 1;
	bool counts_threads = false;
	int error = 0;

	vector_for_each(reading, &counting->readings) {
		opening.wanted += (size_t)reading->descriptors * reading->open_group_count;
		largest = MAX(largest, (size_t)reading->descriptors);
		counts_threads |= opening.attaching && reading->pid > 0;
	}
	counting->scratch = arena_alloc(counting->arena, 1, group_values_size(largest));
	raise_descriptor_limit(&counting->options, opening.wanted + DESCRIPTORS_IN_USE);
	/* With the room made first, no group is open and out of reach when memory runs out. */
	counting->readings.count = 0;
	counting->readings.items =
		arena_array(counting->arena, struct reading, counting->readings.capacity);
	for (size_t i = 0; !error && i < arranged_count; i++)
		error = open_reading(&opening, arranged[i]);
	if (error || !counts_threads)
		return error;
	error = check_attached(counting, &target->processes, diag);
	if (!error)
		error = check_attached(counting, &target->threads, diag);
	if (opening.refused_threads)
		notes_add(counting->arena, &counting->notes,
			  "other users' threads are not counted, for lack of ptrace access; run "
			  "pmustat with sudo");
	return error;
}

void close_readings(struct counting *counting)
{
	vector_for_each(reading, &counting->readings)
		close_reading(counting, reading);
	counting->readings.count = 0;
}

void allocate_readings(struct counting *counting, size_t first)
{
	size_t member_count = 0, largest = 1;

	vector_for_each(reading, &counting->readings) {
		if (reading >= counting->readings.items + first)
			allocate_groups(counting, reading);
		member_count += (size_t)reading->member_count;
		largest = MAX(largest, (size_t)reading->descriptors);
	}
	counting->counts = arena_array(counting->arena, struct count, member_count);
	counting->scratch = arena_alloc(counting->arena, 1, group_values_size(largest));
}

/* Sets aside all that reading will need. */
static void allocate_frame(struct counting *counting)
{
	size_t type_count = counting->measurement->selection->core_types.count;
	string_list notes = { .count = counting->notes.count,
			      .capacity = counting->notes.count + LIVE_NOTE_LIMIT };

	allocate_readings(counting, counting->readings.count);
	counting->core_type_ns =
		type_count > 1 ? arena_array(counting->arena, uint64_t, type_count) : NULL;
	notes.items = arena_array(counting->arena, const char *, notes.capacity);
	for (size_t i = 0; i < notes.count; i++)
		notes.items[i] = counting->notes.items[i];
	counting->notes = notes;
}

int counting_open(struct arena *arena, const struct counting_options *options,
		  struct measurement *measurement, const struct counting_run *run,
		  struct counting **out, struct pmustat_diag *diag)
{
	struct arena *own = arena_new();
	struct counting *counting = arena_array(own, struct counting, 1);
	int error;

	counting->arena = own;
	counting->options = *options;
	counting->tasks = options->target;
	counting->cpu_watch.fd = counting->cgroup_watch.fd = NONE;
	*out = counting;
	counting->measurement = measurement;
	counting->run = *run;
	counting->awaits_exec = counting->was_enabled = run->start_on_exec;
	if (target_is_attached(&options->target)) {
		error = attach_to_tasks(counting, arena, measurement, diag);
	} else {
		error = arrange_readings(counting, arena, measurement, diag);
		if (!error)
			error = open_readings(counting, diag);
	}
	if (error)
		return error;
	allocate_frame(counting);
	error = start_pausable_groups(counting, diag);
	if (error)
		return error;
	watch_cpus(counting);
	watch_cgroups(counting);
	return 0;
}

void counting_close(struct counting *counting)
{
	if (!counting)
		return;
	close_readings(counting);
	if (counting->cpu_watch.fd != NONE)
		close(counting->cpu_watch.fd);
	if (counting->cgroup_watch.fd != NONE)
		close(counting->cgroup_watch.fd);
	arena_free(counting->arena);
}

int counting_cpu_descriptor(const struct counting *counting)
{
	return counting->cpu_watch.fd;
}

int counting_cgroup_descriptor(const struct counting *counting)
{
	return counting->cgroup_watch.fd;
}

void counting_follow(struct counting *counting)
{
	follow_cpus(counting, true);
	follow_cgroups(counting);
}

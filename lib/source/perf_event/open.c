#include <unistd.h>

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
	size_t unopened; /* descriptors */
	bool has_refused_thread;
};

/*
 * A thread that forks between two opens of a group leaves its child with part of it. The next
 * member is then refused, or else every read is. Closing the group removes the child's part too.
 * The kernel may also swap the two tasks' events, so that the child's exit seems to be the
 * leader's: only a leader's refusal shows that the thread has gone.
 */
static int attach_group(struct counting *counting, const struct reading *reading,
			struct open_group *open_group, struct attempt *failed)
{
	const struct kernel *kernel = counting->kernel;

	for (int try = 0; try < ATTACH_TRIES; try++) {
		int error = group_open(counting, reading, open_group, failed);

		if (failed->member && (error == -EINVAL || error == -ENODEV || error == -ESRCH))
			continue;
		if (error || kernel->read(kernel->context, open_group->fds[0], counting->scratch,
					  values_size(reading)) != -ECHILD)
			return error;
		group_close(counting, reading, open_group);
	}
	return -ECHILD;
}

static int open_all_groups(struct opening *opening, struct reading *reading, struct attempt *failed)
{
	struct counting *counting = opening->counting;
	bool may_fork = opening->attaching && reading->pid > 0 && reading->descriptors > 1;

	vector_for_each(open_group, &reading->open_groups) {
		int error = may_fork ? attach_group(counting, reading, open_group, failed)
				     : group_open(counting, reading, open_group, failed);

		/* A CPU that has just gone offline is opened when it comes back. */
		if (error && (error != -ENODEV || follows_task(reading)))
			return error;
		opening->unopened -= (size_t)reading->descriptors;
	}
	return 0;
}

static bool is_expected_loss(struct opening *opening, const struct reading *reading, int error)
{
	struct counting *counting = opening->counting;
	bool is_named = target_has_tasks(&counting->options.target);

	if (reading->cgroup)
		return error == -ENOENT && reading->cgroup->matched;
	if (!opening->attaching || !follows_task(reading))
		return false;
	/* On a later try, a child of the target may have become another user's. */
	if (error == -EACCES && (!is_named || counting->attach_try)) {
		opening->has_refused_thread = true;
		counting->misses_work |= is_named;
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
		reading_set_up(opening->counting, &single);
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
	vector_for_each(open_group, &reading.open_groups)
		group_close(counting, &reading, open_group);
	if (error == -ECHILD && reading.descriptors > 1)
		return open_apart(opening, &reading);
	if (is_expected_loss(opening, &reading, error))
		return 0;
	if (error == -EMFILE)
		return explain_descriptor_limit(opening->unopened - (size_t)failed.member,
						opening->diag);
	return explain_failed_open(counting->machine, &failed, error, opening->diag);
}

static bool has_reading_for(const reading_list *readings, pid_t asked_for)
{
	vector_for_each(reading, readings)
		if (reading->asked_for == asked_for)
			return true;
	return false;
}

/* A process whose threads have all ended, such as a zombie, is still listed in /proc. */
static int check_attached(const struct counting *counting, const reading_list *arranged,
			  const pid_list *wanted, struct pmustat_diag *diag)
{
	vector_for_each(pid, wanted)
		if (has_reading_for(arranged, *pid) && !has_reading_for(&counting->readings, *pid))
			return explain_no_task(*pid, diag);
	return 0;
}

int open_readings(struct counting *counting, struct pmustat_diag *diag)
{
	const struct target *target = &counting->options.target;
	struct opening opening = { counting, diag, .attaching = target_is_attached(target) };
	int error = arrange_readings(counting, diag);
	const reading_list arranged = counting->readings;

	if (error)
		return error;
	vector_for_each(reading, &arranged)
		opening.unopened += (size_t)reading->descriptors * reading->open_groups.count;
	raise_descriptor_limit(&counting->options, opening.unopened + DESCRIPTORS_IN_USE);
	/* With the room made first, no group is open and out of reach when memory runs out. */
	counting->readings.count = 0;
	counting->readings.items = arena_array(counting->arena, struct reading, arranged.capacity);
	for (size_t i = 0; !error && i < arranged.count; i++)
		error = open_reading(&opening, arranged.items[i]);
	if (!error)
		error = check_attached(counting, &arranged, &target->processes, diag);
	if (!error)
		error = check_attached(counting, &arranged, &target->threads, diag);
	if (opening.has_refused_thread)
		live_note(counting,
			  "other users' threads are not counted, for lack of ptrace access; "
			  "run pmustat with sudo");
	return error;
}

void close_readings(struct counting *counting)
{
	vector_for_each(reading, &counting->readings)
		vector_for_each(open_group, &reading->open_groups)
			group_close(counting, reading, open_group);
	counting->readings.count = 0;
}

int counting_open(struct arena *arena, const struct counting_options *options,
		  struct measurement *measurement, const struct counting_run *run,
		  struct counting **out, struct pmustat_diag *diag)
{
	struct arena *own = arena_new();
	struct counting *counting = *out = arena_array(own, struct counting, 1);
	int error;

	*counting = (struct counting){
		.arena = own,
		.options = *options,
		.run = *run,
		.kernel = options->kernel,
		.machine = platform_machine(options->platform),
		.measurement = measurement,
		.measurement_arena = arena,
		.types = &measurement->selection->core_types,
		.tasks = options->target,
		.awaits_exec = run->start_on_exec,
		.was_enabled = run->start_on_exec,
		.switches = UINT64_MAX,
		.cpu_watch.fd = NONE,
		.cgroup_watch.fd = NONE,
	};
	/* No group has more than all the members and a witness. */
	counting->scratch =
		arena_alloc(own, 1, group_values_size(measurement->plan->members.count + 1));
	if (counting->types->count > 1)
		counting->core_type_ns = arena_array(own, uint64_t, counting->types->count);
	error = target_is_attached(&options->target) ? attach_to_tasks(counting, diag)
						     : open_readings(counting, diag);
	if (!error)
		error = start_pausable_groups(counting, diag);
	if (error)
		return error;
	frame_make_room(counting);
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

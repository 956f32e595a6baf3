#include <sys/param.h>

#include "base/notes.h"
#include "count/refusal.h"
#include "count/state.h"

enum {
	ATTACH_TRIES = 16,
	DESCRIPTORS_IN_USE = 128, /* a guess: where it is too low, EMFILE raises the limit */
};

struct opening {
	struct count *count;
	struct pmustat_diag *diag;
	bool attaching;
	size_t wanted, opened; /* descriptors */
	size_t refused_threads;
};

static bool allocate_binding(struct count *count, const struct reading *reading,
			     struct binding *binding)
{
	binding->fds = arena_array(count->arena, int, (size_t)reading->members);
	for (int i = 0; binding->fds && i < reading->members; i++)
		binding->fds[i] = NONE;
	binding->last = arena_alloc(count->arena, 1, group_values_size((size_t)reading->members));
	return binding->fds && binding->last;
}

static void close_reading(const struct count *count, struct reading *reading)
{
	for (size_t i = 0; i < reading->binding_count; i++)
		binding_close(count, reading, &reading->bindings[i]);
}

/*
 * A thread that forks between two opens of a group leaves its child with part of it. The next
 * member is then refused, or else every read is. Closing the group removes the child's part too.
 * The kernel may also swap the two tasks' events, so that the child's exit seems to be the
 * leader's: only a leader's refusal shows that the thread has gone.
 */
static int attach_binding(struct count *count, const struct reading *reading,
			  struct binding *binding, struct attempt *failed)
{
	const struct kernel *kernel = count->options.kernel;

	for (int try = 0; try < ATTACH_TRIES; try++) {
		int error = binding_open(count, reading, binding, failed);

		if (failed->member && (error == -EINVAL || error == -ENODEV || error == -ESRCH))
			continue;
		if (error || kernel->read(kernel->context, binding->fds[0], count->scratch,
					  group_values_size((size_t)reading->members)) != -ECHILD)
			return error;
		binding_close(count, reading, binding);
	}
	return -ECHILD;
}

static int open_bindings(struct opening *opening, struct reading *reading, struct attempt *failed)
{
	struct count *count = opening->count;
	bool may_fork = opening->attaching && reading->pid > 0 && reading->members > 1;

	for (size_t i = 0; i < reading->binding_count; i++) {
		struct binding *binding = &reading->bindings[i];
		int error;

		if (!allocate_binding(count, reading, binding))
			return -ENOMEM;
		error = may_fork ? attach_binding(count, reading, binding, failed)
				 : binding_open(count, reading, binding, failed);
		/* A CPU that has just gone offline is opened when it comes back. */
		if (error && (error != -ENODEV || reading->pid != EVERY_TASK))
			return error;
		opening->opened += (size_t)reading->members;
	}
	return 0;
}

static bool is_expected_loss(struct opening *opening, const struct reading *reading, int error)
{
	const struct target *target = &opening->count->options.target;

	if (reading->cgroup)
		return error == -ENOENT && reading->cgroup->matched;
	if (!opening->attaching || reading->pid == EVERY_TASK)
		return false;
	if (error == -EACCES && !target->processes.count && !target->threads.count) {
		opening->refused_threads++;
		return true;
	}
	return error == -ESRCH || error == -ENODEV;
}

static int open_reading(struct opening *opening, struct reading reading);

/* Single events cannot be caught half open, however fast their thread forks. */
static int open_apart(struct opening *opening, const struct reading *group)
{
	int error = 0;

	for (int i = 0; !error && i < group->slot_count; i++) {
		struct reading single = *group;

		single.first_slot += i;
		single.slot_count = single.members = 1;
		single.bindings =
			arena_array(opening->count->arena, struct binding, group->binding_count);
		if (!single.bindings)
			return diag_no_memory(opening->diag);
		for (size_t j = 0; j < group->binding_count; j++)
			single.bindings[j].cpu = group->bindings[j].cpu;
		error = open_reading(opening, single);
	}
	return error;
}

/* Adds the reading to the count, unless what it would count has gone. */
static int open_reading(struct opening *opening, struct reading reading)
{
	struct count *count = opening->count;
	struct attempt failed = { 0 };
	int error = open_bindings(opening, &reading, &failed);

	if (!error && !vector_push(count->arena, &count->readings, reading))
		error = -ENOMEM;
	if (!error)
		return 0;
	close_reading(count, &reading);
	if (error == -ECHILD && reading.members > 1)
		return open_apart(opening, &reading);
	if (is_expected_loss(opening, &reading, error))
		return 0;
	if (error == -EMFILE)
		return explain_descriptor_limit(
			opening->wanted - opening->opened - (size_t)failed.member, opening->diag);
	return explain_failed_open(platform_machine(count->options.platform), &failed, error,
				   opening->diag);
}

/* A process whose threads have all ended, such as a zombie, is still listed in /proc. */
static int check_attached(const struct count *count, const pid_list *wanted,
			  struct pmustat_diag *diag)
{
	vector_for_each(pid, wanted) {
		const struct thread *thread = count->threads.items;
		bool listed = false, open = false;

		vector_for_each(other, &count->threads)
			listed |= other->asked_for == *pid;
		/* Threads and their readings are both in the order of their ids. */
		vector_for_each(reading, &count->readings) {
			while (reading->pid > 0 && thread->tid < reading->pid)
				thread++;
			open |= reading->pid > 0 && thread->asked_for == *pid;
		}
		if (listed && !open)
			return explain_no_task(*pid, diag);
	}
	return 0;
}

static int note_doubts(struct opening *opening)
{
	struct count *count = opening->count;
	thread_list now;
	size_t born = 0;
	int error = target_threads(count->arena, platform_machine(count->options.platform),
				   &count->options.target, false, &now, opening->diag);

	if (error)
		return error;
	vector_for_each(thread, &now)
		born += !threads_hold(&count->threads, thread->tid);
	count->misses_work = born && count->options.target.processes.count;
	if (born && !notes_add(count->arena, &count->notes,
			       "%zu thread%s in doubt: started during the attach, and perhaps not "
			       "counted",
			       born, born == 1 ? " is" : "s are"))
		return diag_no_memory(opening->diag);
	if (opening->refused_threads &&
	    !notes_add(count->arena, &count->notes,
		       "other users' threads are not counted, for lack of ptrace access; run "
		       "pmustat with sudo"))
		return diag_no_memory(opening->diag);
	return 0;
}

static int open_readings(struct count *count, struct pmustat_diag *diag)
{
	const struct target *target = &count->options.target;
	struct opening opening = { count, diag, target_is_attached(target) };
	const struct reading *arranged = count->readings.items;
	size_t arranged_count = count->readings.count, largest = 1;
	bool counts_threads = false;
	int error = 0;

	vector_for_each(reading, &count->readings) {
		opening.wanted += (size_t)reading->members * reading->binding_count;
		largest = MAX(largest, (size_t)reading->members);
		counts_threads |= opening.attaching && reading->pid > 0;
	}
	count->scratch = arena_alloc(count->arena, 1, group_values_size(largest));
	if (!count->scratch)
		return diag_no_memory(diag);
	raise_descriptor_limit(&count->options, opening.wanted + DESCRIPTORS_IN_USE);
	memset(&count->readings, 0, sizeof(count->readings));
	for (size_t i = 0; !error && i < arranged_count; i++)
		error = open_reading(&opening, arranged[i]);
	if (error || !counts_threads)
		return error;
	error = check_attached(count, &target->processes, diag);
	if (!error)
		error = check_attached(count, &target->threads, diag);
	return error ? error : note_doubts(&opening);
}

/* Sets aside all that reading will need. */
static bool allocate_frame(struct count *count)
{
	size_t type_count = count->layout->selection->core_types.count, slot_count = 0;
	string_list notes = { .count = count->notes.count,
			      .capacity = count->notes.count + LIVE_NOTE_LIMIT };

	vector_for_each(reading, &count->readings)
		slot_count += (size_t)reading->slot_count;
	count->samples = arena_array(count->arena, struct sample, slot_count);
	count->core_type_ns =
		type_count > 1 ? arena_array(count->arena, uint64_t, type_count) : NULL;
	notes.items = arena_array(count->arena, const char *, notes.capacity);
	if (!count->samples || !notes.items || (type_count > 1 && !count->core_type_ns))
		return false;
	for (size_t i = 0; i < notes.count; i++)
		notes.items[i] = count->notes.items[i];
	count->notes = notes;
	return true;
}

int count_open(struct arena *arena, const struct count_options *options, struct layout *layout,
	       const struct count_run *run, struct count **out, struct pmustat_diag *diag)
{
	struct arena *own = arena_new();
	CLEANUP(count_cleanup) struct count *count = own ? arena_array(own, struct count, 1) : NULL;
	int error;

	if (!count) {
		arena_free(own);
		return diag_no_memory(diag);
	}
	count->arena = own;
	count->options = *options;
	count->layout = layout;
	count->run = *run;
	count->awaits_exec = count->was_enabled = run->start_on_exec;
	error = arrange_readings(count, arena, layout, run, diag);
	if (!error)
		error = open_readings(count, diag);
	if (error)
		return error;
	if (!allocate_frame(count))
		return diag_no_memory(diag);
	error = start_pausable_groups(count, diag);
	if (error)
		return error;
	watch_for_new_cpus(count);
	*out = count;
	count = NULL;
	return 0;
}

void count_close(struct count *count)
{
	if (!count)
		return;
	vector_for_each(reading, &count->readings)
		close_reading(count, reading);
	arena_free(count->arena);
}

void count_cleanup(struct count **count)
{
	count_close(*count);
}

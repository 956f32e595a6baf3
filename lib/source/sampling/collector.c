#include "source/sampling/collector.h"

struct collector collector_begin(struct profile *profile)
{
	return (struct collector){
		.profile = profile,
		.spaces.profile = profile,
		.unwinder.helper = { .profile = profile, .is_live = true },
		.kernel = profile_object(profile, (struct object){ .kind = OBJECT_KERNEL }),
	};
}

void collector_release(struct collector *collector)
{
	helper_stop(&collector->unwinder.helper);
	spaces_release(&collector->spaces);
}

static int member_of(struct collector *collector, uint64_t id, int member)
{
	int index = intern(collector->profile->arena, &collector->ids, sizeof(id),
			   &(struct event_id){ .id = id, .member = member });

	return collector->ids.items[index].member;
}

void collector_expect(struct collector *collector, uint64_t id, int member)
{
	member_of(collector, id, member);
}

/* The result lasts until the next call. */
static struct sampled_thread *thread_of(struct collector *collector, uint32_t tid)
{
	int index = intern(collector->profile->arena, &collector->threads, sizeof(pid_t),
			   &(struct sampled_thread){ .tid = (pid_t)tid });
	struct sampled_thread *thread = &collector->threads.items[index];

	if (!thread->name)
		thread->name = task_name(collector->profile, thread->tid);
	return thread;
}

static int locate(struct collector *collector, const struct address_space *space, bool in_kernel,
		  uint64_t address)
{
	return in_kernel ? profile_location(collector->profile, collector->kernel, address)
			 : space_locate(&collector->spaces, space, address);
}

/* The kernel's own walk: markers say whose addresses follow, and the first of each is no return. */
static void take_chain(struct collector *collector, const struct address_space *space,
		       const uint64_t *words, size_t count, struct call_chain *chain)
{
	bool in_kernel = true, is_first = true;

	for (size_t i = 0; i < count && chain->count < FRAME_LIMIT && words[i]; i++) {
		int location;

		if (words[i] >= PERF_CONTEXT_MAX) {
			in_kernel = words[i] != PERF_CONTEXT_USER;
			is_first = true;
			continue;
		}
		location = locate(collector, space, in_kernel, words[i] - !is_first);
		/* Without frame pointers the walk goes astray. */
		if (!is_first && location_is_unmapped(collector->profile, location))
			return;
		chain->locations[chain->count++] = location;
		is_first = false;
	}
}

static int stack_of(struct collector *collector, const struct address_space *space,
		    const struct sample_record *sample)
{
	struct profile *profile = collector->profile;
	const uint64_t *end = (const void *)((const char *)sample + sample->header.size);
	struct call_chain chain;
	int stack;

	chain.count = 0;
	chain.is_whole = false;
	if (profile->stack_method != STACKS_NONE && sample->rest < end &&
	    sample->rest[0] < (uint64_t)(end - sample->rest)) {
		take_chain(collector, space, sample->rest + 1, (size_t)sample->rest[0], &chain);
		if (profile->stack_method == STACKS_UNWOUND)
			unwind(&collector->unwinder, &collector->spaces, space,
			       sample->rest + 1 + sample->rest[0], end, &chain);
	}
	if (!chain.count)
		chain.locations[chain.count++] =
			locate(collector, space,
			       (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
				       PERF_RECORD_MISC_USER,
			       sample->ip);
	for (stack = chain.is_whole ? STACK_WHOLE : STACK_CUT; chain.count;)
		stack = profile_stack(profile, chain.locations[--chain.count], stack);
	return stack;
}

static void add_weight(struct collector *collector, const struct sampled_thread *thread,
		       struct stack_tally tally, uint64_t weight)
{
	tally.samples = (struct samples){ .count = 1,
					  .weight = (double)weight,
					  .squares = (double)weight * (double)weight };
	profile_add_to_stack(collector->profile, &tally);
	profile_add_to_thread(collector->profile,
			      &(struct thread_tally){ .name = thread->name,
						      .tid = thread->tid,
						      .member = tally.member,
						      .samples = tally.samples });
}

static void take_sample(struct collector *collector, const struct sample_record *sample)
{
	const struct address_space *space = space_of(&collector->spaces, (pid_t)sample->pid);
	struct sampled_thread *thread = thread_of(collector, sample->tid);
	struct stack_tally tally = { .program = space->program,
				     .member = member_of(collector, sample->id, NONE) };
	bool is_wait = collector->profile->kind == PROFILE_WAITING;

	/* The idle task waits for nothing, and nor does a task that leaves its CPU for good. */
	if (tally.member == NONE || (is_wait && (thread->tid <= 0 || thread->has_ended)))
		return;
	tally.stack = stack_of(collector, space, sample);
	if (is_wait) {
		thread->wait = tally;
		thread->blocked_ns = sample->time_ns;
	} else {
		add_weight(collector, thread, tally, sample->period);
	}
}

static void end_wait(struct collector *collector, struct sampled_thread *thread, uint64_t now_ns)
{
	if (thread->blocked_ns && now_ns > thread->blocked_ns)
		add_weight(collector, thread, thread->wait, now_ns - thread->blocked_ns);
	thread->blocked_ns = 0;
}

/* A thread that was preempted is not blocked. */
static void take_switch(struct collector *collector, const struct perf_event_header *record)
{
	const struct record_trailer *trailer =
		(const void *)((const char *)record + record->size - sizeof(*trailer));
	struct sampled_thread *thread = thread_of(collector, trailer->tid);

	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		end_wait(collector, thread, trailer->time_ns);
	else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		thread->blocked_ns = 0;
}

static void take_mmap(struct collector *collector, const struct mmap_record *record)
{
	char build_id[2 * sizeof(record->build_id.bytes) + 1] = "";
	struct mapped_file file = { .path = record->path, .build_id = build_id };

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		build_id_spell(record->build_id.bytes,
			       MIN(record->build_id.size, sizeof(record->build_id.bytes)),
			       build_id);
	else
		file.inode = record->device.inode;
	space_map(&collector->spaces, space_of(&collector->spaces, (pid_t)record->pid),
		  (struct mapping){ .start = record->start,
				    .end = record->start + record->length,
				    .offset = record->offset },
		  file);
}

static void take_comm(struct collector *collector, const struct comm_record *record)
{
	struct sampled_thread *thread = thread_of(collector, record->tid);
	struct address_space *space;

	thread->name = profile_text(collector->profile, record->name);
	if (!(record->header.misc & PERF_RECORD_MISC_COMM_EXEC))
		return;
	thread->has_ended = false; /* the thread that runs exec takes over the leader's id */
	space = space_of(&collector->spaces, (pid_t)record->pid);
	space_clear(space);
	space->program = thread->name;
	space->thread_count = 1;
}

/* A count of 0 means that the process was there before us, with any number of threads. */
static void take_task(struct collector *collector, const struct task_record *record)
{
	struct address_space *space;
	bool is_born = record->header.type == PERF_RECORD_FORK;
	const char *name = thread_of(collector, is_born ? record->parent_tid : record->tid)->name;

	*thread_of(collector, record->tid) = (struct sampled_thread){ .tid = (pid_t)record->tid,
								      .has_ended = !is_born,
								      .name = name };
	if (is_born && record->pid != record->parent_pid) {
		space_fork(&collector->spaces, (pid_t)record->parent_pid, (pid_t)record->pid);
		return;
	}
	space = space_of(&collector->spaces, (pid_t)record->pid);
	if (space->thread_count && is_born)
		space->thread_count++;
	else if (space->thread_count && !--space->thread_count)
		space_clear(space);
}

void collector_take(void *context, const struct perf_event_header *record)
{
	struct collector *collector = context;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(collector, (const void *)record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		take_switch(collector, record);
		break;
	case PERF_RECORD_MMAP2:
		take_mmap(collector, (const void *)record);
		break;
	case PERF_RECORD_COMM:
		take_comm(collector, (const void *)record);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_task(collector, (const void *)record);
		break;
	case PERF_RECORD_LOST:
		collector->profile->lost +=
			((const struct lost_record *)(const void *)record)->lost;
		break;
	case PERF_RECORD_THROTTLE:
		collector->profile->throttles++;
		break;
	default:
		break;
	}
}

void collector_end(struct collector *collector, uint64_t now_ns)
{
	vector_for_each(thread, &collector->threads)
		end_wait(collector, thread, now_ns);
}

#include "source/accounting/threads.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "source/accounting/small_file.h"

#define LONGEST_PERIOD_NS (40 * NS_PER_MS)

/* Polling uses at most this share of one CPU, after a first burst. */
static const double CPU_SHARE = 0.018;
static const double BURST_NS = 20e6;

/* A thread is a worker where it did this much of the busiest one's work. */
static const double WORKER_SHARE = 0.6;

enum {
	POLLS_PER_AGE = 14 /* so that the end of a thread's life, which no poll sees, is short */
};

static bool read_schedstat(pid_t thread, struct schedstat *out)
{
	char text[96], *cursor;

	if (!thread_file_read(thread, "schedstat", text, sizeof(text)))
		return false;
	out->run_ns = strtoull(text, &cursor, 10);
	out->wait_ns = strtoull(cursor, &cursor, 10);
	out->slices = strtoull(cursor, &cursor, 10);
	return true;
}

/* 0 for a moment that is still to come. */
static uint64_t ns_since(uint64_t then_ns, uint64_t now_ns)
{
	return now_ns - MIN(now_ns, then_ns);
}

static double run_ns_of(const struct polled_thread *thread)
{
	return (double)(thread->last.run_ns - thread->first.run_ns);
}

static double work_ns_of(const struct polled_thread *thread)
{
	return run_ns_of(thread) + thread->seemed[WAIT_DISK];
}

static struct polled_thread *add_thread(struct thread_poller *poller, pid_t id, pid_t process,
					uint64_t born_ns)
{
	const struct polled_thread thread = { .id = id,
					      .process = process,
					      .born_ns = born_ns,
					      .seen_ns = born_ns,
					      .ran_ns = born_ns };

	vector_push(poller->arena, &poller->threads, thread);
	return &poller->threads.items[poller->threads.count - 1];
}

void poller_add_command(struct thread_poller *poller, pid_t command, uint64_t now_ns)
{
	poller->births = (struct birth_watch){ .newest = command };
	poller->polled_ns = now_ns;
	poller->credit_ns = BURST_NS;
	add_thread(poller, command, command, now_ns)->has_exact_life = true;
}

void poller_add_processes(struct thread_poller *poller, const pid_list *processes)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();

	poller->births = birth_watch_begin();
	poller->credit_ns = BURST_NS;
	vector_for_each(process, processes) {
		string_list ids = { 0 };

		file_list(scratch, arena_printf(scratch, "/proc/%d/task", (int)*process), &ids);
		vector_for_each(id, &ids) {
			struct polled_thread *thread = add_thread(
				poller, (pid_t)strtol(*id, NULL, 10), *process, monotonic_ns());

			if (read_schedstat(thread->id, &thread->first))
				thread->last = thread->first;
			else
				poller->threads.count--;
		}
	}
	poller->polled_ns = monotonic_ns();
}

static bool has_process(const struct thread_poller *poller, pid_t process)
{
	for (size_t i = poller->threads.count; i-- > 0;)
		if (poller->threads.items[i].process == process)
			return true;
	return false;
}

/* A thread was born since the last poll, and early enough for the time that it has used. */
static void add_born_thread(struct thread_poller *poller, pid_t id, pid_t process, uint64_t now_ns)
{
	uint64_t gap_ns = now_ns - poller->polled_ns, used_ns;
	struct schedstat stat;

	if (!read_schedstat(id, &stat))
		return;
	used_ns = stat.run_ns + stat.wait_ns;
	add_thread(poller, id, process, now_ns - MAX(used_ns, (gap_ns + used_ns) / 2));
}

static void take_births(struct thread_poller *poller, uint64_t now_ns)
{
	const birth_list *births = birth_watch_next(poller->arena, &poller->births);

	vector_for_each(birth, births)
		if (has_process(poller,
				birth->tid == birth->process ? birth->parent : birth->process) ||
		    (poller->adopts_orphans && birth->parent == getpid()))
			add_born_thread(poller, birth->tid, birth->process, now_ns);
}

/* A wait on a condition was a turn at a lock if real work follows. A joiner does none. */
static void settle_turn(struct polled_thread *thread)
{
	double since_ns = (double)(thread->last.run_ns - thread->run_before_turn_ns);

	if (thread->open_turn > 0 && since_ns < 0.1 * run_ns_of(thread))
		return;
	thread->turns += thread->open_turn;
	thread->open_turn = 0;
	thread->run_before_turn_ns = thread->last.run_ns;
}

/*
 * A condition's word moves on with each signal. So a thread that is woken again and again, and
 * still waits on the same word for the same value, keeps losing a lock, however little it works.
 */
static bool keeps_losing_lock(struct polled_thread *thread, struct futex_wait futex)
{
	if (futex.address != thread->maybe_lock.address ||
	    futex.value != thread->maybe_lock.value) {
		thread->maybe_lock = futex;
		thread->slices_at_lock = thread->last.slices;
	}
	return thread->last.slices >= thread->slices_at_lock + 2;
}

/* Gives false where the thread has gone. */
static bool poll_thread(struct thread_poller *poller, struct polled_thread *thread, uint64_t now_ns)
{
	uint64_t period_ns = (now_ns - thread->born_ns) / POLLS_PER_AGE;
	struct schedstat stat;
	struct futex_wait futex = { 0 };
	enum wait wait = thread->wait;
	bool has_run;

	/* The state comes first where it may be brief. */
	if (thread->ran_ns == thread->seen_ns)
		wait = thread_wait(thread->id, &futex);
	if (!read_schedstat(thread->id, &stat) || stat.run_ns < thread->last.run_ns)
		return false;
	has_run = stat.run_ns != thread->last.run_ns || stat.slices != thread->last.slices;
	if (has_run && thread->ran_ns != thread->seen_ns)
		wait = thread_wait(thread->id, &futex);
	thread->last = stat;
	if (futex.address && keeps_losing_lock(thread, futex))
		wait = WAIT_MUTEX;
	if (wait == WAIT_ENDED)
		return false;
	if (has_run || wait == WAIT_NONE)
		thread->ran_ns = now_ns;
	if (wait == WAIT_NONE || !poller->active)
		poller->active = thread->id;
	thread->wait = wait;
	thread->seen_ns = now_ns;
	settle_turn(thread);
	poller->busiest_ns = fmax(poller->busiest_ns, work_ns_of(thread));
	period_ns = MIN(MAX(period_ns, FIRST_POLL_NS), LONGEST_PERIOD_NS);
	/* Among many threads, those that sleep leave the polls to the others. */
	thread->due_ns = now_ns + MAX(period_ns, MIN(now_ns - thread->ran_ns,
						     poller->threads.count * NS_PER_MS));
	return true;
}

/* `ns` has the time in each state, and `held_up` the part of it that the program waited for. */
static void add_waits(double *parts, const double *ns, const double *held_up, double turns_ns)
{
	double condition_ns = ns[WAIT_TIMED] + ns[WAIT_SIGNAL];
	double lock_ns = fmax(turns_ns, held_up[WAIT_SIGNAL]);
	double timer_ns = fmin(held_up[WAIT_TIMED], condition_ns - lock_ns);

	parts[PART_DISK] += ns[WAIT_DISK];
	parts[PART_LOCK] += ns[WAIT_MUTEX] + lock_ns;
	parts[PART_IDLE_REST] += ns[WAIT_CHILD] + condition_ns - lock_ns - timer_ns;
	parts[PART_SLEEP] += ns[WAIT_SLEEP] + timer_ns;
	parts[PART_IDLE_SLEEP] += ns[WAIT_SLEEP] - held_up[WAIT_SLEEP];
	parts[PART_IO] += ns[WAIT_STREAM] + ns[WAIT_POLL];
	parts[PART_IDLE_IO] +=
		ns[WAIT_STREAM] + ns[WAIT_POLL] - held_up[WAIT_STREAM] - held_up[WAIT_POLL];
}

/* Adds the thread to the sums. `tail_ns` is the likely rest of its life after its last poll. */
static void sum_thread(struct thread_poller *poller, struct polled_thread *thread, double tail_ns)
{
	double life_ns = (double)(thread->seen_ns - thread->born_ns);
	double wait_ns = (double)(thread->last.wait_ns - thread->first.wait_ns);
	uint64_t slices = thread->last.slices - thread->first.slices;
	double blocked_ns = fmax(0, life_ns - run_ns_of(thread) - wait_ns), seemed_ns = 0, scale;
	bool is_worker = work_ns_of(thread) >= WORKER_SHARE * poller->busiest_ns &&
			 work_ns_of(thread) >= 0.01 * life_ns;
	double ns[WAIT_COUNT], held_up[WAIT_COUNT];

	for (int wait = WAIT_NONE + 1; wait < WAIT_COUNT; wait++)
		seemed_ns += thread->seemed[wait];
	/* The kernel adds a wait for a CPU only when it is over, and one was going on. */
	if (thread->wait == WAIT_NONE && !thread->has_exact_life && seemed_ns == 0)
		wait_ns += fmin(blocked_ns, 2 * wait_ns / (double)(slices + 1));
	/* Polls delay the thread that wakes, so they miss many short waits, but not nearly all. */
	if (blocked_ns > (poller->is_throttled ? 2 : 20) * seemed_ns + 0.1 * life_ns) {
		poller->unexplained_ns += blocked_ns - seemed_ns;
		blocked_ns = seemed_ns;
	} else if (seemed_ns == 0) {
		poller->unexplained_ns += thread->has_exact_life ? blocked_ns : 0;
		blocked_ns = 0;
	}
	if (thread->wait != WAIT_NONE && seemed_ns > 0)
		blocked_ns += tail_ns;
	scale = seemed_ns > 0 ? blocked_ns / seemed_ns : 0;
	for (int wait = 0; wait < WAIT_COUNT; wait++) {
		bool counts_whole = is_worker && wait != WAIT_TIMED && wait != WAIT_SIGNAL;

		ns[wait] = scale * thread->seemed[wait];
		held_up[wait] = counts_whole ? ns[wait] : scale * thread->held_up[wait];
	}
	add_waits(poller->parts, ns, held_up, is_worker ? scale * thread->turns : 0);
	poller->parts[PART_BLOCKED] += blocked_ns;
	poller->parts[PART_CPU_WAIT] += wait_ns;
	poller->run_ns += thread->last.run_ns - thread->first.run_ns;
	poller->slices += slices;
	poller->thread_count++;
}

/* How plainly a wait holds the program up, when no thread is working. 0 where it cannot. */
static int weight_of_wait(const struct thread_poller *poller, const struct polled_thread *thread)
{
	bool never_ran = poller->is_attached && thread->last.slices == thread->first.slices;

	switch (thread->wait) {
	case WAIT_SLEEP:
	case WAIT_STREAM:
		return 2;
	case WAIT_POLL:
	case WAIT_TIMED:
		return never_ran ? 0 : 2;
	case WAIT_SIGNAL:
		return never_ran ? 0 : 1;
	default:
		return 0;
	}
}

/* A pipe's reader waits for the process that sleeps. Else the thread that works the most leads. */
static bool leads(const struct thread_poller *poller, const struct polled_thread *thread,
		  const struct polled_thread *other)
{
	int margin = weight_of_wait(poller, thread) - (other ? weight_of_wait(poller, other) : 0);

	if (margin || !other)
		return margin > 0;
	if (thread->process != other->process &&
	    (thread->wait == WAIT_SLEEP) != (other->wait == WAIT_SLEEP))
		return thread->wait == WAIT_SLEEP;
	return thread->last.run_ns > other->last.run_ns;
}

/* Each thread is taken to have been in its present state since the last poll. */
static void weigh_states(struct thread_poller *poller, uint64_t now_ns)
{
	struct polled_thread *leader = NULL;
	double leader_span_ns = 0;
	bool is_working = false;

	vector_for_each(thread, &poller->threads) {
		double span_ns = (double)ns_since(MAX(poller->polled_ns, thread->born_ns), now_ns);

		thread->seemed[thread->wait] += span_ns;
		if (thread->wait == WAIT_TIMED || thread->wait == WAIT_SIGNAL)
			thread->open_turn += span_ns;
		is_working |= thread->wait == WAIT_NONE || thread->wait == WAIT_DISK;
		if (leads(poller, thread, leader)) {
			leader = thread;
			leader_span_ns = span_ns;
		}
	}
	if (leader && !is_working)
		leader->held_up[leader->wait] += leader_span_ns;
}

/* Gives when the next thread is due. A little early is better than another wake-up. */
static uint64_t poll_threads(struct thread_poller *poller, uint64_t now_ns, bool all)
{
	uint64_t due_ns = now_ns + LONGEST_PERIOD_NS;
	size_t kept = 0;

	take_births(poller, now_ns);
	vector_for_each(thread, &poller->threads) {
		uint64_t unseen_ns = ns_since(thread->seen_ns, now_ns);
		bool is_due = all || thread->due_ns <= now_ns + unseen_ns / 2;

		if (is_due && !poll_thread(poller, thread, MAX(now_ns, thread->seen_ns))) {
			sum_thread(poller, thread, (double)unseen_ns / 2);
			continue;
		}
		due_ns = MIN(due_ns, thread->due_ns);
		poller->threads.items[kept++] = *thread;
	}
	poller->threads.count = kept;
	weigh_states(poller, now_ns);
	return due_ns;
}

static double own_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

uint64_t poller_poll(struct thread_poller *poller)
{
	double before_ns = own_cpu_ns();
	uint64_t now_ns = monotonic_ns(), due_ns = poll_threads(poller, now_ns, false);

	poller->credit_ns =
		fmin(BURST_NS,
		     poller->credit_ns + CPU_SHARE * (double)(now_ns - poller->polled_ns)) -
		(own_cpu_ns() - before_ns);
	poller->polled_ns = now_ns;
	return MAX(due_ns, now_ns + (uint64_t)fmax(0, -poller->credit_ns / CPU_SHARE));
}

void poller_see_end(struct thread_poller *poller, pid_t process)
{
	vector_for_each(thread, &poller->threads) {
		struct schedstat stat;

		if (thread->id != process)
			continue;
		if (read_schedstat(process, &stat) && stat.run_ns >= thread->last.run_ns)
			thread->last = stat;
		thread->seen_ns = monotonic_ns();
		poller->busiest_ns = fmax(poller->busiest_ns, work_ns_of(thread));
		settle_turn(thread);
		sum_thread(poller, thread, 0);
		*thread = poller->threads.items[--poller->threads.count];
		return;
	}
}

void poller_finish(struct thread_poller *poller)
{
	if (poller->threads.count)
		poll_threads(poller, monotonic_ns(), true);
	vector_for_each(thread, &poller->threads)
		sum_thread(poller, thread, 0);
	poller->threads.count = 0;
}

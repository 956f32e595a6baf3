/* Gives each thread counters of its own, and takes them back once it has ended. */
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "api/handle.h"
#include "source/perf_event/perf_event.h"

void thread_free(const struct pmustat *stat, struct thread_state *thread)
{
	if (thread->snapshots && *stat->is_own_process)
		snapshots_close(thread->snapshots);
	open_run_close(thread->run);
	arena_free(thread->arena);
}

void node_add_totals(const struct pmustat *stat, const struct node *node, uint64_t *scratch,
		     uint64_t *sums)
{
	for (;;) {
		unsigned version = atomic_load_explicit(&node->version, memory_order_acquire);

		for (size_t i = 0; i < stat->word_count; i++)
			scratch[i] = atomic_load_explicit(&node->totals[i], memory_order_acquire);
		if (version % 2 == 0 &&
		    version == atomic_load_explicit(&node->version, memory_order_relaxed))
			break;
		sched_yield();
	}
	for (size_t i = 0; i < stat->word_count; i++)
		sums[i] += scratch[i];
}

static bool has_ended(const struct thread_state *thread)
{
	return syscall(SYS_tgkill, getpid(), thread->tid, 0) != 0 && errno == ESRCH;
}

void threads_reap(struct pmustat *stat, bool counting_only)
{
	struct thread_state **link = &stat->threads;

	while (*link) {
		struct thread_state *thread = *link;

		if (thread == stat->opener || (counting_only && !thread->snapshots) ||
		    !has_ended(thread)) {
			link = &thread->next;
			continue;
		}
		stat->abandoned_regions +=
			atomic_load_explicit(&thread->depth, memory_order_acquire);
		vector_for_each(node, &thread->nodes)
			node_add_totals(stat, *node, thread->now,
					stat->regions.items[(*node)->region].ended_totals);
		*link = thread->next;
		stat->thread_count--;
		stat->counting_threads -= thread->snapshots != NULL;
		thread_free(stat, thread);
	}
}

/* Half of the descriptors stay the program's own, or counting could make its open calls fail. */
static bool has_room(const struct pmustat *stat)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) ||
	       (stat->counting_threads + 1) * stat->thread_descriptors <= limit.rlim_cur / 2;
}

static int make_room(struct pmustat *stat, struct pmustat_diag *why)
{
	/* Waiting until there are twice as many keeps the cost for each thread constant. */
	if (stat->thread_count >= stat->next_reaping) {
		threads_reap(stat, false);
		stat->next_reaping = 2 * stat->thread_count;
	} else if (!has_room(stat)) {
		threads_reap(stat, true);
	}
	if (has_room(stat))
		return 0;
	return diag_fail(
		why, -EMFILE, "raise that with `ulimit -n`, or count fewer events",
		"each takes %zu file descriptor%s, and counting keeps to half of the limit on "
		"open files",
		stat->thread_descriptors, stat->thread_descriptors == 1 ? "" : "s");
}

static int start_counting(struct pmustat *stat, struct thread_state *thread,
			  struct pmustat_diag *why)
{
	int error = open_run_counting(&stat->session, &thread->run, why);

	if (!error)
		snapshots_open(perf_event_counting(thread->run->sources.items), &thread->snapshots);
	return error;
}

struct thread_state *thread_add(struct pmustat *stat, int *error, struct pmustat_diag *why)
{
	struct arena *arena = arena_new();
	struct thread_state *thread = stat->joining = arena_array(arena, struct thread_state, 1);

	thread->arena = arena;
	thread->tid = gettid();
	*error = make_room(stat, why);
	if (!*error && !stat->covers_process)
		*error = start_counting(stat, thread, why);
	if (!stat->opener && thread->snapshots) {
		stat->word_count = WORD_SNAPSHOT + thread->snapshots->word_count;
		stat->thread_descriptors = thread->snapshots->descriptor_count;
	}
	thread->now = arena_array(arena, uint64_t, stat->word_count);
	thread->current = arena_array(arena, struct node, 1);
	if (pthread_setspecific(stat->key, thread))
		out_of_memory();
	stat->joining = NULL;
	thread->current->region = NONE;
	thread->next = stat->threads;
	stat->threads = thread;
	stat->thread_count++;
	stat->counting_threads += thread->snapshots != NULL;
	return thread;
}

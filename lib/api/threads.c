/* Gives each thread counters of its own, and takes them back once it has ended. */
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "api/handle.h"

void thread_free(const struct pmustat *stat, struct thread_state *thread)
{
	if (thread->snapshots && *stat->is_own_process)
		snapshots_close(thread->snapshots);
	count_close(thread->count);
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

/* One that ended inside a region stays, so that the results can say so. */
static void reap_threads(struct pmustat *stat)
{
	struct thread_state **link = &stat->threads;

	while (*link) {
		struct thread_state *thread = *link;

		if (thread == stat->opener || !has_ended(thread) ||
		    atomic_load_explicit(&thread->depth, memory_order_acquire)) {
			link = &thread->next;
			continue;
		}
		vector_for_each(node, &thread->nodes)
			node_add_totals(stat, *node, thread->now,
					stat->regions.items[(*node)->region].ended_totals);
		*link = thread->next;
		stat->thread_count--;
		thread_free(stat, thread);
	}
	/* Waiting until there are twice as many keeps the cost for each thread constant. */
	stat->next_reaping = 2 * stat->thread_count;
}

static int start_counting(struct pmustat *stat, struct thread_state *thread,
			  struct pmustat_diag *why)
{
	int error = count_open(stat->arena, &stat->options, &stat->counting,
			       &(struct count_run){ 0 }, &thread->count, why);

	if (!error)
		error = count_enable(thread->count, why);
	if (!error)
		error = snapshots_open(thread->count, &thread->snapshots, why);
	if (error) {
		count_close(thread->count);
		thread->count = NULL;
	}
	return error;
}

struct thread_state *thread_add(struct pmustat *stat, int *error, struct pmustat_diag *why)
{
	struct arena *arena = arena_new();
	struct thread_state *thread = arena ? arena_array(arena, struct thread_state, 1) : NULL;

	if (!thread) {
		arena_free(arena);
		*error = diag_no_memory(why);
		return NULL;
	}
	thread->arena = arena;
	thread->tid = gettid();
	if (stat->thread_count >= stat->next_reaping)
		reap_threads(stat);
	*error = start_counting(stat, thread, why);
	if (!stat->opener && thread->snapshots)
		stat->word_count = WORD_SNAPSHOT + snapshot_words(thread->snapshots);
	thread->now = arena_array(arena, uint64_t, stat->word_count);
	thread->current = arena_array(arena, struct node, 1);
	if (!thread->now || !thread->current || pthread_setspecific(stat->key, thread)) {
		thread_free(stat, thread);
		*error = diag_no_memory(why);
		return NULL;
	}
	thread->current->region = NONE;
	thread->next = stat->threads;
	stat->threads = thread;
	stat->thread_count++;
	return thread;
}

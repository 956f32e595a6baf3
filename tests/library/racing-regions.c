/*
 * Threads come and go through the regions of two handles while another reads and records them. It
 * prints how many calls each handle counted.
 */
#include <err.h>
#include <inttypes.h>
#include <pmustat.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

enum {
	HANDLES = 2,
	WAVES = 5,
	THREADS = 4,
	CALLS = 200,
};

static struct pmustat *handles[HANDLES];
static atomic_bool finished;
static atomic_int working;

static void *open_handle(void *handle)
{
	struct pmustat_options options = { sizeof(options), "task-clock,faults,duration_time" };

	if (pmustat_open(&options, handle, NULL))
		errx(2, "cannot count");
	return NULL;
}

static void *work(void *unused)
{
	for (int i = 0; i < CALLS * HANDLES; i++) {
		struct pmustat *stat = handles[i % HANDLES];
		char name[8];

		snprintf(name, sizeof(name), "n%d", i % 7);
		if (pmustat_begin(stat, "outer") || pmustat_begin(stat, name) ||
		    pmustat_end(stat, name) || pmustat_end(stat, "outer"))
			errx(2, "a region failed");
	}
	/* Relaxed, so that only the library orders this thread's work before its reaping. */
	atomic_fetch_sub_explicit(&working, 1, memory_order_relaxed);
	return unused;
}

static uint64_t outer_calls(struct pmustat *stat)
{
	struct pmustat_results *results;
	uint64_t calls;

	if (pmustat_read(stat, &results, NULL) || pmustat_record(stat, "/dev/null", NULL))
		errx(2, "cannot read or record");
	calls = pmustat_row_calls(pmustat_results_find(results, "outer", "faults"));
	pmustat_results_free(results);
	return calls;
}

static void *watch(void *stat)
{
	for (uint64_t before = 0, now; !finished; before = now) {
		now = outer_calls(stat);
		if (now < before)
			errx(2, "calls were lost");
		sched_yield();
	}
	return NULL;
}

static void start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	if (pthread_create(thread, NULL, run, argument))
		errx(2, "cannot start a thread");
}

int main(void)
{
	pthread_t others[HANDLES], workers[WAVES * THREADS];

	for (int i = 0; i < HANDLES; i++)
		start(&others[i], open_handle, &handles[i]);
	for (int i = 0; i < HANDLES; i++) {
		pthread_join(others[i], NULL);
		start(&others[i], watch, handles[i]);
	}
	for (int i = 0; i < WAVES * THREADS; i++) {
		while (i % THREADS == 0 && atomic_load_explicit(&working, memory_order_relaxed))
			sched_yield();
		atomic_fetch_add_explicit(&working, 1, memory_order_relaxed);
		start(&workers[i], work, NULL);
	}
	for (int i = 0; i < WAVES * THREADS; i++)
		pthread_join(workers[i], NULL);
	finished = true;
	for (int i = 0; i < HANDLES; i++) {
		pthread_join(others[i], NULL);
		printf("%" PRIu64 "\n", outer_calls(handles[i]));
		pmustat_close(handles[i]);
	}
	return 0;
}

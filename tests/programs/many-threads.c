/*
 * many-threads idle N   starts N threads; on SIGUSR1 each writes to 0x10000000 once, and all end
 * many-threads churn N  keeps starting and joining N short threads
 * many-threads headless N  is idle, but its first thread ends at once
 * Each prints "ready" when it is, and takes an optional name for its threads after N.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define WATCHED_ADDRESS ((void *)0x10000000)

enum {
	STACK_SIZE = 128 << 10,
	LIFETIME_SECONDS = 120 /* in case a failed test never ends it */
};

static void *wait_and_write(void *barrier)
{
	if (barrier) {
		pthread_barrier_wait(barrier);
		*(volatile int *)WATCHED_ADDRESS = 1;
	}
	return NULL;
}

static void start_all(pthread_t *threads, int count, pthread_barrier_t *barrier)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], &attributes, wait_and_write, barrier))
			errx(2, "cannot start thread %d", i);
	pthread_attr_destroy(&attributes);
}

static void join_all(const pthread_t *threads, int count)
{
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void say_ready(void)
{
	if (puts("ready") < 0 || fflush(stdout))
		err(2, "standard output");
}

static void idle(pthread_t *threads, int count, bool headless)
{
	static pthread_barrier_t barrier;
	sigset_t signals;
	int signal;

	if (mmap(WATCHED_ADDRESS, sizeof(int), PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1,
		 0) != WATCHED_ADDRESS)
		err(2, "mmap");
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
	start_all(threads, count, &barrier);
	say_ready();
	if (headless)
		pthread_exit(NULL);
	sigwait(&signals, &signal);
	pthread_barrier_wait(&barrier);
	join_all(threads, count);
}

int main(int argc, char **argv)
{
	int count = argc > 2 ? atoi(argv[2]) : 0;
	pthread_t *threads = count > 0 ? calloc((size_t)count, sizeof(*threads)) : NULL;

	if (!threads)
		errx(2, "usage: many-threads idle|churn|headless N [NAME]");
	if (argc > 3)
		prctl(PR_SET_NAME, argv[3]);
	alarm(LIFETIME_SECONDS);
	if (strcmp(argv[1], "churn") != 0) {
		idle(threads, count, !strcmp(argv[1], "headless"));
		free(threads);
		return 0;
	}
	say_ready();
	for (;;) {
		start_all(threads, count, NULL);
		join_all(threads, count);
	}
}

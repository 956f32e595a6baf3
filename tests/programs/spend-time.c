/*
 * usage: spend-time HOW MILLISECONDS [THREADS [IDLERS]]
 * Spends about that long in one known way. IDLERS more threads wait on a condition meanwhile. At
 * the end it prints how long its threads waited for a CPU, in seconds, by their own schedstat.
 */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, idle_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t turn;
static uint64_t end_ns;
static _Atomic uint64_t waited_ns;
static void (*step)(void);

static void compute(void)
{
	for (volatile int i = 0; i < 300000; i++)
		;
}

static void call_kernel(void)
{
	static _Thread_local char bytes[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);

	if (read(fd, bytes, sizeof(bytes)) < 0)
		exit(1);
	close(fd);
}

static void hold_lock(void)
{
	pthread_mutex_lock(&lock);
	compute();
	pthread_mutex_unlock(&lock);
}

/* The holder takes it again before a thread that it woke can. */
static void hog_lock(void)
{
	pthread_rwlock_wrlock(&table_lock);
	for (uint64_t until_ns = monotonic_ns() + 15 * NS_PER_MS; monotonic_ns() < until_ns;)
		compute();
	pthread_rwlock_unlock(&table_lock);
}

static void take_turn(void)
{
	sem_wait(&turn);
	for (int i = 0; i < 10; i++)
		compute();
	sem_post(&turn);
	usleep(100);
}

static void doze(void)
{
	usleep(20000);
}

static void sync_file(void)
{
	static const char bytes[4096] = { 1 };
	static _Thread_local int fd;

	if (!fd)
		fd = open(".", O_TMPFILE | O_WRONLY, 0600);
	if (write(fd, bytes, sizeof(bytes)) < 0 || fsync(fd))
		exit(1);
}

static void read_input(void)
{
	char byte;

	if (read(STDIN_FILENO, &byte, 1) <= 0)
		end_ns = 0;
}

static void add_own_wait(void)
{
	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	char line[96];

	if (file && fgets(line, sizeof(line), file))
		waited_ns += strtoull(line + strcspn(line, " "), NULL, 10);
	if (file)
		fclose(file);
}

static void *work(void *unused)
{
	while (monotonic_ns() < end_ns)
		step();
	add_own_wait();
	return unused;
}

static void *idle(void *unused)
{
	pthread_mutex_lock(&idle_lock);
	while (end_ns)
		pthread_cond_wait(&never, &idle_lock);
	return unused;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*step)(void);
	} ways[] = { { "user", compute },    { "kernel", call_kernel }, { "lock", hold_lock },
		     { "turns", take_turn }, { "sleep", doze },		{ "disk", sync_file },
		     { "io", read_input },   { "hog", hog_lock } };
	long threads = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
	long idlers = argc > 4 ? strtol(argv[4], NULL, 10) : 0;
	pthread_t ids[1024], idler;

	for (size_t i = 0; argc > 2 && i < ARRAY_SIZE(ways); i++)
		if (!strcmp(argv[1], ways[i].name))
			step = ways[i].step;
	if (!step || threads > (long)ARRAY_SIZE(ids))
		return 2;
	sem_init(&turn, 0, 1);
	end_ns = monotonic_ns() + strtoull(argv[2], NULL, 10) * NS_PER_MS;
	for (long i = 0; i < idlers; i++)
		pthread_create(&idler, NULL, idle, NULL);
	for (long i = 0; i < threads; i++)
		pthread_create(&ids[i], NULL, work, NULL);
	for (long i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
	if (threads)
		add_own_wait();
	else
		work(NULL);
	printf("%.6f\n", (double)waited_ns / 1e9);
	return 0;
}

/*
 * three-functions ROUNDS [threads|children|faults|blocks|more|timed]
 * Three functions do 50, 30 and 20% of the work, each on one line, in turns too short to blur.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

/* The barrier keeps a call from becoming a jump, and three equal functions from becoming one. */
#define BARRIER(mark) __asm__ volatile("" : : "r"(mark) : "memory")
#define SPIN(turns)                                                   \
	for (unsigned long i = 0, x = 1, end = (turns); i < end; i++) \
	__asm__ volatile("" : "+r"(x) : "r"(x = x * x + i))

static unsigned long rounds, more = 1;
static _Thread_local unsigned long unit;
static const char *mode = "";

/* clang-format off */
static APART void half(void) { SPIN(5 * unit); }
static APART void third(void) { SPIN(3 * unit * more); }
static APART void fifth(void) { SPIN(2 * unit); }
/* clang-format on */

static APART void touch_pages(void)
{
	enum {
		SIZE = 1 << 17
	};
	volatile char *pages =
		mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t i = 0; i < SIZE; i += 4096)
		pages[i] = 1;
	munmap((void *)pages, SIZE);
}

static APART void nap(useconds_t time)
{
	usleep(time);
	BARRIER(1);
}

static APART void doze(useconds_t time)
{
	usleep(time);
	BARRIER(2);
}

static APART void *work(void *unused)
{
	for (unsigned long round = 0; round < rounds; round++) {
		/* Equal rounds could keep step with the samples, on a CPU as steady as an
		 * emulator's. */
		unit = 5000 + round * 7919 % 10007;
		half();
		third();
		fifth();
		if (!strcmp(mode, "faults"))
			touch_pages();
		if (!strcmp(mode, "blocks")) {
			nap(15000);
			doze(5000);
		}
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	mode = argc > 2 ? argv[2] : "";
	more = strcmp(mode, "more") ? 1 : 3;
	if (!strcmp(mode, "children") && !fork())
		return work(NULL) != NULL;
	if (!strcmp(mode, "threads") && !pthread_create(&thread, NULL, work, NULL)) {
		work(NULL);
		return pthread_join(thread, NULL);
	}
	work(NULL);
	wait(NULL);
	if (!strcmp(mode, "timed"))
		fprintf(fopen("own.txt", "w"), "%f\n", (double)clock() / CLOCKS_PER_SEC);
	return 0;
}

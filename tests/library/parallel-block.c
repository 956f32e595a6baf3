/*
 * parallel-block FLAGS RECORDING
 * In one region, four threads each use 50 ms of CPU time, and the caller then sleeps for 100 ms.
 * Another 30 ms fall in no region. It prints: task-clock, wall time, threads, and the time outside.
 */
#include <pmustat.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void *burn(void *milliseconds)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 <
	       *(int *)milliseconds * 1000L);
	return NULL;
}

int main(int argc, char **argv)
{
	struct pmustat_options options = { .size = sizeof(options), .events = "task-clock" };
	struct pmustat_results *results;
	const struct pmustat_row *row;
	struct pmustat *stat;
	pthread_t threads[3];
	int inside = 50, outside = 30;

	if (argc != 3)
		return 2;
	options.flags = strtoul(argv[1], NULL, 0);
	pmustat_open(&options, &stat, NULL);
	pmustat_begin(stat, "block");
	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, burn, &inside);
	burn(&inside);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	usleep(100000);
	pmustat_end(stat, "block");
	burn(&outside);
	if (pmustat_read(stat, &results, NULL) || pmustat_record(stat, argv[2], NULL))
		return 1;
	row = pmustat_results_row(results, 0);
	printf("%f %f %d %f\n", pmustat_row_value(row), pmustat_row_wall_time(row),
	       (int)pmustat_row_threads(row), pmustat_results_cpu_outside(results));
	pmustat_results_free(results);
	pmustat_close(stat);
	return 0;
}

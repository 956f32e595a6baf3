/*
 * threads [EVENTS [METRICS [RECORDING]]]
 * Fills and sorts an array in each of four threads, and prints what each step cost.
 */
#include <pmustat.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	THREADS = 4,
	NUMBERS = 20000
};

static int by_value(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

static void *work(void *argument)
{
	struct pmustat *stat = (struct pmustat *)argument;
	int numbers[NUMBERS];

	pmustat_begin(stat, "work");

	pmustat_begin(stat, "fill");
	for (int i = 0; i < NUMBERS; i++)
		numbers[i] = i * 7919 % NUMBERS;
	pmustat_end(stat, "fill");

	pmustat_begin(stat, "sort");
	qsort(numbers, NUMBERS, sizeof(*numbers), by_value);
	pmustat_end(stat, "sort");

	pmustat_end(stat, "work");
	return NULL;
}

static void print(const struct pmustat_results *results)
{
	const struct pmustat_row *row;
	const char *note;

	for (size_t i = 0; (row = pmustat_results_row(results, i)); i++) {
		if (!*pmustat_row_region(row)) /* the total, which here is the same as "work" */
			continue;
		printf("%-10s %-24s %14.2f %-6s %s\n", pmustat_row_region(row),
		       pmustat_row_name(row), pmustat_row_value(row), pmustat_row_unit(row),
		       pmustat_trust_name(pmustat_row_trust(row)));
		for (size_t j = 0; (note = pmustat_row_note(row, j)); j++)
			printf("%10s %s\n", "", note);
	}
	for (size_t i = 0; (note = pmustat_results_note(results, i)); i++)
		printf("note: %s\n", note);
}

static void warn(const struct pmustat_diag *diag)
{
	fprintf(stderr, "threads: %s; %s\n", pmustat_diag_cause(diag), pmustat_diag_remedy(diag));
}

int main(int argc, char **argv)
{
	struct pmustat_options options = { sizeof(options), argc > 1 ? argv[1] : NULL,
					   argc > 2 ? argv[2] : NULL, NULL, 0 };
	struct pmustat_results *results = NULL;
	struct pmustat_diag *diag;
	struct pmustat *stat;
	pthread_t threads[THREADS];
	int started = 0;

	pmustat_diag_new(&diag);
	if (pmustat_open(&options, &stat, diag) < 0)
		warn(diag); /* and go on: the other calls do nothing without a handle */

	while (started < THREADS && pthread_create(&threads[started], NULL, work, stat) == 0)
		started++;
	for (int i = 0; i < started; i++)
		pthread_join(threads[i], NULL);
	printf("sorted in %d threads\n", started);

	if (stat && pmustat_read(stat, &results, diag) < 0)
		warn(diag);
	print(results);
	if (stat && argc > 3 && pmustat_record(stat, argv[3], diag) < 0)
		warn(diag);

	pmustat_results_free(results);
	pmustat_close(stat);
	pmustat_diag_free(diag);
	return 0;
}

#include <pmustat.h>
#include <stdio.h>

int main(void)
{
	struct pmustat *stat;
	struct pmustat_results *results;

	pmustat_open(NULL, &stat, NULL); /* the default events */
	pmustat_begin(stat, "greet");
	puts("hello");
	pmustat_end(stat, "greet");
	pmustat_read(stat, &results, NULL);
	printf("%g ms\n", pmustat_row_value(pmustat_results_find(results, "greet", "task-clock")));
	pmustat_results_free(results);
	pmustat_close(stat);
}

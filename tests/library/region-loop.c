/*
 * region-loop EVENTS CALLS TURNS [CPU TURNS]...
 * Runs a loop of two instructions a turn in a region, then moves to each CPU and runs it there. It
 * calls the region CALLS times, and prints each row as "NAME VALUE TRUST".
 */
#include <err.h>
#include <pmustat.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void loop(unsigned long turns)
{
	if (!turns)
		return;
#if defined(__aarch64__) || defined(__arm__)
	__asm__ volatile("1: subs %0, %0, #1; bne 1b" : "+r"(turns) : : "cc");
#elif defined(__x86_64__)
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
	errx(2, "there is no counted loop for this architecture");
#endif
}

static void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	for (int tries = 0; sched_setaffinity(0, sizeof(cpus), &cpus); tries++) {
		if (tries == 100)
			err(2, "CPU %d", cpu);
		usleep(100000); /* for it to come online */
	}
}

static void call_region(struct pmustat *stat, unsigned long turns, char **moves)
{
	if (pmustat_begin(stat, "loop"))
		errx(2, "cannot begin the region");
	loop(turns);
	for (; moves[0] && moves[1]; moves += 2) {
		move_to(atoi(moves[0]));
		loop(strtoul(moves[1], NULL, 10));
	}
	if (pmustat_end(stat, "loop"))
		errx(2, "cannot end the region");
}

int main(int argc, char **argv)
{
	struct pmustat_options options = { sizeof(options), argv[argc > 1] };
	const struct pmustat_row *row;
	struct pmustat_results *results;
	struct pmustat_diag *diag;
	struct pmustat *stat;

	if (argc < 4 || argc % 2)
		errx(2, "usage: region-loop EVENTS CALLS TURNS [CPU TURNS]...");
	if (pmustat_diag_new(&diag) || pmustat_open(&options, &stat, diag))
		errx(2, "%s", pmustat_diag_cause(diag));
	for (int calls = atoi(argv[2]); calls > 0; calls--)
		call_region(stat, strtoul(argv[3], NULL, 10), argv + 4);
	if (pmustat_read(stat, &results, diag))
		errx(2, "%s", pmustat_diag_cause(diag));
	for (size_t i = 0; (row = pmustat_results_row(results, i)); i++)
		if (*pmustat_row_region(row))
			printf("%s %f %s\n", pmustat_row_name(row), pmustat_row_value(row),
			       pmustat_trust_name(pmustat_row_trust(row)));
	pmustat_results_free(results);
	pmustat_close(stat);
	pmustat_diag_free(diag);
	return 0;
}

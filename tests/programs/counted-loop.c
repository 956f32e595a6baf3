/*
 * counted-loop TURNS [CPU TURNS]...
 * Runs a loop of two instructions a turn, then moves to each CPU and runs it there.
 */
#include <err.h>
#include <sched.h>
#include <stdlib.h>

#include "loop.h"

static void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(2, "CPU %d", cpu);
}

int main(int argc, char **argv)
{
	if (argc % 2)
		errx(2, "usage: counted-loop TURNS [CPU TURNS]...");
	for (int i = 1; i < argc; i += 2) {
		if (i > 1)
			move_to(atoi(argv[i - 1]));
		loop(strtoul(argv[i], NULL, 10));
	}
	return 0;
}

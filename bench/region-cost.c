/*
 * region-cost pmustat|reads|papi PAIRS
 * Prints the CPU time, in ns, that it takes to count three software events around an empty region.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <pmustat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cpu_clock.h"

enum {
	EVENT_COUNT = 3
};

static double time_pmustat(int pairs)
{
	const struct pmustat_options options = { sizeof(options),
						 "task-clock,page-faults,context-switches" };
	struct pmustat *stat;
	double start_ns;

	/* A thread's first region opens its counters. */
	if (pmustat_open(&options, &stat, NULL) || pmustat_begin(stat, "region") ||
	    pmustat_end(stat, "region"))
		errx(2, "libpmustat cannot count");
	start_ns = cpu_ns();
	for (int i = 0; i < pairs; i++)
		if (pmustat_begin(stat, "region") || pmustat_end(stat, "region"))
			errx(2, "libpmustat cannot read");
	return cpu_ns() - start_ns;
}

static double time_reads(int pairs)
{
	static const uint64_t events[EVENT_COUNT] = { PERF_COUNT_SW_TASK_CLOCK,
						      PERF_COUNT_SW_PAGE_FAULTS,
						      PERF_COUNT_SW_CONTEXT_SWITCHES };
	uint64_t values[1 + EVENT_COUNT];
	double start_ns;
	int leader = -1;

	for (int i = 0; i < EVENT_COUNT; i++) {
		struct perf_event_attr attr = { .size = sizeof(attr),
						.type = PERF_TYPE_SOFTWARE,
						.config = events[i],
						.read_format = PERF_FORMAT_GROUP };
		int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);

		if (fd < 0)
			err(2, "perf_event_open");
		if (i == 0)
			leader = fd;
	}
	start_ns = cpu_ns();
	for (int i = 0; i < 2 * pairs; i++)
		if (read(leader, values, sizeof(values)) != sizeof(values))
			err(2, "read");
	return cpu_ns() - start_ns;
}

static void must_papi(int result)
{
	if (result < 0)
		errx(2, "PAPI: %s", PAPI_strerror(result));
}

static double time_papi(int pairs)
{
	static const char *const events[EVENT_COUNT] = { "perf::TASK-CLOCK", "perf::PAGE-FAULTS",
							 "perf::CONTEXT-SWITCHES" };
	long long values[EVENT_COUNT];
	int set = PAPI_NULL;
	double start_ns;

	/* PAPI refuses two core PMUs, so leave it only the one that papi_any_cpu.c makes. */
	if (setenv("LIBPFM_FORCE_PMU", "perf", 1))
		err(2, "setenv");
	must_papi(PAPI_library_init(PAPI_VER_CURRENT));
	must_papi(PAPI_create_eventset(&set));
	for (int i = 0; i < EVENT_COUNT; i++)
		must_papi(PAPI_add_named_event(set, events[i]));
	start_ns = cpu_ns();
	for (int i = 0; i < pairs; i++) {
		must_papi(PAPI_start(set));
		must_papi(PAPI_stop(set, values));
	}
	return cpu_ns() - start_ns;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		double (*time)(int pairs);
	} contenders[] = { { "pmustat", time_pmustat },
			   { "reads", time_reads },
			   { "papi", time_papi } };
	int pairs = argc == 3 ? atoi(argv[2]) : 0;

	for (size_t i = 0; pairs > 0 && i < sizeof(contenders) / sizeof(*contenders); i++) {
		if (strcmp(argv[1], contenders[i].name) == 0) {
			printf("%.1f\n", contenders[i].time(pairs) / pairs);
			return 0;
		}
	}
	errx(2, "usage: region-cost pmustat|reads|papi PAIRS");
}

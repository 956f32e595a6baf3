/* How a target's time divides, once the waits that held nothing up are set aside. */
#pragma once

#include "eval/results.h"

enum time_cause {
	CAUSE_USER,
	CAUSE_KERNEL,
	CAUSE_CPU_WAIT,
	CAUSE_DISK,
	CAUSE_LOCK,
	CAUSE_SLEEP,
	CAUSE_IO,
	CAUSE_OTHER, /* blocked on what no poll saw. Those up to here share the time */
	CAUSE_THROTTLED,
	CAUSE_STOLEN,
	CAUSE_IDLE,
	CAUSE_NONE,
};

struct cause_words {
	const char *name;     /* in JSON */
	const char *label;    /* of its bar */
	const char *activity; /* follows "mostly" */
	const char *verb;     /* follows "because it now" */
	const char *advice;   /* a sentence, or NULL */
};

extern const struct cause_words cause_words[];

/* In seconds, summed over the threads. */
struct time_use {
	bool is_known;
	double seconds[CAUSE_OTHER + 1], total;
	double throttled, stolen;
};

struct time_use time_use_of(const struct rows *total);

/* `elapsed` is in seconds. Only a target that we attached to can be idle. */
enum time_cause time_use_cause(const struct time_use *use, double elapsed, bool is_attached);

/* A shorter run has too few polls and clock ticks to name a cause. */
#define SHORTEST_DIAGNOSED_S 0.02

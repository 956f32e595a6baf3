/* The answer that opens a report: why the program took as long as it did, and what to run next. */
#pragma once

#include "eval/results.h"

/* One bar under the sentence. */
struct time_part {
	const char *label; /* "running", "waiting for CPU", "disk" */
	double seconds;
	double share;  /* from 0 to 1 */
	bool is_cause; /* the sentence is about this part */
};

/* No text here is escaped. */
struct diagnosis {
	const char *cause; /* "lock", or a top-down node; NULL where the evidence names none */
	const char *text;  /* whole sentences; NULL with neither a cause nor `has_time` */
	const char *next;  /* one command, quoted for a shell; or NULL */
	bool has_time;	   /* the time was broken down */
	VECTOR(struct time_part) parts; /* may be empty even so */
	int decimals;			/* that show the parts' seconds */
};

/* count_signs.c. What a few counts show where there is no top-down tree. */
struct diagnosis diagnose_by_counts(struct arena *arena, const struct results *results);

/* Of a whole run. */
struct diagnosis diagnose(struct arena *arena, const struct results *results);

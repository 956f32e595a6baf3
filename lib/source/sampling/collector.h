/* Takes the kernel's records in the order of their times, and adds the samples to the profile. */
#pragma once

#include "source/sampling/records.h"
#include "source/sampling/unwind.h"

struct sampled_thread {
	pid_t tid;
	bool has_ended;
	const char *name;
	/* With --waiting: the wait in hand, or a time of 0. */
	uint64_t blocked_ns;
	struct stack_tally wait;
};

struct event_id {
	uint64_t id;
	int member;
};

struct collector {
	struct profile *profile;
	struct address_spaces spaces;
	struct unwinder unwinder;
	INTERNED(struct sampled_thread) threads;
	INTERNED(struct event_id) ids;
	int kernel; /* its object */
};

struct collector collector_begin(struct profile *profile);
void collector_release(struct collector *collector);

/* Samples with this id belong to that member of the plan. */
void collector_expect(struct collector *collector, uint64_t id, int member);

void collector_take(void *context, const struct perf_event_header *record);

/* Counts the waits that are still going on. */
void collector_end(struct collector *collector, uint64_t now_ns);

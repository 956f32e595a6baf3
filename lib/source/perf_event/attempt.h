/* One call of perf_event_open. */
#pragma once

#include "source/perf_event/counting.h"

enum {
	EVERY_TASK = -1,
	ANY_CPU = -1,
};

struct attempt {
	const char *name; /* for the trace; NULL for an event that the user did not ask for */
	struct encoding encoding;
	pid_t pid; /* or a cgroup's directory */
	int cpu;
	int leader_fd; /* NONE to open a leader, which starts disabled */
	int member;    /* how many of its group are open already */
	bool inherit, on_exec, in_cgroup;
	const struct perf_event_attr *sampling; /* what to sample, and how to read; NULL to count */
};

/* What reading any of our descriptors gives. */
struct group_values {
	uint64_t count, enabled_ns, running_ns;
	uint64_t values[];
};

static inline size_t group_values_size(size_t descriptors)
{
	return sizeof(struct group_values) + descriptors * sizeof(uint64_t);
}

/* Gives a descriptor or -errno. It raises the soft descriptor limit before it gives up. */
int attempt_open(const struct counting_options *options, const struct attempt *attempt);

/* Opens and closes again. Gives 0 or -errno. */
int attempt_test(const struct counting_options *options, const struct attempt *attempt);

/* The event that every kernel has, in the form that needs the least permission. */
struct encoding user_clock_encoding(void);

/* Raises the soft limit to the hard one unless it is above `wanted`. Says whether it rose. */
bool raise_descriptor_limit(const struct counting_options *options, uint64_t wanted);

static inline bool is_refusal(int error)
{
	return error == -EACCES || error == -EPERM;
}

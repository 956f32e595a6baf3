/* One open group, as snapshots read it. */
#pragma once

#include "source/perf_event/snapshot.h"
#include "source/perf_event/state.h"
#include "source/perf_event/user_read.h"

struct tap {
	int fd;
	int cpu;       /* or ANY_CPU */
	size_t offset; /* of its group_values in a snapshot, in words */
	size_t descriptors;
	event_page **pages; /* NULL where it takes a system call */
	struct reading *reading;
};

static inline struct group_values *tap_values(const struct tap *tap, uint64_t *snapshot)
{
	return (struct group_values *)&snapshot[tap->offset];
}

static inline bool tap_read(const struct kernel *kernel, const struct tap *tap,
			    struct group_values *out)
{
	size_t size = group_values_size(tap->descriptors);

	/* A program that closes every descriptor may have one of its own files here by now. */
	return (tap->pages && user_read_group(tap->pages, tap->descriptors, out)) ||
	       (kernel->read(kernel->context, tap->fd, out, size) == (ssize_t)size &&
		out->count == tap->descriptors);
}

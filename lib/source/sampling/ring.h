/* The kernel's ring buffers, one for each CPU, read together in the order of time. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/arena.h"

struct ring {
	struct perf_event_mmap_page *page;
	size_t size; /* of its data */
	uint64_t head, tail, next_ns;
};
typedef VECTOR(struct ring) ring_list;

/* Halves `size` until the kernel allows it. Gives 0 or -errno. */
int ring_map(int fd, size_t size, struct ring *out);
void ring_unmap(const struct ring *ring);

typedef void record_taker(void *context, const struct perf_event_header *record);

/* Later records stay: one from before them may not have reached another CPU's ring yet. */
void rings_drain(ring_list *rings, uint64_t until_ns, record_taker *take, void *context);

#include "source/sampling/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/sampling/records.h"

enum {
	SMALLEST_RING = 1 << 16 /* holds any record */
};

int ring_map(int fd, size_t size, struct ring *out)
{
	for (;; size /= 2) {
		void *page = mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE,
				  MAP_SHARED, fd, 0);

		if (page != MAP_FAILED) {
			*out = (struct ring){ .page = page, .size = size };
			return 0;
		}
		if (size <= SMALLEST_RING)
			return -errno;
	}
}

void ring_unmap(const struct ring *ring)
{
	munmap(ring->page, (size_t)getpagesize() + ring->size);
}

/* Records are whole words, so no word straddles the end. */
static const void *ring_at(const struct ring *ring, uint64_t position)
{
	return (const char *)ring->page + ring->page->data_offset + (position & (ring->size - 1));
}

static void peek(struct ring *ring)
{
	const struct perf_event_header *record = ring_at(ring, ring->tail);

	ring->next_ns =
		ring->tail == ring->head
			? UINT64_MAX
			: *(const uint64_t *)ring_at(ring, ring->tail + record_time_offset(record));
}

static void take_next(struct ring *ring, record_taker *take, void *context)
{
	const struct perf_event_header *record = ring_at(ring, ring->tail);
	size_t size = record->size,
	       before_end = ring->size - (size_t)(ring->tail & (ring->size - 1));
	uint64_t whole[SMALLEST_RING / sizeof(uint64_t)];

	if (size > before_end) {
		memcpy(whole, record, before_end);
		memcpy((char *)whole + before_end, ring_at(ring, 0), size - before_end);
		record = (const void *)whole;
	}
	take(context, record);
	ring->tail += size;
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
	peek(ring);
}

void rings_drain(ring_list *rings, uint64_t until_ns, record_taker *take, void *context)
{
	vector_for_each(ring, rings) {
		ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		peek(ring);
	}
	for (;;) {
		struct ring *earliest = NULL;

		vector_for_each(ring, rings)
			if (ring->next_ns < (earliest ? earliest->next_ns : until_ns))
				earliest = ring;
		if (!earliest)
			return;
		take_next(earliest, take, context);
	}
}

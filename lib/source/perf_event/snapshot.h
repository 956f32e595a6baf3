/*
 * The quick way for a thread to read a count of its own. A snapshot is an array of running totals.
 * The differences between two, added up word by word over any calls and threads, make a frame.
 */
#pragma once

#include "source/perf_event/counting.h"

typedef VECTOR(struct tap) tap_list;

struct snapshots {
	/* These two are the same for every count of one measurement. */
	size_t word_count, descriptor_count;

	struct counting *counting;
	const struct kernel *kernel;
	tap_list taps;		 /* hardware, then software */
	tap_list roaming_taps;	 /* on mixed cores, the clocks and hardware are here instead */
	struct roaming *roaming; /* or NULL */
};

/* For a count that is open and enabled on the calling thread alone. Its memory is the count's. */
void snapshots_open(struct counting *counting, struct snapshots **out);

/* Call it before counting_close, but not after a fork: the child has none of the mapped pages. */
void snapshots_close(struct snapshots *snapshots);

/*
 * These two read in opposite orders, so that hardware counters see the least of the reading. Each
 * gives false where a group cannot be read.
 */
bool snapshot_before(const struct snapshots *snapshots, uint64_t *words);
bool snapshot_after(const struct snapshots *snapshots, uint64_t *words);

/* Fills the counts and core_type_ns of a frame, until the next call. Any thread may call it. */
void snapshots_to_frame(struct snapshots *snapshots, const uint64_t *differences,
			struct frame *frame);

/*
 * The parts of the time of a target's threads, and what else the kernel accounts for them. Each is
 * a hidden event, from which the metrics of the group Time and the diagnosis are made.
 */
#pragma once

#include <stdbool.h>

#define TIME_GROUP "Time"
#define TIME_SOURCE "time"

enum time_part_id {
	PART_USER,
	PART_KERNEL,
	PART_CPU_WAIT,
	PART_BLOCKED,

	/* Within PART_BLOCKED. */
	PART_DISK,
	PART_LOCK,
	PART_SLEEP,
	PART_IO,
	PART_IDLE_REST, /* for a child, another thread or work to do */

	/* Within PART_SLEEP and PART_IO: what held nothing up, since other threads went on. */
	PART_IDLE_SLEEP,
	PART_IDLE_IO,

	PART_THROTTLED,
	PART_STOLEN,

	/* Those above are in nanoseconds, and these in bytes. */
	PART_PEAK_MEMORY,
	PART_BYTES_READ,
	PART_BYTES_WRITTEN,
	PART_COUNT
};

extern const char *const time_part_events[]; /* ends with NULL */

/* The entry of that name, or NULL. */
const char *time_part_event(const char *name);

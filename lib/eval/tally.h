/* The sum of one member's counts, each scaled by its own times before it is added. */
#pragma once

#include "model/measurement.h"

enum tally_flag {
	TALLY_SEEN = 1 << 0,
	TALLY_RAN = 1 << 1,
	TALLY_IDLE = 1 << 2, /* never eligible, so its count is a true 0 */
	TALLY_MULTIPLEXED = 1 << 3,
	TALLY_GAP = 1 << 4, /* perf printed <not counted> for a part that was eligible */
	TALLY_NOT_SUPPORTED = 1 << 5,
	TALLY_NO_RAW = 1 << 6,
	TALLY_NO_TIMES = 1 << 7,
	TALLY_PRINTED = 1 << 8,
	TALLY_SCALING_UNDONE = 1 << 9,
	TALLY_SPREAD = 1 << 10,
	TALLY_ROUNDED = 1 << 11,
	TALLY_INCOMPLETE = 1 << 12,
	TALLY_MAYBE_AWAY = 1 << 13,
	TALLY_POLLED = 1 << 14,
	TALLY_LOWER_BOUND = 1 << 15,
	TALLY_LAGGING = 1 << 16,
	TALLY_CONTRADICTED = 1 << 17,
	TALLY_LAST_RUN = 1 << 18,
};

struct tally {
	double estimate;

	/* In nanoseconds, or in rows where perf printed only shares. `blind` has no estimate. */
	double eligible, ran, blind;
	uint64_t raw, enabled_ns, running_ns;
	double spread; /* perf's percentage, times the estimate */
	uint32_t flags;
	uint32_t readings; /* one for each site in each frame */
};

struct tally tally_of_count(const struct count *count, bool scale);

static inline void tally_add(struct tally *sum, const struct tally *more)
{
	sum->estimate += more->estimate;
	sum->eligible += more->eligible;
	sum->ran += more->ran;
	sum->blind += more->blind;
	sum->raw += more->raw;
	sum->enabled_ns += more->enabled_ns;
	sum->running_ns += more->running_ns;
	sum->spread += more->spread;
	sum->flags |= more->flags;
	sum->readings += more->readings;
}

/* The sum of one member's counts, each scaled by its own times before it is added. */
#pragma once

#include "model/measurement.h"

/* A tally has the flags of its counts, and these. */
enum tally_flag {
	TALLY_SEEN = 1 << 24,
	TALLY_RAN = 1 << 25,
	TALLY_IDLE = 1 << 26, /* never eligible, so its count is a true 0 */
	TALLY_MULTIPLEXED = 1 << 27,
	TALLY_GAP = 1 << 28, /* perf printed <not counted> for a part that was eligible */

	TALLY_PRINTED = COUNT_ESTIMATE | COUNT_NOT_COUNTED | COUNT_NOT_SUPPORTED, /* any of them */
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

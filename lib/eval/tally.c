#include "eval/tally.h"

static void take_printed(struct tally *tally, const struct count *count)
{
	tally->flags |= TALLY_PRINTED | (count->flags & COUNT_MAYBE_AWAY ? TALLY_MAYBE_AWAY : 0);
	if (count->flags & COUNT_NOT_SUPPORTED) {
		tally->flags |= TALLY_NOT_SUPPORTED;
		return;
	}
	if (count->flags & COUNT_NOT_COUNTED) {
		/* perf says the same of a task that slept, but then gives no share below 100%. */
		tally->flags |= count->share < 1 ? TALLY_GAP : 0;
		return;
	}
	tally->estimate = count->estimate;
	tally->eligible = 1;
	tally->ran = count->share < 1 ? count->share : 1;
	tally->flags |= TALLY_RAN | (count->share < 1 ? TALLY_MULTIPLEXED : 0);
	tally->flags |= (count->flags & COUNT_ROUNDED ? TALLY_ROUNDED : 0) |
			(count->flags & COUNT_CONTRADICTED ? TALLY_CONTRADICTED : 0) |
			(count->flags & COUNT_LAST_RUN ? TALLY_LAST_RUN : 0);
	if (count->flags & COUNT_SPREAD) {
		tally->flags |= TALLY_SPREAD;
		tally->spread = count->spread * count->estimate;
	}
}

static void take_measured(struct tally *tally, const struct count *count, bool scale)
{
	tally->estimate = (double)count->raw;
	tally->eligible = (double)count->enabled_ns;
	if (count->running_ns >= count->enabled_ns) {
		tally->ran = tally->eligible;
		tally->flags |= count->running_ns || count->raw ? TALLY_RAN : TALLY_IDLE;
		return;
	}
	tally->flags |= TALLY_MULTIPLEXED;
	tally->ran = (double)count->running_ns;
	if (!count->running_ns) {
		tally->blind = tally->eligible;
		return;
	}
	tally->flags |= TALLY_RAN;
	if (scale)
		tally->estimate *= tally->eligible / tally->ran;
}

struct tally tally_of_count(const struct count *count, bool scale)
{
	struct tally tally = {
		.raw = count->raw,
		.enabled_ns = count->enabled_ns,
		.running_ns = count->running_ns,
		.flags = TALLY_SEEN | (count->flags & COUNT_INCOMPLETE ? TALLY_INCOMPLETE : 0) |
			 (count->flags & COUNT_LAGGING ? TALLY_LAGGING : 0),
		.readings = !(count->flags & COUNT_DISABLED),
	};

	if (count->flags & COUNT_DISABLED)
		return tally;
	if (count->flags & (COUNT_ESTIMATE | COUNT_NOT_COUNTED | COUNT_NOT_SUPPORTED))
		take_printed(&tally, count);
	else
		take_measured(&tally, count, scale);
	tally.flags |= (count->flags & COUNT_NO_RAW ? TALLY_NO_RAW : 0) |
		       (count->flags & COUNT_NO_TIMES ? TALLY_NO_TIMES : 0) |
		       (count->flags & COUNT_POLLED ? TALLY_POLLED : 0) |
		       (count->flags & COUNT_LOWER_BOUND ? TALLY_LOWER_BOUND : 0) |
		       (count->flags & COUNT_UNSCALED ? TALLY_SCALING_UNDONE : 0);
	return tally;
}

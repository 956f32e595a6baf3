#include "eval/tally.h"

static void take_printed(struct tally *tally, const struct count *count)
{
	if (count->flags & COUNT_NOT_SUPPORTED)
		return;
	if (count->flags & COUNT_NOT_COUNTED) {
		/* perf says the same of a task that slept, but then gives no share below 100%. */
		tally->flags |= count->share < 1 ? TALLY_GAP : 0;
		return;
	}
	tally->estimate = count->estimate;
	tally->eligible = 1;
	tally->ran = count->share < 1 ? count->share : 1;
	tally->flags |= TALLY_RAN | (count->share < 1 ? TALLY_MULTIPLEXED : 0);
	if (count->flags & COUNT_SPREAD)
		tally->spread = count->spread * count->estimate;
}

static void take_measured(struct tally *tally, const struct count *count, bool scale)
{
	tally->estimate = (double)count->raw;
	tally->eligible = (double)count->enabled_ns;
	tally->ran = (double)MIN(count->running_ns, count->enabled_ns);
	if (count->running_ns >= count->enabled_ns) {
		tally->flags |= count->running_ns || count->raw ? TALLY_RAN : TALLY_IDLE;
	} else if (count->running_ns) {
		tally->flags |= TALLY_MULTIPLEXED | TALLY_RAN;
		tally->estimate *= scale ? tally->eligible / tally->ran : 1;
	} else {
		tally->flags |= TALLY_MULTIPLEXED;
		tally->blind = tally->eligible;
	}
}

struct tally tally_of_count(const struct count *count, bool scale)
{
	struct tally tally = {
		.raw = count->raw,
		.enabled_ns = count->enabled_ns,
		.running_ns = count->running_ns,
		.flags = TALLY_SEEN | count->flags,
		.readings = !(count->flags & COUNT_DISABLED),
	};

	if (count->flags & COUNT_DISABLED)
		tally.flags &= TALLY_SEEN | COUNT_INCOMPLETE | COUNT_LAGGING;
	else if (count->flags & TALLY_PRINTED)
		take_printed(&tally, count);
	else
		take_measured(&tally, count, scale);
	return tally;
}

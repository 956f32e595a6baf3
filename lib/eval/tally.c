#include "eval/tally.h"

static void take_printed(struct tally *tally, const struct sample *sample)
{
	tally->flags |= TALLY_PRINTED | (sample->flags & SAMPLE_MAYBE_AWAY ? TALLY_MAYBE_AWAY : 0);
	if (sample->flags & SAMPLE_NOT_SUPPORTED) {
		tally->flags |= TALLY_NOT_SUPPORTED;
		return;
	}
	if (sample->flags & SAMPLE_NOT_COUNTED) {
		/* perf says the same of a task that slept, but then gives no share below 100%. */
		tally->flags |= sample->share < 1 ? TALLY_GAP : 0;
		return;
	}
	tally->estimate = sample->estimate;
	tally->eligible = 1;
	tally->ran = sample->share < 1 ? sample->share : 1;
	tally->flags |= TALLY_RAN | (sample->share < 1 ? TALLY_MULTIPLEXED : 0);
	tally->flags |= sample->flags & SAMPLE_ROUNDED ? TALLY_ROUNDED : 0;
	if (sample->flags & SAMPLE_SPREAD) {
		tally->flags |= TALLY_SPREAD;
		tally->spread = sample->spread * sample->estimate;
	}
}

static void take_measured(struct tally *tally, const struct sample *sample, bool scale)
{
	tally->estimate = (double)sample->raw;
	tally->eligible = (double)sample->enabled_ns;
	if (sample->running_ns >= sample->enabled_ns) {
		tally->ran = tally->eligible;
		tally->flags |= sample->running_ns || sample->raw ? TALLY_RAN : TALLY_IDLE;
		return;
	}
	tally->flags |= TALLY_MULTIPLEXED;
	tally->ran = (double)sample->running_ns;
	if (!sample->running_ns) {
		tally->blind = tally->eligible;
		return;
	}
	tally->flags |= TALLY_RAN;
	if (scale)
		tally->estimate *= tally->eligible / tally->ran;
}

struct tally tally_of_sample(const struct sample *sample, bool scale)
{
	struct tally tally = {
		.raw = sample->raw,
		.enabled_ns = sample->enabled_ns,
		.running_ns = sample->running_ns,
		.flags = TALLY_SEEN,
	};

	if (sample->flags & SAMPLE_DISABLED)
		return tally;
	if (sample->flags & (SAMPLE_ESTIMATE | SAMPLE_NOT_COUNTED | SAMPLE_NOT_SUPPORTED))
		take_printed(&tally, sample);
	else
		take_measured(&tally, sample, scale);
	tally.flags |= (sample->flags & SAMPLE_NO_RAW ? TALLY_NO_RAW : 0) |
		       (sample->flags & SAMPLE_NO_TIMES ? TALLY_NO_TIMES : 0) |
		       (sample->flags & SAMPLE_INCOMPLETE ? TALLY_INCOMPLETE : 0) |
		       (sample->flags & SAMPLE_UNSCALED ? TALLY_SCALING_UNDONE : 0);
	return tally;
}

#include "stat/missed_work.h"

#include <sys/param.h>

#include "base/clock.h"

uint64_t frame_counted_ns(const struct layout *layout, const struct frame *frame)
{
	uint64_t counted_ns = 0;

	for (size_t i = 0; frame->core_type_ns && i < layout->selection->core_types.count; i++)
		counted_ns += frame->core_type_ns[i];
	for (size_t i = 0; i < frame->sample_count; i++)
		counted_ns = MAX(counted_ns, frame->samples[i].enabled_ns);
	return counted_ns;
}

/*
 * The start of an exec and the end of an exit are never counted, so system time gets a wide
 * margin. User time is always counted, but the kernel splits the two only by the tick.
 */
bool work_was_missed(uint64_t counted_ns, uint64_t user_ns, uint64_t system_ns)
{
	return user_ns > counted_ns + counted_ns / 2 + 20 * NS_PER_MS ||
	       user_ns + system_ns > 100 * counted_ns;
}

bool frame_mark_incomplete(struct arena *arena, struct frame *frame)
{
	struct sample *samples = arena_array(arena, struct sample, frame->sample_count);

	if (!samples)
		return false;
	for (size_t i = 0; i < frame->sample_count; i++) {
		samples[i] = frame->samples[i];
		samples[i].flags |= SAMPLE_INCOMPLETE;
	}
	frame->samples = samples;
	return true;
}

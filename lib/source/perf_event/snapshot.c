#include "source/perf_event/snapshot.h"

#include "source/perf_event/roaming.h"

static void unmap_pages(event_page **pages, size_t count)
{
	for (size_t i = 0; pages && i < count; i++)
		event_page_unmap(pages[i]);
}

static event_page **map_pages(const struct counting *counting, const struct reading *reading,
			      const struct open_group *open_group)
{
	event_page **pages = reading->in_user_space ? arena_array(counting->arena, event_page *,
								  reading->descriptors)
						    : NULL;

	for (int i = 0; pages && i < reading->descriptors; i++) {
		pages[i] = event_page_map(open_group->fds[i]);
		if (!pages[i]) {
			unmap_pages(pages, (size_t)i);
			return NULL;
		}
	}
	return pages;
}

static void add_taps(struct snapshots *snapshots, struct reading *reading)
{
	const struct counting *counting = snapshots->counting;
	tap_list *taps = counting->core_type_ns && reading->core_type != NONE
				 ? &snapshots->roaming_taps
				 : &snapshots->taps;

	vector_for_each(open_group, &reading->open_groups) {
		struct tap tap = { open_group->fds[0], open_group->cpu, snapshots->word_count,
				   (size_t)reading->descriptors, .reading = reading };

		vector_push(counting->arena, taps, tap);
		taps->items[taps->count - 1].pages = map_pages(counting, reading, open_group);
		snapshots->word_count += group_values_size(tap.descriptors) / sizeof(uint64_t);
		snapshots->descriptor_count += tap.descriptors;
	}
}

void snapshots_open(struct counting *counting, struct snapshots **out)
{
	struct snapshots *snapshots = *out = arena_array(counting->arena, struct snapshots, 1);

	*snapshots = (struct snapshots){ .counting = counting, .kernel = counting->kernel };
	if (counting->core_type_ns)
		snapshots->word_count = ROAMING_DRIFT_WORDS + counting->readings.count;
	for (int software = 0; software < 2; software++)
		vector_for_each(reading, &counting->readings)
			if ((reading->core_type == NONE) == software)
				add_taps(snapshots, reading);
	if (snapshots->roaming_taps.count)
		snapshots->roaming = roaming_new(counting, &snapshots->roaming_taps);
}

void snapshots_close(struct snapshots *snapshots)
{
	vector_for_each(tap, &snapshots->taps)
		unmap_pages(tap->pages, tap->descriptors);
}

bool snapshot_before(const struct snapshots *snapshots, uint64_t *words)
{
	for (size_t i = snapshots->taps.count; i-- > 0;) {
		const struct tap *tap = &snapshots->taps.items[i];

		if (!tap_read(snapshots->kernel, tap, tap_values(tap, words)))
			return false;
	}
	return !snapshots->roaming || roaming_read(snapshots->roaming, words);
}

bool snapshot_after(const struct snapshots *snapshots, uint64_t *words)
{
	if (snapshots->roaming && !roaming_read(snapshots->roaming, words))
		return false;
	vector_for_each(tap, &snapshots->taps)
		if (!tap_read(snapshots->kernel, tap, tap_values(tap, words)))
			return false;
	return true;
}

static void add_differences(struct counting *counting, const tap_list *taps,
			    const uint64_t *differences)
{
	vector_for_each(tap, taps) {
		const struct group_values *group =
			(const struct group_values *)&differences[tap->offset];
		struct reading *reading = tap->reading;

		reading->enabled_ns += group->enabled_ns;
		reading->running_ns += group->running_ns;
		for (int i = 0; i < reading->member_count; i++)
			reading->raw[i] += group->values[i];
		if (is_clock(reading))
			counting->core_type_ns[reading->core_type] += group->running_ns;
	}
}

static void judge_roaming(const reading_list *readings, const uint64_t *differences)
{
	for (size_t i = 0; i < readings->count; i++) {
		struct reading *reading = &readings->items[i];
		uint64_t drift_ns = differences[ROAMING_DRIFT_WORDS + i];

		reading->incomplete = reading->core_type != NONE && differences[ROAMING_STRAY_WORD];
		/* Judged over all the calls, for one context switch can outweigh a short visit. */
		if (drift_ns > reading->running_ns / SKEW_DIVISOR)
			reading->enabled_ns += drift_ns;
	}
}

void snapshots_to_frame(struct snapshots *snapshots, const uint64_t *differences,
			struct frame *frame)
{
	struct counting *counting = snapshots->counting;

	frame_begin(counting);
	add_differences(counting, &snapshots->taps, differences);
	add_differences(counting, &snapshots->roaming_taps, differences);
	if (snapshots->roaming)
		judge_roaming(&counting->readings, differences);
	vector_for_each(reading, &counting->readings)
		reading_publish(counting, reading);
	frame->counts = counting->counts;
	frame->length = counting->length;
	frame->core_type_ns = counting->core_type_ns;
}

#include "count/snapshot.h"

#include "count/roaming.h"

struct snapshots {
	struct count *count;
	const struct kernel *kernel;
	tap_list taps;		 /* hardware, then software */
	tap_list roaming_taps;	 /* on mixed cores, the clocks and hardware are here instead */
	struct roaming *roaming; /* or NULL */
	size_t word_count, descriptor_count;
};

static void unmap_pages(event_page **pages, size_t count)
{
	for (size_t i = 0; pages && i < count; i++)
		event_page_unmap(pages[i]);
}

static event_page **map_pages(const struct count *count, const struct reading *reading,
			      const struct binding *binding)
{
	event_page **pages = reading->in_user_space
				     ? arena_array(count->arena, event_page *, reading->members)
				     : NULL;

	for (int i = 0; pages && i < reading->members; i++) {
		pages[i] = event_page_map(binding->fds[i]);
		if (!pages[i]) {
			unmap_pages(pages, (size_t)i);
			return NULL;
		}
	}
	return pages;
}

static bool add_taps(struct snapshots *snapshots, struct reading *reading)
{
	const struct count *count = snapshots->count;
	tap_list *taps = count->core_type_ns && reading->core_type != NONE
				 ? &snapshots->roaming_taps
				 : &snapshots->taps;

	for (size_t i = 0; i < reading->binding_count; i++) {
		const struct binding *binding = &reading->bindings[i];
		struct tap tap = { binding->fds[0], binding->cpu, snapshots->word_count,
				   (size_t)reading->members, .reading = reading };

		if (!vector_push(count->arena, taps, tap))
			return false;
		taps->items[taps->count - 1].pages = map_pages(count, reading, binding);
		snapshots->word_count += group_values_size(tap.members) / sizeof(uint64_t);
		snapshots->descriptor_count += tap.members;
	}
	return true;
}

static bool add_all_taps(struct snapshots *snapshots)
{
	if (snapshots->count->core_type_ns)
		snapshots->word_count = ROAMING_DRIFT_WORDS + snapshots->count->readings.count;
	for (int software = 0; software < 2; software++)
		vector_for_each(reading, &snapshots->count->readings)
			if ((reading->core_type == NONE) == software &&
			    !add_taps(snapshots, reading))
				return false;
	if (!snapshots->roaming_taps.count)
		return true;
	snapshots->roaming = roaming_new(snapshots->count, &snapshots->roaming_taps);
	return snapshots->roaming;
}

int snapshots_open(struct count *count, struct snapshots **out, struct pmustat_diag *diag)
{
	struct snapshots *snapshots = arena_array(count->arena, struct snapshots, 1);

	if (!snapshots)
		return diag_no_memory(diag);
	*snapshots = (struct snapshots){ count, count->options.kernel };
	if (!add_all_taps(snapshots)) {
		snapshots_close(snapshots);
		return diag_no_memory(diag);
	}
	*out = snapshots;
	return 0;
}

void snapshots_close(struct snapshots *snapshots)
{
	vector_for_each(tap, &snapshots->taps)
		unmap_pages(tap->pages, tap->members);
}

size_t snapshot_words(const struct snapshots *snapshots)
{
	return snapshots->word_count;
}

size_t snapshot_descriptors(const struct snapshots *snapshots)
{
	return snapshots->descriptor_count;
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

static void add_differences(struct count *count, const tap_list *taps, const uint64_t *differences)
{
	vector_for_each(tap, taps) {
		const struct group_values *group =
			(const struct group_values *)&differences[tap->offset];
		struct reading *reading = tap->reading;

		reading->enabled_ns += group->enabled_ns;
		reading->running_ns += group->running_ns;
		for (int i = 0; i < reading->slot_count; i++)
			reading->samples[i].raw += group->values[i];
		if (is_clock(reading))
			count->core_type_ns[reading->core_type] += group->running_ns;
	}
}

/* Drift is judged over all the calls, for one context switch can outweigh a short visit. */
static void charge_excess_drift(struct count *count, const uint64_t *drift_ns)
{
	for (size_t i = 0; i < count->readings.count; i++) {
		struct reading *reading = &count->readings.items[i];

		if (drift_ns[i] > reading->running_ns / SKEW_DIVISOR)
			reading->enabled_ns += drift_ns[i];
	}
}

void snapshots_to_frame(struct snapshots *snapshots, const uint64_t *differences,
			struct frame *frame)
{
	struct count *count = snapshots->count;
	struct sample *samples = count->samples;

	frame_begin(count);
	vector_for_each(reading, &count->readings) {
		reading_clear(reading, samples);
		reading->incomplete = snapshots->roaming && reading->core_type != NONE &&
				      differences[ROAMING_STRAY_WORD];
		samples += reading->slot_count;
	}
	add_differences(count, &snapshots->taps, differences);
	add_differences(count, &snapshots->roaming_taps, differences);
	if (snapshots->roaming)
		charge_excess_drift(count, &differences[ROAMING_DRIFT_WORDS]);
	vector_for_each(reading, &count->readings)
		reading_publish(count, reading);
	frame->samples = count->samples;
	frame->sample_count = count->sample_count;
	frame->core_type_ns = count->core_type_ns;
}

#include "count/snapshot.h"

#include <sys/param.h>

#include "count/state.h"
#include "count/user_read.h"

/* One binding. */
struct tap {
	int fd;
	size_t offset; /* in words */
	size_t members;
	event_page **pages; /* NULL where it takes a system call */
	struct reading *reading;
};

struct snapshots {
	struct count *count;
	const struct kernel *kernel;
	VECTOR(struct tap) taps; /* clocks, then hardware, then software */
	size_t word_count;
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
	for (size_t i = 0; i < reading->binding_count; i++) {
		const struct binding *binding = &reading->bindings[i];
		struct tap tap = { binding->fds[0], snapshots->word_count, (size_t)reading->members,
				   .reading = reading };

		if (!vector_push(snapshots->count->arena, &snapshots->taps, tap))
			return false;
		snapshots->taps.items[snapshots->taps.count - 1].pages =
			map_pages(snapshots->count, reading, binding);
		snapshots->word_count += group_values_size(tap.members) / sizeof(uint64_t);
	}
	return true;
}

int snapshots_open(struct count *count, struct snapshots **out, struct pmustat_diag *diag)
{
	struct snapshots *snapshots = arena_array(count->arena, struct snapshots, 1);

	if (!snapshots)
		return diag_no_memory(diag);
	*snapshots = (struct snapshots){ count, count->options.kernel };
	for (int software = 0; software < 2; software++) {
		vector_for_each(reading, &count->readings) {
			if ((reading->core_type == NONE) == software &&
			    !add_taps(snapshots, reading)) {
				snapshots_close(snapshots);
				return diag_no_memory(diag);
			}
		}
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

static inline bool read_tap(const struct kernel *kernel, const struct tap *tap, uint64_t *words)
{
	struct group_values *group = (struct group_values *)&words[tap->offset];
	size_t size = group_values_size(tap->members);

	return (tap->pages && user_read_group(tap->pages, tap->members, group)) ||
	       kernel->read(kernel->context, tap->fd, group, size) == (ssize_t)size;
}

bool snapshot_before(const struct snapshots *snapshots, uint64_t *words)
{
	for (size_t i = snapshots->taps.count; i-- > 0;)
		if (!read_tap(snapshots->kernel, &snapshots->taps.items[i], words))
			return false;
	return true;
}

bool snapshot_after(const struct snapshots *snapshots, uint64_t *words)
{
	for (size_t i = 0; i < snapshots->taps.count; i++)
		if (!read_tap(snapshots->kernel, &snapshots->taps.items[i], words))
			return false;
	return true;
}

static void add_differences(const struct tap *tap, const uint64_t *differences)
{
	const struct group_values *group = (const struct group_values *)&differences[tap->offset];
	struct reading *reading = tap->reading;

	reading->enabled_ns = MAX(reading->enabled_ns, group->enabled_ns);
	reading->total_enabled_ns = reading->enabled_ns;
	reading->running_ns += group->running_ns;
	for (int i = 0; i < reading->slot_count; i++)
		reading->samples[i].raw += group->values[i];
}

void snapshots_to_frame(struct snapshots *snapshots, const uint64_t *differences,
			struct frame *frame)
{
	struct count *count = snapshots->count;
	struct sample *samples = count->samples;

	frame_begin(count);
	vector_for_each(reading, &count->readings) {
		reading_clear(reading, samples);
		samples += reading->slot_count;
	}
	vector_for_each(tap, &snapshots->taps)
		add_differences(tap, differences);
	if (count->readings.count)
		site_publish(count, count->readings.items, count->readings.count);
	frame->samples = count->samples;
	frame->sample_count = count->sample_count;
	frame->core_type_ns = count->core_type_ns;
}

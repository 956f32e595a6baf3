#include "compare/side_recorder.h"

#include <string.h>

#include "base/notes.h"

int recorders_open(struct arena *arena, const struct race *race, size_t side_count,
		   recorder_list *recorders, struct pmustat_diag *diag)
{
	const char *pattern = race->record, *field = strstr(pattern, "%s");
	struct output_options file = {
		.path = pattern, .option = "--record", .inputs = race->inputs, .exclusive = true
	};
	int error = 0;

	for (size_t i = 0; !error && i < (field ? side_count : 1); i++) {
		struct recorder *opened;

		if (field)
			file.path = arena_printf(arena, "%.*s%c%s", (int)(field - pattern), pattern,
						 'A' + (int)i % 26, field + 2);
		error = recorder_open(file, &opened, diag);
		vector_push(arena, recorders, opened);
		/* Only now is there a file to compare with, where the name is new. */
		if (!error && output_file_is(race->report, file.path))
			error = diag_fail(diag, -EINVAL, "give --record a file of its own",
					  "the report and the recording would both go to %.1024s",
					  file.path);
	}
	return error;
}

void recorders_close(recorder_list *recorders)
{
	vector_for_each(file, recorders)
		recorder_close(*file);
}

static void *copy_of(struct arena *arena, const void *items, size_t count, size_t size)
{
	return items && count ? memcpy(arena_alloc(arena, count, size), items, count * size) : NULL;
}

void frames_keep(struct arena *arena, frame_list *frames, const struct measurement *measurement,
		 struct frame frame)
{
	const string_list notes = frame.notes;

	frame.counts = copy_of(arena, frame.counts, frame.length, sizeof(*frame.counts));
	frame.core_type_ns = copy_of(arena, frame.core_type_ns,
				     measurement->selection->core_types.count, sizeof(uint64_t));
	frame.notes = (string_list){ 0 };
	vector_for_each(note, &notes)
		notes_add(arena, &frame.notes, "%s", *note);
	vector_push(arena, frames, frame);
}

int recorders_write(const recorder_list *recorders, size_t side, bool is_last,
		    const struct measurement *measurement, const frame_list *frames,
		    struct pmustat_diag *diag)
{
	bool has_own = recorders->count > 1;
	struct recorder *file = recorders->items[has_own ? side : 0];
	int error = 0;

	for (size_t i = 0; !error && i < frames->count; i++)
		error = recorder_add(file, measurement, &frames->items[i], diag);
	if (error)
		return error;
	return has_own || is_last ? recorder_finish(file, measurement, NONE, diag)
				  : recorder_end_measurement(file, measurement, NONE, diag);
}

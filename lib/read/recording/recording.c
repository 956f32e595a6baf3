/* Reads a recording of ours, or several that were joined into one file. */
#include <inttypes.h>
#include <signal.h>

#include "base/bounds.h"
#include "base/notes.h"
#include "read/formats.h"
#include "read/recording/setup_cache.h"
#include "read/title.h"
#include "record/profile_lines.h"

#define DAMAGE_REMEDY "keep the lines above it, as 'head' does, to report what they hold"

enum {
	RECORDED_FLAGS = COUNT_NOT_COUNTED | COUNT_NOT_SUPPORTED | COUNT_DISABLED |
			 COUNT_INCOMPLETE | COUNT_POLLED | COUNT_LOWER_BOUND | COUNT_LAGGING
};

struct recording {
	struct lines *lines;
	const struct reader_options *options;
	struct setup_cache *cache;

	struct arena *arena; /* of this measurement */
	struct measurement measurement;
	VECTOR(struct count) counts;
	uint64_t *core_type_ns;
	unsigned run;
	bool frames_have_status;
	int closing_status; /* of the closing line, once it has been read ahead */

	/* Read ahead, so that the last frame can say that the file was cut off after it. */
	json_t *next;
	uint64_t next_line;
	bool cut_off;
};

static void json_cleanup(json_t **json)
{
	json_decref(*json);
}

static void *open_recording(struct lines *lines, const struct reader_options *options)
{
	struct recording *recording = heap_new(struct recording);

	lines->limit = RECORDING_LINE_LIMIT;
	recording->lines = lines;
	recording->options = options;
	recording->cache = options->cache ? options->cache : setup_cache_new();
	return recording;
}

static void close_recording(void *state)
{
	struct recording *recording = state;

	json_decref(recording->next);
	arena_free(recording->arena);
	if (!recording->options->cache)
		setup_cache_free(recording->cache);
	heap_free(recording);
}

bool recording_was_cut_off(const void *state)
{
	return ((const struct recording *)state)->cut_off;
}

static int refuse_line(const struct recording *recording, uint64_t line, struct pmustat_diag *diag)
{
	diag_remedy(diag, DAMAGE_REMEDY);
	return lines_fail_at(recording->lines, line, -EINVAL, diag);
}

static int next_filled_line(struct lines *lines, struct slice *line, struct pmustat_diag *diag)
{
	int result;

	while ((result = lines_next(lines, line, diag)) > 0)
		if (line->text[strspn(line->text, " \t\x1a")])
			break;
	return result;
}

/* As next_filled_line, but it gives 0 at another header too, and puts that back. */
static int next_own_line(struct lines *lines, struct slice *line, struct pmustat_diag *diag)
{
	int result = next_filled_line(lines, line, diag);

	lines->repeat = result > 0 && text_starts_with(line->text, "{\"format\":");
	return lines->repeat ? 0 : result;
}

/* Gives 0 with *out NULL where the measurement has no more lines, or only a broken one. */
static int parse_next_line(struct recording *recording, json_t **out, struct pmustat_diag *diag)
{
	json_error_t problem;
	struct slice line;
	int result = next_own_line(recording->lines, &line, diag);
	const uint64_t number = recording->lines->number;

	if (result <= 0)
		return result;
	*out = json_loadb(line.text, line.length, 0, &problem);
	result = *out ? 0 : next_own_line(recording->lines, &line, diag);
	if (result <= 0)
		return result;
	diag_set(diag, NULL, "the recording is damaged: %s", problem.text);
	return refuse_line(recording, number, diag);
}

/* Finds the next frame of this measurement. Lines of a type that came later are passed over. */
static int read_ahead(struct recording *recording, struct pmustat_diag *diag)
{
	for (;;) {
		CLEANUP(json_cleanup) json_t *json = NULL;
		int error = parse_next_line(recording, &json, diag);
		const char *type = json_string_value(json_object_get(json, "type"));

		recording->cut_off = !error && !json;
		if (!json)
			return error;
		if (text_equal(type, "frame")) {
			recording->next = json_incref(json);
			recording->next_line = recording->lines->number;
			return 0;
		}
		if (!type || json_object_get(json, "samples"))
			error = diag_fail(diag, -EINVAL, NULL,
					  "the recording is damaged: expected a frame");
		else if (text_equal(type, "profile"))
			error = profile_take_line(recording->arena, json, &recording->measurement,
						  diag);
		if (error)
			return refuse_line(recording, recording->lines->number, diag);
		if (text_equal(type, "end")) {
			recording->closing_status =
				(int)json_integer_value(json_object_get(json, "exit_status"));
			return 0;
		}
	}
}

static int check_version(const json_t *header, struct pmustat_diag *diag)
{
	json_int_t version = json_integer_value(json_object_get(header, "version"));

	if (!text_equal(json_string_value(json_object_get(header, "format")), RECORDING_FORMAT) ||
	    version < 1)
		return diag_fail(diag, -EINVAL, DAMAGE_REMEDY,
				 "expected the header of a recording");
	if (version > RECORDING_VERSION)
		return diag_fail(diag, -ENOTSUP, "install a newer pmustat",
				 "the recording has format version %lld, and this pmustat reads up "
				 "to version %d",
				 (long long)version, RECORDING_VERSION);
	return 0;
}

static int check_sites(const struct measurement *measurement, size_t first,
		       struct pmustat_diag *diag)
{
	for (size_t i = first; i < measurement->sites.count; i++) {
		const struct site *site = &measurement->sites.items[i];
		bool named = measurement->breakdown == SCOPE_TOTAL || site->scope ||
			     measurement->breakdown == SCOPE_CGROUP;

		if (site->cpu >= CPU_LIMIT || !named)
			return diag_fail(diag, -EINVAL, DAMAGE_REMEDY,
					 "site %zu has no scope, or a CPU that is out of range", i);
	}
	return 0;
}

/* The first release recorded only the title, which is the command's unless it differs from that. */
static void complete_target(struct arena *arena, struct measurement *measurement)
{
	struct target *target = &measurement->target;
	const string_list command = target->command;

	if (!target_is_command(target) ||
	    text_equal(measurement->title, target_title(arena, target)))
		return;
	*target = target_from_title(arena, measurement->title);
	target->command = command;
}

/* The header without its setup, where that is in the cache. */
static json_t *parse_around_setup(const char *line, const char *setup)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	buffer_append(&text, line, (size_t)(setup - line));
	buffer_putc(&text, '}');
	return json_loads(buffer_text(&text), 0, NULL);
}

static int read_header(struct recording *recording, struct slice line, struct pmustat_diag *diag)
{
	const char *text = strstr(line.text, RECORDING_SETUP_KEY);
	CLEANUP(json_cleanup) json_t *header = text ? parse_around_setup(line.text, text) : NULL;
	struct measurement *measurement = &recording->measurement;
	const struct setup *setup = NULL;
	json_error_t problem;
	int error;

	if (json_object_get(header, "version"))
		setup = setup_cache_find(recording->cache, text,
					 json_is_true(json_object_get(header, "core_wide")));
	if (!setup) {
		size_t keys_before_setup = json_object_size(header);

		json_decref(header);
		header = json_loadb(line.text, line.length, 0, &problem);
		if (json_object_size(header) != keys_before_setup + 1)
			text = NULL;
	}
	recording->cut_off = !header;
	if (!header && !recording->lines->terminated)
		return diag_fail(diag, -ENODATA, "record it again",
				 "the recording was cut off in its header");
	if (!header)
		return diag_fail(diag, -EINVAL, "record it again, or undo any edits",
				 "the header is damaged: %s", problem.text);
	error = check_version(header, diag);
	if (!error)
		error = schema_read(recording->arena, header, measurement_fields, measurement,
				    diag);
	if (!error)
		error = check_sites(measurement, 0, diag);
	if (!error && !setup)
		error = setup_cache_add(recording->cache, text, json_object_get(header, "setup"),
					recording->options, measurement->core_wide, &setup, diag);
	if (error)
		return error;
	complete_target(recording->arena, measurement);
	measurement->selection = &setup->selection;
	measurement->plan = &setup->plan;
	measurement->literals = setup->literals;
	recording->core_type_ns =
		arena_array(recording->arena, uint64_t, setup->selection.core_types.count);
	return 0;
}

static int start_measurement(struct recording *recording, struct pmustat_diag *diag)
{
	struct slice line;
	int result = next_filled_line(recording->lines, &line, diag);

	if (result <= 0)
		return result;
	arena_free(recording->arena);
	*recording = (struct recording){ .lines = recording->lines,
					 .options = recording->options,
					 .cache = recording->cache,
					 .arena = arena_new() };
	result = read_header(recording, line, diag);
	if (result)
		return lines_fail_at(recording->lines, recording->lines->number, result, diag);
	result = read_ahead(recording, diag);
	if (result)
		return result;
	if (!recording->next)
		return diag_fail(diag, -ENODATA,
				 "record it again; with -I, each interval is saved as it ends",
				 "%s was cut off before its first readings",
				 recording->lines->name);
	return 1;
}

/* A run that was cut off before its first readings does not hide those that were appended. */
static int next_measurement(void *state, const struct measurement **measurement,
			    struct pmustat_diag *diag)
{
	struct recording *recording = state;
	struct slice line;
	int result;

	while ((result = start_measurement(recording, diag)) < 0)
		if (!recording->cut_off || next_own_line(recording->lines, &line, NULL) ||
		    !recording->lines->repeat)
			return result;
	*measurement = &recording->measurement;
	return result;
}

static bool read_count_record(const json_t *json, const struct measurement *measurement,
			      struct count *count)
{
	uint64_t counts[6] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		if ((i < 5 || i < json_array_size(json)) &&
		    !schema_read_count(json_array_get(json, i), &counts[i]))
			return false;
	*count = (struct count){ .member = (uint32_t)counts[0],
				 .site = (uint32_t)counts[1],
				 .raw = counts[2],
				 .enabled_ns = counts[3],
				 .running_ns = counts[4],
				 .flags = (uint32_t)counts[5] & RECORDED_FLAGS };
	return counts[0] < measurement->plan->members.count && counts[1] < measurement->sites.count;
}

static int read_count_records(struct recording *recording, const json_t *records,
			      struct pmustat_diag *diag)
{
	recording->counts.count = 0;
	if (!json_is_array(records))
		return diag_fail(diag, -EINVAL, NULL, "a frame has no samples");
	for (size_t i = 0; i < json_array_size(records); i++) {
		struct count count;

		if (!read_count_record(json_array_get(records, i), &recording->measurement, &count))
			return diag_fail(diag, -EINVAL, NULL,
					 "sample %zu is malformed, or has no such slot or site", i);
		vector_push(recording->arena, &recording->counts, count);
	}
	return 0;
}

static int read_new_sites(struct recording *recording, const json_t *sites,
			  struct pmustat_diag *diag)
{
	struct measurement *measurement = &recording->measurement;
	size_t first = measurement->sites.count;

	if (sites && !json_is_array(sites))
		return diag_fail(diag, -EINVAL, NULL, "new_sites: expected an array");
	for (size_t i = 0; i < json_array_size(sites); i++) {
		struct site site = { 0 };
		int error = schema_read(recording->arena, json_array_get(sites, i), site_fields,
					&site, diag);

		if (error)
			return error;
		vector_push(recording->arena, &measurement->sites, site);
	}
	return check_sites(measurement, first, diag);
}

static int read_frame(struct recording *recording, const json_t *json, struct frame *frame,
		      struct pmustat_diag *diag)
{
	const json_t *times = json_object_get(json, "core_type_ns");
	const struct measurement *measurement = &recording->measurement;
	int error = schema_read(recording->arena, json, frame_fields, frame, diag);

	if (!error)
		error = read_new_sites(recording, json_object_get(json, "new_sites"), diag);
	if (!error)
		error = read_count_records(recording, json_object_get(json, "samples"), diag);
	if (error)
		return error;
	if (frame->run - recording->run > 1 || frame->pass >= measurement->plan->passes)
		return diag_fail(diag, -EINVAL, NULL, "the run or the pass is out of order");
	recording->run = frame->run;
	for (size_t i = 0; times && i < measurement->selection->core_types.count; i++)
		if (!schema_read_count(json_array_get(times, i), &recording->core_type_ns[i]))
			return diag_fail(diag, -EINVAL, NULL, "core_type_ns lacks a core type");
	frame->core_type_ns = times ? recording->core_type_ns : NULL;
	frame->counts = recording->counts.items;
	frame->length = recording->counts.count;
	return 0;
}

static int next_frame(void *state, struct frame *frame, struct pmustat_diag *diag)
{
	struct recording *recording = state;
	CLEANUP(json_cleanup) json_t *json = recording->next;
	uint64_t line = recording->next_line;
	int error;

	if (!json)
		return 0;
	recording->next = NULL;
	*frame = (struct frame){ 0 };
	if (read_frame(recording, json, frame, diag))
		return refuse_line(recording, line, diag);
	error = read_ahead(recording, diag);
	if (error)
		return error;
	/* The first release kept one status for all the runs. */
	recording->frames_have_status |= frame->exit_status != NONE;
	if (!recording->frames_have_status && recording->closing_status > 0) {
		bool interrupted = recording->closing_status == 128 + SIGINT ||
				   recording->closing_status == 128 + SIGTERM;

		/* It left an interrupted run out, but did not say which of the others failed. */
		frame->exit_status = frame->run && interrupted ? NONE : recording->closing_status;
		frame->unfinished = frame->run && !interrupted;
	}
	frame->unfinished |= recording->cut_off;
	if (recording->cut_off)
		notes_add(recording->arena, &frame->notes,
			  "the recording was cut off after line %" PRIu64
			  ": it is incomplete, and the totals cover only what came before",
			  line);
	return 1;
}

const struct reader_ops recording_reader = { .open = open_recording,
					     .close = close_recording,
					     .next_measurement = next_measurement,
					     .next_frame = next_frame };

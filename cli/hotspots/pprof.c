/* --format pprof: the protocol buffer of pprof's profile.proto, uncompressed. Ids start at 1. */
#include <math.h>

#include "hotspots/parts.h"

/* The numbers of the fields. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_DURATION = 10,
	PROFILE_DEFAULT_TYPE = 14,
	TYPE_NAME = 1,
	TYPE_UNIT,
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE,
	ANY_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	LOCATION_MAPPING = 2,
	LOCATION_ADDRESS,
	LOCATION_LINE,
	LINE_FUNCTION = 1,
	LINE_NUMBER,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

struct pprof_function {
	uint64_t name, file;
};

struct pprof_writer {
	const struct ranking *ranking;
	struct buffer *out, message, part;
	struct names strings;
	INTERNED(struct pprof_function) functions;
	int *column_of_event; /* 0 for one that was not sampled */
	size_t column_count;
};

static void put_varint(struct buffer *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_putc(out, (char)(value | 0x80));
	buffer_putc(out, (char)value);
}

static void put_integer(struct buffer *out, unsigned field, uint64_t value)
{
	put_varint(out, field << 3);
	put_varint(out, value);
}

static void put_bytes(struct buffer *out, unsigned field, const char *bytes, size_t length)
{
	put_varint(out, field << 3 | 2);
	put_varint(out, length);
	buffer_append(out, bytes, length);
}

static void put_message(struct buffer *out, unsigned field, struct buffer *message)
{
	put_bytes(out, field, buffer_text(message), message->length);
	message->length = 0;
}

/* Fields may come in any order, so a string goes out when it is first needed. */
static uint64_t string_id(struct pprof_writer *writer, const char *text)
{
	int index = names_find(&writer->strings, text);

	if (index == NONE) {
		index = (int)writer->strings.count;
		names_put(writer->ranking->arena, &writer->strings, text, index);
		put_bytes(writer->out, PROFILE_STRING, text, strlen(text));
	}
	return (uint64_t)index;
}

static void put_type(struct pprof_writer *writer, const char *name, const char *unit)
{
	put_integer(&writer->message, TYPE_NAME, string_id(writer, name));
	put_integer(&writer->message, TYPE_UNIT, string_id(writer, unit));
	put_message(writer->out, PROFILE_SAMPLE_TYPE, &writer->message);
	writer->column_count++;
}

/* The number of samples, and then a column for each event. */
static void put_types(struct pprof_writer *writer)
{
	const struct measurement *measurement = &writer->ranking->measurement;

	put_type(writer, "samples", "count");
	for (int i = 0; i < (int)measurement->plan->members.count; i++) {
		const struct event *event = measurement_event_of(measurement, i);
		int *column =
			&writer->column_of_event[event - measurement->selection->events.items];

		if (*column)
			continue;
		*column = (int)writer->column_count;
		put_type(writer, event->name,
			 text_equal(event->unit, "msec") ? "nanoseconds" : "count");
	}
	put_integer(writer->out, PROFILE_DEFAULT_TYPE,
		    string_id(writer, lead_event(writer->ranking)->name));
}

static void put_line(struct pprof_writer *writer, const char *function, const char *file,
		     unsigned line)
{
	const struct pprof_function entry = { .name = string_id(writer, function),
					      .file = string_id(writer, file) };
	size_t known = writer->functions.count,
	       index = (size_t)intern(writer->ranking->arena, &writer->functions, sizeof(entry),
				      &entry);

	if (index == known) {
		put_integer(&writer->part, ANY_ID, index + 1);
		put_integer(&writer->part, FUNCTION_NAME, entry.name);
		put_integer(&writer->part, FUNCTION_FILE, entry.file);
		put_message(writer->out, PROFILE_FUNCTION, &writer->part);
	}
	put_integer(&writer->part, LINE_FUNCTION, index + 1);
	put_integer(&writer->part, LINE_NUMBER, line);
	put_message(&writer->message, LOCATION_LINE, &writer->part);
}

static void put_code(struct pprof_writer *writer)
{
	struct profile *profile = writer->ranking->profile;

	for (size_t i = 0; i < profile->objects.count; i++) {
		put_integer(&writer->message, ANY_ID, i + 1);
		put_integer(&writer->message, MAPPING_LIMIT, UINT64_MAX);
		put_integer(&writer->message, MAPPING_FILE,
			    string_id(writer, profile->objects.items[i].path));
		put_integer(&writer->message, MAPPING_BUILD_ID,
			    string_id(writer, profile->objects.items[i].build_id));
		put_integer(&writer->message, MAPPING_HAS_FUNCTIONS, true);
		put_message(writer->out, PROFILE_MAPPING, &writer->message);
	}
	for (size_t i = 0; i < profile->locations.count; i++) {
		const struct location *location = &profile->locations.items[i];
		const struct place *place = place_at(profile, (int)i);

		put_integer(&writer->message, ANY_ID, i + 1);
		put_integer(&writer->message, LOCATION_MAPPING, (uint64_t)location->object + 1);
		put_integer(&writer->message, LOCATION_ADDRESS, location->address);
		if (!place)
			put_line(writer, function_at(profile, (int)i), "", 0);
		for (; place; place = place_above(profile, place))
			put_line(writer, place->function, place->file, place->line);
		put_message(writer->out, PROFILE_LOCATION, &writer->message);
	}
}

static void put_sample(struct pprof_writer *writer, const struct stack_tally *tally)
{
	const struct ranking *ranking = writer->ranking;
	int own_column = writer->column_of_event[ranking->event_of_member[tally->member]];
	uint64_t value =
		(uint64_t)llround(tally->samples.weight * ranking->member_scale[tally->member]);

	for (int at = tally->stack; at >= 0; at = ranking->profile->stacks.items[at].caller)
		put_varint(&writer->part,
			   (uint64_t)ranking->profile->stacks.items[at].location + 1);
	put_message(&writer->message, SAMPLE_LOCATION, &writer->part);
	put_varint(&writer->part,
		   is_lead_member(ranking, tally->member) ? tally->samples.count : 0);
	for (int column = 1; column < (int)writer->column_count; column++)
		put_varint(&writer->part, column == own_column ? value : 0);
	put_message(&writer->message, SAMPLE_VALUE, &writer->part);
	put_message(writer->out, PROFILE_SAMPLE, &writer->message);
}

void hotspots_write_pprof(const struct hotspots *hotspots)
{
	const struct ranking *ranking = hotspots->ranking;
	size_t events = ranking->measurement.selection->events.count;
	struct pprof_writer writer = { .ranking = ranking,
				       .out = &hotspots->sink->text,
				       .strings.exact_case = true,
				       .column_of_event =
					       arena_array(ranking->arena, int, events) };

	string_id(&writer, "");
	put_types(&writer);
	put_code(&writer);
	vector_for_each(tally, &ranking->profile->tallies) {
		if (ranking->event_of_member[tally->member] != NONE)
			put_sample(&writer, tally);
		sink_spill(hotspots->sink);
	}
	if (ranking->results->elapsed > 0)
		put_integer(writer.out, PROFILE_DURATION,
			    (uint64_t)(ranking->results->elapsed * 1e9));
	buffer_release(&writer.message);
	buffer_release(&writer.part);
}

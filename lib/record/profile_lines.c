#include "record/profile_lines.h"

#include "base/escape.h"
#include "record/schema.h"

enum {
	ROWS_PER_LINE = 4096
};

static const struct schema_field profile_fields[] = {
	FIELD("kind", profile, kind, CHOICE, .choices = profile_kind_names),
	FIELD("stacks", profile, stack_method, CHOICE, .choices = stack_method_names),
	FIELD("frequency", profile, frequency, UNSIGNED),
	FIELD("lost", profile, lost, COUNT),
	FIELD("throttles", profile, throttles, COUNT),
	{ 0 },
};

/* A row is an array, with an element for each letter of `cells`. */
static const struct profile_table {
	const char *name;
	const char *cells; /* t a text, i an int, w a 64-bit word, d a double, b a bool */
	size_t offsets[7];
	size_t vector, row_size;
} tables[] = {
#define TABLE(its_name, type, its_cells, ...)                                                 \
	{                                                                                     \
		.name = #its_name, .cells = (its_cells), .offsets = { __VA_ARGS__ },          \
		.vector = offsetof(struct profile, its_name), .row_size = sizeof(struct type) \
	}
	TABLE(objects, object, "ttwwiib", AT(object, path), AT(object, build_id), AT(object, size),
	      AT(object, modified_ns), AT(object, kind), AT(object, naming), AT(object, by_offset)),
	TABLE(places, place, "tttiii", AT(place, function), AT(place, defined_in), AT(place, file),
	      AT(place, line), AT(place, inlined_into), AT(place, is_unnamed)),
	TABLE(locations, location, "wii", AT(location, address), AT(location, object),
	      AT(location, place)),
	TABLE(stacks, stack, "ii", AT(stack, location), AT(stack, caller)),
	TABLE(tallies, stack_tally, "tiiwdd", AT(stack_tally, program), AT(stack_tally, member),
	      AT(stack_tally, stack), AT(stack_tally, samples.count),
	      AT(stack_tally, samples.weight), AT(stack_tally, samples.squares)),
	TABLE(threads, thread_tally, "tiiwdd", AT(thread_tally, name), AT(thread_tally, tid),
	      AT(thread_tally, member), AT(thread_tally, samples.count),
	      AT(thread_tally, samples.weight), AT(thread_tally, samples.squares)),
};

/* In the order of `tables`. */
enum table_id {
	OBJECTS,
	PLACES,
	LOCATIONS,
	STACKS,
	TALLIES,
	THREADS
};

union profile_row {
	struct object object;
	struct place place;
	struct location location;
	struct stack stack;
	struct stack_tally tally;
	struct thread_tally thread;
};

static void put_row(struct buffer *text, const struct profile_table *table, const char *row)
{
	for (size_t i = 0; table->cells[i]; i++) {
		const void *cell = row + table->offsets[i];

		buffer_putc(text, i ? ',' : '[');
		if (table->cells[i] == 't')
			escape_json(text, *(const char *const *)cell);
		else if (table->cells[i] == 'w')
			schema_write_count(text, *(const uint64_t *)cell);
		else if (table->cells[i] == 'd')
			buffer_printf(text, "%.15g", *(const double *)cell);
		else
			buffer_printf(text, "%d",
				      table->cells[i] == 'b' ? *(const bool *)cell
							     : *(const int *)cell);
	}
	buffer_putc(text, ']');
}

bool profile_put_line(struct buffer *text, const struct profile *profile,
		      struct profile_cursor *cursor)
{
	const struct profile_table *table = &tables[cursor->table];
	any_vector rows;
	size_t end;

	if (cursor->table == ARRAY_SIZE(tables))
		return false;
	memcpy(&rows, (const char *)profile + table->vector, sizeof(rows));
	end = MIN(rows.count, cursor->row + ROWS_PER_LINE);
	buffer_puts(text, "{\"type\":\"profile\"");
	if (!cursor->table && !cursor->row)
		schema_write(text, profile_fields, profile);
	buffer_printf(text, ",\"table\":\"%s\",\"rows\":[", table->name);
	for (; cursor->row < end; cursor->row++) {
		put_row(text, table, rows.items + cursor->row * table->row_size);
		buffer_puts(text, cursor->row + 1 < end ? "," : "");
	}
	buffer_puts(text, "]}\n");
	if (end == rows.count)
		*cursor = (struct profile_cursor){ .table = cursor->table + 1 };
	return true;
}

static bool read_cell(struct profile *profile, char kind, const json_t *json, void *cell)
{
	switch (kind) {
	case 't':
		*(const char **)cell = profile_text(profile, json_string_value(json));
		return json_is_string(json);
	case 'd':
		*(double *)cell = json_number_value(json);
		return json_is_number(json) && *(double *)cell >= 0;
	case 'b':
		*(bool *)cell = json_integer_value(json);
		return json_is_integer(json);
	case 'i':
		*(int *)cell = (int)json_integer_value(json);
		return json_is_integer(json);
	default:
		return schema_read_count(json, cell);
	}
}

/* Rows refer only to earlier ones, so no chain can loop. Others refer to a row by its place. */
static bool add_row(const struct measurement *measurement, enum table_id table,
		    const union profile_row *row)
{
	struct profile *profile = measurement->profile;
	size_t members = measurement->plan->members.count, next;

	switch (table) {
	case OBJECTS:
		next = profile->objects.count;
		return is_index((int)row->object.kind, OBJECT_UNKNOWN + 1) &&
		       is_index((int)row->object.naming, NAMING_HIDDEN + 1) &&
		       (size_t)profile_object(profile, row->object) == next;
	case PLACES:
		next = profile->places.count;
		vector_push(profile->arena, &profile->places, row->place);
		return is_index_or_none(row->place.inlined_into, next);
	case LOCATIONS:
		vector_push(profile->arena, &profile->locations, row->location);
		return is_index(row->location.object, profile->objects.count) &&
		       is_index_or_none(row->location.place, profile->places.count);
	case STACKS:
		next = profile->stacks.count;
		vector_push(profile->arena, &profile->stacks, row->stack);
		return is_index(row->stack.location, profile->locations.count) &&
		       (row->stack.caller == STACK_WHOLE || row->stack.caller == STACK_CUT ||
			is_index(row->stack.caller, next));
	case TALLIES:
		vector_push(profile->arena, &profile->tallies, row->tally);
		return is_index(row->tally.stack, profile->stacks.count) &&
		       is_index(row->tally.member, members);
	default:
		vector_push(profile->arena, &profile->threads, row->thread);
		return is_index(row->thread.member, members);
	}
}

static int take_rows(const struct measurement *measurement, enum table_id id, const json_t *rows,
		     struct pmustat_diag *diag)
{
	const struct profile_table *table = &tables[id];

	for (size_t i = 0; i < json_array_size(rows); i++) {
		union profile_row row;
		bool is_sound = true;

		memset(&row, 0, sizeof(row));
		for (size_t cell = 0; is_sound && table->cells[cell]; cell++)
			is_sound = read_cell(measurement->profile, table->cells[cell],
					     json_array_get(json_array_get(rows, i), cell),
					     (char *)&row + table->offsets[cell]);
		if (!is_sound || !add_row(measurement, id, &row))
			return diag_fail(diag, -EINVAL, NULL,
					 "row %zu of the profile's %s is malformed", i,
					 table->name);
	}
	return 0;
}

int profile_take_line(struct arena *arena, const json_t *line, struct measurement *measurement,
		      struct pmustat_diag *diag)
{
	int error = 0;

	if (!measurement->profile) {
		measurement->profile = profile_new(arena, PROFILE_SAMPLED);
		error = schema_read(arena, line, profile_fields, measurement->profile, diag);
	}
	for (enum table_id id = 0; !error && id < ARRAY_SIZE(tables); id++)
		if (text_equal(json_string_value(json_object_get(line, "table")), tables[id].name))
			error = take_rows(measurement, id, json_object_get(line, "rows"), diag);
	return error;
}

#include "source/valgrind/dump.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"

struct dump_reader {
	struct arena *arena;
	struct dump *dump;
	enum column columns[COLUMN_COUNT];
	size_t column_count;
	const char *object;
	bool is_whole;
};

static void read_columns(struct dump_reader *reader, char *names)
{
	static const char *const known[] = { "Ir",   "Dr",   "Dw", "I1mr", "D1mr", "D1mw", "ILmr",
					     "DLmr", "DLmw", "Bc", "Bcm",  "Bi",   "Bim" };

	for (const char *name; (name = strsep(&names, " "));)
		for (enum column i = 0; i < COLUMN_COUNT && reader->column_count < COLUMN_COUNT;
		     i++)
			if (text_equal(name, known[i]))
				reader->columns[reader->column_count++] = i;
}

/* Zeros at the end are left out. */
static struct costs read_costs(const struct dump_reader *reader, char *numbers)
{
	struct costs costs = { 0 };

	for (size_t i = 0; i < reader->column_count && *numbers; i++)
		costs.of[reader->columns[i]] = strtoull(numbers, &numbers, 10);
	return costs;
}

static char *after(char *line, const char *label)
{
	return text_starts_with(line, label) ? line + strlen(label) : NULL;
}

static void read_label(struct dump_reader *reader, char *line)
{
	struct dump *dump = reader->dump;
	char *rest;

	if ((rest = after(line, "ob="))) {
		if (!text_equal(rest, reader->object))
			reader->object = arena_strdup(reader->arena, rest);
		if (strstr(rest, "/libc.so") || strstr(rest, "/libc-") || strstr(rest, "/ld-musl"))
			dump->libc = reader->object;
	} else if ((rest = after(line, "creator: callgrind-"))) {
		dump->creator = arena_strdup(reader->arena, rest);
	} else if ((rest = after(line, "pid:"))) {
		dump->pid = (int)strtol(rest, NULL, 10);
	} else if ((rest = after(line, "desc: Timerange: Basic block "))) {
		dump->first_block = strtoull(rest, &rest, 10);
		dump->last_block = strtoull(rest + strspn(rest, " -"), NULL, 10);
	} else if ((rest = after(line, "desc: Trigger: "))) {
		if (!text_starts_with(rest, "Program termination"))
			dump->trigger = arena_strdup(reader->arena, rest + strcspn(rest, "=") +
									    !!strchr(rest, '='));
	} else if ((rest = after(line, "events:"))) {
		read_columns(reader, rest);
	} else if ((rest = after(line, "totals:"))) {
		dump->total = read_costs(reader, rest);
		reader->is_whole = true;
	}
}

bool dump_read(struct arena *arena, const char *path, cost_taker *take, void *context,
	       struct dump *out)
{
	struct dump_reader reader = { .arena = arena, .dump = out, .object = "" };
	FILE *file = fopen(path, "re");
	bool follows_call = false;
	char *line = NULL, *rest;
	size_t room = 0;

	*out = (struct dump){ 0 };
	while (file && getline(&line, &room, file) > 0) {
		/* The line after a call has the callee's costs again. */
		if (*line == '0' && take && !follows_call) {
			uint64_t address = strtoull(line, &rest, 16);
			struct costs costs = read_costs(&reader, rest);

			take(context, reader.object, address, &costs);
		} else if (*line >= 'a' && *line != 'f') {
			read_label(&reader, text_trim(line));
		}
		follows_call = text_starts_with(line, "calls=");
	}
	free(line);
	if (file)
		fclose(file);
	return reader.is_whole;
}

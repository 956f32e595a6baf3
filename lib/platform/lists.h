/* Reads the catalogue's lists, such as "Cache;TLB" and "cycles=CPU_CYCLES;…". */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/bounds.h"
#include "base/text.h"

/* Set `rest` to the list, which may be NULL, and call list_next until it gives false. */
struct list_reader {
	const char *rest;
	const char *value; /* what follows the first '=', or "" */
	char name[NAME_LIMIT];
};

static inline bool list_next(struct list_reader *reader)
{
	size_t length, kept;
	char *equals;

	if (!reader->rest || !*reader->rest)
		return false;
	length = strcspn(reader->rest, ";");
	kept = length < sizeof(reader->name) ? length : sizeof(reader->name) - 1;
	memcpy(reader->name, reader->rest, kept);
	reader->name[kept] = '\0';
	reader->rest += length + (reader->rest[length] == ';');
	equals = strchr(reader->name, '=');
	reader->value = equals ? equals + 1 : "";
	if (equals)
		*equals = '\0';
	return true;
}

/* Leaves the reader on the entry with this name. */
static inline bool list_find(struct list_reader *reader, const char *list, const char *name)
{
	reader->rest = list;
	while (list_next(reader))
		if (name_equal(reader->name, name))
			return true;
	return false;
}

#include "list/listing.h"

#include <fnmatch.h>

#include "base/escape.h"
#include "terminal.h"

enum {
	NAME_INDENT = 2,
	SUMMARY_COLUMN = 32
};

const char *listing_printf(struct listing *listing, const char *format, ...)
{
	va_list arguments;
	const char *text;

	va_start(arguments, format);
	text = arena_vprintf(listing->arena, format, arguments);
	va_end(arguments);
	return text;
}

void listing_push(struct listing *listing, string_list *list, const char *text)
{
	vector_push(listing->arena, list, text);
}

string_list listing_split(struct listing *listing, const char *list)
{
	return fields_split(listing->arena, list);
}

bool listing_first_sight(struct listing *listing, struct names *seen, const char *name)
{
	if (names_find(seen, name) != NONE)
		return false;
	names_put(listing->arena, seen, name, 0);
	return true;
}

bool listing_matches(struct listing *listing, const char *name)
{
	const char *pattern = listing->pattern;

	if (!pattern || (strpbrk(pattern, "*?[") ? fnmatch(pattern, name, FNM_CASEFOLD) == 0
						 : strcasestr(name, pattern) != NULL))
		return true;
	if (!listing->entry_count)
		suggest_offer(&listing->near, name);
	return false;
}

bool listing_matches_entry(struct listing *listing, const struct entry *entry)
{
	vector_for_each(alias, &entry->aliases)
		if (listing_matches(listing, *alias))
			return true;
	vector_for_each(variant, &entry->variants)
		if (listing_matches(listing, *variant))
			return true;
	return listing_matches(listing, entry->name);
}

static void put_bare_name(struct listing *listing, const char *name)
{
	if (!listing_first_sight(listing, &listing->printed, name))
		return;
	escape_terminal(listing->fields.out, name);
	buffer_putc(listing->fields.out, '\n');
}

static void put_row(struct listing *listing, const char *name, const char *summary)
{
	struct buffer *out = listing->fields.out;
	size_t column = NAME_INDENT;

	buffer_repeat(out, ' ', column);
	column += escape_terminal(out, name);
	if (summary && *summary) {
		if (column + 2 > SUMMARY_COLUMN) {
			buffer_putc(out, '\n');
			column = 0;
		}
		buffer_repeat(out, ' ', SUMMARY_COLUMN - column);
		put_wrapped(out, summary, SUMMARY_COLUMN, SUMMARY_COLUMN, listing->fields.width);
	}
	buffer_putc(out, '\n');
}

static const char *first_sentence(struct listing *listing, const char *text)
{
	const char *end = text;

	/* A capital must follow, so that "e.g. this" stays whole. */
	while (end && (end = strstr(end, ". ")) && !(end[2] >= 'A' && end[2] <= 'Z'))
		end++;
	return end ? listing_printf(listing, "%.*s", (int)(end + 1 - text), text) : text;
}

static void put_summary(struct listing *listing, const struct entry *entry)
{
	put_row(listing, entry->name,
		entry->obstacle ? listing_printf(listing, "Not supported here: %s", entry->obstacle)
				: first_sentence(listing, entry->description));
	vector_for_each(alias, &entry->aliases)
		put_row(listing, *alias, listing_printf(listing, "= %s", entry->name));
	vector_for_each(variant, &entry->variants)
		put_row(listing, *variant, "The same, at that revision.");
}

bool entry_begin(struct listing *listing, const struct entry *entry)
{
	struct fields *fields = &listing->fields;

	listing->entry_count++;
	if (listing->names_only) {
		put_bare_name(listing, entry->name);
		vector_for_each(alias, &entry->aliases)
			put_bare_name(listing, *alias);
		vector_for_each(variant, &entry->variants)
			put_bare_name(listing, *variant);
		return false;
	}
	if (listing->section != listing->shown_section)
		fields_heading(fields, listing->section);
	listing->shown_section = listing->section;
	if (!listing_is_detailed(listing)) {
		put_summary(listing, entry);
		return false;
	}
	fields_open(fields, NULL, '{');
	if (fields->json)
		field_text(fields, "name", entry->name);
	else
		put_row(listing, entry->name, NULL);
	field_text(fields, "description", entry->description);
	field_names(fields, "aliases", &entry->aliases);
	field_text(fields, "not_supported", entry->obstacle);
	return true;
}

void entry_end(struct listing *listing)
{
	fields_close(&listing->fields, '}');
}

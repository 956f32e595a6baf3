#include "list/listing.h"

#include <fnmatch.h>

#include "base/notes.h"

enum {
	OVERVIEW_ROWS = 20
};

string_list listing_split(struct listing *listing, const char *list)
{
	char *rest = arena_strdup(listing->arena, list);
	string_list items = { 0 };

	for (const char *item; (item = strsep(&rest, ";"));)
		if (*item)
			vector_push(listing->arena, &items, item);
	return items;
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

void listing_end_section(struct listing *listing)
{
	if (listing->is_overview && listing->section_rows > OVERVIEW_ROWS)
		document_add_paragraph(listing->fields.document, TONE_MUTED,
				       "'pmustat list %s' shows %zu more.", listing->kind,
				       listing->section_rows - OVERVIEW_ROWS);
	listing->section_rows = 0;
}

void listing_add_section(struct listing *listing, const char *heading)
{
	listing_end_section(listing);
	if (listing->fields.document)
		document_add_section(listing->fields.document, "%s", heading);
	listing->table = NULL;
}

static void add_row(struct listing *listing, const char *name, const char *summary)
{
	static const struct column columns[] = {
		{ .title = "name", .width = 28 },
		{ .title = "description", .kind = COLUMN_PROSE },
	};

	if (!listing->table)
		listing->table = document_add_table(listing->fields.document,
						    TABLE_OF(columns, .untitled = true));
	table_add_row(listing->table, &(struct row){ 0 });
	table_add_text(listing->table, name);
	table_add_text(listing->table, summary);
}

static const char *summary_of(struct listing *listing, const struct entry *entry)
{
	const char *text = entry->description, *end = text;

	if (entry->obstacle)
		return arena_printf(listing->arena, "Not supported here: %s", entry->obstacle);
	/* The first sentence. A capital must follow, so that "e.g. this" stays whole. */
	while (end && (end = strstr(end, ". ")) && !(end[2] >= 'A' && end[2] <= 'Z'))
		end++;
	return end ? arena_strndup(listing->arena, text, (size_t)(end + 1 - text)) : text;
}

static void put_name(struct listing *listing, const char *name)
{
	if (listing_first_sight(listing, &listing->printed, name))
		sink_put_line(&listing->fields.sink, name);
}

static void add_summary(struct listing *listing, const struct entry *entry)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	string_list others = entry->aliases;
	const char *summary;

	vector_for_each(variant, &entry->variants)
		vector_push(listing->arena, &others, *variant);
	if (listing->names_only) {
		put_name(listing, entry->name);
		vector_for_each(other, &others)
			put_name(listing, *other);
		return;
	}
	if (++listing->section_rows > OVERVIEW_ROWS && listing->is_overview)
		return;
	summary = summary_of(listing, entry);
	buffer_puts(&text, summary ? summary : "");
	if (others.count) {
		buffer_puts(&text, summary ? " (also " : "(also ");
		notes_put_names(&text, &others, others.count);
		buffer_putc(&text, ')');
	}
	add_row(listing, entry->name, buffer_text(&text));
}

bool entry_begin(struct listing *listing, const struct entry *entry)
{
	struct fields *fields = &listing->fields;

	listing->entry_count++;
	if (!listing_is_detailed(listing)) {
		add_summary(listing, entry);
		return false;
	}
	fields_open(fields, NULL, NULL);
	if (fields->document)
		document_add_subsection(fields->document, entry->name);
	else
		field_text(fields, "name", entry->name);
	field_text(fields, "description", entry->description);
	field_names(fields, "aliases", &entry->aliases);
	field_text(fields, "not_supported", entry->obstacle);
	return true;
}

#include "fields.h"

#include <math.h>

#include "base/escape.h"
#include "terminal.h"

static void put_key(struct fields *fields, const char *key)
{
	if (fields->needs_comma)
		buffer_puts(fields->out, key ? ", " : ",\n");
	if (key) {
		escape_json(fields->out, key);
		buffer_puts(fields->out, ": ");
	}
	fields->needs_comma = true;
}

static void put_label(struct fields *fields, const char *key)
{
	size_t length = strlen(key);

	buffer_repeat(fields->out, ' ', fields->indent);
	for (const char *at = key; *at; at++)
		buffer_putc(fields->out, *at == '_' ? ' ' : *at);
	buffer_repeat(fields->out, ' ',
		      length < fields->label_width ? fields->label_width - length : 1);
}

static void put_line(struct fields *fields, const char *key, const char *value)
{
	size_t column = fields->indent + fields->label_width;

	put_label(fields, key);
	put_wrapped(fields->out, value, column, column, fields->width);
	buffer_putc(fields->out, '\n');
}

void field_text(struct fields *fields, const char *key, const char *value)
{
	if (fields->json) {
		put_key(fields, key);
		escape_json(fields->out, value);
	} else if (value && *value) {
		put_line(fields, key, value);
	}
}

void field_command(struct fields *fields, const char *key, const char *value)
{
	if (fields->json || !value) {
		field_text(fields, key, value);
		return;
	}
	put_label(fields, key);
	escape_terminal(fields->out, value);
	buffer_putc(fields->out, '\n');
}

/* Releases the buffer. */
static void field_buffer(struct fields *fields, const char *key, struct buffer *value)
{
	field_text(fields, key, value->length ? buffer_text(value) : NULL);
	buffer_release(value);
}

void field_number(struct fields *fields, const char *key, double value)
{
	struct buffer text = { 0 };

	if (fields->json) {
		put_key(fields, key);
		escape_json_number(fields->out, value);
	} else if (isfinite(value)) {
		buffer_put_double(&text, value);
		field_buffer(fields, key, &text);
	}
}

void field_flag(struct fields *fields, const char *key, bool value)
{
	if (fields->json) {
		put_key(fields, key);
		buffer_puts(fields->out, value ? "true" : "false");
	} else {
		put_line(fields, key, value ? "yes" : "no");
	}
}

void field_cpus(struct fields *fields, const char *key, const struct cpus *cpus)
{
	struct buffer text = { 0 };

	if (cpus)
		cpus_print(cpus, &text);
	field_buffer(fields, key, &text);
}

static void put_json_array(struct fields *fields, const char *key, const string_list *items)
{
	put_key(fields, key);
	buffer_putc(fields->out, '[');
	for (size_t i = 0; i < items->count; i++) {
		buffer_puts(fields->out, i ? ", " : "");
		escape_json(fields->out, items->items[i]);
	}
	buffer_putc(fields->out, ']');
}

void field_names(struct fields *fields, const char *key, const string_list *names)
{
	struct buffer text = { 0 };

	if (fields->json) {
		put_json_array(fields, key, names);
		return;
	}
	for (size_t i = 0; i < names->count; i++)
		buffer_printf(&text, "%s%s", i ? ", " : "", names->items[i]);
	field_buffer(fields, key, &text);
}

void field_sentences(struct fields *fields, const char *key, const string_list *sentences)
{
	if (fields->json)
		put_json_array(fields, key, sentences);
	else
		for (size_t i = 0; i < sentences->count; i++)
			put_line(fields, i ? "" : key, sentences->items[i]);
}

void fields_open(struct fields *fields, const char *key, char bracket)
{
	if (!fields->json)
		return;
	put_key(fields, key);
	buffer_putc(fields->out, bracket);
	fields->needs_comma = false;
}

void fields_close(struct fields *fields, char bracket)
{
	if (!fields->json)
		return;
	buffer_putc(fields->out, bracket);
	fields->needs_comma = true;
}

void fields_begin_document(struct fields *fields)
{
	fields_open(fields, NULL, '{');
	if (fields->json)
		field_number(fields, "schema", 1);
}

void fields_end_document(struct fields *fields)
{
	if (fields->json)
		buffer_puts(fields->out, "}\n");
}

void fields_heading(struct fields *fields, const char *title)
{
	if (fields->json)
		return;
	if (fields->out->length)
		buffer_putc(fields->out, '\n');
	put_wrapped(fields->out, title, 0, 0, fields->width);
	buffer_putc(fields->out, '\n');
}

string_list fields_split(struct arena *arena, const char *list)
{
	string_list items = { 0 };

	for (size_t length; list && *list; list += length + (list[length] == ';')) {
		const char *item;

		length = strcspn(list, ";");
		if (!length)
			continue;
		item = arena_strndup(arena, list, length);
		vector_push(arena, &items, item);
	}
	return items;
}

/*
 * The JSON writer. It streams into a buffer, and places every bracket, comma and quote. `key` is a
 * literal, which is not escaped; it is NULL for an element of an array.
 */
#pragma once

#include "base/arena.h"
#include "base/escape.h"

struct json {
	struct buffer *out;
	bool one_line; /* jsonl. Otherwise each key of the document and each row starts a line */
	unsigned depth;
	bool needs_comma;
};

/* Opens the document and writes its schema. */
struct json json_begin(struct buffer *out, bool one_line);
void json_end(struct json *json);

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);

/* Inline, so that a tick copies its keys as constants. */
static inline __attribute__((always_inline)) void json_key(struct json *json, const char *key)
{
	if (json->needs_comma && json->depth == 1 && !json->one_line)
		buffer_puts(json->out, ",\n ");
	else if (json->needs_comma)
		buffer_puts(json->out, ", ");
	json->needs_comma = true;
	if (key) {
		buffer_putc(json->out, '"');
		buffer_puts(json->out, key);
		buffer_puts(json->out, "\": ");
	}
}

/* NULL is null. */
static inline void json_text(struct json *json, const char *key, const char *text)
{
	json_key(json, key);
	escape_json(json->out, text);
}

/* At full precision. What is not finite is null. */
static inline void json_number(struct json *json, const char *key, double value)
{
	json_key(json, key);
	escape_json_number(json->out, value);
}

/* Exact to all 64 bits; null unless it is `known`. */
static inline void json_count(struct json *json, const char *key, bool known, uint64_t value)
{
	json_key(json, key);
	if (known)
		buffer_put_u64(json->out, value);
	else
		buffer_puts(json->out, "null");
}

void json_bool(struct json *json, const char *key, bool value);
void json_strings(struct json *json, const char *key, const string_list *strings);

/* A writer of members alone, for those that many objects share; json_paste adds them to one. */
static inline struct json json_fragment(struct buffer *out)
{
	return (struct json){ .out = out, .one_line = true };
}

static inline void json_paste(struct json *json, const char *members, size_t length)
{
	json_key(json, NULL);
	buffer_append(json->out, members, length);
}

#include "document/json.h"

enum {
	SCHEMA = 1,
	ROW_DEPTH = 2, /* in an array of the document */
};

struct json json_begin(struct buffer *out, bool one_line)
{
	struct json json = { .out = out, .one_line = one_line };

	json_open_object(&json, NULL);
	json_count(&json, "schema", true, SCHEMA);
	return json;
}

void json_end(struct json *json)
{
	buffer_puts(json->out, "}\n");
}

static void open_bracket(struct json *json, char bracket)
{
	buffer_putc(json->out, bracket);
	json->depth++;
	json->needs_comma = false;
}

static void close_bracket(struct json *json, char bracket)
{
	buffer_putc(json->out, bracket);
	json->depth--;
	json->needs_comma = true;
}

void json_open_object(struct json *json, const char *key)
{
	if (!key && json->depth == ROW_DEPTH && !json->one_line)
		buffer_puts(json->out, json->needs_comma ? ",\n  " : "\n  ");
	else
		json_key(json, key);
	open_bracket(json, '{');
}

void json_close_object(struct json *json)
{
	close_bracket(json, '}');
}

void json_open_array(struct json *json, const char *key)
{
	json_key(json, key);
	open_bracket(json, '[');
}

void json_close_array(struct json *json)
{
	close_bracket(json, ']');
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_key(json, key);
	buffer_puts(json->out, value ? "true" : "false");
}

void json_strings(struct json *json, const char *key, const string_list *strings)
{
	json_open_array(json, key);
	vector_for_each(string, strings)
		json_text(json, NULL, *string);
	json_close_array(json);
}

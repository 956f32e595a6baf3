/*
 * perf stat -j. No JSON library will do: under some locales perf writes numbers with decimal
 * commas, and it escapes nothing.
 */
#include <jansson.h>
#include <stdio.h>

#include "read/perf_stat/tables.h"

enum {
	LABEL_ROOM = 16
};

struct json_cursor {
	const char *at, *end;
	char *scratch;
	struct figure_table *table; /* for the members that no count has, or NULL */
};

static void skip_any(struct json_cursor *cursor, const char *bytes)
{
	while (cursor->at < cursor->end && strchr(bytes, *cursor->at))
		cursor->at++;
}

/* perf leaves a quote in a name as it is, so only one before punctuation closes the string. */
static bool closes_string(struct json_cursor after)
{
	skip_any(&after, " \t");
	return after.at == after.end || strchr(":,}", *after.at);
}

static struct slice unescape(struct json_cursor *cursor, struct slice quoted)
{
	json_t *json = json_loadb(quoted.text, quoted.length, JSON_DECODE_ANY, NULL);
	struct slice text = { quoted.text + 1, quoted.length - 2 };

	if (json_is_string(json)) {
		text = (struct slice){ cursor->scratch, json_string_length(json) };
		memcpy(cursor->scratch, json_string_value(json), text.length);
		cursor->scratch += text.length;
	}
	json_decref(json);
	return text;
}

static bool take_string(struct json_cursor *cursor, struct slice *out)
{
	const char *start = cursor->at;
	bool has_escape = false;

	for (cursor->at++; cursor->at < cursor->end;) {
		char byte = *cursor->at++;

		if (byte == '\\' && cursor->at < cursor->end) {
			has_escape = true;
			cursor->at++;
		} else if (byte == '"' && closes_string(*cursor)) {
			*out = has_escape ? unescape(cursor, slice_between(start, cursor->at))
					  : slice_between(start + 1, cursor->at - 1);
			return true;
		}
	}
	return false;
}

static bool take_token(struct json_cursor *cursor, struct slice *out)
{
	const char *start;

	skip_any(cursor, " \t");
	if (cursor->at < cursor->end && *cursor->at == '"')
		return take_string(cursor, out);
	start = cursor->at;
	while (cursor->at < cursor->end && *cursor->at != '}' &&
	       (*cursor->at != ',' || (cursor->at + 1 < cursor->end && is_digit(cursor->at[1]))))
		cursor->at++;
	*out = slice_trim(slice_between(start, cursor->at));
	if (slice_is(*out, "null"))
		out->length = 0;
	return cursor->at > start;
}

static bool take_label(struct json_cursor *cursor, struct slice key, struct slice value,
		       struct line *line)
{
	enum scope_kind kind = SCOPE_CPU;

	while (kind <= SCOPE_THREAD && !slice_is(key, scope_kind_name(kind)))
		kind++;
	if (kind > SCOPE_THREAD || line->scope_kind || !value.length)
		return false;
	line->scope_kind = kind;
	line->scope = value;
	if (kind == SCOPE_CPU && is_digit(value.text[0]) && value.length <= 8) {
		line->scope.text = cursor->scratch;
		line->scope.length = (size_t)snprintf(cursor->scratch, LABEL_ROOM, "CPU%.*s",
						      (int)value.length, value.text);
		cursor->scratch += line->scope.length;
	}
	return true;
}

static bool take_member(struct json_cursor *cursor, struct slice key, struct slice value,
			struct line *line)
{
	struct number number;

	if (slice_is(key, "counter-value")) {
		line->value_text = value;
		line->certain =
			number_parse_plain(value, &line->value) || line_take_value(line, value);
		return line->certain;
	}
	if (slice_is(key, "interval"))
		return number_parse_seconds(value, &line->time_ns);
	if (slice_is(key, "pcnt-running"))
		return !value.length || line_take_share(line, value);
	if (slice_is(key, "aggregate-number"))
		return !value.length || line_take_cpu_count(line, value);
	if (slice_is(key, "event-runtime")) {
		if (!number_parse_plain(value, &number) || number.value >= 1e19)
			return !value.length;
		line->run_ns = (uint64_t)number.value;
	} else if (slice_is(key, "metric-value"))
		line->figure_label = value;
	else if (slice_is(key, "metric-unit"))
		line_take_figure(line, line->figure_label, value);
	else if (slice_is(key, "metricgroup"))
		line_take_group(line, value);
	else if (slice_is(key, "event"))
		line->event = value;
	else if (slice_is(key, "unit"))
		line->unit = value;
	else if (slice_is(key, "cgroup"))
		line->cgroup = value;
	else if (slice_is(key, "variance"))
		line_take_spread(line, value);
	else if (!take_label(cursor, key, value, line) && cursor->table && cursor->at[-1] == '"' &&
		 cursor->table->cell_count < COLUMN_LIMIT)
		cursor->table->cells[cursor->table->cell_count++] =
			(struct figure_cell){ key, value };
	return true;
}

bool json_take_members(struct slice text, struct buffer *scratch, struct figure_table *table,
		       struct line *line)
{
	struct json_cursor cursor = { strchrnul(text.text, '"'), slice_end(text), .table = table };
	bool sound = true;

	buffer_grow(scratch, text.length + LABEL_ROOM);
	cursor.scratch = scratch->bytes;
	while (sound && cursor.at < cursor.end && *cursor.at != '}') {
		struct slice key, value;

		sound = *cursor.at == '"' && take_string(&cursor, &key);
		skip_any(&cursor, " \t:");
		sound = sound && take_token(&cursor, &value) &&
			take_member(&cursor, key, value, line);
		skip_any(&cursor, " \t,");
	}
	/* perf 6.12 leaves some lines unclosed, but never before their share. */
	return sound && (cursor.at < cursor.end || line->share >= 0);
}

enum line_kind line_parse_json(struct slice text, struct buffer *scratch, struct line *line)
{
	bool sound, has_count = strstr(text.text, "\"counter-value\"");

	line_reset(line);
	if (!has_count && !strstr(text.text, "\"metric-unit\"") &&
	    !strstr(text.text, "\"metricgroup\""))
		return LINE_OTHER;
	sound = json_take_members(text, scratch, NULL, line);
	if (!has_count)
		return LINE_CONTINUATION;
	return sound && line->certain && line->event.length ? LINE_COUNT : LINE_DAMAGED;
}

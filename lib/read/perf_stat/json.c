/*
 * perf stat -j. No JSON library will do: under some locales perf writes numbers with decimal
 * commas, and it escapes nothing.
 */
#include <jansson.h>
#include <stdio.h>

#include "read/perf_stat/line.h"

enum {
	LABEL_ROOM = 16
};

struct json_cursor {
	const char *at, *end;
	char *scratch;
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

static void take_label(struct json_cursor *cursor, struct slice key, struct slice value,
		       struct line *line)
{
	for (enum scope_kind kind = SCOPE_CPU; kind <= SCOPE_THREAD; kind++) {
		if (!slice_is(key, scope_kind_name(kind)) || line->scope_kind || !value.length)
			continue;
		line->scope_kind = kind;
		line->scope = value;
		if (kind != SCOPE_CPU || !is_digit(value.text[0]) || value.length > 8)
			continue;
		line->scope.text = cursor->scratch;
		line->scope.length = (size_t)snprintf(cursor->scratch, LABEL_ROOM, "CPU%.*s",
						      (int)value.length, value.text);
		cursor->scratch += line->scope.length;
	}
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
	if (slice_is(key, "metric-value")) {
		line->figure_label = value;
	} else if (slice_is(key, "metric-unit")) {
		line_take_figure(line, line->figure_label, value);
	} else if (slice_is(key, "metricgroup")) {
		line->group = next_word(&value);
		value = slice_trim(value);
		if (slice_skip(&value, "(") && value.length)
			line->group_pmu = (struct slice){ value.text, value.length - 1 };
	} else if (slice_is(key, "event"))
		line->event = value;
	else if (slice_is(key, "unit"))
		line->unit = value;
	else if (slice_is(key, "cgroup"))
		line->cgroup = value;
	else if (slice_is(key, "variance"))
		line_take_spread(line, value);
	else if (!slice_is(key, "event-runtime") && !slice_is(key, "aggregate-number"))
		take_label(cursor, key, value, line);
	else if (!number_parse_plain(value, &number) || number.value >= 1e19)
		return !value.length;
	else if (slice_is(key, "event-runtime"))
		line->run_ns = (uint64_t)number.value;
	else if (number.value <= UINT16_MAX + 1)
		line->cpu_count = (unsigned)number.value;
	return true;
}

enum line_kind line_parse_json(struct slice text, char *scratch, struct line *line)
{
	struct json_cursor cursor = { text.text, slice_end(text), scratch };
	bool sound = true, has_count = memmem(text.text, text.length, "\"counter-value\"", 15);

	line_reset(line);
	if (!has_count && !memmem(text.text, text.length, "\"metric-unit\"", 13) &&
	    !memmem(text.text, text.length, "\"metricgroup\"", 13))
		return LINE_OTHER;
	cursor.at = memchr(text.text, '"', text.length);
	while (sound && cursor.at < cursor.end && *cursor.at != '}') {
		struct slice key, value;

		sound = *cursor.at == '"' && take_string(&cursor, &key);
		skip_any(&cursor, " \t:");
		sound = sound && take_token(&cursor, &value) &&
			take_member(&cursor, key, value, line);
		skip_any(&cursor, " \t,");
	}
	if (!has_count)
		return LINE_CONTINUATION;
	/* perf 6.12 leaves some lines unclosed, but never before their share. */
	sound = sound && (cursor.at < cursor.end || line->share >= 0);
	return sound && line->certain && line->event.length ? LINE_COUNT : LINE_DAMAGED;
}

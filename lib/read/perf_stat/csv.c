/*
 * perf stat -x. A line is [time] [label [cpus]] count, unit, event [cgroup] [spread] run time,
 * share and a metric; perf before 4.1 has no run time or share, and before 3.14 no unit. Since perf
 * quotes nothing, the columns are found from both ends of the event's name.
 */
#include <math.h>

#include "read/perf_stat/line.h"

enum {
	FIELD_LIMIT = 48
};

struct csv_fields {
	struct slice at[FIELD_LIMIT + 4]; /* those just past the last are empty */
	size_t count;
	const char *separator;
	bool commas, broken;
};

static const char *find_separator(const char *at, const char *end, const char *separator)
{
	if (separator[1]) {
		const char *found = memmem(at, (size_t)(end - at), separator, strlen(separator));

		return found ? found : end;
	}
	while (at < end && *at != *separator)
		at++;
	return at;
}

static const char *closing_quote(const char *at, const char *end)
{
	for (at++; at < end; at++)
		if (*at == '"' && (++at == end || *at != '"'))
			return at - 1;
	return NULL;
}

/* A doubled quote stays doubled here, and a quoted field is known by the quote before it. */
static void split(struct slice text, struct csv_fields *fields)
{
	const char *at = text.text, *end = slice_end(text);
	size_t gap = strlen(fields->separator);

	for (fields->count = 0; at <= end && fields->count < FIELD_LIMIT; at += gap) {
		const char *start, *quote;

		while (at < end && *at == ' ' && (*fields->separator != ' ' || !fields->count))
			at++;
		start = at;
		quote = at < end && *at == '"' ? closing_quote(at, end) : NULL;
		if (quote)
			at = quote;
		else if (end - at > 5 && *at == '<' && !memcmp(at, "<not ", 5))
			at += 5;
		at = find_separator(at, end, fields->separator);
		fields->at[fields->count++] = slice_trim(quote ? slice_between(start + 1, quote)
							       : slice_between(start, at));
		if (at == end)
			break;
	}
	for (size_t i = 0; i < 4; i++)
		fields->at[fields->count + i] = (struct slice){ end, 0 };
}

static struct slice join(const struct csv_fields *fields, size_t first, size_t last)
{
	return slice_between(fields->at[first].text, slice_end(fields->at[last]));
}

static bool is_whole(struct slice field)
{
	for (size_t i = 0; i < field.length; i++)
		if (!is_digit(field.text[i]))
			return false;
	return field.length;
}

static bool is_figure(struct slice field)
{
	if (!is_digit(slice_first(field)))
		return field.length > 5 && field.text[0] == '<' && slice_last(field) == '>';
	for (size_t i = 1; i < field.length; i++)
		if (!is_digit(field.text[i]) && field.text[i] != '.')
			return number_length(field) == field.length;
	return true;
}

static bool is_percent(struct slice field)
{
	return slice_last(field) == '%' && is_digit(field.text[0]);
}

/* The field after the count: the first that follows a figure and is neither one nor a label. */
static size_t find_unit(const struct csv_fields *fields)
{
	bool after_figure = false;

	for (size_t i = 0; i < fields->count; i++) {
		bool figure = is_figure(fields->at[i]);

		if (!figure && after_figure &&
		    !(i == 1 && is_figure(fields->at[2]) && label_kind(fields->at[1])))
			return i;
		after_figure = figure;
	}
	return 0;
}

/* "100,00" cut in two, and not a share of 100 before a two-digit metric and its unit. */
static bool is_broken_share(const struct csv_fields *fields, size_t at)
{
	const struct slice *field = &fields->at[at];
	const char next = slice_first(field[2]);

	return fields->commas && is_whole(field[0]) && is_whole(field[1]) && field[1].length == 2 &&
	       (!next || is_digit(next) || next == '-');
}

/* The fields of a spread at `at`: 0, 1, or 2 where a decimal comma broke it. */
static size_t take_spread(struct csv_fields *fields, size_t at, struct line *line)
{
	const struct slice *field = &fields->at[at];
	size_t count = is_percent(field[0]);

	if (slice_is(field[0], "nan%") || slice_is(field[0], "-nan%"))
		return 1;
	if (fields->commas && is_whole(field[0]) && field[0].length <= 3 && field[1].length == 3 &&
	    is_percent(field[1]) && is_digit(field[1].text[1]))
		count = 2;
	if (!count || !line_take_spread(line, join(fields, at, at + count - 1)))
		return 0;
	fields->broken |= count == 2;
	return count;
}

static bool take_times(struct csv_fields *fields, size_t at, struct line *line)
{
	struct number run;
	bool broken;

	if (at + 1 >= fields->count || !number_parse(fields->at[at], &run) || run.value >= 1e19)
		return false;
	/* Where the run time is no number, the share and the metric would pass for these two. */
	if (run.has_fraction && run.value > 0 && run.value <= 100)
		return false;
	broken = is_broken_share(fields, at + 1);
	if (!line_take_share(line, join(fields, at + 1, at + 1 + broken)))
		return false;
	fields->broken |= broken;
	line->run_ns = run.rounded ? TIME_UNKNOWN : (uint64_t)run.value;
	line->certain = true;
	if (isnan(line->spread) && is_percent(fields->at[at + 2 + broken]))
		line_take_spread(line, fields->at[at + 2 + broken]);
	else if (!fields->broken && !is_digit(*fields->at[at + 3].text))
		line_take_figure(line, fields->at[at + 2], fields->at[at + 3]);
	return true;
}

/* Gives the field at which the event's name and cgroup have ended. */
static size_t take_tail(struct csv_fields *fields, size_t event, struct line *line)
{
	size_t end = fields->count;

	for (size_t i = event + 1; i < fields->count; i++) {
		size_t spread = take_spread(fields, i, line);

		if (take_times(fields, i + spread, line) || spread)
			return i;
	}
	while (end > event + 1 && !fields->at[end - 1].length)
		end--;
	return end;
}

/* Formulas write '@' for '/'. */
static bool has_open_slash(struct slice name)
{
	bool open = false;

	for (size_t i = 0; i < name.length; i++)
		open ^= name.text[i] == '/' || name.text[i] == '@';
	return open;
}

static bool take_event(const struct csv_fields *fields, size_t first, size_t end, struct line *line)
{
	bool separator_in_names = !fields->separator[1] && strchr(":-_./=", fields->separator[0]);
	size_t last = first;

	while (last + 1 < end && (separator_in_names || has_open_slash(join(fields, first, last)) ||
				  slice_first(fields->at[last + 1]) == '['))
		last++;
	line->event = join(fields, first, last);
	/* Where the count is no number, the field before it passes for one, and the names shift. */
	if ((first + 1 < end && is_usual_unit(fields->at[first])) ||
	    (last > first && has_open_slash(line->event)) ||
	    (last + 2 < end && !fields->at[last + 1].length))
		return false;
	for (size_t i = last + 2; i + 1 < end; i++)
		if (!fields->at[i].length)
			return false;
	if (last + 1 < end)
		line->cgroup = join(fields, last + 1, end - 1);
	return is_event_name(fields->at[first]) && (line->certain || end - last <= 2);
}

/* A spreadsheet turns a time of 1.000000000 into 1, which could also begin a count. */
static bool starts_with_time(const struct csv_fields *fields, const struct csv_dialect *dialect,
			     size_t unit, const struct line *line)
{
	struct number count;

	if (unit < 2 || !is_figure(fields->at[0]))
		return false;
	if (!fields->commas || unit > 2 || !is_whole(fields->at[0]) || !is_whole(fields->at[1]))
		return !(fields->commas && number_parse(join(fields, 0, unit - 1), &count) &&
			 is_whole(fields->at[0]) && !dialect->has_intervals);
	if (fields->broken || !line->certain)
		return false;
	return dialect->has_intervals || fields->at[1].length != 3;
}

static bool take_head(const struct csv_fields *fields, const struct csv_dialect *dialect,
		      size_t unit, struct line *line)
{
	size_t at = 0, figure;

	if (starts_with_time(fields, dialect, unit, line)) {
		if (!number_parse_seconds(fields->at[at++], &line->time_ns))
			return false;
	} else if (slice_is(fields->at[0], "summary")) {
		line->summary = true;
		at++;
	}
	for (figure = at; !is_figure(fields->at[figure]); figure++)
		continue;
	if (figure > at) {
		line->scope = join(fields, at, figure - 1);
		line->scope_kind = label_kind(line->scope);
		if (!line->scope_kind)
			return false;
	}
	if (label_has_cpu_count(line->scope_kind) && figure + 1 < unit &&
	    !line_take_cpu_count(line, fields->at[figure++]))
		return false;
	return (figure + 1 == unit || fields->commas) &&
	       line_take_value(line, join(fields, figure, unit - 1));
}

/* A line with a name and a share where perf has them, although something else is amiss. */
static bool looks_damaged(const struct csv_fields *fields, struct line *line)
{
	for (size_t i = 3; i + 1 < fields->count; i++)
		if (is_event_name(fields->at[i - 1]) &&
		    (fields->at[i + 1].length > 3 || is_broken_share(fields, i + 1)) &&
		    line_take_share(line, fields->at[i + 1]))
			return true;
	return false;
}

static enum line_kind parse_with(struct slice text, const char *separator,
				 struct csv_dialect *dialect, struct line *line)
{
	struct csv_fields fields;
	size_t unit, event, end;

	fields.separator = separator;
	fields.commas = separator[0] == ',' && !separator[1];
	fields.broken = false;
	split(text, &fields);
	line_reset(line);
	unit = find_unit(&fields);
	if (unit) {
		event = unit + (!fields.at[unit].length || (is_event_name(fields.at[unit + 1]) &&
							    !has_open_slash(fields.at[unit]) &&
							    !is_figure(fields.at[unit + 1])));

		if (event > unit)
			line->unit = fields.at[unit];
		end = take_tail(&fields, event, line);
		/* Where the count is no number, a time and a label pass for a count and its unit.
		 */
		if (!(line->unit.length && label_kind(line->unit)) &&
		    take_event(&fields, event, end, line) &&
		    take_head(&fields, dialect, unit, line))
			return LINE_COUNT;
	}
	line_reset(line);
	return looks_damaged(&fields, line) ? LINE_DAMAGED : LINE_OTHER;
}

static enum line_kind try_separator(struct slice text, struct slice separator, bool usual,
				    struct csv_dialect *dialect, struct line *line)
{
	char copy[sizeof(dialect->separator)] = "";
	enum line_kind kind;

	if (separator.length >= sizeof(copy) ||
	    !memmem(text.text, text.length, separator.text, separator.length))
		return LINE_OTHER;
	memcpy(copy, separator.text, separator.length);
	kind = parse_with(text, copy, dialect, line);
	if (kind != LINE_COUNT || !line->certain)
		return usual ? kind : LINE_OTHER;
	memcpy(dialect->separator, copy, sizeof(copy));
	return kind;
}

/* What stands between a run time and a share such as "100.00" is the separator. */
static enum line_kind find_dialect(struct slice text, struct csv_dialect *dialect,
				   struct line *line)
{
	const char *end = slice_end(text);
	enum line_kind best = LINE_OTHER;
	struct line doubtful;
	int attempts = 8;

	for (const char *usual = ",;\t|"; *usual; usual++) {
		enum line_kind kind = try_separator(text, (struct slice){ usual, 1 },
						    *usual != '\t', dialect, line);

		if (kind == LINE_COUNT && line->certain)
			return kind;
		if (kind != LINE_OTHER && best != LINE_COUNT) {
			best = kind;
			doubtful = *line;
		}
	}
	for (const char *mark = text.text + 1; mark + 2 < end && attempts; mark++) {
		const char *share = mark, *gap;

		if ((*mark != '.' && *mark != ',') || !is_digit(mark[1]) || !is_digit(mark[2]))
			continue;
		while (share > text.text && is_digit(share[-1]))
			share--;
		for (gap = share; gap > text.text && !is_digit(gap[-1]); gap--)
			continue;
		if (share == mark || gap == text.text || is_digit(mark[3]) ||
		    slice_is(slice_between(gap, share), "  "))
			continue;
		attempts--;
		if (try_separator(text, slice_between(gap, share), false, dialect, line) ==
		    LINE_COUNT)
			return LINE_COUNT;
	}
	if (best != LINE_OTHER)
		*line = doubtful;
	return best;
}

enum line_kind line_parse_csv(struct slice text, struct csv_dialect *dialect, struct line *line)
{
	enum line_kind kind = LINE_OTHER;

	if (dialect->separator[0])
		kind = parse_with(text, dialect->separator, dialect, line);
	if (kind != LINE_COUNT || !line->certain) {
		enum line_kind other = find_dialect(text, dialect, line);

		kind = other == LINE_OTHER && kind == LINE_DAMAGED ? kind : other;
	}
	if (kind == LINE_COUNT && line->certain)
		dialect->has_intervals = line->time_ns != TIME_UNKNOWN;
	return kind;
}

bool line_parse_csv_figure(struct slice text, const struct csv_dialect *dialect, struct line *line)
{
	struct csv_fields fields = { .separator = dialect->separator };
	size_t first = 0, last;

	line_reset(line);
	split(text, &fields);
	for (last = fields.count; last && !fields.at[last - 1].length;)
		last--;
	if (dialect->has_intervals && !number_parse_seconds(fields.at[first++], &line->time_ns))
		return false;
	line->scope_kind = label_kind(fields.at[first]);
	if (line->scope_kind)
		line->scope = fields.at[first];
	first += !!line->scope_kind + label_has_cpu_count(line->scope_kind);
	if (last < first + 2 || fields.at[first].length)
		return false;
	if (line_take_group(line, fields.at[last - 1]))
		return true;
	/* A row that has lost its count has a share here, and no unit. */
	if (is_digit(*fields.at[last - 1].text))
		return false;
	line_take_figure(line, fields.at[last - 2], fields.at[last - 1]);
	return line->figure.step;
}

bool line_parse_same_csv(struct slice text, struct csv_dialect *dialect, struct line *line)
{
	/* A thread's label could take in a mail's quoting, or colours. */
	return parse_with(text, dialect->separator, dialect, line) == LINE_COUNT && line->certain &&
	       dialect->has_intervals == (line->time_ns != TIME_UNKNOWN) &&
	       (dialect->has_intervals || line->scope_kind != SCOPE_THREAD);
}

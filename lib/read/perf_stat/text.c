/*
 * perf stat's own layout: [time] [label [cpus]] count [unit] event [cgroup], then perhaps a metric
 * after '#', a spread and a share. Mail and editors change the spaces, so columns prove nothing.
 */
#include <math.h>

#include "read/perf_stat/line.h"

enum {
	WORD_LIMIT = 6,
	ALIGNED_WIDTH = 14, /* perf has always given its counts at least this many columns */
};

static struct slice take_number(struct slice *rest)
{
	struct slice text = slice_trim(*rest), number = { text.text, number_length(text) };

	if (slice_first(text) == '<') {
		const char *close = memchr(text.text, '>', text.length);

		number.length = close ? (size_t)(close + 1 - text.text) : 0;
	}
	*rest = slice_between(slice_end(number), slice_end(*rest));
	return number;
}

/* Takes "( +- 1.5% )", "(66.79%)", "[66.79%]" and "(scaled from 66.79%)" off the end. */
static struct slice take_trailers(struct slice text, struct line *line)
{
	for (;;) {
		const char *open;
		struct slice inside;

		text = slice_trim(text);
		if (slice_last(text) != ')' && slice_last(text) != ']')
			return text;
		open = slice_last_of(text, "([");
		if (!open)
			return text;
		inside = slice_trim(slice_between(open + 1, slice_end(text) - 1));
		if (slice_last(inside) != '%')
			return text;
		if (slice_skip(&inside, "+-")) {
			line_take_spread(line, inside);
		} else {
			skip_phrase(&inside, "scaled from");
			if (!line_take_share(line, inside)) {
				/* A metric's unit may be "(%)" or "(in %)". */
				line->bad_share = isnan(line->share) && inside.length > 1 &&
						  !slice_last_of(inside, " \t");
				return text;
			}
		}
		line->certain = true;
		text = slice_between(text.text, open);
	}
}

/* Takes what follows '#' off the end, and a group's name before it. Gives whether there is one. */
static bool take_comment(struct slice *text, struct line *line)
{
	const char *hash = text->text, *end = slice_end(*text), *sign;
	struct slice comment, figure;
	struct number number;

	while (hash < end && (*hash != '#' || (hash > text->text && !is_blank(hash[-1]))))
		hash++;
	if (hash == end)
		return false;
	comment = slice_trim(slice_between(hash + 1, end));
	sign = comment.text;
	slice_skip(&comment, "-");
	figure = take_number(&comment);
	if (number_parse_plain(figure, &number) && number.mark) {
		line->mark = number.mark;
		line->certain = true;
		line_take_figure(line, slice_between(sign, slice_end(figure)), comment);
	}
	*text = slice_trim(slice_between(text->text, hash));
	for (struct slice rest = *text; rest.length; next_word(&rest))
		if (line_take_group(line, rest)) {
			*text = slice_between(text->text, slice_trim(rest).text);
			break;
		}
	return true;
}

static bool count_may_follow(struct slice rest)
{
	const char next = slice_first(slice_trim(rest));

	return !next || is_digit(next) || next == '<';
}

/* Gives whether it has a number of CPUs. A thread's name may hold spaces, or start with a digit. */
static bool take_label(struct slice *rest, struct line *line)
{
	struct slice after = slice_trim(*rest), label = after, cpus;

	for (int words = 0; words < WORD_LIMIT && after.length && !line->scope_kind; words++) {
		label = slice_between(label.text, slice_end(next_word(&after)));
		if (count_may_follow(after) && (!words || after.length || !is_digit(label.text[0])))
			line->scope_kind = label_kind(label);
	}
	if (!line->scope_kind)
		return false;
	line->scope = label;
	*rest = after;
	cpus = next_word(&after);
	if (!label_has_cpu_count(line->scope_kind) || !count_may_follow(after) ||
	    !line_take_cpu_count(line, cpus))
		return false;
	*rest = after;
	return true;
}

static bool is_enclosed(struct slice word, const char *brackets)
{
	return word.length > 2 && word.text[0] == brackets[0] && slice_last(word) == brackets[1];
}

/* [unit] event [(unit)] [[pmu]] [cgroup] */
static bool take_names(struct slice rest, struct known_events *known, struct line *line)
{
	bool hugs_count = rest.length > 1 && !is_blank(rest.text[1]);
	struct slice first = next_word(&rest), after = rest, second = next_word(&after);

	/* Two numbers in a row are no layout of perf's. */
	if (!is_event_name(first) && is_digit(slice_first(first)))
		return false;
	if (second.length && !is_enclosed(second, "()") && !is_enclosed(second, "[]") &&
	    (is_usual_unit(first) || (!is_known_event(known, first) && !slice_last_of(first, "/") &&
				      (is_known_event(known, second) ||
				       (hugs_count && second.text - slice_end(first) < 8))))) {
		line->unit = first;
		first = second;
		rest = after;
		second = next_word(&after);
	}
	line->event = first;
	/* Linux 2.6 printed a raw event as "raw 0x1a8". */
	if (is_enclosed(second, "[]") ||
	    (slice_is(first, "raw") && second.length > 2 && !memcmp(second.text, "0x", 2)))
		line->event = slice_between(first.text, slice_end(second));
	else if (is_enclosed(second, "()"))
		line->unit = (struct slice){ second.text + 1, second.length - 2 };
	else
		after = rest;
	line->cgroup = next_word(&after);
	return is_event_name(first) && !slice_trim(after).length;
}

enum line_kind line_parse_text(struct slice text, struct known_events *known, struct line *line)
{
	const char *start = text.text;
	struct slice rest, after_time, value;
	bool has_comment, has_cpu_count;

	line_reset(line);
	rest = take_trailers(text, line);
	has_comment = take_comment(&rest, line);
	after_time = rest;
	if (number_parse_time(next_word(&after_time), &line->time_ns)) {
		rest = after_time;
		start = rest.text;
	}
	has_cpu_count = take_label(&rest, line);
	if (!slice_trim(rest).length && has_comment)
		return line->bad_share ? LINE_DAMAGED : LINE_CONTINUATION;
	if (!slice_trim(rest).length)
		return line->certain ? LINE_CONTINUATION : LINE_OTHER;
	value = take_number(&rest);
	if (!value.length)
		return LINE_OTHER;
	if (!is_blank(slice_first(rest)) || !line_take_value(line, value) ||
	    !take_names(rest, known, line))
		return line->certain ? LINE_DAMAGED : LINE_OTHER;
	/* Where the count is damaged or gone, the number of CPUs would pass for it. */
	if (line->bad_share || (label_has_cpu_count(line->scope_kind) && !has_cpu_count))
		return line->certain || is_known_event(known, line->event) ? LINE_DAMAGED
									   : LINE_OTHER;
	line->certain |= line->status != STATUS_COUNTED;
	line->padded = slice_end(value) - start >= ALIGNED_WIDTH && value.text - start > 1;
	return LINE_COUNT;
}

static enum line_kind take_title(struct slice rest, struct line *line)
{
	const char *close, *open;
	struct slice runs;
	struct number count;

	rest = slice_trim(rest);
	open = memchr(rest.text, '\'', rest.length);
	close = slice_last_of(rest, "'");
	line->repeats = 1;
	line->event = rest;
	if (open && close > open)
		line->event = open == rest.text ? slice_between(open + 1, close)
						: slice_between(rest.text, close + 1);
	open = slice_last_of(rest, "(");
	if (!open || (close && open < close))
		return LINE_TITLE;
	rest = slice_between(open + 1, slice_end(rest));
	runs = take_number(&rest);
	if (skip_phrase(&rest, " runs)") && number_parse(runs, &count) && count.value >= 1 &&
	    count.value < 1e9)
		line->repeats = (unsigned)count.value;
	return LINE_TITLE;
}

static enum line_kind take_seconds(struct slice rest, struct line *line)
{
	struct slice figure = take_number(&rest);
	struct number number, error;

	if (!number_parse_plain(figure, &number) || !number_parse_seconds(figure, &line->time_ns))
		return LINE_OTHER;
	line->mark = number.mark;
	take_trailers(rest, line);
	if (skip_phrase(&rest, " +-") && number_parse_plain(take_number(&rest), &error) &&
	    number.value > 0)
		line->spread = 100 * error.value / number.value;
	if (!skip_phrase(&rest, " seconds "))
		return LINE_OTHER;
	if (skip_phrase(&rest, "time elapsed"))
		return LINE_ELAPSED;
	rest = slice_trim(rest);
	return slice_is(rest, "user")  ? LINE_USER
	       : slice_is(rest, "sys") ? LINE_SYSTEM
				       : LINE_OTHER;
}

enum line_kind line_parse_frame(struct slice text, struct line *line)
{
	struct slice rest = text;

	line_reset(line);
	slice_skip(&rest, "\"");
	if (skip_phrase(&rest, " # started on "))
		return LINE_STARTED;
	/* The program's last line may lack its line break. */
	for (size_t i = 0; i < text.length; i++) {
		rest = slice_between(text.text + i, slice_end(text));
		if (text.text[i] != 'P' || !skip_phrase(&rest, "Performance counter stats for"))
			continue;
		line->margin = (struct slice){ text.text, i };
		return take_title(rest, line);
	}
	return take_seconds(text, line);
}

/*
 * perf stat's own layout: [time] [label [cpus]] count [unit] event [cgroup], then perhaps a metric
 * after '#', a spread and a share. Mail and editors change the spaces, so columns prove nothing.
 */
#include <math.h>

#include "base/text.h"
#include "read/perf_stat/line.h"

enum {
	WORD_LIMIT = 6,
	ALIGNED_WIDTH = 14, /* perf has always given its counts at least this many columns */
};

static struct slice skip_blanks(struct slice text)
{
	while (text.length && is_blank(text.text[0]))
		text = (struct slice){ text.text + 1, text.length - 1 };
	return text;
}

struct slice next_word(struct slice *rest)
{
	struct slice word = skip_blanks(*rest);
	size_t length = 0;

	while (length < word.length && !is_blank(word.text[length]))
		length++;
	*rest = slice_between(word.text + length, slice_end(word));
	return (struct slice){ word.text, length };
}

bool skip_phrase(struct slice *text, const char *phrase)
{
	struct slice rest = *text;

	for (; *phrase; phrase++) {
		if (*phrase == ' ')
			rest = skip_blanks(rest);
		else if (!slice_skip(&rest, (char[]){ *phrase, '\0' }))
			return false;
	}
	*text = rest;
	return true;
}

static struct slice take_number(struct slice *rest)
{
	struct slice text = skip_blanks(*rest), number = { text.text, number_length(text) };

	if (text.length && text.text[0] == '<') {
		const char *close = memchr(text.text, '>', text.length);

		number.length = close ? (size_t)(close + 1 - text.text) : 0;
	}
	*rest = slice_between(slice_end(number), slice_end(text));
	return number;
}

static const char *last_of(struct slice text, const char *bytes)
{
	for (const char *at = slice_end(text); at-- > text.text;)
		if (strchr(bytes, *at))
			return at;
	return NULL;
}

/* Takes "( +- 1.5% )", "(66.79%)", "[66.79%]" and "(scaled from 66.79%)" off the end. */
static struct slice take_trailers(struct slice text, struct line *line)
{
	for (;;) {
		const char *open;
		struct slice inside;

		text = slice_trim(text);
		open = text.length && strchr(")]", *(slice_end(text) - 1)) ? last_of(text, "([")
									   : NULL;
		if (!open)
			return text;
		inside = slice_trim(slice_between(open + 1, slice_end(text) - 1));
		if (!inside.length || *(slice_end(inside) - 1) != '%')
			return text;
		if (slice_skip(&inside, "+-")) {
			line_take_spread(line, inside);
		} else {
			skip_phrase(&inside, "scaled from");
			if (!line_take_share(line, inside)) {
				/* A metric's unit may be "(%)" or "(in %)". */
				line->bad_share = isnan(line->share) && inside.length > 1 &&
						  !last_of(inside, " \t");
				return text;
			}
		}
		line->certain = true;
		text = slice_between(text.text, open);
	}
}

static struct slice take_comment(struct slice text, struct line *line, bool *has_comment)
{
	for (size_t i = 0; i < text.length; i++) {
		struct slice comment = slice_between(text.text + i + 1, slice_end(text)), figure;
		const char *sign;
		struct number number;

		if (text.text[i] != '#' || (i && !is_blank(text.text[i - 1])))
			continue;
		comment = skip_blanks(comment);
		sign = comment.text;
		slice_skip(&comment, "-");
		figure = take_number(&comment);
		if (number_parse_plain(figure, &number) && number.mark) {
			line->mark = number.mark;
			line->certain = true;
			line_take_figure(line, slice_between(sign, slice_end(figure)), comment);
		}
		*has_comment = true;
		return slice_trim((struct slice){ text.text, i });
	}
	return text;
}

/* Takes "TopdownL1" or "TopdownL1 (cpu_core)" off the end. */
static struct slice take_group(struct slice text, struct line *line)
{
	for (struct slice rest = text, word; (word = next_word(&rest)).length;) {
		struct slice pmu = slice_trim(rest);

		if (!is_metric_group(word) || (pmu.length && !slice_skip(&pmu, "(")))
			continue;
		line->group = word;
		line->group_pmu = (struct slice){ pmu.text, pmu.length - (pmu.length > 0) };
		return slice_between(text.text, word.text);
	}
	return text;
}

static void take_time(struct slice *rest, struct line *line)
{
	struct slice after = *rest, word = next_word(&after);

	if (word.length > 10 && word.text[word.length - 10] == '.' &&
	    !last_of((struct slice){ slice_end(word) - 9, 9 }, ".,") &&
	    number_parse_seconds(word, &line->time_ns))
		*rest = after;
}

/* Gives whether it has a number of CPUs. A thread's name may hold spaces, or start with a digit. */
static bool take_label(struct slice *rest, struct line *line)
{
	struct slice after = skip_blanks(*rest), label = after;

	for (int words = 0; words < WORD_LIMIT && after.length; words++) {
		struct slice word = next_word(&after), next = skip_blanks(after);
		enum scope_kind kind;

		label = slice_between(label.text, slice_end(word));
		kind = label_kind(label);
		if (!kind || (next.length && !is_digit(next.text[0]) && next.text[0] != '<') ||
		    (words && !next.length && is_digit(label.text[0])))
			continue;
		line->scope = label;
		line->scope_kind = kind;
		*rest = after;
		word = next_word(&after);
		next = skip_blanks(after);
		if (!label_has_cpu_count(kind) || word.length > 5 ||
		    number_length(word) != word.length ||
		    (next.length && !is_digit(next.text[0]) && next.text[0] != '<'))
			return false;
		for (size_t i = 0; i < word.length; i++)
			line->cpu_count = line->cpu_count * 10 + (unsigned)(word.text[i] - '0');
		*rest = after;
		return true;
	}
	return false;
}

static bool is_enclosed(struct slice word, const char *brackets)
{
	return word.length > 2 && word.text[0] == brackets[0] &&
	       *(slice_end(word) - 1) == brackets[1];
}

/* [unit] event [(unit)] [[pmu]] [cgroup] */
static bool take_names(struct slice rest, event_test *is_event, void *context, struct line *line)
{
	bool hugs_count = rest.length > 1 && !is_blank(rest.text[1]);
	struct slice first = next_word(&rest), after = rest, second = next_word(&after);

	/* Two numbers in a row are no layout of perf's. */
	if (!is_event_name(first) && !is_usual_unit(first) && first.length &&
	    is_digit(first.text[0]))
		return false;
	if (second.length && !is_enclosed(second, "()") && !is_enclosed(second, "[]") &&
	    (is_usual_unit(first) ||
	     (!is_event(context, first) && !memchr(first.text, '/', first.length) &&
	      (is_event(context, second) || (hugs_count && second.text - slice_end(first) < 8))))) {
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
	return is_event_name(first) && !skip_blanks(after).length;
}

enum line_kind line_parse_text(struct slice text, event_test *is_event, void *context,
			       struct line *line)
{
	struct slice rest, value;
	bool has_comment = false, has_cpu_count;
	const char *start;

	line_reset(line);
	rest = take_comment(take_trailers(text, line), line, &has_comment);
	rest = has_comment ? take_group(rest, line) : rest;
	take_time(&rest, line);
	start = line->time_ns == TIME_UNKNOWN ? text.text : rest.text;
	has_cpu_count = take_label(&rest, line);
	if (!skip_blanks(rest).length && has_comment && line->bad_share)
		return LINE_DAMAGED;
	if (!skip_blanks(rest).length)
		return has_comment || line->certain ? LINE_CONTINUATION : LINE_OTHER;
	value = take_number(&rest);
	if (!value.length || !rest.length || !is_blank(rest.text[0]))
		return value.length && line->certain ? LINE_DAMAGED : LINE_OTHER;
	if (!line_take_value(line, value) || !take_names(rest, is_event, context, line))
		return line->certain ? LINE_DAMAGED : LINE_OTHER;
	/* Where the count is damaged or gone, the number of CPUs would pass for it. */
	if (line->bad_share || (label_has_cpu_count(line->scope_kind) && !has_cpu_count))
		return line->certain || is_event(context, line->event) ? LINE_DAMAGED : LINE_OTHER;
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
	close = last_of(rest, "'");
	line->repeats = 1;
	line->event = rest;
	if (open && close > open)
		line->event = open == rest.text ? slice_between(open + 1, close)
						: slice_between(rest.text, close + 1);
	open = last_of(rest, "(");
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

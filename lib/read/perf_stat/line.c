#include "read/perf_stat/line.h"

#include <math.h>

#include "base/text.h"

void line_reset(struct line *line)
{
	static const struct line blank = {
		.time_ns = TIME_UNKNOWN, .run_ns = TIME_UNKNOWN, .share = NAN, .spread = NAN
	};

	*line = blank;
}

bool line_take_value(struct line *line, struct slice text)
{
	line->value_text = text;
	line->status = STATUS_COUNTED;
	if (slice_first(text) != '<')
		return number_parse(text, &line->value);
	if (!slice_skip(&text, "<not"))
		return false;
	text = slice_trim(text);
	line->value = (struct number){ 0 };
	line->status = slice_is(text, "counted>") ? STATUS_NOT_COUNTED : STATUS_NOT_SUPPORTED;
	return line->status == STATUS_NOT_COUNTED || slice_is(text, "supported>");
}

static bool take_percent(struct line *line, struct slice text, double *out)
{
	struct number number;

	text.length -= slice_last(text) == '%';
	if (!number_parse_plain(slice_trim(text), &number))
		return false;
	*out = number.value;
	if (number.mark)
		line->mark = number.mark;
	return true;
}

bool line_take_share(struct line *line, struct slice percent)
{
	double value;

	/* Counters that are read one by one can run a little longer than they were enabled. */
	if (!take_percent(line, percent, &value) || value > 110)
		return false;
	line->share = value < 100 ? value / 100 : 1;
	return true;
}

bool line_take_spread(struct line *line, struct slice percent)
{
	return take_percent(line, percent, &line->spread);
}

bool line_take_cpu_count(struct line *line, struct slice text)
{
	struct number cpus;

	if (!number_parse(text, &cpus) || cpus.value > CPU_LIMIT)
		return false;
	line->cpu_count = (unsigned)cpus.value;
	return true;
}

/* '#' stands for a number, which is -1 where the kernel gave perf none. */
static bool matches(struct slice label, const char *pattern)
{
	const char *at = label.text, *end = slice_end(label);

	for (; *pattern; pattern++) {
		at += *pattern == '#' && end - at > 1 && at[0] == '-' && at[1] == '1' &&
		      at - label.text > 3;
		if (at == end || (*pattern == '#' ? !is_digit(*at) : ascii_lower(*at) != *pattern))
			return false;
		at++;
		while (*pattern == '#' && at < end && is_digit(*at))
			at++;
	}
	return at == end;
}

enum scope_kind label_kind(struct slice label)
{
	static const struct {
		const char *pattern;
		enum scope_kind kind;
	} forms[] = {
		{ "cpu#", SCOPE_CPU },		 { "s#-d#-c#", SCOPE_CORE },
		{ "s#-c#", SCOPE_CORE },	 { "s#-d#", SCOPE_DIE },
		{ "s#", SCOPE_SOCKET },		 { "n#", SCOPE_NODE },
		{ "s#-d#-cls#", SCOPE_CLUSTER }, { "s#-d#-l#-id#", SCOPE_CACHE },
	};
	const char initial = ascii_lower(slice_first(label));
	size_t stem = label.length;

	while (stem && is_digit(label.text[stem - 1]))
		stem--;
	if (!stem || stem == label.length)
		return SCOPE_TOTAL;
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (initial == forms[i].pattern[0] && matches(label, forms[i].pattern))
			return forms[i].kind;
	return label.text[stem - 1] == '-' && stem > 1 && number_length(label) != label.length
		       ? SCOPE_THREAD
		       : SCOPE_TOTAL;
}

bool label_has_cpu_count(enum scope_kind kind)
{
	return kind != SCOPE_TOTAL && kind != SCOPE_CPU && kind != SCOPE_THREAD;
}

bool is_event_name(struct slice name)
{
	for (size_t i = 0; i < name.length; i++)
		if ((ascii_lower(name.text[i]) >= 'a' && ascii_lower(name.text[i]) <= 'z') ||
		    name.text[i] & 0x80)
			return true;
	return false;
}

bool is_usual_unit(struct slice word)
{
	return slice_in_list(word, "msec;ns;us;ms;Joules;Watts;mWatts;Bytes;KB;MB;KiB;MiB;GiB;C");
}

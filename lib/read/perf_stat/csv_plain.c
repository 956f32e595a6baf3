/*
 * Nearly every line of a long file is -x output just as perf wrote it. This reads such a line in
 * one pass, and leaves any other to csv.c.
 */

#include "read/perf_stat/line.h"

enum {
	EXACT_DIGITS = 15
};

/* Each step moves `at` past a field and its separator. The line's NUL stops them all. */
struct cursor {
	const char *at;
	char separator;
};

static inline size_t take_digits(struct cursor *cursor, uint64_t *value)
{
	const char *start = cursor->at, *at = start;
	uint64_t sum = *value;

	for (; is_digit(*at); at++)
		sum = sum * 10 + (uint64_t)(*at - '0');
	*value = sum;
	cursor->at = at;
	return (size_t)(at - start);
}

static inline bool take_byte(struct cursor *cursor, char byte)
{
	bool found = *cursor->at == byte;

	cursor->at += found;
	return found;
}

static inline bool take_whole(struct cursor *cursor, uint64_t *value)
{
	*value = 0;
	return take_digits(cursor, value) - 1 < EXACT_DIGITS &&
	       take_byte(cursor, cursor->separator);
}

static inline bool take_name(struct cursor *cursor, struct slice *name)
{
	const char *start = cursor->at, *end = strchr(start, cursor->separator);

	if (!end || is_digit(*start) || *start == '"' || is_blank(*start) || is_blank(end[-1]))
		return false;
	*name = slice_between(start, end);
	cursor->at = end + 1;
	return true;
}

static inline bool take_time(struct cursor *cursor, uint64_t *time_ns)
{
	while (take_byte(cursor, ' '))
		continue;
	*time_ns = 0;
	return take_digits(cursor, time_ns) - 1 < 10 && take_byte(cursor, '.') &&
	       take_digits(cursor, time_ns) == 9 && take_byte(cursor, cursor->separator);
}

static inline bool take_label(struct cursor *cursor, struct line *line)
{
	uint64_t cpus = 0;

	if (!take_name(cursor, &line->scope))
		return false;
	line->scope_kind = label_kind(line->scope);
	if (label_has_cpu_count(line->scope_kind) &&
	    (!take_whole(cursor, &cpus) || cpus > UINT16_MAX))
		return false;
	line->cpu_count = (unsigned)cpus;
	return line->scope_kind;
}

static inline bool take_count(struct cursor *cursor, struct number *number)
{
	uint64_t digits = 0;

	if (take_digits(cursor, &digits) - 1 >= EXACT_DIGITS - 2)
		return false;
	number->has_fraction = take_byte(cursor, '.');
	if (number->has_fraction && take_digits(cursor, &digits) != 2)
		return false;
	number->value = (double)(int64_t)digits;
	if (number->has_fraction)
		number->value /= 100;
	return take_byte(cursor, cursor->separator);
}

static inline bool take_share(struct cursor *cursor, double *share)
{
	uint64_t digits = 0;

	if (take_digits(cursor, &digits) - 1 >= 3 || !take_byte(cursor, '.') ||
	    take_digits(cursor, &digits) != 2 || digits > 10000)
		return false;
	*share = digits == 10000 ? 1 : (double)(int64_t)digits / 100 / 100;
	return take_byte(cursor, cursor->separator);
}

bool line_parse_plain_csv(const char *text, const struct csv_dialect *dialect, struct line *line)
{
	const char separator = dialect->separator[0];
	struct cursor cursor = { text, separator };
	const char *gap;

	if (!dialect->has_intervals || dialect->separator[1] ||
	    (separator != ',' && separator != ';' && separator != '|' && separator != '\t'))
		return false;
	line_reset(line);
	line->mark = '.';
	line->certain = true;
	if (!(take_time(&cursor, &line->time_ns) &&
	      (is_digit(*cursor.at) || take_label(&cursor, line)) &&
	      take_count(&cursor, &line->value) &&
	      (take_byte(&cursor, cursor.separator) || take_name(&cursor, &line->unit)) &&
	      take_name(&cursor, &line->event) && line->event.length &&
	      take_whole(&cursor, &line->run_ns) && take_share(&cursor, &line->share)))
		return false;
	gap = *cursor.at == separator ? NULL : strchr(cursor.at, separator);
	if (gap)
		line_take_figure(line, slice_between(cursor.at, gap),
				 slice_between(gap + 1, strchrnul(gap + 1, separator)));
	return true;
}

#include "read/perf_stat/number.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

enum {
	NUMBER_LIMIT = 60,
	EXACT_DIGITS = 15, /* that a double always holds */
	PART_LIMIT = 12,
};

/* Runs of digits, and what stands between them: '.', ',' or ' ' for any other separator. */
struct parts {
	char digits[NUMBER_LIMIT + 16];
	size_t digit_count, count;
	size_t lengths[PART_LIMIT];
	char before[PART_LIMIT];
	int exponent;
	bool has_exponent;
};

static size_t separator_length(const char *at, const char *end, char *kind)
{
	/* No-break, narrow and thin spaces, a curly apostrophe, and Arabic's thousands sign. */
	static const char *const others[] = { "\u00a0", "\u202f", "\u2009", "\u2019",
					      "\u066c", "\xa0",	  "'",	    " " };

	*kind = *at;
	if (*at == '.' || *at == ',')
		return 1;
	*kind = ',';
	if (end - at > 1 && !memcmp(at, "\u066b", 2))
		return 2;
	*kind = ' ';
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		size_t length = strlen(others[i]);

		if ((size_t)(end - at) >= length && !memcmp(at, others[i], length))
			return length;
	}
	return 0;
}

static size_t digit_run(const char *at, const char *end)
{
	size_t length = 0;

	while (at + length < end && is_digit(at[length]))
		length++;
	return length;
}

static uint64_t value_of_digits(const char *at, const char *end)
{
	uint64_t value = 0;

	for (; at < end; at++)
		if (is_digit(*at))
			value = value * 10 + (uint64_t)(*at - '0');
	return value;
}

static size_t exponent_length(const char *at, const char *end)
{
	size_t sign, digits;

	if (end - at < 2 || ascii_lower(*at) != 'e')
		return 0;
	sign = at[1] == '+' || at[1] == '-';
	digits = digit_run(at + 1 + sign, end);
	return digits && digits <= 3 ? 1 + sign + digits : 0;
}

size_t number_length(struct slice text)
{
	const char *end = text.text + text.length, *at = text.text + digit_run(text.text, end);

	while (at > text.text && at < end) {
		char kind;
		size_t gap = separator_length(at, end, &kind), digits = digit_run(at + gap, end);

		/* A space also parts columns, so only a whole group may follow it. */
		if (!gap || !digits || (*at == ' ' && digits != 3))
			break;
		at += gap + digits;
	}
	return at == text.text ? 0 : (size_t)(at - text.text) + exponent_length(at, end);
}

static bool split(struct slice text, struct parts *parts)
{
	const char *at = text.text, *end = at + text.length;
	char kind = 0;

	if (text.length > NUMBER_LIMIT)
		return false;
	while (parts->count < PART_LIMIT) {
		size_t digits = digit_run(at, end), gap;

		if (!digits)
			return false;
		memcpy(parts->digits + parts->digit_count, at, digits);
		parts->digit_count += digits;
		parts->before[parts->count] = kind;
		parts->lengths[parts->count++] = digits;
		at += digits;
		if (at + exponent_length(at, end) == end) {
			parts->has_exponent = at != end;
			parts->exponent = (int)value_of_digits(at, end);
			if (at != end && at[1] == '-')
				parts->exponent *= -1;
			return true;
		}
		gap = separator_length(at, end, &kind);
		if (!gap)
			return false;
		at += gap;
	}
	return false;
}

/* Groups of three, India's twos before a three, or East Asia's fours. */
static bool is_grouped(const struct parts *parts, size_t count)
{
	size_t last = parts->lengths[count - 1];

	if (count == 1)
		return true;
	if (parts->digits[0] == '0' || parts->lengths[0] > last)
		return false;
	if (last != 3 && !(last == 4 && count > 2))
		return false;
	for (size_t i = 1; i < count; i++)
		if (parts->before[i] != parts->before[1] ||
		    (parts->lengths[i] != last && (last != 3 || parts->lengths[i] != 2)))
			return false;
	return true;
}

static bool parse_slowly(struct slice text, bool may_group, struct number *out)
{
	struct parts parts = { 0 };
	int decimals = 0;
	size_t last;
	char mark;

	if (!split(text, &parts))
		return false;
	last = parts.count - 1;
	*out = (struct number){ 0 };
	mark = parts.before[last];
	if (!last || (may_group && !parts.has_exponent && is_grouped(&parts, parts.count))) {
		if (last == 1 && mark != ' ')
			out->doubt = mark;
		else if (last && mark != ' ')
			out->mark = mark == '.' ? ',' : '.';
	} else if (mark != ' ' && (last == 1 || (may_group && parts.before[1] != mark &&
						 is_grouped(&parts, last)))) {
		out->mark = mark;
		out->has_fraction = !parts.has_exponent;
		decimals = (int)parts.lengths[last];
	} else {
		return false;
	}
	snprintf(parts.digits + parts.digit_count, sizeof(parts.digits) - parts.digit_count, "e%d",
		 parts.exponent - decimals);
	out->rounded = parts.exponent > decimals;
	return text_to_double(parts.digits, &out->value) && out->value < 1e30;
}

/* Digits with at most one mark, as perf writes nearly all of them: one division is exact. */
static inline bool parse(struct slice text, bool may_group, struct number *out)
{
	static const double powers[EXACT_DIGITS] = { 1,	  1e1, 1e2,  1e3,  1e4,	 1e5,  1e6, 1e7,
						     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14 };
	size_t mark = 0, decimals;
	uint64_t digits = 0;

	if (!text.length || !is_digit(text.text[0]))
		return false;
	if (text.length > EXACT_DIGITS)
		return parse_slowly(text, may_group, out);
	for (size_t i = 0; i < text.length; i++) {
		if (is_digit(text.text[i]))
			digits = digits * 10 + (uint64_t)(text.text[i] - '0');
		else if (!mark && (text.text[i] == '.' || text.text[i] == ','))
			mark = i;
		else
			return parse_slowly(text, may_group, out);
	}
	*out = (struct number){ .value = (double)(int64_t)digits };
	if (!mark)
		return true;
	decimals = text.length - mark - 1;
	if (!decimals || (may_group && decimals == 3 && mark <= 3 && text.text[0] != '0'))
		return parse_slowly(text, may_group, out);
	out->value /= powers[decimals];
	out->mark = text.text[mark];
	out->has_fraction = true;
	return true;
}

bool number_parse(struct slice text, struct number *out)
{
	return parse(text, true, out);
}

bool number_parse_plain(struct slice text, struct number *out)
{
	return parse(text, false, out);
}

bool number_parse_seconds(struct slice text, uint64_t *nanoseconds)
{
	const char *end = text.text + text.length;
	size_t whole = digit_run(text.text, end);
	struct number number;

	if (whole && whole < 11 && text.length == whole + 10 && text.text[whole] == '.' &&
	    digit_run(text.text + whole + 1, end) == 9) {
		*nanoseconds = value_of_digits(text.text, end);
		return true;
	}
	/* A spreadsheet with decimal commas takes "1.000285292" for billions, and groups it. */
	if (!number_parse_plain(text, &number)) {
		if (!number_parse(text, &number) || (!number.has_fraction && number.value < 1e9))
			return false;
		if (!number.has_fraction)
			number.value /= 1e9;
	}
	if (number.value >= 1e10)
		return false;
	*nanoseconds = (uint64_t)round(number.value * 1e9);
	return true;
}

bool number_parse_time(struct slice word, uint64_t *nanoseconds)
{
	return word.length > 10 && word.text[word.length - 10] == '.' &&
	       slice_last_of(word, ".,") == slice_end(word) - 10 &&
	       number_parse_seconds(word, nanoseconds);
}

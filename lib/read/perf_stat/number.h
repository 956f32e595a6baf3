/* Numbers as any locale or spreadsheet spells them. */
#pragma once

#include "read/lines.h"

struct number {
	double value;
	char mark; /* the decimal mark, '.' or ',', that the spelling proves; else 0 */

	/* The separator of "1,234", read here as 1234, though it could be a decimal mark; or 0. */
	char doubt;
	bool has_fraction;
	bool rounded; /* "1.23E+09" */
};

static inline bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

/* The length of the number at the start of `text`, whether or not it is well formed. */
size_t number_length(struct slice text);

/* The whole slice, with any digit grouping. */
bool number_parse(struct slice text, struct number *out);

/* The whole slice, where no digits are grouped: a share, or seconds. */
bool number_parse_plain(struct slice text, struct number *out);

/* Seconds with either decimal mark, exactly. */
bool number_parse_seconds(struct slice text, uint64_t *nanoseconds);

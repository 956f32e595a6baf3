/* Numbers as any locale or spreadsheet spells them. */
#pragma once

#include "read/perf_stat/slice.h"

struct number {
	double value;
	char mark; /* the decimal mark, '.' or ',', that the spelling proves; else 0 */

	/* The separator of "1,234", read here as 1234, though it could be a decimal mark; or 0. */
	char doubt;
	bool has_fraction;
	bool rounded; /* "1.23E+09" */
};

/* The length of the number at the start of `text`, whether or not it is well formed. */
size_t number_length(struct slice text);

/* The whole slice, with any digit grouping. */
bool number_parse(struct slice text, struct number *out);

/* The whole slice, where no digits are grouped: a share, or seconds. */
bool number_parse_plain(struct slice text, struct number *out);

/* Seconds with either decimal mark, exactly. */
bool number_parse_seconds(struct slice text, uint64_t *nanoseconds);

/* The same, for a word that has the nine decimals of an interval's time. */
bool number_parse_time(struct slice word, uint64_t *nanoseconds);

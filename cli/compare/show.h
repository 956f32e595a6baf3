/* Writes a comparison, with a file for each format. */
#pragma once

#include "compare/comparison.h"

struct findings {
	const struct comparison *comparison;
	string_list failures; /* of --fail-if */
};

void show_text(const struct findings *findings, bool color, size_t width, struct buffer *out);
void show_markdown(const struct findings *findings, struct buffer *out);
void show_html(const struct findings *findings, struct buffer *out);
void show_json(const struct findings *findings, struct buffer *out);

/* A row in words, the same in each format that people read. */
struct cells {
	char before[24], after[24], change[24], interval[56];
	const char *significance;
};
struct cells change_cells(const struct change *change);

/* A number in about five characters, such as 1.234G. */
void format_amount(char *text, size_t size, double value, bool with_sign);

/* "task-clock (msec)", with the scope where it is not the total. Not yet escaped. */
const char *change_title(const struct change *change, struct buffer *scratch);

/* "10 runs". */
void put_run_count(struct buffer *out, const struct side *side);

/* How to read the verdicts. Empty where nothing was tested. */
void put_method(struct buffer *out, const struct comparison *comparison);

extern const char *const quantity_headings[QUANTITY_METRIC + 1];

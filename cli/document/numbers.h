/* Numbers for people. They never follow the locale. */
#pragma once

#include "base/buffer.h"
#include "eval/results.h"

/* Right-aligned in `width` columns, with commas between thousands if `grouped`. */
void put_number(struct buffer *buffer, double value, int decimals, bool grouped, size_t width);

/* As perf has it: two where an event's scale is a fraction, and else none. */
int event_decimals(double scale);

/* A percentage with one decimal and its sign, never rounded to 0 or 100 unless it is that. */
void put_share(struct buffer *buffer, double percent);

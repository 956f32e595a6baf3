/* Numbers in a few characters, for a comparison's tables and sentences. */
#pragma once

#include <stdbool.h>

#define SMALLEST_PCT 0.0005 /* anything less is written as 0.0% */

struct amount_text {
	char text[64];
};

struct amount_text amount_text(double value); /* "1.234G" */

/* "+1.234G" or "+5.2%". */
struct amount_text change_text(double change, bool in_percent);

/* "-1.0% to +3.5%"; empty where there is no interval, or no noise. */
struct amount_text interval_text(double low, double high, bool in_percent);

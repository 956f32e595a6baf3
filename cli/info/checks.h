/* What each exercise must do to the counters, and the result on what it did. */
#pragma once

#include "info/exercises.h"

enum check_result {
	PASS,
	FAIL,
	SKIPPED
};

struct outcome {
	enum check_result result;
	char detail[1024];
};

/* One value from one exercise. */
struct observation {
	const char *name; /* of the event or metric */
	double value;
	bool is_largest; /* of the top level of the top-down tree */
};

struct self_check {
	const char *name;

	/* `control` is zeroed where there is none. */
	void (*judge)(const struct observation *seen, const struct observation *control,
		      struct outcome *outcome);
	enum exercise exercise, control;

	/* What to observe: this event, or else the first of these that the top-down tree has. */
	const char *event, *nodes[6];
};

const struct self_check *check_at(size_t index); /* NULL past the last */

void outcome_set(struct outcome *outcome, enum check_result result, const char *format, ...)
	PRINTF_LIKE(3, 4);

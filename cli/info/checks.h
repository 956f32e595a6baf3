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

	/* What to observe: the first of these that the core type has. */
	const char *candidates[6];
	bool top_down; /* they are metrics of that tree, not events */

	enum exercise exercise, control;
	bool has_control;

	/* `control` is zeroed where there is none. */
	void (*judge)(const struct observation *seen, const struct observation *control,
		      struct outcome *outcome);
};

const struct self_check *check_at(size_t index); /* NULL past the last */

void outcome_set(struct outcome *outcome, enum check_result result, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* How a metric's value came about, as labelled lines that any format can lay out. */
#pragma once

#include "output/writer.h"

struct explanation_line {
	const char *heading; /* "formula", "where", "input" or "note" */
	const char *text;    /* not yet escaped */
	bool is_code;
};
typedef VECTOR(struct explanation_line) explanation;

/* Whether the scope has an account of its own: the total, and each core type that has a row. */
bool metric_is_explained(const struct view *view, const struct results *results, size_t scope,
			 size_t metric);

/* The lines are in the view's arena. */
explanation explain_metric(struct view *view, const struct results *results, size_t scope,
			   size_t metric);

/* Translates a metric's formula into a PromQL expression over the exporter's series. */
#pragma once

#include "events/selection.h"

struct translation {
	const struct selection *selection;
	const struct metric *metric;
	const struct metric_variant *variant;
	const char *matchers; /* model="…",revision="…" */
	const char *window;
};

/* Gives NULL, or why it cannot be a rule. */
const char *promql_obstacle(const struct selection *selection, const struct metric_variant *variant,
			    int core_type);

void promql_write(const struct translation *translation, struct buffer *out);

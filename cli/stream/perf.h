/* What the two halves of -x and -j share: a row for each event, and --metric-only. */
#pragma once

#include "base/names.h"
#include "stream/perf_figures.h"

struct perf_event {
	struct label names; /* the unit and the name, as fields */
	int first_metric;   /* of those that go beside it, or NONE */
};

struct perf_metric {
	const char *title; /* "%  frontend_bound", not yet escaped; NULL where it is left out */
	int next;	   /* beside the same event, or NONE */
};

struct perf_layout {
	struct view *view;
	struct label separator;
	bool json, separator_in_numbers;
	bool has_cgroups, events_have_cgroups, has_spread, skips_zeros, header_written;
	struct perf_event *events; /* and one more, for the metrics that go beside none */
	struct perf_metric *metrics;
	struct figure_recipe *recipes;
	struct names told_notes;

	char time[48]; /* what each line of this frame starts with */
	size_t time_length;
	const struct rows *rows; /* of the scope in hand */
	bool line_is_open;	 /* an event's fields are out, and await a figure */
	struct {
		uint64_t running_ns;
		double running_pct;
		char text[96];
		size_t length;
	} times; /* of the last event's line */
};

/* Each of these ends with the separator, which in -j is a comma. Only -j writes a key. */
void perf_start_line(const struct perf_layout *perf);
void perf_put_text(const struct perf_layout *perf, const char *key, const char *text);
void perf_put_number(const struct perf_layout *perf, const char *key, double value, int decimals);

/* The key of -j, and the column of -x, that names a scope; NULL for a scope with none. */
static inline const char *perf_scope_key(enum scope_kind kind)
{
	return kind <= SCOPE_CORE_TYPE || kind == SCOPE_CGROUP ? NULL : scope_kind_name(kind);
}

static inline bool perf_scope_counts_cpus(enum scope_kind kind)
{
	return kind >= SCOPE_CORE && kind <= SCOPE_CACHE;
}

/* The line of the scope in hand. */
void perf_put_metrics_only(struct perf_layout *perf);

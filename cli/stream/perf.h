/* What the two halves of -x and -j share: a row for each event, and --metric-only. */
#pragma once

#include "base/names.h"
#include "stream/perf_figures.h"

struct perf_event {
	struct label names; /* the unit and the name, as fields */
	int decimals;
	int first_metric; /* of those that go beside it, or NONE */
};

struct perf_metric {
	const char *title; /* "%  frontend_bound", not yet escaped; NULL where it is left out */
	const char *cgroup;
	int next; /* beside the same event, or NONE */
};

struct perf_state {
	bool json;
	const char *separator;
	size_t separator_length;
	bool separator_in_numbers;
	bool has_cgroups, events_have_cgroups, has_spread, skips_zeros;
	struct perf_event *events; /* and one more, for the metrics that go beside none */
	struct perf_metric *metrics;
	struct figure_recipe *recipes;
	bool header_written;
	struct {
		uint64_t running_ns;
		double running_pct;
		char text[96];
		size_t length;
	} times; /* of the last event's line */
	struct names told_notes;

	char time[48]; /* what each line of this frame starts with */
	size_t time_length;
};

/* The scopes that get rows: those of the breakdown, or else the total alone. */
struct scope_range {
	size_t first, end;
};

/* In -x, each of these ends with the separator; in -j, with a comma. */
void perf_start_line(struct view *view, const struct scope *scope);
void perf_put_text(struct view *view, const char *key, const char *text);

void perf_put_separator(struct view *view);

/* A number as a field of -x, or nothing for NaN. */
void perf_put_number(struct view *view, double value, int decimals);

/* The key of -j, and the column of -x, that names a scope; NULL for a scope with none. */
const char *perf_scope_key(enum scope_kind kind);
bool perf_scope_counts_cpus(enum scope_kind kind);

void perf_put_metrics_only(struct view *view, const struct results *results,
			   struct scope_range range);

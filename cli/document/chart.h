/* Values over time in constant memory: neighbouring intervals merge, and keep their extremes. */
#pragma once

#include "eval/results.h"

enum {
	CHART_POINTS = 256,
	CHART_SERIES = 4,
};

struct chart_point {
	double sum, lowest, highest;
	uint64_t count;	  /* of the intervals that had a value */
	enum trust trust; /* the worst of those */
};

/* Set the names and `series_count`, and zero the rest. */
struct chart {
	const char *name, *unit;
	const char *series_names[CHART_SERIES];
	size_t series_count;

	uint64_t intervals;
	unsigned halvings; /* each point holds 2^halvings intervals */
	size_t point_count;
	double first_time[CHART_POINTS], last_time[CHART_POINTS];
	struct chart_point points[CHART_SERIES][CHART_POINTS];
	struct chart_point extent; /* of every value */
};

/* Starts the interval that ends at `time`, in seconds. */
void chart_add_interval(struct chart *chart, double time);

/* The value of a series in that interval. One that is not finite leaves a gap. */
void chart_add_value(struct chart *chart, size_t series, double value, enum trust trust);

/* For html.c: the chart as SVG, with its axes. */
void chart_put_html(struct buffer *out, const struct chart *chart);

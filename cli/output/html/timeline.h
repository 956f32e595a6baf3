/* Values over time in constant memory: neighbouring intervals merge, and keep their extremes. */
#pragma once

#include "output/writer.h"

enum {
	BUCKET_COUNT = 256,
	CHART_LIMIT = 48,
	SERIES_LIMIT = 4, /* the total, and three core types */
};

struct bucket {
	double sum, lowest, highest;
	uint64_t count;	  /* of the intervals that had a value */
	enum trust trust; /* the worst of those */
};

struct chart {
	bool is_metric;
	size_t index;
	struct bucket *buckets; /* BUCKET_COUNT for each series */
};

/* Empty when zeroed. */
struct timeline {
	struct chart charts[CHART_LIMIT];
	size_t chart_count, charts_left_out;
	size_t series_count; /* a series is the scope with the same index */

	double first_time[BUCKET_COUNT], last_time[BUCKET_COUNT];
	size_t bucket_count;
	uint64_t intervals, intervals_per_bucket;
	double run_start, previous_time; /* repeated runs follow one another on the axis */
};

void timeline_add(struct view *view, struct timeline *timeline, const struct results *results);

/* A section with a chart for each metric and event, or nothing where there were no intervals. */
void timeline_put(struct view *view, const struct timeline *timeline, const struct results *totals);

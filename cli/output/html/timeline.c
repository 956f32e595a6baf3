#include "output/html/timeline.h"

static void add_chart(struct view *view, struct timeline *timeline, bool is_metric, size_t index)
{
	struct chart chart = { is_metric, index, NULL };

	if (timeline->chart_count == CHART_LIMIT) {
		timeline->charts_left_out++;
		return;
	}
	chart.buckets =
		arena_array(view->arena, struct bucket, BUCKET_COUNT * timeline->series_count);
	timeline->charts[timeline->chart_count++] = chart;
}

static void choose_charts(struct view *view, struct timeline *timeline,
			  const struct results *results)
{
	const struct measured_selection *selection = view->selection;
	size_t count = 1;

	while (count < SERIES_LIMIT && count < results->scope_count &&
	       results->scopes[count].kind == SCOPE_CORE_TYPE)
		count++;
	timeline->series_count = count;
	timeline->intervals_per_bucket = 1;
	for (size_t i = 0; i < selection->metrics.count; i++)
		if (metric_has_formula(&selection->metrics.items[i]))
			add_chart(view, timeline, true, i);
	for (size_t i = 0; !view->options->metric_only && i < selection->events.count; i++)
		if (!selection->events.items[i].hidden &&
		    results->rows->events[i].status != STATUS_NOT_SUPPORTED)
			add_chart(view, timeline, false, i);
}

static void merge(struct bucket *into, const struct bucket *other)
{
	if (!into->count) {
		*into = *other;
	} else if (other->count) {
		into->sum += other->sum;
		into->count += other->count;
		into->lowest = other->lowest < into->lowest ? other->lowest : into->lowest;
		into->highest = other->highest > into->highest ? other->highest : into->highest;
		into->trust = other->trust > into->trust ? other->trust : into->trust;
	}
}

static void halve(struct timeline *timeline)
{
	for (size_t chart = 0; chart < timeline->chart_count; chart++) {
		for (size_t series = 0; series < timeline->series_count; series++) {
			struct bucket *buckets =
				&timeline->charts[chart].buckets[series * BUCKET_COUNT];

			for (size_t i = 0; i < BUCKET_COUNT / 2; i++) {
				buckets[i] = buckets[2 * i];
				merge(&buckets[i], &buckets[2 * i + 1]);
			}
			memset(buckets + BUCKET_COUNT / 2, 0, BUCKET_COUNT / 2 * sizeof(*buckets));
		}
	}
	for (size_t i = 0; i < BUCKET_COUNT / 2; i++) {
		timeline->first_time[i] = timeline->first_time[2 * i];
		timeline->last_time[i] = timeline->last_time[2 * i + 1];
	}
	timeline->bucket_count = BUCKET_COUNT / 2;
	timeline->intervals_per_bucket *= 2;
}

static struct bucket reading(const struct chart *chart, const struct results *results, size_t scope)
{
	double value = NAN;
	enum trust trust;

	if (chart->is_metric) {
		const struct metric_row *row = &results->rows[scope].metrics[chart->index];

		value = row->present ? row->value : value;
		trust = row->trust;
	} else {
		const struct event_row *row = &results->rows[scope].events[chart->index];

		value = row->present ? row->value : value;
		trust = row->trust;
	}
	return isfinite(value) ? (struct bucket){ value, value, value, 1, trust }
			       : (struct bucket){ 0 };
}

void timeline_add(struct view *view, struct timeline *timeline, const struct results *results)
{
	size_t last;

	if (!isfinite(results->time))
		return;
	if (!timeline->intervals)
		choose_charts(view, timeline, results);
	if (results->time < timeline->previous_time)
		timeline->run_start += timeline->previous_time;
	timeline->previous_time = results->time;
	if (timeline->intervals == BUCKET_COUNT * timeline->intervals_per_bucket)
		halve(timeline);
	if (timeline->intervals++ % timeline->intervals_per_bucket == 0)
		timeline->first_time[timeline->bucket_count++] =
			timeline->run_start + results->time;
	last = timeline->bucket_count - 1;
	timeline->last_time[last] = timeline->run_start + results->time;
	for (size_t chart = 0; chart < timeline->chart_count; chart++) {
		for (size_t series = 0; series < timeline->series_count; series++) {
			struct bucket value = reading(&timeline->charts[chart], results, series);

			merge(&timeline->charts[chart].buckets[series * BUCKET_COUNT + last],
			      &value);
		}
	}
}

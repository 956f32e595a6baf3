/* A chart over time for each metric and event, with a line for the total and each core type. */
#include <math.h>

#include "report/page.h"

enum {
	CHART_LIMIT = 48
};

static struct chart *new_chart(struct page *page, const struct results *results, const char *name,
			       const char *unit)
{
	struct chart *chart = arena_array(page->arena, struct chart, 1);

	chart->name = name;
	chart->unit = unit;
	chart->series_count = MIN(results->first_of_breakdown, CHART_SERIES);
	for (size_t i = 0; i < chart->series_count; i++)
		chart->series_names[i] = results->scopes[i].name;
	return chart;
}

static void make_charts(struct page *page, const struct results *results)
{
	const struct measured_selection *selection = results->measurement->selection;
	size_t count = 0;

	vector_for_each(metric, &selection->metrics) {
		bool has_formula = false;

		vector_for_each(variant, &metric->variants)
			has_formula |= !variant->unavailable;
		vector_push(page->arena, &page->charts,
			    has_formula && count++ < CHART_LIMIT
				    ? new_chart(page, results, metric->name, metric->unit)
				    : NULL);
	}
	vector_for_each(event, &selection->events) {
		bool is_wanted = !event->hidden && !page->options->metric_only &&
				 results->rows->events[event - selection->events.items].status !=
					 STATUS_NOT_SUPPORTED;

		vector_push(page->arena, &page->charts,
			    is_wanted && count++ < CHART_LIMIT
				    ? new_chart(page, results, event->name,
						arena_printf(page->arena, "%s each interval",
							     event->unit))
				    : NULL);
	}
	page->charts_left_out = count - MIN(count, CHART_LIMIT);
}

void page_chart_interval(struct page *page, const struct results *results)
{
	size_t metrics = results->measurement->selection->metrics.count;

	if (!page->charts.count)
		make_charts(page, results);
	if (results->time < page->last_time)
		page->run_start += page->last_time;
	page->last_time = results->time;
	for (size_t i = 0; i < page->charts.count; i++) {
		struct chart *chart = page->charts.items[i];

		if (chart)
			chart_add_interval(chart, page->run_start + results->time);
		for (size_t series = 0; chart && series < chart->series_count; series++) {
			const struct rows *rows = &results->rows[series];

			if (i < metrics && rows->metrics[i].present)
				chart_add_value(chart, series, rows->metrics[i].value,
						rows->metrics[i].trust);
			else if (i >= metrics && rows->events[i - metrics].present)
				chart_add_value(chart, series, rows->events[i - metrics].value,
						rows->events[i - metrics].trust);
		}
	}
}

static bool says_something(const struct chart *chart)
{
	return chart && chart->extent.count &&
	       (chart->extent.lowest != 0 || chart->extent.highest != 0 ||
		chart->extent.trust == TRUST_SUSPECT);
}

void page_add_charts(struct page *page)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const struct chart *any = NULL;
	bool has_marks = false;

	vector_for_each(chart, &page->charts) {
		any = says_something(*chart) ? *chart : any;
		has_marks |= says_something(*chart) && (*chart)->extent.trust != TRUST_EXACT;
	}
	if (!any)
		return;
	buffer_printf(&text, "%s interval%s.",
		      document_number(page->document, (double)any->intervals, 0),
		      any->intervals == 1 ? "" : "s");
	if (any->halvings)
		buffer_printf(&text,
			      " Each point is the mean of %.0f, and its stroke runs from their "
			      "lowest to their highest.",
			      exp2(any->halvings));
	if (page->charts_left_out)
		buffer_printf(&text, " %zu more rows have no chart: choose fewer with -M or -e.",
			      page->charts_left_out);
	if (has_marks)
		buffer_puts(&text, " A dot on the axis marks an estimate in amber, or a suspect "
				   "value in red.");
	document_add_section(page->document, "Over time");
	document_add_paragraph(page->document, TONE_MUTED, "%s", buffer_text(&text));
	vector_for_each(chart, &page->charts)
		if (says_something(*chart))
			document_add_chart(page->document, *chart);
}

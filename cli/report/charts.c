/* A chart over time for each metric and event, with a line for the total and each core type. */

#include "report/page.h"

enum {
	CHART_LIMIT = 48
};

/* The metrics come first, since they say more. */
static size_t row_of_chart(const struct measured_selection *selection, size_t chart)
{
	return (chart + selection->events.count) % any_row_count(selection);
}

static struct chart *new_chart(struct page *page, const struct results *results,
			       const struct row_heading *heading)
{
	struct chart *chart = arena_array(page->arena, struct chart, 1);

	chart->name = heading_title(page->arena, heading);
	chart->unit = heading->metric
			      ? heading->unit
			      : arena_printf(page->arena, "%s each interval", heading->unit);
	chart->series_count = MIN(results->first_of_breakdown, CHART_SERIES);
	for (size_t i = 0; i < chart->series_count; i++)
		chart->series_names[i] = results->scopes[i].name;
	return chart;
}

static void make_charts(struct page *page, const struct results *results)
{
	const struct measured_selection *selection = results->measurement->selection;
	size_t count = 0;

	for (size_t i = 0; i < any_row_count(selection); i++) {
		const size_t row = row_of_chart(selection, i);
		const struct row_heading heading = any_row_heading(selection, row);
		bool is_wanted =
			heading.metric
				? metric_has_formula(heading.metric)
				: !heading.event->hidden && !page->options->metric_only &&
					  results->rows->events[row].status != STATUS_NOT_SUPPORTED;

		vector_push(page->arena, &page->charts,
			    is_wanted && count++ < CHART_LIMIT ? new_chart(page, results, &heading)
							       : NULL);
	}
	page->charts_left_out = count - MIN(count, CHART_LIMIT);
}

void page_chart_interval(struct page *page, const struct results *results)
{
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
			const struct row_value row =
				any_row_value(rows, row_of_chart(rows->selection, i));

			chart_add_value(chart, series, row.present ? row.value : NAN, row.trust);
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

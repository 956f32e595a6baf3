/* The regions of a program that used the library: one table, with a row for each. */
#include <math.h>

#include "base/text.h"
#include "report/page.h"

enum {
	FIGURE_LIMIT = 24
};

/* A column is an event or, past the events, a metric. */
struct region_table {
	struct page *page;
	const struct results *results;
	VECTOR(size_t) shown;
	size_t left_out;
	struct table *table;
};

static double value_at(const struct rows *rows, size_t column, enum trust *trust)
{
	size_t events = rows->selection->events.count;

	if (column < events ? !event_is_listed(rows, column)
			    : !metric_is_worth_showing(rows, column - events))
		return NAN;
	*trust =
		column < events ? rows->events[column].trust : rows->metrics[column - events].trust;
	return column < events ? rows->events[column].value : rows->metrics[column - events].value;
}

static void open_regions(struct region_table *regions)
{
	struct page *page = regions->page;
	const struct rows *total = regions->results->rows;
	const struct measured_selection *selection = total->selection;
	VECTOR(struct column) columns = { 0 };
	static const char *const titles[] = { "calls", "threads", "wall (msec)" };

	vector_push(page->arena, &columns, (struct column){ .title = "region" });
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		vector_push(page->arena, &columns,
			    (struct column){ .title = titles[i], .kind = COLUMN_NUMBER });
	for (size_t i = page->options->metric_only ? selection->events.count : 0;
	     i < selection->events.count + selection->metrics.count; i++) {
		const size_t events = selection->events.count;
		const char *name = i < events ? selection->events.items[i].name
					      : selection->metrics.items[i - events].name;
		const char *unit = i < events ? selection->events.items[i].unit
					      : selection->metrics.items[i - events].unit;

		if (isnan(value_at(total, i, &(enum trust){ 0 })))
			continue;
		if (regions->shown.count == FIGURE_LIMIT) {
			regions->left_out++;
			continue;
		}
		vector_push(page->arena, &regions->shown, i);
		vector_push(
			page->arena, &columns,
			(struct column){
				.title = *unit && (i < events ||
						   metric_is_percentage(
							   &selection->metrics.items[i - events]))
						 ? arena_printf(page->arena, "%s (%s)", name, unit)
						 : name,
				.kind = COLUMN_NUMBER });
	}
	regions->table = document_add_table(page->document,
					    &(struct table_options){ .columns = columns.items,
								     .column_count = columns.count,
								     .is_wide = true });
}

static void add_region(const struct region_table *regions, const struct rows *rows,
		       const struct site *site, enum tone tone)
{
	const event_list *events = &rows->selection->events;
	struct row row = { .tone = tone };

	vector_for_each(column, &regions->shown) {
		enum trust trust = TRUST_EXACT;

		if (!isnan(value_at(rows, *column, &trust)))
			row.trust = MAX(row.trust, trust);
	}
	table_add_row(regions->table, &row);
	table_add_text(regions->table, site->scope);
	/* The first release did not record these three. */
	table_add_number(regions->table, site->calls ? (double)site->calls : NAN, 0);
	table_add_number(regions->table, site->thread_count ? (double)site->thread_count : NAN, 0);
	table_add_number(regions->table, site->calls ? (double)site->wall_ns / 1e6 : NAN, 2);
	vector_for_each(column, &regions->shown) {
		double value = value_at(rows, *column, &(enum trust){ 0 });

		table_add_number(regions->table, value,
				 *column < events->count
					 ? event_decimals(events->items[*column].scale)
					 : metric_decimals(value));
	}
	remarks_gather(&regions->page->remarks, regions->page->arena, &regions->page->tree, rows);
}

void page_add_regions(struct page *page, const struct results *results, struct rows *room)
{
	const struct measurement *measurement = results->measurement;
	struct region_table regions = { .page = page, .results = results };
	struct site total = { .scope = "total" };
	struct names sites = { .exact_case = true };

	document_add_section(page->document, "Regions");
	open_regions(&regions);
	vector_for_each(site, &measurement->sites) {
		names_put(page->arena, &sites, site->scope, (int)(site - measurement->sites.items));
		total.calls += site->nested ? 0 : site->calls;
		total.wall_ns += site->nested ? 0 : site->wall_ns;
	}
	for (size_t scope = results->first_of_breakdown; scope < results->scope_count; scope++)
		add_region(
			&regions, results_rows(results, scope, room),
			&measurement->sites.items[names_find(&sites, results->scopes[scope].name)],
			TONE_PLAIN);
	add_region(&regions, results->rows, &total, TONE_STRONG);
	if (regions.left_out)
		document_add_paragraph(
			page->document, TONE_MUTED,
			"%zu more columns do not fit: choose some with -M, or use --format csv.",
			regions.left_out);
	if (measurement->outside_regions_ns)
		document_add_paragraph(
			page->document, TONE_PLAIN,
			"Of the %s msec that were measured, the process used %s msec of CPU time "
			"in no region.%s",
			document_number(page->document, results->elapsed * 1e3, 2),
			document_number(page->document,
					(double)measurement->outside_regions_ns / 1e6, 2),
			measurement->regions_cover_process
				? ""
				: " A region counts only the threads that begin it; "
				  "PMUSTAT_WHOLE_PROCESS counts them all.");
}

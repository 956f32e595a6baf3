/* The regions of a program that used the library: one table, with a row for each. */
#include "report/page.h"

enum {
	FIGURE_LIMIT = 24
};

/* A column is an event or a metric. */
struct region_table {
	VECTOR(size_t) shown;
	size_t left_out;
	struct table *table;
};

static double value_at(const struct rows *rows, size_t column)
{
	return (column < rows->selection->events.count ? event_is_listed(rows, column)
						       : any_row_is_worth_showing(rows, column))
		       ? any_row_value(rows, column).value
		       : NAN;
}

static struct region_table open_regions(struct page *page, const struct rows *total)
{
	struct column columns[FIGURE_LIMIT + 4] = {
		{ .title = "region" },
		{ .title = "calls", .kind = COLUMN_NUMBER },
		{ .title = "threads", .kind = COLUMN_NUMBER },
		{ .title = "wall (msec)", .kind = COLUMN_NUMBER },
	};
	struct table_options options = { .columns = columns, .column_count = 4, .is_wide = true };
	struct region_table regions = { 0 };

	for (size_t i = 0; i < any_row_count(total->selection); i++) {
		const struct row_heading heading = any_row_heading(total->selection, i);
		const char *title = heading.name;

		if (isnan(value_at(total, i)) || (heading.event && page->options->metric_only))
			continue;
		if (regions.shown.count == FIGURE_LIMIT) {
			regions.left_out++;
			continue;
		}
		if (*heading.unit && (heading.event || metric_is_percentage(heading.metric)))
			title = arena_printf(page->arena, "%s (%s)", title, heading.unit);
		vector_push(page->arena, &regions.shown, i);
		columns[options.column_count++] =
			(struct column){ .title = title, .kind = COLUMN_NUMBER };
	}
	regions.table = document_add_table(page->document, &options);
	return regions;
}

static void add_region(struct page *page, const struct region_table *regions,
		       const struct rows *rows, const struct site *site)
{
	struct row row = { .tone = rows->scope->kind == SCOPE_TOTAL ? TONE_STRONG : TONE_PLAIN };

	vector_for_each(column, &regions->shown)
		if (!isnan(value_at(rows, *column)))
			row.trust = MAX(row.trust, any_row_value(rows, *column).trust);
	table_add_row(regions->table, &row);
	table_add_text(regions->table, site->scope);
	/* The first release did not record these three. */
	table_add_number(regions->table, site->calls ? (double)site->calls : NAN, 0);
	table_add_number(regions->table, site->thread_count ? (double)site->thread_count : NAN, 0);
	table_add_number(regions->table, site->calls ? (double)site->wall_ns / 1e6 : NAN, 2);
	vector_for_each(column, &regions->shown) {
		const struct row_heading heading = any_row_heading(rows->selection, *column);
		double value = value_at(rows, *column);

		table_add_number(regions->table, value, heading_decimals(&heading, value));
	}
	page_gather_remarks(page, rows);
}

void page_add_regions(struct page *page, const struct results *results, struct rows *room)
{
	const struct measurement *measurement = results->measurement;
	struct region_table regions;
	const struct site *sums = results_region_sums(page->arena, results);
	const struct site total = { .scope = "total",
				    .calls = sums->calls,
				    .wall_ns = sums->wall_ns };

	document_add_section(page->document, "Regions");
	regions = open_regions(page, results->rows);
	for (size_t scope = results->first_of_breakdown; scope < results->scope_count; scope++)
		add_region(page, &regions, results_rows(results, scope, room), &sums[scope]);
	add_region(page, &regions, results->rows, &total);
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

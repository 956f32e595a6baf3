/* A job's ranks, for people: the totals, how the ranks differ, and which stand out. */

#include "report/merge.h"
#include "report/page.h"

enum {
	OUTLIERS_NAMED = 5
};

static const char *label_of(struct page *page, const struct row_heading *heading)
{
	const char *title = heading_title(page->arena, heading);

	return *heading->unit ? arena_printf(page->arena, "%s (%s)", title, heading->unit) : title;
}

static void add_totals(struct page *page, const struct job *job)
{
	static const struct column columns[] = {
		{ .title = "name", .last_in_text = true },
		{ .title = "total", .kind = COLUMN_NUMBER, .width = 18 }
	};
	struct table *table;

	document_add_section(page->document, "Job totals");
	table = document_add_table(page->document, TABLE_OF(columns, .untitled = true));
	vector_for_each(total, &job->events) {
		const struct row_heading heading = event_heading(total->event);
		struct row row = { .trust = total->row.trust };

		if (total->event->optional && total->row.status == STATUS_NOT_SUPPORTED)
			continue;
		if (total->rank_count && total->rank_count < job->ranks.count)
			row.remark = arena_printf(page->arena, "counted on %zu of the ranks",
						  total->rank_count);
		table_add_row(table, &row);
		table_add_text(table, label_of(page, &heading));
		if (total->row.status == STATUS_COUNTED)
			table_add_number(table, total->row.value, heading.decimals);
		else
			table_add_text(table, absence_mark(total->row.status));
	}
	if (isnan(job->longest_elapsed))
		return;
	table_add_row(table, &(struct row){ 0 });
	table_add_text(table, "seconds elapsed on the slowest rank");
	table_add_number(table, job->longest_elapsed, 6);
}

static void add_metrics(struct page *page, const struct cohort *cohort)
{
	static const struct column columns[] = {
		{ .title = "name", .last_in_text = true },
		{ .title = "together", .kind = COLUMN_NUMBER },
		{ .title = "minimum", .kind = COLUMN_NUMBER },
		{ .title = "mean", .kind = COLUMN_NUMBER },
		{ .title = "maximum", .kind = COLUMN_NUMBER },
	};
	const struct rows *rows = cohort->results->rows;
	struct table *table;

	document_add_section(page->document, "Metrics of %zu rank%s on %s", cohort->ranks.count,
			     cohort->ranks.count == 1 ? "" : "s", cohort->name);
	table = document_add_table(page->document, TABLE_OF(columns, .untitled = false));
	for (size_t i = 0; i < rows->selection->metrics.count; i++) {
		const struct row_heading heading =
			any_row_heading(rows->selection, rows->selection->events.count + i);
		const struct variation *variation = &cohort->metrics[i];
		const double values[] = { rows->metrics[i].value, variation->min, variation->mean,
					  variation->max };

		if (!metric_is_worth_showing(rows, i))
			continue;
		table_add_row(table, &(struct row){ .trust = rows->metrics[i].trust });
		table_add_text(table, label_of(page, &heading));
		for (const double *value = values; value < values + ARRAY_SIZE(values); value++) {
			if (isnan(*value))
				table_add_text(table, "-");
			else
				table_add_number(table, *value,
						 fabs(*value) >= 1e5 ? 0 : metric_decimals(*value));
		}
	}
}

static void add_outliers(struct page *page, const struct job *job,
			 const struct row_heading *heading, const struct variation *variation)
{
	CLEANUP(buffer_release) struct buffer line = { 0 };

	for (size_t i = 0; i < MIN(variation->outliers.count, OUTLIERS_NAMED); i++) {
		const struct outlier *outlier = &variation->outliers.items[i];

		buffer_puts(&line, i ? ", " : "");
		job_put_rank(job, outlier->rank, &line);
		buffer_printf(&line, " (%s)",
			      document_number(page->document, outlier->value,
					      heading_decimals(heading, outlier->value)));
	}
	if (variation->outliers.count > OUTLIERS_NAMED)
		buffer_printf(&line, " and %zu more", variation->outliers.count - OUTLIERS_NAMED);
	if (line.length)
		document_add_note(page->document, TONE_PLAIN, "%s: %s",
				  heading_title(page->arena, heading), buffer_text(&line));
}

static void add_cohort(struct page *page, const struct job *job, const struct cohort *cohort)
{
	const struct rows *rows = cohort->results->rows;

	add_metrics(page, cohort);
	document_add_section(page->document, "Outlying ranks");
	for (size_t i = 0; i < any_row_count(rows->selection); i++) {
		const struct row_heading heading = any_row_heading(rows->selection, i);

		if (heading.event ? !heading.event->hidden : any_row_is_worth_showing(rows, i))
			add_outliers(page, job, &heading, cohort_variation(cohort, i));
	}
	page_gather_remarks(page, rows);
}

static void add_answer(struct page *page, const struct job *job, const struct cohort *cohort)
{
	const struct diagnosis diagnosis = diagnose(page->arena, cohort->results);
	const char *place = job->cohorts.count > 1 ? cohort->name : NULL;

	if (place && diagnosis.has_time)
		document_add_section(page->document, "The ranks on %s", place);
	if (diagnosis.has_time)
		page_add_diagnosis(page, &diagnosis);
	if (!page->options->topdown)
		return;
	page->tree = tree_build(page->arena, cohort->measurement.selection,
				page->options->topdown_level);
	tree_prune(&page->tree, cohort->results);
	page_add_trees(page, cohort->results, place);
	page->tree = (struct tree){ 0 }; /* the tables list every metric */
}

static const char *title_of(const struct job *job)
{
	const char *count = arena_printf(job->arena, "%zu", job->ranks.count);

	if (job->expected_ranks > 0 && (size_t)job->expected_ranks != job->ranks.count)
		count = arena_printf(job->arena, "%s of %d", count, job->expected_ranks);
	return arena_printf(job->arena,
			    job->target ? "Counts for %s rank%s of '%s'" : "Counts for %s rank%s%s",
			    count, job->ranks.count == 1 && job->expected_ranks < 2 ? "" : "s",
			    job->target ? job->target : "");
}

void merge_write_page(const struct job *job, const struct presentation *options, struct sink *sink)
{
	const struct document_options how = { .format = options->format,
					      .name = title_of(job),
					      .no_big_num = options->no_big_num };
	CLEANUP(document_cleanup) struct document *document = document_new(sink, &how);
	struct page page = { .document = document, .arena = job->arena, .options = options };

	document_add_title(document, "%s", how.name);
	vector_for_each(note, &job->notes)
		page_remark(&page, *note);
	vector_for_each(cohort, &job->cohorts)
		add_answer(&page, job, *cohort);
	add_totals(&page, job);
	vector_for_each(cohort, &job->cohorts)
		add_cohort(&page, job, *cohort);
	document_add_section(document, "Notes");
	page_add_remarks(&page);
	document_end(document);
}

/* A job's ranks, for programs: the usual rows, with the ranks' least, mean and greatest values. */
#include "document/document.h"
#include "report/merge.h"
#include "stream/json.h"

#define RANK_COLUMNS ",ranks,min,mean,max,min_rank,max_rank,outliers"

/* An event's row or a metric's. In the total over several cohorts, it has no cohort. */
struct job_row {
	struct row_heading about;
	const struct event_row *counted;
	const struct metric_row *computed;
	const struct cohort *cohort;
	size_t index, rank_count;
};
typedef VECTOR(struct job_row) job_row_list;

static job_row_list list_events(const struct job *job)
{
	job_row_list list = { 0 };

	vector_for_each(total, &job->events)
		if (job->cohorts.count > 1)
			vector_push(job->arena, &list,
				    (struct job_row){ .about = event_heading(total->event),
						      .counted = &total->row,
						      .rank_count = total->rank_count });
	vector_for_each(cohort, &job->cohorts) {
		const struct rows *rows = (*cohort)->results->rows;

		for (size_t i = 0; i < rows->selection->events.count; i++) {
			const struct job_row row = { .about = any_row_heading(rows->selection, i),
						     .counted = &rows->events[i],
						     .cohort = *cohort,
						     .index = i,
						     .rank_count = (*cohort)->events[i].count };

			if (!row.about.event->hidden)
				vector_push(job->arena, &list, row);
		}
	}
	return list;
}

static job_row_list list_metrics(const struct job *job)
{
	static const struct metric_row no_total = { .trust = TRUST_UNAVAILABLE,
						    .value = NAN,
						    .spread_pct = NAN,
						    .covered_pct = NAN,
						    .variant = NONE };
	job_row_list list = { 0 }, of_cohorts = { 0 };
	struct names listed = { 0 };

	vector_for_each(cohort, &job->cohorts) {
		const struct rows *rows = (*cohort)->results->rows;
		const size_t events = rows->selection->events.count;

		for (size_t i = 0; i < rows->selection->metrics.count; i++) {
			const struct job_row row = { .about = any_row_heading(rows->selection,
									      events + i),
						     .computed = &rows->metrics[i],
						     .cohort = *cohort,
						     .index = events + i,
						     .rank_count = (*cohort)->metrics[i].count };

			vector_push(job->arena, &of_cohorts, row);
			if (job->cohorts.count > 1 && names_find(&listed, row.about.name) == NONE)
				vector_push(job->arena, &list,
					    (struct job_row){ .about = row.about,
							      .computed = &no_total });
			names_put(job->arena, &listed, row.about.name, 0);
		}
	}
	vector_for_each(row, &of_cohorts)
		vector_push(job->arena, &list, *row);
	return list;
}

/* A lone cohort is the whole job. */
static const char *cohort_name(const struct job *job, const struct cohort *cohort)
{
	return cohort && job->cohorts.count > 1 ? cohort->name : NULL;
}

static void tell_notes(const struct job_row *row, note_taker *take, void *context)
{
	if (row->cohort)
		any_row_notes(row->cohort->results->rows, row->index, take, context);
	else if (row->computed)
		take(context, &(struct note){ .code = NOTE_FORMULAS_DIFFER,
					      .text = "the ranks ran on different CPUs, so it has "
						      "a value only for each model and revision" });
}

static double rank_number(const struct job *job, const struct variation *variation, size_t rank)
{
	return variation->count && job->ranks.items[rank].number != NONE
		       ? (double)job->ranks.items[rank].number
		       : NAN;
}

/* Leaves the object open. */
static void open_rank(struct json *json, const struct rank *rank)
{
	json_open_object(json, NULL);
	json_text(json, "file", rank->file);
	json_count(json, "rank", rank->number != NONE, (uint64_t)rank->number);
	json_text(json, "host", rank->host);
}

static void put_json_variation(struct json *json, const struct job *job,
			       const struct variation *variation)
{
	json_number(json, "min", variation->min);
	json_number(json, "mean", variation->mean);
	json_number(json, "max", variation->max);
	json_number(json, "min_rank", rank_number(job, variation, variation->min_rank));
	json_number(json, "max_rank", rank_number(job, variation, variation->max_rank));
	json_open_array(json, "outliers");
	vector_for_each(outlier, &variation->outliers) {
		open_rank(json, &job->ranks.items[outlier->rank]);
		json_number(json, "value", outlier->value);
		json_close_object(json);
	}
	json_close_array(json);
}

static void put_json_rows(struct json *json, const char *key, const struct job *job,
			  job_row_list rows)
{
	json_open_array(json, key);
	vector_for_each(row, &rows) {
		const char *scope = cohort_name(job, row->cohort);

		json_open_object(json, NULL);
		json_text(json, "name", row->about.name);
		json_text(json, "scope_kind", scope ? "cpu-model" : "total");
		json_text(json, "scope", scope ? scope : "total");
		json_number(json, "time", NAN);
		if (row->about.cgroup)
			json_text(json, "cgroup", row->about.cgroup);
		if (row->counted)
			json_event_values(json, row->about.event, row->counted);
		else
			json_metric_values(json, row->about.metric, row->computed);
		json_count(json, "ranks", row->counted || row->cohort, row->rank_count);
		if (row->cohort)
			put_json_variation(json, job, cohort_variation(row->cohort, row->index));
		json_open_array(json, "notes");
		tell_notes(row, json_take_note, json);
		json_close_array(json);
		json_close_object(json);
	}
	json_close_array(json);
}

static void put_json_ranks(struct json *json, const struct job *job)
{
	json_open_object(json, "job");
	json_count(json, "ranks", true, job->ranks.count);
	json_count(json, "expected_ranks", job->expected_ranks != NONE,
		   (uint64_t)job->expected_ranks);
	json_number(json, "longest_elapsed", job->longest_elapsed);
	json_open_array(json, "missing");
	vector_for_each(range, &job->missing) {
		json_open_object(json, NULL);
		json_number(json, "first", range->first);
		json_number(json, "last", range->last);
		json_close_object(json);
	}
	json_close_array(json);
	json_open_array(json, "cut_off");
	vector_for_each(rank, &job->ranks) {
		if (!rank->cut_off)
			continue;
		open_rank(json, rank);
		json_close_object(json);
	}
	json_close_array(json);
	json_strings(json, "empty_files", &job->empty_files);
	json_close_object(json);
}

static void write_json(struct json *json, const struct job *job, const struct presentation *options)
{
	bool unfinished = false;

	json_number(json, "time", NAN);
	put_json_rows(json, "events", job, list_events(job));
	put_json_rows(json, "metrics", job, list_metrics(job));
	put_json_ranks(json, job);
	json_text(json, "target", job->target);
	vector_for_each(cohort, &job->cohorts)
		unfinished |= (*cohort)->results->unfinished;
	if (unfinished)
		json_bool(json, "partial", true);
	json_diagnosis(json, job->arena,
		       job->cohorts.count == 1 ? job->cohorts.items[0]->results : NULL);
	if (options->topdown) {
		json_open_array(json, "topdown");
		vector_for_each(cohort, &job->cohorts)
			json_bottlenecks(json, job->arena, (*cohort)->results,
					 options->topdown_level, cohort_name(job, *cohort));
		json_close_array(json);
	}
	json_strings(json, "notes", &job->notes);
	json_end(json);
}

/* Up to the name. */
static void start_csv_row(struct table *table, const char *scope, const char *cgroup,
			  const char *kind, const char *name)
{
	const char *const fields[] = {
		"0",  NULL, scope ? "cpu-model" : "total", scope ? scope : "total", cgroup,
		kind, name
	};

	table_add_row(table, &(struct row){ 0 });
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		table_add_text(table, fields[i]);
}

static void put_csv_row(struct table *table, const struct job *job, const struct job_row *row)
{
	CLEANUP(buffer_release) struct buffer list = { 0 };
	const struct event_row *counted = row->counted;
	const struct variation *variation;

	start_csv_row(table, cohort_name(job, row->cohort), row->about.cgroup,
		      counted ? "event" : "metric", row->about.name);
	if (counted && value_is_raw_count(counted))
		table_add_count(table, counted->raw);
	else
		table_add_number(table, counted ? counted->value : row->computed->value, 0);
	table_add_text(table, row->about.unit);
	table_add_text(table, counted ? status_name(counted->status) : NULL);
	table_add_text(table, trust_name(counted ? counted->trust : row->computed->trust));
	table_add_number(table, counted ? counted->running_pct : NAN, 0);
	table_add_text(table, NULL);
	tell_notes(row, csv_add_note, &list);
	table_add_text(table, buffer_text(&list));
	table_add_number(table, counted || row->cohort ? (double)row->rank_count : NAN, 0);
	if (!row->cohort)
		return;
	variation = cohort_variation(row->cohort, row->index);
	table_add_number(table, variation->min, 0);
	table_add_number(table, variation->mean, 0);
	table_add_number(table, variation->max, 0);
	table_add_number(table, rank_number(job, variation, variation->min_rank), 0);
	table_add_number(table, rank_number(job, variation, variation->max_rank), 0);
	list.length = 0;
	vector_for_each(outlier, &variation->outliers) {
		buffer_puts(&list, list.length ? " | " : "");
		job_put_rank(job, outlier->rank, &list);
	}
	table_add_text(table, buffer_text(&list));
}

static void write_csv(const struct job *job, struct sink *sink)
{
	const struct document_options options = { .format = FORMAT_CSV };
	CLEANUP(document_cleanup) struct document *document = document_new(sink, &options);
	const job_row_list events = list_events(job), metrics = list_metrics(job);
	char *titles = arena_strdup(job->arena, CSV_COLUMNS RANK_COLUMNS);
	VECTOR(struct column) columns = { 0 };
	struct table *table;

	while (titles)
		vector_push(job->arena, &columns, (struct column){ .title = strsep(&titles, ",") });
	table = document_add_table(
		document,
		&(struct table_options){ .columns = columns.items, .column_count = columns.count });
	vector_for_each(row, &events)
		put_csv_row(table, job, row);
	vector_for_each(row, &metrics)
		put_csv_row(table, job, row);
	if (!isnan(job->longest_elapsed)) {
		start_csv_row(table, NULL, NULL, "time", "longest_elapsed");
		table_add_number(table, job->longest_elapsed, 0);
		table_add_text(table, "s");
	}
	vector_for_each(note, &job->notes) {
		start_csv_row(table, NULL, NULL, "note", NULL);
		for (int empty = 0; empty < 6; empty++)
			table_add_text(table, NULL);
		table_add_text(table, *note);
	}
	document_end(document);
}

/* perf's layouts have no room for ranks. They get the sums, a block for each kind of CPU. */
static void write_perf_layout(const struct job *job, const struct presentation *options,
			      struct sink *sink)
{
	CLEANUP(view_close) struct view view = view_open(options, &perf_writer, sink);

	vector_for_each(cohort, &job->cohorts) {
		struct results results = *(*cohort)->results;

		results.notes = cohort == job->cohorts.items ? job->notes : (string_list){ 0 };
		view_begin(&view, results.measurement);
		perf_writer.total(&view, &results);
	}
}

void merge_write_rows(const struct job *job, const struct presentation *options, struct sink *sink)
{
	if (is_perf_layout(options)) {
		write_perf_layout(job, options, sink);
	} else if (options->format == FORMAT_CSV) {
		write_csv(job, sink);
	} else {
		struct json json = json_begin(&sink->text, options->format == FORMAT_JSONL);

		write_json(&json, job, options);
	}
}

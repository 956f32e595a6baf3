/* The usual columns, then those of the ranks. */
#include "output/csv.h"

#include "merge/rows.h"
#include "merge/write.h"
#include "output/fields.h"
#include "output/writer.h"

#define RANK_COLUMNS ",ranks,min,mean,max,min_rank,max_rank,outliers"
#define NO_VARIATION ",,,,,,"

struct table {
	const struct job *job;
	struct buffer *out;
	bool on_terminal;
	struct buffer list;
};

static void put_text(struct table *table, const char *text)
{
	buffer_putc(table->out, ',');
	put_spreadsheet_field(table->out, text ? text : "", table->on_terminal);
}

static void put_list(struct table *table)
{
	put_text(table, buffer_text(&table->list));
	table->list.length = 0;
}

static void put_real(struct table *table, double value)
{
	buffer_putc(table->out, ',');
	csv_put_real(table->out, value);
}

static void put_rank_number(struct table *table, int number)
{
	put_real(table, number == NONE ? NAN : (double)number);
}

static void put_variation(struct table *table, const struct variation *variation)
{
	put_real(table, variation->min);
	put_real(table, variation->mean);
	put_real(table, variation->max);
	put_rank_number(table, lowest_rank(table->job, variation));
	put_rank_number(table, highest_rank(table->job, variation));
	vector_for_each(outlier, &variation->outliers) {
		csv_add_item(&table->list, "");
		job_put_rank(table->job, outlier->rank, &table->list);
	}
	put_list(table);
}

static void put_row(void *context, const struct job_row *row)
{
	struct table *table = context;
	const struct event_row *counted = row->counted;

	buffer_puts(table->out, "0,");
	put_text(table, row->scope_kind);
	put_text(table, row->scope);
	put_text(table, row->cgroup);
	put_text(table, counted ? "event" : "metric");
	put_text(table, row->name);
	buffer_putc(table->out, ',');
	if (counted && value_is_raw_count(counted))
		buffer_put_u64(table->out, counted->raw);
	else
		csv_put_real(table->out, row->value);
	put_text(table, row->unit);
	put_text(table, counted ? status_name(counted->status) : NULL);
	put_text(table, trust_name(row->trust));
	put_real(table, counted ? counted->running_pct : NAN);
	put_real(table, NAN);
	job_row_notes(row, csv_add_note, &table->list);
	put_list(table);
	put_real(table, counted || row->cohort ? (double)row->rank_count : NAN);
	if (row->variation)
		put_variation(table, row->variation);
	else
		buffer_puts(table->out, NO_VARIATION);
	buffer_putc(table->out, '\n');
}

void job_put_csv(const struct job *job, bool on_terminal, struct buffer *out)
{
	struct table table = { job, out, on_terminal };

	buffer_puts(out, CSV_COLUMNS RANK_COLUMNS "\n");
	job_event_rows(job, put_row, &table);
	job_metric_rows(job, put_row, &table);
	if (!isnan(job->longest_elapsed)) {
		buffer_puts(out, "0,,total,total,,time,longest_elapsed");
		put_real(&table, job->longest_elapsed);
		buffer_puts(out, ",s,,,,,," NO_VARIATION "\n");
	}
	vector_for_each(note, &job->notes) {
		buffer_puts(out, "0,,total,total,,note,,,,,,,");
		put_text(&table, *note);
		buffer_puts(out, "," NO_VARIATION "\n");
	}
	buffer_release(&table.list);
}

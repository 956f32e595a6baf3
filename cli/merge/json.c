#include "base/escape.h"
#include "merge/rows.h"
#include "merge/write.h"
#include "output/fields.h"
#include "output/writer.h"

struct document {
	const struct job *job;
	struct buffer *out;
	const char *row_gap;
};

static void put_count(struct buffer *out, const char *key, bool known, uint64_t value)
{
	buffer_printf(out, ", \"%s\": ", key);
	if (known)
		buffer_put_u64(out, value);
	else
		buffer_puts(out, "null");
}

static void start_element(struct buffer *out, const char *gap)
{
	if (out->length && out->bytes[out->length - 1] != '[')
		buffer_putc(out, ',');
	buffer_puts(out, gap);
}

static void put_note(void *out, const char *text)
{
	start_element(out, "");
	escape_json(out, text);
}

static void put_row_note(void *context, const struct note *note)
{
	put_note(context, NOTE_SENTENCE(note));
}

/* Leaves the object open. */
static void put_rank(struct buffer *out, const struct rank *rank)
{
	buffer_puts(out, "{\"file\": ");
	escape_json(out, rank->file);
	put_count(out, "rank", rank->number != NONE, (uint64_t)rank->number);
	json_put_text(out, "host", rank->host);
}

static void put_variation(struct buffer *out, const struct job *job,
			  const struct variation *variation)
{
	int lowest = lowest_rank(job, variation), highest = highest_rank(job, variation);

	json_put_real(out, "min", variation->min);
	json_put_real(out, "mean", variation->mean);
	json_put_real(out, "max", variation->max);
	put_count(out, "min_rank", lowest != NONE, (uint64_t)lowest);
	put_count(out, "max_rank", highest != NONE, (uint64_t)highest);
	buffer_puts(out, ", \"outliers\": [");
	vector_for_each(outlier, &variation->outliers) {
		start_element(out, "");
		put_rank(out, &job->ranks.items[outlier->rank]);
		json_put_real(out, "value", outlier->value);
		buffer_putc(out, '}');
	}
	buffer_putc(out, ']');
}

static void put_counting(struct buffer *out, const struct event_row *row)
{
	json_put_text(out, "pmu", row->pmu_name);
	put_count(out, "group", row->group != NONE, (uint64_t)row->group);
	json_put_text(out, "status", status_name(row->status));
	json_put_real(out, "running_pct", row->running_pct);
	put_count(out, "raw", row->has_raw, row->raw);
	put_count(out, "enabled_ns", row->has_times, row->enabled_ns);
	put_count(out, "running_ns", row->has_times, row->running_ns);
}

static void put_row(void *context, const struct job_row *row)
{
	const struct document *document = context;
	struct buffer *out = document->out;

	start_element(out, document->row_gap);
	buffer_puts(out, "{\"name\": ");
	escape_json(out, row->name);
	json_put_text(out, "scope_kind", row->scope_kind);
	json_put_text(out, "scope", row->scope);
	json_put_real(out, "time", NAN);
	if (row->cgroup)
		json_put_text(out, "cgroup", row->cgroup);
	if (row->counted && value_is_raw_count(row->counted))
		put_count(out, "value", true, row->counted->raw);
	else
		json_put_real(out, "value", row->value);
	json_put_text(out, "unit", row->unit);
	json_put_text(out, "trust", trust_name(row->trust));
	if (row->counted)
		put_counting(out, row->counted);
	put_count(out, "ranks", row->counted || row->cohort, row->rank_count);
	if (row->variation)
		put_variation(out, document->job, row->variation);
	buffer_puts(out, ", \"notes\": [");
	job_row_notes(row, put_row_note, out);
	buffer_puts(out, "]}");
}

static void put_ranks(struct buffer *out, const struct job *job)
{
	buffer_printf(out, "{\"ranks\": %zu", job->ranks.count);
	put_count(out, "expected_ranks", job->expected_ranks != NONE,
		  (uint64_t)job->expected_ranks);
	json_put_real(out, "longest_elapsed", job->longest_elapsed);
	buffer_puts(out, ", \"missing\": [");
	vector_for_each(range, &job->missing) {
		start_element(out, "");
		buffer_printf(out, "{\"first\": %d, \"last\": %d}", range->first, range->last);
	}
	buffer_puts(out, "], \"cut_off\": [");
	vector_for_each(rank, &job->ranks) {
		if (!rank->cut_off)
			continue;
		start_element(out, "");
		put_rank(out, rank);
		buffer_putc(out, '}');
	}
	buffer_puts(out, "], \"empty_files\": [");
	vector_for_each(file, &job->empty_files)
		put_note(out, *file);
	buffer_puts(out, "]}");
}

void job_put_json(const struct job *job, bool on_one_line, struct buffer *out)
{
	struct document document = { job, out, on_one_line ? "" : "\n  " };
	const char *gap = on_one_line ? " " : "\n ";

	buffer_printf(out, "{\"schema\": 1,%s\"time\": null,%s\"events\": [", gap, gap);
	job_event_rows(job, put_row, &document);
	buffer_printf(out, "],%s\"metrics\": [", gap);
	job_metric_rows(job, put_row, &document);
	buffer_printf(out, "],%s\"job\": ", gap);
	put_ranks(out, job);
	json_put_text(out, "target", job->target);
	buffer_printf(out, ",%s\"notes\": [", gap);
	vector_for_each(note, &job->notes)
		put_note(out, *note);
	buffer_puts(out, "]}\n");
}

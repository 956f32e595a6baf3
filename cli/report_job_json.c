#include <math.h>

#include "base/escape.h"
#include "base/text.h"
#include "report_job.h"

static void put_text(struct buffer *out, const char *key, const char *text)
{
	buffer_printf(out, ", \"%s\": ", key);
	escape_json(out, text);
}

static void put_real(struct buffer *out, const char *key, double value)
{
	buffer_printf(out, ", \"%s\": ", key);
	escape_json_number(out, value);
}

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

/* Leaves the object open. */
static void put_rank(struct buffer *out, const struct rank *rank)
{
	buffer_puts(out, "{\"file\": ");
	escape_json(out, rank->file);
	put_count(out, "rank", rank->number != NONE, (uint64_t)rank->number);
	put_text(out, "host", rank->host);
}

static void put_variation(struct buffer *out, const struct job *job,
			  const struct variation *variation)
{
	int lowest = variation->count ? job->ranks.items[variation->min_rank].number : NONE;
	int highest = variation->count ? job->ranks.items[variation->max_rank].number : NONE;

	put_count(out, "ranks", true, variation->count);
	put_real(out, "min", variation->min);
	put_real(out, "mean", variation->mean);
	put_real(out, "max", variation->max);
	put_count(out, "min_rank", lowest != NONE, (uint64_t)lowest);
	put_count(out, "max_rank", highest != NONE, (uint64_t)highest);
	buffer_puts(out, ", \"outliers\": [");
	vector_for_each(outlier, &variation->outliers) {
		start_element(out, "");
		put_rank(out, &job->ranks.items[outlier->rank]);
		put_real(out, "value", outlier->value);
		buffer_putc(out, '}');
	}
	buffer_putc(out, ']');
}

/* A lone cohort is the whole job. `cohort` is NULL for the total of several. */
static void start_row(struct buffer *out, const struct job *job, const struct cohort *cohort,
		      const char *name)
{
	bool is_total = !cohort || job->cohorts.count == 1;

	start_element(out, "\n  {\"name\": ");
	escape_json(out, name);
	put_text(out, "scope_kind", is_total ? "total" : "cpu-model");
	put_text(out, "scope", is_total ? "total" : cohort->name);
	put_real(out, "time", NAN);
}

static void put_event(struct buffer *out, const struct event *event, const struct event_row *row)
{
	if (event->cgroup)
		put_text(out, "cgroup", event->cgroup);
	put_text(out, "pmu", row->pmu_name);
	put_count(out, "group", row->group != NONE, (uint64_t)row->group);
	put_text(out, "status", status_name(row->status));
	if (row->has_raw && row->value == (double)row->raw)
		put_count(out, "value", true, row->raw);
	else
		put_real(out, "value", row->value);
	put_text(out, "unit", event->unit);
	put_real(out, "running_pct", row->running_pct);
	put_count(out, "raw", row->has_raw, row->raw);
	put_count(out, "enabled_ns", row->has_times, row->enabled_ns);
	put_count(out, "running_ns", row->has_times, row->running_ns);
	put_text(out, "trust", trust_name(row->trust));
}

static void put_events(struct buffer *out, const struct job *job)
{
	for (size_t i = 0; job->cohorts.count > 1 && i < job->events.count; i++) {
		const struct job_event *total = &job->events.items[i];

		start_row(out, job, NULL, total->event->name);
		put_event(out, total->event, &total->row);
		put_count(out, "ranks", true, total->rank_count);
		buffer_puts(out, ", \"notes\": []}");
	}
	vector_for_each(each, &job->cohorts) {
		const struct cohort *cohort = *each;
		const struct selection *selection = cohort->layout.selection;

		for (size_t i = 0; i < selection->events.count; i++) {
			if (selection->events.items[i].hidden)
				continue;
			start_row(out, job, cohort, selection->events.items[i].name);
			put_event(out, &selection->events.items[i],
				  results_event(cohort->results, 0, i));
			put_variation(out, job, &cohort->events[i]);
			buffer_puts(out, ", \"notes\": [");
			event_row_notes(cohort->results, 0, i, put_note, out);
			buffer_puts(out, "]}");
		}
	}
}

static bool earlier_cohort_has(const struct job *job, size_t cohort, const char *name)
{
	while (cohort--)
		vector_for_each(metric, &job->cohorts.items[cohort]->layout.selection->metrics)
			if (name_equal(metric->name, name))
				return true;
	return false;
}

static void put_metrics_without_total(struct buffer *out, const struct job *job)
{
	for (size_t i = 0; i < job->cohorts.count; i++) {
		vector_for_each(metric, &job->cohorts.items[i]->layout.selection->metrics) {
			if (earlier_cohort_has(job, i, metric->name))
				continue;
			start_row(out, job, NULL, metric->name);
			put_real(out, "value", NAN);
			put_text(out, "unit", metric->unit);
			put_text(out, "trust", trust_name(TRUST_UNAVAILABLE));
			buffer_puts(out,
				    ", \"notes\": [\"the ranks ran on different CPUs, so it has a "
				    "value only for each model and revision\"]}");
		}
	}
}

static void put_metrics(struct buffer *out, const struct job *job)
{
	if (job->cohorts.count > 1)
		put_metrics_without_total(out, job);
	vector_for_each(each, &job->cohorts) {
		const struct cohort *cohort = *each;
		const struct selection *selection = cohort->layout.selection;

		for (size_t i = 0; i < selection->metrics.count; i++) {
			const struct metric_row *row = results_metric(cohort->results, 0, i);

			start_row(out, job, cohort, selection->metrics.items[i].name);
			put_real(out, "value", row->value);
			put_text(out, "unit", selection->metrics.items[i].unit);
			put_text(out, "trust", trust_name(row->trust));
			put_variation(out, job, &cohort->metrics[i]);
			buffer_puts(out, ", \"notes\": [");
			metric_row_notes(cohort->results, 0, i, put_note, out);
			buffer_puts(out, "]}");
		}
	}
}

static void put_ranks(struct buffer *out, const struct job *job)
{
	buffer_printf(out, "{\"ranks\": %zu", job->ranks.count);
	put_count(out, "expected_ranks", job->expected_ranks != NONE,
		  (uint64_t)job->expected_ranks);
	put_real(out, "longest_elapsed", job->longest_elapsed);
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

void job_put_json(const struct job *job, struct buffer *out)
{
	buffer_puts(out, "{\"schema\": 1,\n \"events\": [");
	put_events(out, job);
	buffer_puts(out, "],\n \"metrics\": [");
	put_metrics(out, job);
	buffer_puts(out, "],\n \"job\": ");
	put_ranks(out, job);
	put_text(out, "target", job->target);
	buffer_puts(out, ",\n \"notes\": [");
	vector_for_each(note, &job->notes)
		put_note(out, *note);
	buffer_puts(out, "]}\n");
}

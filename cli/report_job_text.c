#include <math.h>

#include "base/escape.h"
#include "base/notes.h"
#include "base/text.h"
#include "output/fields.h"
#include "report_job.h"
#include "terminal.h"

enum {
	TOTAL_WIDTH = 21,
	FIGURE_WIDTH = 11,
	OUTLIERS_NAMED = 5,
	SUBJECTS_NAMED = 4,
};

/* A note, and the rows that have it. */
struct row_note {
	const char *text;
	string_list subjects;
};

struct page {
	const struct job *job;
	struct buffer *out;
	size_t width;
	bool grouped;
	struct buffer line;
	VECTOR(struct row_note) notes;
	const char *subject; /* of the notes that are being taken */
};

/* Writes the line that has been gathered, wrapped and escaped. */
static void put_line(struct page *page, const char *lead, size_t indent)
{
	buffer_puts(page->out, lead);
	put_wrapped(page->out, buffer_text(&page->line), strspn(lead, "\n") ? 1 : strlen(lead),
		    indent, page->width);
	buffer_putc(page->out, '\n');
	page->line.length = 0;
}

static void take_note(void *context, const char *text)
{
	struct page *page = context;
	struct arena *arena = page->job->arena;
	struct row_note fresh = { 0 };

	vector_for_each(note, &page->job->notes)
		if (text_equal(*note, text))
			return;
	vector_for_each(note, &page->notes) {
		if (!text_equal(note->text, text))
			continue;
		vector_for_each(subject, &note->subjects)
			if (text_equal(*subject, page->subject))
				return;
		page->out->failed |= !vector_push(arena, &note->subjects, page->subject);
		return;
	}
	fresh.text = arena_strdup(arena, text);
	page->out->failed |= !fresh.text || !vector_push(arena, &fresh.subjects, page->subject) ||
			     !vector_push(arena, &page->notes, fresh);
}

static void put_name(struct page *page, const char *name, const char *unit, enum trust trust)
{
	buffer_puts(page->out, "  ");
	escape_terminal(page->out, name);
	if (*unit) {
		buffer_puts(page->out, " (");
		escape_terminal(page->out, unit);
		buffer_putc(page->out, ')');
	}
	if (trust == TRUST_ESTIMATED || trust == TRUST_SUSPECT)
		buffer_printf(page->out, " [%s]", trust_name(trust));
}

static void put_totals(struct page *page)
{
	const struct job *job = page->job;

	buffer_puts(page->out, "\n Job totals\n");
	vector_for_each(total, &job->events) {
		if (total->row.status == STATUS_COUNTED)
			put_number(page->out, total->row.value, event_decimals(total->event->scale),
				   page->grouped, TOTAL_WIDTH);
		else
			buffer_printf(page->out, "%*s", TOTAL_WIDTH,
				      total->row.status == STATUS_NOT_COUNTED ? "<not counted>"
									      : "<not supported>");
		put_name(page, total->event->name, total->event->unit, total->row.trust);
		if (total->rank_count && total->rank_count < job->ranks.count)
			buffer_printf(page->out, " counted on %zu of the ranks", total->rank_count);
		buffer_putc(page->out, '\n');
	}
	if (isnan(job->longest_elapsed))
		return;
	put_number(page->out, job->longest_elapsed, 6, page->grouped, TOTAL_WIDTH);
	buffer_puts(page->out, "  seconds elapsed on the slowest rank\n");
}

static void put_figure(struct page *page, double value)
{
	buffer_putc(page->out, ' ');
	if (isnan(value))
		buffer_printf(page->out, "%*s", FIGURE_WIDTH - 1, "-");
	else
		put_number(page->out, value, fabs(value) >= 1e5 ? 0 : metric_decimals(value),
			   page->grouped, FIGURE_WIDTH - 1);
}

static void put_metrics(struct page *page, const struct cohort *cohort)
{
	const struct selection *selection = cohort->layout.selection;
	bool has_heading = false;

	for (size_t i = 0; i < selection->metrics.count; i++) {
		const struct metric *metric = &selection->metrics.items[i];
		const struct metric_row *row = results_metric(cohort->results, 0, i);

		if (row->trust == TRUST_UNAVAILABLE && !metric->requested)
			continue;
		if (!has_heading) {
			buffer_printf(&page->line, "Metrics of %zu rank%s on %s",
				      cohort->ranks.count, cohort->ranks.count == 1 ? "" : "s",
				      cohort->name);
			put_line(page, "\n ", 1);
			buffer_printf(page->out, "%*s%*s%*s%*s\n", FIGURE_WIDTH, "together",
				      FIGURE_WIDTH, "minimum", FIGURE_WIDTH, "mean", FIGURE_WIDTH,
				      "maximum");
		}
		has_heading = true;
		put_figure(page, row->value);
		put_figure(page, cohort->metrics[i].min);
		put_figure(page, cohort->metrics[i].mean);
		put_figure(page, cohort->metrics[i].max);
		put_name(page, metric->name, metric->unit, row->trust);
		buffer_putc(page->out, '\n');
		page->subject = metric->name;
		metric_row_notes(cohort->results, 0, i, take_note, page);
	}
}

static void put_outliers(struct page *page, const struct cohort *cohort)
{
	const struct selection *selection = cohort->layout.selection;
	size_t events = selection->events.count;
	const char *heading = "\n Outlying ranks\n";

	for (size_t i = 0; i < events + selection->metrics.count; i++) {
		const struct event *event = i < events ? &selection->events.items[i] : NULL;
		const struct variation *variation =
			event ? &cohort->events[i] : &cohort->metrics[i - events];

		if (!variation->outliers.count || (event && event->hidden))
			continue;
		buffer_puts(page->out, heading);
		heading = "";
		buffer_printf(&page->line, "%s:",
			      event ? event->name : selection->metrics.items[i - events].name);
		for (size_t k = 0; k < variation->outliers.count && k < OUTLIERS_NAMED; k++) {
			const struct outlier *outlier = &variation->outliers.items[k];

			buffer_puts(&page->line, k ? ", " : " ");
			job_put_rank(page->job, outlier->rank, &page->line);
			buffer_puts(&page->line, " (");
			put_number(&page->line, outlier->value,
				   event ? event_decimals(event->scale)
					 : metric_decimals(outlier->value),
				   page->grouped, 0);
			buffer_putc(&page->line, ')');
		}
		if (variation->outliers.count > OUTLIERS_NAMED)
			buffer_printf(&page->line, " and %zu more",
				      variation->outliers.count - OUTLIERS_NAMED);
		put_line(page, "  ", 4);
	}
}

static void put_notes(struct page *page)
{
	if (page->job->notes.count || page->notes.count)
		buffer_puts(page->out, "\n Notes\n");
	vector_for_each(note, &page->job->notes) {
		buffer_puts(&page->line, *note);
		put_line(page, "  - ", 4);
	}
	vector_for_each(note, &page->notes) {
		notes_put_names(&page->line, &note->subjects, SUBJECTS_NAMED);
		buffer_printf(&page->line, ": %s", note->text);
		put_line(page, "  - ", 4);
	}
}

void job_put_text(const struct job *job, size_t width, bool grouped, struct buffer *out)
{
	struct page page = { job, out, width, grouped };

	buffer_printf(&page.line, "Counts for %zu", job->ranks.count);
	if (job->expected_ranks > 0 && (size_t)job->expected_ranks != job->ranks.count)
		buffer_printf(&page.line, " of %d", job->expected_ranks);
	buffer_puts(&page.line,
		    job->ranks.count == 1 && job->expected_ranks < 2 ? " rank" : " ranks");
	if (job->target)
		buffer_printf(&page.line, " of '%s'", job->target);
	put_line(&page, "\n ", 1);
	put_totals(&page);
	vector_for_each(cohort, &job->cohorts) {
		const struct selection *selection = (*cohort)->layout.selection;

		for (size_t i = 0; i < selection->events.count; i++) {
			page.subject = selection->events.items[i].name;
			event_row_notes((*cohort)->results, 0, i, take_note, &page);
		}
		put_metrics(&page, *cohort);
		put_outliers(&page, *cohort);
	}
	put_notes(&page);
	buffer_putc(out, '\n');
	out->failed |= page.line.failed;
	buffer_release(&page.line);
}

#include "merge/outline.h"

#include "base/notes.h"
#include "base/text.h"
#include "output/fields.h"
#include "output/writer.h"

enum {
	OUTLIERS_NAMED = 5,
	SUBJECTS_NAMED = 4,
};

/* A note, and the rows that have it. */
struct row_note {
	const char *text;
	string_list subjects;
};

struct outliner {
	const struct job *job;
	struct outline *outline;
	bool grouped, failed;
	struct buffer line;
	VECTOR(struct row_note) notes;
	const char *subject; /* of the notes that are being taken */
};

static const char *take_line(struct outliner *outliner)
{
	const char *text = arena_strdup(outliner->job->arena, buffer_text(&outliner->line));

	outliner->line.length = 0;
	return text;
}

static void add_sentence(struct outliner *outliner, struct section *section)
{
	vector_push(outliner->job->arena, &section->sentences, take_line(outliner));
}

static void add_entry(struct outliner *outliner, struct section *section, const struct entry *entry)
{
	vector_push(outliner->job->arena, &section->entries, *entry);
}

static void add_section(struct outliner *outliner, const struct section *section)
{
	if (section->entries.count || section->sentences.count)
		vector_push(outliner->job->arena, &outliner->outline->sections, *section);
}

static void take_note(void *context, const char *text)
{
	struct outliner *outliner = context;
	struct arena *arena = outliner->job->arena;
	struct row_note fresh = { 0 };

	vector_for_each(note, &outliner->job->notes)
		if (text_equal(*note, text))
			return;
	vector_for_each(note, &outliner->notes) {
		if (!text_equal(note->text, text))
			continue;
		vector_for_each(subject, &note->subjects)
			if (text_equal(*subject, outliner->subject))
				return;
		vector_push(arena, &note->subjects, outliner->subject);
		return;
	}
	fresh.text = arena_strdup(arena, text);
	vector_push(arena, &fresh.subjects, outliner->subject);
	vector_push(arena, &outliner->notes, fresh);
}

static void take_row_note(void *context, const struct note *note)
{
	take_note(context, NOTE_SENTENCE(note));
}

static void put_name(struct buffer *line, const char *name, const char *cgroup)
{
	buffer_puts(line, name);
	if (cgroup)
		buffer_printf(line, " in %s", cgroup);
}

static const char *label(struct outliner *outliner, const char *name, const char *cgroup,
			 const char *unit)
{
	put_name(&outliner->line, name, cgroup);
	if (*unit)
		buffer_printf(&outliner->line, " (%s)", unit);
	return take_line(outliner);
}

static const char *figure(struct outliner *outliner, double value, int decimals)
{
	put_number(&outliner->line, value, decimals, outliner->grouped, 0);
	return take_line(outliner);
}

static const char *metric_figure(struct outliner *outliner, double value)
{
	if (isnan(value))
		return "-";
	return figure(outliner, value, fabs(value) >= 1e5 ? 0 : metric_decimals(value));
}

static void outline_totals(struct outliner *outliner)
{
	static const char *const columns[] = { "total" };
	const struct job *job = outliner->job;
	struct section section = { "Job totals", columns, ARRAY_SIZE(columns) };

	vector_for_each(total, &job->events) {
		const struct event *event = total->event;
		struct entry entry = { label(outliner, event->name, event->cgroup, event->unit),
				       total->row.trust };

		if (total->row.status == STATUS_COUNTED)
			entry.figures[0] =
				figure(outliner, total->row.value, event_decimals(event->scale));
		else
			entry.figures[0] = absence_mark(total->row.status);
		if (total->rank_count && total->rank_count < job->ranks.count) {
			buffer_printf(&outliner->line, "counted on %zu of the ranks",
				      total->rank_count);
			entry.remark = take_line(outliner);
		}
		add_entry(outliner, &section, &entry);
	}
	if (!isnan(job->longest_elapsed))
		add_entry(outliner, &section,
			  &(struct entry){
				  "seconds elapsed on the slowest rank", TRUST_EXACT,
				  .figures = { figure(outliner, job->longest_elapsed, 6) } });
	add_section(outliner, &section);
}

static void outline_metrics(struct outliner *outliner, const struct cohort *cohort)
{
	static const char *const columns[] = { "together", "minimum", "mean", "maximum" };
	const struct measured_selection *selection = cohort->measurement.selection;
	struct section section = { NULL, columns, ARRAY_SIZE(columns) };

	buffer_printf(&outliner->line, "Metrics of %zu rank%s on %s", cohort->ranks.count,
		      cohort->ranks.count == 1 ? "" : "s", cohort->name);
	section.heading = take_line(outliner);
	for (size_t i = 0; i < selection->metrics.count; i++) {
		const struct metric *metric = &selection->metrics.items[i];
		const struct metric_row *row = &cohort->results->rows->metrics[i];
		const struct variation *variation = &cohort->metrics[i];
		const double values[] = { row->value, variation->min, variation->mean,
					  variation->max };
		struct entry entry = { .trust = row->trust };

		if (row->trust == TRUST_UNAVAILABLE && !metric->requested)
			continue;
		entry.label = label(outliner, metric->name, metric_own_cgroup(selection, metric),
				    metric->unit);
		for (size_t k = 0; k < ARRAY_SIZE(values); k++)
			entry.figures[k] = metric_figure(outliner, values[k]);
		add_entry(outliner, &section, &entry);
		outliner->subject = metric->name;
		metric_row_notes(cohort->results->rows, i, take_row_note, outliner);
	}
	add_section(outliner, &section);
}

/* `event` is NULL for a metric. */
static void put_outliers(struct outliner *outliner, const struct variation *variation,
			 const struct event *event)
{
	struct buffer *line = &outliner->line;

	for (size_t i = 0; i < variation->outliers.count && i < OUTLIERS_NAMED; i++) {
		const struct outlier *outlier = &variation->outliers.items[i];

		buffer_puts(line, i ? ", " : ": ");
		job_put_rank(outliner->job, outlier->rank, line);
		buffer_puts(line, " (");
		put_number(line, outlier->value,
			   event ? event_decimals(event->scale) : metric_decimals(outlier->value),
			   outliner->grouped, 0);
		buffer_putc(line, ')');
	}
	if (variation->outliers.count > OUTLIERS_NAMED)
		buffer_printf(line, " and %zu more", variation->outliers.count - OUTLIERS_NAMED);
}

static void outline_outliers(struct outliner *outliner, const struct cohort *cohort)
{
	const struct measured_selection *selection = cohort->measurement.selection;
	struct section section = { "Outlying ranks" };

	for (size_t i = 0; i < selection->events.count; i++) {
		const struct event *event = &selection->events.items[i];

		if (event->hidden || !cohort->events[i].outliers.count)
			continue;
		put_name(&outliner->line, event->name, event->cgroup);
		put_outliers(outliner, &cohort->events[i], event);
		add_sentence(outliner, &section);
	}
	for (size_t i = 0; i < selection->metrics.count; i++) {
		const struct metric *metric = &selection->metrics.items[i];

		if (!cohort->metrics[i].outliers.count)
			continue;
		put_name(&outliner->line, metric->name, metric_own_cgroup(selection, metric));
		put_outliers(outliner, &cohort->metrics[i], NULL);
		add_sentence(outliner, &section);
	}
	add_section(outliner, &section);
}

static void outline_notes(struct outliner *outliner)
{
	struct section section = { "Notes" };

	vector_for_each(note, &outliner->job->notes) {
		buffer_puts(&outliner->line, *note);
		add_sentence(outliner, &section);
	}
	vector_for_each(note, &outliner->notes) {
		notes_put_names(&outliner->line, &note->subjects, SUBJECTS_NAMED);
		buffer_printf(&outliner->line, ": %s", note->text);
		add_sentence(outliner, &section);
	}
	add_section(outliner, &section);
}

static void put_title(struct buffer *line, const struct job *job)
{
	buffer_printf(line, "Counts for %zu", job->ranks.count);
	if (job->expected_ranks > 0 && (size_t)job->expected_ranks != job->ranks.count)
		buffer_printf(line, " of %d", job->expected_ranks);
	buffer_puts(line, job->ranks.count == 1 && job->expected_ranks < 2 ? " rank" : " ranks");
	if (job->target)
		buffer_printf(line, " of '%s'", job->target);
}

void outline_job(const struct job *job, bool grouped, struct outline *outline)
{
	struct outliner outliner = { job, outline, grouped };

	put_title(&outliner.line, job);
	*outline = (struct outline){ take_line(&outliner) };
	outline_totals(&outliner);
	vector_for_each(cohort, &job->cohorts) {
		const struct measured_selection *selection = (*cohort)->measurement.selection;

		for (size_t i = 0; i < selection->events.count; i++) {
			outliner.subject = selection->events.items[i].name;
			event_row_notes((*cohort)->results->rows, i, take_row_note, &outliner);
		}
		outline_metrics(&outliner, *cohort);
		outline_outliers(&outliner, *cohort);
	}
	outline_notes(&outliner);
	buffer_release(&outliner.line);
}

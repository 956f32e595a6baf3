/* --format csv: one table with a header, and a row for each value. */
#include "document/csv.h"

#include <math.h>

#include "stream/view.h"

/* Each has the commas that follow it. */
struct row_labels {
	struct label cgroup, name, unit;
};

static void put_real(struct buffer *out, double value)
{
	if (isfinite(value))
		buffer_put_double(out, value);
	buffer_putc(out, ',');
}

static void put_text(const struct view *view, struct buffer *out, const char *text)
{
	csv_put_text(out, text ? text : "", ",", view->sink->on_terminal);
}

void csv_add_note(void *list, const struct note *note)
{
	if (((struct buffer *)list)->length)
		buffer_puts(list, " | ");
	buffer_puts(list, NOTE_SENTENCE(note));
}

static struct row_labels row_labels(struct view *view, const char *kind, const char *name,
				    const char *unit, const char *cgroup)
{
	struct buffer *text = &view->scratch;
	struct row_labels labels;

	put_text(view, text, cgroup);
	labels.cgroup = view_take_label(view);
	buffer_printf(text, ",%s,", kind);
	put_text(view, text, name);
	buffer_putc(text, ',');
	labels.name = view_take_label(view);
	put_text(view, text, unit);
	buffer_putc(text, ',');
	labels.unit = view_take_label(view);
	return labels;
}

static void begin(struct view *view)
{
	const struct measured_selection *selection = view->selection;
	struct row_labels *next = view->state = arena_array(
		view->arena, struct row_labels, selection->events.count + selection->metrics.count);

	vector_for_each(event, &selection->events)
		*next++ = row_labels(view, "event", event->name, event->unit, event->cgroup);
	vector_for_each(metric, &selection->metrics)
		*next++ = row_labels(view, "metric", metric->name, metric->unit,
				     metric_own_cgroup(selection, metric));
}

/* Leaves in the scratch buffer the fields that all the rows of a scope start with. */
static void prepare_scope(struct view *view, const struct rows *rows)
{
	struct buffer *text = &view->scratch;

	buffer_put_u64(text, view->measurement_index);
	buffer_putc(text, ',');
	put_real(text, rows->results->time);
	buffer_puts(text, scope_kind_name(rows->scope->kind));
	buffer_putc(text, ',');
	put_text(view, text, rows->scope->name);
	buffer_putc(text, ',');
	put_text(view, text, rows->scope->cgroup);
}

static void start_row(struct view *view, const struct row_labels *labels, const struct scope *scope)
{
	buffer_append(view->out, view->scratch.bytes, view->scratch.length);
	if (!scope->cgroup)
		put_label(view->out, labels->cgroup);
	put_label(view->out, labels->name);
	view->list.length = 0;
}

static void end_row(struct view *view, const char *status, enum trust trust, double running_pct,
		    double spread_pct)
{
	struct buffer *out = view->out;

	buffer_puts(out, status);
	buffer_putc(out, ',');
	buffer_puts(out, trust_name(trust));
	buffer_putc(out, ',');
	put_real(out, running_pct);
	put_real(out, spread_pct);
	if (view->list.length)
		put_text(view, out, buffer_text(&view->list));
	buffer_putc(out, '\n');
}

static void put_scope(struct view *view, const struct rows *rows)
{
	const struct row_labels *labels = view->state;

	prepare_scope(view, rows);
	for (size_t i = 0; i < view->selection->events.count; i++, labels++) {
		const struct event_row *row = &rows->events[i];

		if (view->options->metric_only || !event_is_listed(rows, i))
			continue;
		start_row(view, labels, rows->scope);
		if (value_is_raw_count(row))
			buffer_put_u64(view->out, row->raw);
		put_real(view->out, value_is_raw_count(row) ? NAN : row->value);
		put_label(view->out, labels->unit);
		event_row_notes(rows, i, csv_add_note, &view->list);
		end_row(view, status_name(row->status), row->trust, row->running_pct,
			row->spread_pct);
	}
	for (size_t i = 0; i < view->selection->metrics.count; i++, labels++) {
		const struct metric_row *row = &rows->metrics[i];

		if (!row->present)
			continue;
		start_row(view, labels, rows->scope);
		put_real(view->out, row->value);
		put_label(view->out, labels->unit);
		metric_row_notes(rows, i, csv_add_note, &view->list);
		end_row(view, "", row->trust, row->running_pct, row->spread_pct);
	}
	view->scratch.length = 0;
}

static void put_rows(struct view *view, const struct results *results)
{
	if (!view->measurement_index && !view->intervals)
		buffer_puts(view->out, CSV_COLUMNS "\n");
	results_for_each_scope(scope, results)
		put_scope(view, view_rows(view, results, scope));
}

static void put_time(struct view *view, const char *name, double seconds, double error)
{
	if (isnan(seconds))
		return;
	buffer_printf(view->out, "%u,,total,total,,time,%s,", view->measurement_index, name);
	put_real(view->out, seconds);
	buffer_puts(view->out, "s,,,,");
	put_real(view->out, 100 * error / seconds);
	buffer_putc(view->out, '\n');
}

static void put_total(struct view *view, const struct results *results)
{
	put_rows(view, results);
	put_time(view, "elapsed", results->elapsed, results->elapsed_error);
	put_time(view, "user", results->user, NAN);
	put_time(view, "system", results->system, NAN);
	vector_for_each(note, &results->notes) {
		buffer_printf(view->out, "%u,,total,total,,note,,,,,,,,", view->measurement_index);
		put_text(view, view->out, *note);
		buffer_putc(view->out, '\n');
	}
}

const struct writer csv_writer = { .begin = begin, .interval = put_rows, .total = put_total };

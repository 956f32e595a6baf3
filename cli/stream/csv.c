/* --format csv: one table with a header, and a row for each value. */
#include "document/csv.h"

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

static void begin(struct view *view)
{
	const size_t count = any_row_count(view->selection);
	struct row_labels *labels = view->state =
		arena_array(view->arena, struct row_labels, count);
	struct buffer *text = &view->scratch;

	for (size_t i = 0; i < count; i++) {
		put_text(view, text, view->headings[i].cgroup);
		labels[i].cgroup = view_take_label(view);
		buffer_puts(text, view->headings[i].event ? ",event," : ",metric,");
		put_text(view, text, view->headings[i].name);
		buffer_putc(text, ',');
		labels[i].name = view_take_label(view);
		put_text(view, text, view->headings[i].unit);
		buffer_putc(text, ',');
		labels[i].unit = view_take_label(view);
	}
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

static void put_row(struct view *view, const struct rows *rows, size_t index)
{
	const struct row_labels *labels = (const struct row_labels *)view->state + index;
	const struct event_row *counted = view->headings[index].event ? &rows->events[index] : NULL;
	const struct row_value row = any_row_value(rows, index);
	struct buffer *out = view->out;

	if (counted ? view->options->metric_only || !event_is_listed(rows, index) : !row.present)
		return;
	buffer_append(out, view->scratch.bytes, view->scratch.length);
	if (!rows->scope->cgroup)
		put_label(out, labels->cgroup);
	put_label(out, labels->name);
	if (counted && value_is_raw_count(counted))
		buffer_put_u64(out, counted->raw);
	put_real(out, counted && value_is_raw_count(counted) ? NAN : row.value);
	put_label(out, labels->unit);
	if (counted)
		buffer_puts(out, status_name(row.status));
	buffer_putc(out, ',');
	buffer_puts(out, trust_name(row.trust));
	buffer_putc(out, ',');
	put_real(out, counted ? row.running_pct
			      : rows->metrics[index - rows->selection->events.count].running_pct);
	put_real(out, row.spread_pct);
	view->list.length = 0;
	any_row_notes(rows, index, csv_add_note, &view->list);
	if (view->list.length)
		put_text(view, out, buffer_text(&view->list));
	buffer_putc(out, '\n');
}

static void put_rows(struct view *view, const struct results *results)
{
	if (!view->measurement_index && !view->intervals)
		buffer_puts(view->out, CSV_COLUMNS "\n");
	results_for_each_scope(scope, results) {
		const struct rows *rows = view_rows(view, results, scope);

		prepare_scope(view, rows);
		for (size_t i = 0; i < any_row_count(view->selection); i++)
			put_row(view, rows, i);
		view->scratch.length = 0;
	}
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

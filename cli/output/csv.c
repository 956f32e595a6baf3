/* --format csv: one table with a header, and a row for each value. */
#include "output/csv.h"

#include "output/fields.h"
#include "output/writer.h"

struct csv_state {
	struct row_labels {
		struct label cgroup, name, unit; /* each with the commas that follow it */
	} * events, *metrics;
};

struct csv_document {
	struct buffer notes;
};

struct values {
	const char *status;
	enum trust trust;
	double running_pct, spread_pct;
};

void csv_put_real(struct buffer *out, double value)
{
	if (isfinite(value))
		buffer_put_double(out, value);
}

void csv_add_item(void *list, const char *text)
{
	struct buffer *items = list;

	if (items->length)
		buffer_puts(items, " | ");
	buffer_puts(items, text);
}

void csv_add_note(void *context, const struct note *note)
{
	csv_add_item(context, NOTE_SENTENCE(note));
}

static struct row_labels row_labels(struct view *view, const char *kind, const char *name,
				    const char *unit, const char *cgroup)
{
	struct buffer *text = &view->scratch;
	struct row_labels labels;

	put_spreadsheet_field(text, cgroup ? cgroup : "", view->on_terminal);
	labels.cgroup = view_take_label(view);
	buffer_printf(text, ",%s,", kind);
	put_spreadsheet_field(text, name, view->on_terminal);
	buffer_putc(text, ',');
	labels.name = view_take_label(view);
	buffer_putc(text, ',');
	put_spreadsheet_field(text, unit, view->on_terminal);
	buffer_putc(text, ',');
	labels.unit = view_take_label(view);
	return labels;
}

static bool begin(struct view *view)
{
	const struct measured_selection *selection = view->selection;
	struct csv_state *state = view->state;

	state->events = arena_array(view->arena, struct row_labels, selection->events.count);
	state->metrics = arena_array(view->arena, struct row_labels, selection->metrics.count);
	for (size_t i = 0; i < selection->events.count; i++) {
		const struct event *event = &selection->events.items[i];

		state->events[i] =
			row_labels(view, "event", event->name, event->unit, event->cgroup);
	}
	for (size_t i = 0; i < selection->metrics.count; i++) {
		const struct metric *metric = &selection->metrics.items[i];

		state->metrics[i] = row_labels(view, "metric", metric->name, metric->unit,
					       metric_own_cgroup(selection, metric));
	}
	return true;
}

/* Leaves in the scratch buffer the fields that all the rows of a scope start with. */
static void prepare_scope(struct view *view, const struct results *results,
			  const struct scope *scope)
{
	struct buffer *text = &view->scratch;

	text->length = 0;
	buffer_put_u64(text, view->measurement_index);
	buffer_putc(text, ',');
	csv_put_real(text, results->time);
	buffer_putc(text, ',');
	buffer_puts(text, scope_kind_name(scope->kind));
	buffer_putc(text, ',');
	put_spreadsheet_field(text, scope->name, view->on_terminal);
	buffer_putc(text, ',');
	if (scope->cgroup)
		put_spreadsheet_field(text, scope->cgroup, view->on_terminal);
}

static void start_row(struct view *view, const struct row_labels *labels, const struct scope *scope)
{
	buffer_append(&view->out, view->scratch.bytes, view->scratch.length);
	if (!scope->cgroup)
		put_label(&view->out, labels->cgroup);
	put_label(&view->out, labels->name);
}

static void end_row(struct view *view, const struct row_labels *labels, const struct values *values)
{
	struct buffer *out = &view->out, *notes = &((struct csv_document *)view->document)->notes;

	put_label(out, labels->unit);
	buffer_puts(out, values->status);
	buffer_putc(out, ',');
	buffer_puts(out, trust_name(values->trust));
	buffer_putc(out, ',');
	csv_put_real(out, values->running_pct);
	buffer_putc(out, ',');
	csv_put_real(out, values->spread_pct);
	buffer_putc(out, ',');
	if (notes->length)
		put_spreadsheet_field(out, buffer_text(notes), view->on_terminal);
	notes->length = 0;
	buffer_putc(out, '\n');
}

static void put_scope(struct view *view, const struct results *results, size_t scope)
{
	struct buffer *notes = &((struct csv_document *)view->document)->notes;
	const struct csv_state *state = view->state;

	prepare_scope(view, results, &results->scopes[scope]);
	for (size_t i = 0; !view->options->metric_only && i < view->selection->events.count; i++) {
		const struct event_row *row = &results->rows[scope].events[i];

		if (!event_is_listed(view, results, scope, i))
			continue;
		start_row(view, &state->events[i], &results->scopes[scope]);
		if (value_is_raw_count(row))
			buffer_put_u64(&view->out, row->raw);
		else
			csv_put_real(&view->out, row->value);
		event_row_notes(&results->rows[scope], i, csv_add_note, notes);
		end_row(view, &state->events[i],
			&(struct values){ status_name(row->status), row->trust, row->running_pct,
					  row->spread_pct });
	}
	for (size_t i = 0; i < view->selection->metrics.count; i++) {
		const struct metric_row *row = &results->rows[scope].metrics[i];

		if (!row->present)
			continue;
		start_row(view, &state->metrics[i], &results->scopes[scope]);
		csv_put_real(&view->out, row->value);
		metric_row_notes(&results->rows[scope], i, csv_add_note, notes);
		end_row(view, &state->metrics[i],
			&(struct values){ "", row->trust, row->running_pct, row->spread_pct });
	}
	view->scratch.length = 0;
}

static void put_rows(struct view *view, const struct results *results)
{
	if (!view->measurement_index && !view->intervals)
		buffer_puts(&view->out, CSV_COLUMNS "\n");
	for (size_t scope = 0; scope < results->scope_count; scope++)
		put_scope(view, results, scope);
}

static void put_time(struct view *view, const char *name, double seconds, double error)
{
	if (isnan(seconds))
		return;
	buffer_printf(&view->out, "%u,,total,total,,time,%s,", view->measurement_index, name);
	csv_put_real(&view->out, seconds);
	buffer_puts(&view->out, ",s,,,,");
	csv_put_real(&view->out, 100 * error / seconds);
	buffer_puts(&view->out, ",\n");
}

static void total(struct view *view, const struct results *results)
{
	put_rows(view, results);
	put_time(view, "elapsed", results->elapsed, results->elapsed_error);
	put_time(view, "user", results->user, NAN);
	put_time(view, "system", results->system, NAN);
	vector_for_each(note, &results->notes) {
		buffer_printf(&view->out, "%u,,total,total,,note,,,,,,,,", view->measurement_index);
		put_spreadsheet_field(&view->out, *note, view->on_terminal);
		buffer_putc(&view->out, '\n');
	}
}

static void release(void *document)
{
	buffer_release(&((struct csv_document *)document)->notes);
}

const struct writer csv_writer = {
	.state_size = sizeof(struct csv_state),
	.document_size = sizeof(struct csv_document),
	.begin = begin,
	.interval = put_rows,
	.total = total,
	.release = release,
};

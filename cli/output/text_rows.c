/* Rows of events and metrics: the time, the scope, the value, its unit, the name, then marks. */
#include "base/escape.h"
#include "output/fields.h"
#include "output/text.h"

enum {
	TIME_WIDTH = 9,
	VALUE_WIDTH = 15, /* of "<not supported>", and of any count below 10^12 */
	UNIT_LIMIT = 16,
	SCOPE_LIMIT = 28,
	CAPTION_LIMIT = 44,
	COLUMN_MINIMUM = 8,
	HEADER_PERIOD = 24,
};

/* One line on its way out. */
struct line {
	struct view *view;
	struct text_state *state;
	const struct results *results;
	char time[32]; /* empty for totals */
	size_t time_length;
	size_t scope;
	size_t column;
};

static size_t escaped_width(struct view *view, const char *text)
{
	size_t width = escape_terminal(&view->scratch, text);

	view->scratch.length = 0;
	return width;
}

static size_t widen(size_t width, size_t wanted, size_t limit)
{
	return wanted > width && wanted <= limit ? wanted : width;
}

static void pad(struct buffer *buffer, size_t used, size_t width)
{
	if (used < width)
		buffer_repeat(buffer, ' ', width - used);
}

static void add_caption(struct view *view, struct block *block, size_t index, const char *name,
			const char *cgroup, const char *unit, size_t unit_width)
{
	struct caption *caption = &block->captions[index];
	struct buffer *text = &view->scratch;

	buffer_repeat(text, ' ', unit_width || *unit);
	pad(text, escape_terminal(text, unit), unit_width);
	buffer_puts(text, "  ");
	caption->unit_width = text_width(text->bytes, text->length);
	caption->unit = view_take_label(view);
	escape_terminal(text, name);
	if (cgroup) {
		buffer_puts(text, " in ");
		escape_terminal(text, cgroup);
	}
	caption->name_width = text_width(text->bytes, text->length);
	caption->name = view_take_label(view);
	block->caption_width = widen(block->caption_width,
				     caption->unit_width + caption->name_width, CAPTION_LIMIT);
}

void text_prepare_rows(struct view *view)
{
	const struct measured_selection *selection = view->selection;
	struct text_state *state = view->state;
	size_t event_units = 0, metric_units = 0;

	state->value_width = VALUE_WIDTH;
	state->events.captions = arena_array(view->arena, struct caption, selection->events.count);
	state->metrics.captions =
		arena_array(view->arena, struct caption, selection->metrics.count);
	vector_for_each(event, &selection->events)
		if (!event->hidden)
			event_units =
				widen(event_units, escaped_width(view, event->unit), UNIT_LIMIT);
	vector_for_each(metric, &selection->metrics)
		metric_units = widen(metric_units, escaped_width(view, metric->unit), UNIT_LIMIT);
	for (size_t i = 0; i < selection->events.count; i++) {
		const struct event *event = &selection->events.items[i];

		if (event->hidden)
			continue;
		add_caption(view, &state->events, i, event->name, event->cgroup, event->unit,
			    event_units);
		state->events.captions[i].decimals = event_decimals(event->scale);
	}
	for (size_t i = 0; i < selection->metrics.count; i++) {
		const struct metric *metric = &selection->metrics.items[i];

		add_caption(view, &state->metrics, i, metric->name,
			    metric_own_cgroup(selection, metric), metric->unit, metric_units);
		state->metrics.captions[i].has_formula = metric_has_formula(metric);
	}
}

static size_t put_scope_name(struct buffer *buffer, const struct scope *scope)
{
	size_t width = escape_terminal(buffer, scope->name);

	if (!scope->cgroup || scope->kind == SCOPE_CGROUP)
		return width;
	buffer_putc(buffer, ' ');
	return width + 1 + escape_terminal(buffer, scope->cgroup);
}

static struct line start_lines(struct view *view, const struct results *results)
{
	struct line line = { .view = view, .state = view->state, .results = results };
	struct text_state *state = view->state;

	if (results->scope_count > 1 && results->scope_count != state->scopes_measured) {
		state->scopes_measured = results->scope_count;
		for (size_t i = 0; i < results->scope_count; i++) {
			size_t width = put_scope_name(&view->scratch, &results->scopes[i]);

			state->scope_width = widen(state->scope_width, width, SCOPE_LIMIT);
			view->scratch.length = 0;
		}
	}
	if (!isnan(results->time)) {
		uint64_t period = view->measurement->interval_ns;

		put_number(&view->scratch, results->time, period && period < 1000000 ? 6 : 3, false,
			   TIME_WIDTH);
		line.time_length =
			view->scratch.length < sizeof(line.time) ? view->scratch.length : 0;
		memcpy(line.time, buffer_text(&view->scratch), line.time_length);
		view->scratch.length = 0;
	}
	return line;
}

/* The total reads best after its parts. */
static size_t scope_in_order(const struct results *results, size_t position)
{
	return position + 1 < results->scope_count ? position + 1 : 0;
}

static void put_lead(struct line *line)
{
	struct buffer *out = &line->view->out;
	size_t scope_width = line->state->scope_width, width;

	buffer_append(out, line->time, line->time_length);
	buffer_putc(out, ' ');
	line->column = line->time_length + 1;
	if (!scope_width)
		return;
	buffer_putc(out, ' ');
	style_on(line->view, line->scope ? NULL : STYLE_BOLD);
	width = put_scope_name(out, &line->results->scopes[line->scope]);
	style_off(line->view, line->scope ? NULL : STYLE_BOLD);
	if (width > scope_width) {
		buffer_putc(out, '\n');
		buffer_repeat(out, ' ', line->column + 1);
		width = 0;
	}
	pad(out, width, scope_width);
	line->column += 1 + scope_width;
}

static void put_value(struct line *line, double value, int decimals, enum trust trust,
		      const char *absence)
{
	struct view *view = line->view;
	const char *style = trust >= TRUST_SUSPECT ? trust_style(trust) : NULL;
	size_t width = line->state->value_width, start;

	buffer_putc(&view->out, ' ');
	style_on(view, style);
	start = view->out.length;
	if (absence) {
		pad(&view->out, strlen(absence), width);
		buffer_puts(&view->out, absence);
	} else {
		put_number(&view->out, value, decimals, !view->options->no_big_num, width);
	}
	line->column += 1 + view->out.length - start;
	style_off(view, style);
	line->state->saw_suspect |= trust == TRUST_SUSPECT;
}

/* Gives the column at which the block's marks start. */
static size_t put_caption(struct line *line, const struct block *block, size_t index)
{
	const struct caption *caption = &block->captions[index];
	struct buffer *out = &line->view->out;
	size_t mark_column = line->column + block->caption_width, width = line->view->width;

	put_label(out, caption->unit);
	line->column += caption->unit_width;
	if (line->column + caption->name_width > width && caption->name_width + 2 <= width) {
		while (out->length && out->bytes[out->length - 1] == ' ')
			out->length--;
		line->column = width - caption->name_width;
		buffer_putc(out, '\n');
		buffer_repeat(out, ' ', line->column);
	}
	put_label(out, caption->name);
	line->column += caption->name_width;
	return mark_column;
}

struct marks {
	enum trust trust;
	double spread_pct, running_pct, covered_pct;
};

static void put_marks(struct line *line, const struct marks *marks, size_t mark_column)
{
	struct view *view = line->view;
	struct buffer *text = &view->scratch;
	size_t spread_length, column = line->column > mark_column ? line->column : mark_column;

	if (!isnan(marks->spread_pct)) {
		buffer_puts(text, "  +-");
		put_number(text, marks->spread_pct, 2, false, 6);
		buffer_putc(text, '%');
	}
	spread_length = text->length;
	if (marks->trust != TRUST_EXACT) {
		buffer_puts(text, "  ");
		buffer_puts(text, trust_name(marks->trust));
	}
	if (marks->running_pct < 100) {
		buffer_puts(text, text->length > spread_length ? ", ran " : "  ran ");
		put_share(text, marks->running_pct);
	}
	if (marks->covered_pct < 100) {
		buffer_puts(text, text->length > spread_length ? ", covers " : "  covers ");
		put_share(text, marks->covered_pct);
	}
	if (!text->length)
		return;
	if (column + text->length > view->width)
		column = view->width > text->length ? view->width - text->length : 0;
	if (column < line->column) {
		buffer_putc(&view->out, '\n');
		line->column = 0;
	}
	pad(&view->out, line->column, column);
	buffer_append(&view->out, text->bytes, spread_length);
	put_styled(view, trust_style(marks->trust), buffer_text(text) + spread_length);
	text->length = 0;
}

static void put_event(struct line *line, size_t event)
{
	const struct event_row *row = &line->results->rows[line->scope].events[event];
	const struct block *block = &line->state->events;
	struct marks marks = { row->trust, row->spread_pct, row->running_pct, row->covered_pct };
	size_t mark_column;

	put_lead(line);
	put_value(line, row->value, block->captions[event].decimals, row->trust,
		  absence_mark(row->status));
	mark_column = put_caption(line, block, event);
	if (row->status == STATUS_COUNTED)
		put_marks(line, &marks, mark_column);
	buffer_putc(&line->view->out, '\n');
}

static void put_metric(struct line *line, size_t metric)
{
	const struct metric_row *row = &line->results->rows[line->scope].metrics[metric];
	struct marks marks = { row->trust, row->spread_pct, NAN, row->covered_pct };
	bool absent = row->trust == TRUST_UNAVAILABLE;
	size_t mark_column;

	put_lead(line);
	put_value(line, row->value, absent ? 0 : metric_decimals(row->value), row->trust,
		  absent ? "<unavailable>" : NULL);
	mark_column = put_caption(line, &line->state->metrics, metric);
	if (!absent)
		put_marks(line, &marks, mark_column);
	buffer_putc(&line->view->out, '\n');
}

/* Nearly all the threads of a whole machine sleep, and would bury the others. */
static bool is_idle_bystander(const struct line *line)
{
	if (line->results->scopes[line->scope].kind != SCOPE_THREAD ||
	    !line->view->measurement->target.all_cpus)
		return false;
	for (size_t i = 0; i < line->view->selection->events.count; i++)
		if (line->view->selection->events.items[i].source == EVENT_COUNTED &&
		    line->results->rows[line->scope].events[i].value > 0)
			return false;
	return true;
}

static bool shows_event(const struct line *line, size_t event)
{
	const struct results *results = line->results;

	if (!event_is_worth_showing(line->view, results, line->scope, event) ||
	    is_idle_bystander(line))
		return false;
	/* Of the intervals, only the first says that an event is not supported. */
	return results->rows->events[event].status != STATUS_NOT_SUPPORTED ||
	       (!line->scope && (!line->time_length || !line->view->intervals));
}

static bool shows_metric(const struct line *line, size_t metric)
{
	const struct tree *tree = &line->state->tree;

	if (!metric_is_worth_showing(line->view, line->results, line->scope, metric) ||
	    is_idle_bystander(line))
		return false;
	/* An interval does not repeat that a metric has no formula here. */
	if (line->time_length)
		return line->state->metrics.captions[metric].has_formula;
	return !tree_stands_for(tree, &line->results->rows[line->scope], metric);
}

static void put_rows(struct line *line, const char *heading, size_t count,
		     bool (*shows)(const struct line *, size_t), void (*put)(struct line *, size_t))
{
	for (size_t index = 0; index < count; index++) {
		for (size_t position = 0; position < line->results->scope_count; position++) {
			line->scope = scope_in_order(line->results, position);
			if (!shows(line, index))
				continue;
			if (heading)
				put_heading(line->view, heading);
			heading = NULL;
			put(line, index);
		}
	}
}

static size_t column_width(const struct caption *caption)
{
	return caption->name_width > COLUMN_MINIMUM ? caption->name_width : COLUMN_MINIMUM;
}

/* --metric-only puts each interval on one line, where a column for each metric fits. */
static bool columns_fit(const struct line *line)
{
	size_t width = line->time_length + 2 + line->state->scope_width;

	for (size_t i = 0; i < line->view->selection->metrics.count; i++)
		width += column_width(&line->state->metrics.captions[i]) + 2;
	return width <= line->view->width;
}

static void put_column_headers(const struct line *line)
{
	struct view *view = line->view;
	const struct measured_selection *selection = view->selection;
	size_t lead = 1 + line->state->scope_width + (line->state->scope_width > 0);

	style_on(view, STYLE_BOLD);
	buffer_printf(&view->out, "%*s%*s", (int)line->time_length, "time", (int)lead, "");
	for (size_t i = 0; i < selection->metrics.count; i++) {
		const struct caption *caption = &line->state->metrics.captions[i];

		pad(&view->out, caption->name_width, column_width(caption) + 1 + (i > 0));
		put_label(&view->out, caption->name);
	}
	style_off(view, STYLE_BOLD);
	buffer_printf(&view->out, "\n%*s%*s", (int)line->time_length, "s", (int)lead, "");
	for (size_t i = 0; i < selection->metrics.count; i++) {
		const char *unit = selection->metrics.items[i].unit;
		size_t width = column_width(&line->state->metrics.captions[i]);

		unit = escaped_width(view, unit) <= width ? unit : "";
		pad(&view->out, escaped_width(view, unit), width + 1 + (i > 0));
		escape_terminal(&view->out, unit);
	}
	buffer_putc(&view->out, '\n');
}

static void put_columns(struct line *line)
{
	static const char signs[] = { ' ', '~', '!', ' ' };
	struct view *view = line->view;

	put_lead(line);
	for (size_t i = 0; i < view->selection->metrics.count; i++) {
		const struct metric_row *row = &line->results->rows[line->scope].metrics[i];
		size_t width = column_width(&line->state->metrics.captions[i]) + 1;
		enum trust trust = row->present ? row->trust : TRUST_UNAVAILABLE;

		style_on(view, trust_style(trust));
		if (trust == TRUST_UNAVAILABLE)
			buffer_printf(&view->out, "%*s", (int)width, "-");
		else
			put_number(&view->out, row->value, metric_decimals(row->value),
				   !view->options->no_big_num, width);
		buffer_putc(&view->out, signs[trust]);
		style_off(view, trust_style(trust));
		line->state->saw_suspect |= trust == TRUST_SUSPECT;
	}
	while (view->out.length && view->out.bytes[view->out.length - 1] == ' ')
		view->out.length--;
	buffer_putc(&view->out, '\n');
}

void text_put_interval(struct view *view, const struct results *results)
{
	struct line line = start_lines(view, results);
	const struct presentation *options = view->options;
	bool first = !view->intervals || options->interval_clear;

	if (options->metric_only && columns_fit(&line)) {
		if (!view->intervals)
			put_styled(view, STYLE_DIM,
				   " ~ marks an estimate, and ! a suspect value\n");
		if (first || (view->on_terminal && view->intervals % HEADER_PERIOD == 0))
			put_column_headers(&line);
		for (size_t position = 0; position < results->scope_count; position++) {
			line.scope = scope_in_order(results, position);
			put_columns(&line);
		}
		return;
	}
	if (first) {
		size_t scope_width = line.state->scope_width;

		style_on(view, STYLE_BOLD);
		buffer_printf(&view->out, "%*s%*s", (int)line.time_length, "time (s)",
			      (int)(VALUE_WIDTH + 2 + scope_width + (scope_width > 0)), "value");
		style_off(view, STYLE_BOLD);
		buffer_putc(&view->out, '\n');
	}
	if (!options->metric_only)
		put_rows(&line, NULL, view->selection->events.count, shows_event, put_event);
	put_rows(&line, NULL, view->selection->metrics.count, shows_metric, put_metric);
}

static void fit_values(struct view *view, const struct results *results)
{
	struct text_state *state = view->state;

	for (size_t i = 0; i < view->selection->events.count; i++) {
		const struct event_row *row = &results->rows->events[i];

		if (!event_is_listed(view, results, 0, i) || row->status != STATUS_COUNTED)
			continue;
		put_number(&view->scratch, row->value, state->events.captions[i].decimals,
			   !view->options->no_big_num, 0);
		state->value_width = widen(state->value_width, view->scratch.length, SIZE_MAX);
		view->scratch.length = 0;
	}
}

void text_put_totals(struct view *view, const struct results *results)
{
	struct line line = start_lines(view, results);

	if (!view->options->metric_only) {
		fit_values(view, results);
		put_rows(&line, "Events", view->selection->events.count, shows_event, put_event);
	}
	put_rows(&line, "Metrics", view->selection->metrics.count, shows_metric, put_metric);
}

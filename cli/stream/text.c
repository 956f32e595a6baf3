/* The text of each interval: the time, the scope, the value, its unit, the name, then any marks. */

#include "document/text.h"
#include "base/clock.h"
#include "base/escape.h"
#include "stream/view.h"

enum {
	TIME_WIDTH = 9,
	VALUE_WIDTH = 15, /* of "<not supported>", and of any count below 10^12 */
	UNIT_LIMIT = 16,
	SCOPE_LIMIT = 28,
	NAME_LIMIT_IN_TEXT = 28,
	COLUMN_MINIMUM = 8,
	HEADER_PERIOD = 24,
};

struct caption {
	struct label unit, name;
	size_t unit_width, name_width;
	bool is_shown;
};

struct text_state {
	struct caption *captions; /* the events, then the metrics */
	size_t unit_width, name_width, scope_width, scopes_measured;
};

static void pad(struct buffer *out, size_t used, size_t width)
{
	buffer_repeat(out, ' ', used < width ? width - used : 0);
}

static size_t widen(size_t width, size_t wanted, size_t limit)
{
	return wanted <= limit ? MAX(width, wanted) : width;
}

void text_begin(struct view *view)
{
	struct text_state *state = view->state = arena_array(view->arena, struct text_state, 1);

	state->captions = arena_array(view->arena, struct caption, any_row_count(view->selection));
	for (size_t i = 0; i < any_row_count(view->selection); i++) {
		const struct row_heading *heading = &view->headings[i];
		struct caption *caption = &state->captions[i];

		if (heading->event && (heading->event->hidden || view->options->metric_only))
			continue;
		/* An interval does not repeat that a metric has no formula here. */
		caption->is_shown = heading->event || (metric_has_formula(heading->metric) &&
						       !metric_is_of_time(heading->metric));
		caption->unit_width = escape_terminal(&view->scratch, heading->unit);
		caption->unit = view_take_label(view);
		caption->name_width =
			escape_terminal(&view->scratch, heading_title(view->arena, heading));
		caption->name = view_take_label(view);
		state->unit_width = widen(state->unit_width, caption->unit_width, UNIT_LIMIT);
		state->name_width =
			widen(state->name_width, caption->name_width, NAME_LIMIT_IN_TEXT);
	}
}

/* Leaves in the scratch buffer what each line of a scope starts with. */
static void prepare_lead(struct view *view, const struct results *results,
			 const struct scope *scope)
{
	struct text_state *state = view->state;
	uint64_t period = view->measurement->interval_ns;

	view->scratch.length = view->list.length = 0;
	put_number(&view->scratch, results->time, period && period < NS_PER_MS ? 6 : 3, false,
		   TIME_WIDTH);
	buffer_putc(&view->scratch, ' ');
	if (results->scope_count == 1)
		return;
	buffer_putc(&view->scratch, ' ');
	put_scope_name(&view->list, scope);
	pad(&view->scratch, escape_terminal(&view->scratch, buffer_text(&view->list)),
	    state->scope_width);
}

static size_t lead_width(const struct text_state *state)
{
	return TIME_WIDTH + 1 + (state->scope_width ? state->scope_width + 1 : 0);
}

static void measure_scopes(struct view *view, const struct results *results)
{
	struct text_state *state = view->state;

	for (; results->scope_count > 1 && state->scopes_measured < results->scope_count;
	     state->scopes_measured++) {
		view->list.length = 0;
		put_scope_name(&view->list, &results->scopes[state->scopes_measured]);
		state->scope_width = widen(
			state->scope_width,
			escape_terminal(&view->scratch, buffer_text(&view->list)), SCOPE_LIMIT);
		view->scratch.length = 0;
	}
}

static void put_line(struct view *view, size_t index, const struct row_value *row)
{
	const struct text_state *state = view->state;
	const struct caption *caption = &state->captions[index];
	const bool has_value = row->trust != TRUST_UNAVAILABLE;
	struct buffer *out = view->out, *shares = &view->list;

	buffer_append(out, view->scratch.bytes, view->scratch.length);
	if (has_value)
		put_number(out, row->value, heading_decimals(&view->headings[index], row->value),
			   !view->options->no_big_num, VALUE_WIDTH + 1);
	else
		buffer_printf(out, "%*s", VALUE_WIDTH + 1, absence_mark(row->status));
	buffer_repeat(out, ' ', state->unit_width || caption->unit_width);
	put_label(out, caption->unit);
	pad(out, MIN(caption->unit_width, state->unit_width), state->unit_width + 2);
	put_label(out, caption->name);
	shares->length = 0;
	put_shares(shares, NAN, row->running_pct, row->covered_pct);
	if (has_value && (row->trust != TRUST_EXACT || shares->length)) {
		pad(out, MIN(caption->name_width, state->name_width), state->name_width + 2);
		if (row->trust != TRUST_EXACT) {
			put_in_tone(view->sink, out, trust_tone(row->trust),
				    trust_name(row->trust));
			buffer_puts(out, shares->length ? ", " : "");
		}
		buffer_puts(out, buffer_text(shares));
	}
	buffer_putc(out, '\n');
}

static void put_lines(struct view *view, const struct rows *rows)
{
	const struct text_state *state = view->state;

	for (size_t i = 0; i < any_row_count(view->selection); i++) {
		struct row_value row;

		if (!state->captions[i].is_shown || !any_row_is_worth_showing(rows, i))
			continue;
		if (rows->results->scope_count > 1)
			view_use_lane(view, i);
		row = any_row_value(rows, i);
		/* Only the first interval says that an event is not supported. */
		if (row.status != STATUS_NOT_SUPPORTED || !view->intervals)
			put_line(view, i, &row);
	}
}

static const struct caption *metric_caption(const struct view *view, size_t metric)
{
	return &((const struct text_state *)view->state)
			->captions[view->selection->events.count + metric];
}

static size_t column_width(const struct view *view, size_t metric)
{
	return MAX(metric_caption(view, metric)->name_width, COLUMN_MINIMUM) + 1;
}

/* --metric-only puts each interval on one line, where a column for each metric fits. */
static bool has_columns(const struct view *view)
{
	size_t width = lead_width(view->state);

	for (size_t i = 0; view->options->metric_only && i < view->selection->metrics.count; i++)
		width += column_width(view, i) + 1;
	return view->options->metric_only && width <= view->sink->width;
}

static void put_column_headers(struct view *view)
{
	for (int units = 0; units < 2; units++) {
		buffer_printf(view->out, "%*s%*s", TIME_WIDTH, units ? "s" : "time",
			      (int)lead_width(view->state) - TIME_WIDTH, "");
		for (size_t i = 0; i < view->selection->metrics.count; i++) {
			const struct caption *caption = metric_caption(view, i);
			size_t width = column_width(view, i) + (i > 0),
			       used = units ? caption->unit_width : caption->name_width;

			pad(view->out, used < width ? used : 0, width);
			if (used < width)
				put_label(view->out, units ? caption->unit : caption->name);
		}
		buffer_putc(view->out, '\n');
	}
}

static void put_columns(struct view *view, const struct rows *rows)
{
	static const char *const signs[] = { " ", "~", "!", " " };
	struct buffer *out = view->out;

	buffer_append(out, view->scratch.bytes, view->scratch.length);
	for (size_t i = 0; i < view->selection->metrics.count; i++) {
		const struct metric_row *row = &rows->metrics[i];
		enum trust trust = row->present ? row->trust : TRUST_UNAVAILABLE;

		if (trust == TRUST_UNAVAILABLE)
			buffer_printf(out, "%*s", (int)column_width(view, i), "-");
		else
			put_number(out, row->value, metric_decimals(row->value),
				   !view->options->no_big_num, column_width(view, i));
		put_in_tone(view->sink, out, trust_tone(trust), signs[trust]);
	}
	while (out->bytes[out->length - 1] == ' ')
		out->length--;
	buffer_putc(out, '\n');
}

void text_put_interval(struct view *view, const struct results *results,
		       void (*take)(void *context, const struct rows *rows), void *context)
{
	bool first = !view->intervals || view->options->interval_clear, in_columns;

	measure_scopes(view, results);
	in_columns = has_columns(view);
	if (in_columns && !view->intervals) {
		put_in_tone(view->sink, view->out, TONE_MUTED,
			    " ~ marks an estimate, and ! a suspect value");
		buffer_putc(view->out, '\n');
	}
	if (in_columns &&
	    (first || (view->sink->on_terminal && view->intervals % HEADER_PERIOD == 0)))
		put_column_headers(view);
	else if (first)
		buffer_printf(view->out, "%*s%*s\n", TIME_WIDTH, "time (s)",
			      (int)lead_width(view->state) - TIME_WIDTH + VALUE_WIDTH + 1, "value");
	/* The total reads best after its parts. */
	for (size_t i = 0; i < results->scope_count;) {
		const struct rows *rows;

		i = results_next_scope(results, i);
		rows = view_rows(view, results, i % results->scope_count);
		if (is_idle_bystander(rows))
			continue;
		prepare_lead(view, results, rows->scope);
		(in_columns ? put_columns : put_lines)(view, rows);
		view->scratch.length = view->list.length = 0;
		take(context, rows);
	}
	view_join_lanes(view);
}

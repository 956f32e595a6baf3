/* -x and -j with --metric-only: a line for each scope, with a column for each figure and metric. */
#include "base/escape.h"
#include "base/text.h"
#include "document/csv.h"
#include "stream/perf.h"

#include <math.h>

struct walk {
	struct view *view;
	const struct rows *rows;
	void (*visit)(struct walk *walk, const char *title, const struct figure *figure);
	size_t written;
};

static void visit_figures(struct walk *walk, size_t event)
{
	const struct perf_state *state = walk->view->state;
	struct buffer *title = &walk->view->scratch;

	for (size_t i = 0; i < FIGURES_PER_EVENT; i++) {
		const struct figure_recipe *recipe = &state->recipes[event * FIGURES_PER_EVENT + i];
		const char *column = figure_column(recipe);
		struct figure figure;

		if (!column)
			continue;
		figure = figure_compute(recipe, walk->rows, event);
		if (text_starts_with(column, "of all")) {
			buffer_puts(title, walk->view->selection->events.items[event].name);
			buffer_putc(title, ' ');
		}
		buffer_puts(title, column);
		walk->visit(walk, buffer_text(title), &figure);
		title->length = 0;
	}
}

static void visit_metric(struct walk *walk, const struct rows *rows, size_t metric)
{
	const struct perf_metric *column =
		&((struct perf_state *)walk->view->state)->metrics[metric];
	const struct metric_row *row = &rows->metrics[metric];
	double value = row->present ? row->value : NAN;
	struct buffer *title = &walk->view->scratch;

	buffer_puts(title, column->title);
	if (rows != walk->rows)
		buffer_printf(title, " [%s]", rows->scope->name);
	if (column->cgroup)
		buffer_printf(title, " [%s]", column->cgroup);
	walk->visit(walk, buffer_text(title),
		    &(struct figure){ value, metric_decimals(value), NULL, row->trust });
	title->length = 0;
}

static void visit_columns(struct walk *walk)
{
	const struct perf_state *state = walk->view->state;
	const struct results *results = walk->rows->results;
	size_t count = walk->view->selection->events.count;

	for (size_t event = 0; event <= count; event++) {
		if (event < count)
			visit_figures(walk, event);
		for (int metric = state->events[event].first_metric; metric != NONE;
		     metric = state->metrics[metric].next) {
			visit_metric(walk, walk->rows, (size_t)metric);
			for (size_t scope = 1;
			     walk->rows == results->rows && scope < results->first_of_breakdown;
			     scope++)
				visit_metric(walk, &results->rows[scope], (size_t)metric);
		}
	}
}

static void put_title(struct walk *walk, const char *title, const struct figure *figure)
{
	(void)figure;
	perf_put_text(walk->view, NULL, title);
}

/* Gathers "suspect: NAME; estimated: NAME" in the view's list. */
static void note_trust(struct walk *walk, const char *title, const struct figure *figure)
{
	struct buffer *doubts = &walk->view->list;

	if (figure->trust != TRUST_EXACT && !isnan(figure->value))
		buffer_printf(doubts, "%s%s: %s", doubts->length ? "; " : "",
			      trust_name(figure->trust), title);
}

static void put_csv_value(struct walk *walk, const char *title, const struct figure *figure)
{
	perf_put_number(walk->view, figure->value, figure->decimals);
	perf_put_separator(walk->view);
	note_trust(walk, title, figure);
}

static void put_json_value(struct walk *walk, const char *title, const struct figure *figure)
{
	struct buffer *out = walk->view->out;

	if (isnan(figure->value))
		return;
	if (walk->written++)
		perf_put_separator(walk->view);
	escape_json(out, title);
	buffer_puts(out, " : \"");
	buffer_put_fixed(out, figure->value, figure->decimals);
	buffer_putc(out, '"');
	note_trust(walk, title, figure);
}

static void put_header(struct view *view, const struct results *results, size_t scope)
{
	const struct scope *place = &results->scopes[scope];
	const char *key = perf_scope_key(place->kind);

	if (view->measurement->has_intervals && !isnan(results->time))
		perf_put_text(view, NULL, "time");
	if (key)
		perf_put_text(view, NULL, place->kind == SCOPE_THREAD ? "comm-pid" : key);
	if (perf_scope_counts_cpus(place->kind))
		perf_put_text(view, NULL, "cpus");
	if (place->cgroup)
		perf_put_text(view, NULL, "cgroup");
	visit_columns(&(struct walk){
		.view = view, .rows = view_rows(view, results, scope), .visit = put_title });
	buffer_putc(view->out, '\n');
}

/* perf ends a line of -x with an empty field: what is not exact is named there. */
static void put_line(struct view *view, const struct results *results, size_t scope)
{
	const struct perf_state *state = view->state;
	struct walk walk = { .view = view,
			     .rows = view_rows(view, results, scope),
			     .visit = state->json ? put_json_value : put_csv_value };
	struct buffer *doubts = &view->list, *out = view->out;

	doubts->length = 0;
	perf_start_line(view, &results->scopes[scope]);
	if (results->scopes[scope].cgroup)
		perf_put_text(view, "cgroup", results->scopes[scope].cgroup);
	visit_columns(&walk);
	if (!state->json) {
		csv_put_text(out, buffer_text(doubts), state->separator, view->sink->on_terminal);
		buffer_putc(out, '\n');
		return;
	}
	if (!walk.written)
		buffer_puts(out, "\"metric-value\" : \"none\"");
	if (doubts->length) {
		buffer_puts(out, ", \"trust\" : ");
		escape_json(out, buffer_text(doubts));
	}
	buffer_puts(out, "}\n");
}

void perf_put_metrics_only(struct view *view, const struct results *results,
			   struct scope_range range)
{
	struct perf_state *state = view->state;

	if (!state->json && !state->header_written)
		put_header(view, results, range.first);
	state->header_written = true;
	for (size_t scope = range.first; scope < range.end; scope++)
		put_line(view, results, scope);
}

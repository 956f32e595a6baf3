/* -x and -j with --metric-only: a line for each scope, with a column for each figure and metric. */
#include "base/escape.h"
#include "document/csv.h"
#include "stream/perf.h"

struct columns_line {
	const struct perf_layout *perf;
	bool is_header;
	size_t values; /* that -j has written */
};

/* Its title is in the scratch buffer. "suspect: NAME; estimated: NAME" gathers in the list. */
static void put_column(struct columns_line *line, struct figure figure)
{
	struct view *view = line->perf->view;
	const char *title = buffer_text(&view->scratch);

	if (line->is_header) {
		perf_put_text(line->perf, NULL, title);
	} else if (!line->perf->json) {
		perf_put_number(line->perf, NULL, figure.value, figure.decimals);
	} else if (!isnan(figure.value)) {
		buffer_puts(view->out, line->values++ ? ", " : "");
		escape_json(view->out, title);
		buffer_puts(view->out, " : \"");
		buffer_put_fixed(view->out, figure.value, figure.decimals);
		buffer_putc(view->out, '"');
	}
	if (figure.trust != TRUST_EXACT && !isnan(figure.value))
		buffer_printf(&view->list, "%s%s: %s", view->list.length ? "; " : "",
			      trust_name(figure.trust), title);
	view->scratch.length = 0;
}

static void put_figures(struct columns_line *line, size_t event)
{
	const struct perf_layout *perf = line->perf;

	for (size_t i = 0; i < FIGURES_PER_EVENT; i++) {
		const struct figure_recipe *recipe = &perf->recipes[event * FIGURES_PER_EVENT + i];
		const char *column = figure_column(recipe);

		if (!column)
			continue;
		if (text_starts_with(column, "of all")) {
			buffer_puts(&perf->view->scratch, perf->view->headings[event].name);
			buffer_putc(&perf->view->scratch, ' ');
		}
		buffer_puts(&perf->view->scratch, column);
		put_column(line, figure_compute(recipe, perf->rows, event));
	}
}

/* `rows` are those in hand, or those of one of their core types. */
static void put_metric(struct columns_line *line, const struct rows *rows, size_t metric)
{
	struct view *view = line->perf->view;
	const char *cgroup = view->headings[view->selection->events.count + metric].cgroup;
	const struct metric_row *row = &rows->metrics[metric];
	double value = row->present ? row->value : NAN;

	buffer_puts(&view->scratch, line->perf->metrics[metric].title);
	if (rows != line->perf->rows)
		buffer_printf(&view->scratch, " [%s]", rows->scope->name);
	if (cgroup)
		buffer_printf(&view->scratch, " [%s]", cgroup);
	put_column(line, (struct figure){ value, metric_decimals(value), NULL, row->trust });
}

static void put_columns(struct columns_line *line)
{
	const struct perf_layout *perf = line->perf;
	const struct results *results = perf->rows->results;
	size_t count = perf->rows->selection->events.count;

	perf->view->list.length = 0;
	for (size_t event = 0; event <= count; event++) {
		if (event < count)
			put_figures(line, event);
		for (int metric = perf->events[event].first_metric; metric != NONE;
		     metric = perf->metrics[metric].next) {
			put_metric(line, perf->rows, (size_t)metric);
			for (size_t type = 1;
			     perf->rows == results->rows && type < results->first_of_breakdown;
			     type++)
				put_metric(line, &results->rows[type], (size_t)metric);
		}
	}
}

static void put_header(const struct perf_layout *perf)
{
	const struct scope *scope = perf->rows->scope;
	const char *key = perf_scope_key(scope->kind);

	if (perf->view->measurement->has_intervals && !isnan(perf->rows->results->time))
		perf_put_text(perf, NULL, "time");
	if (key)
		perf_put_text(perf, NULL, scope->kind == SCOPE_THREAD ? "comm-pid" : key);
	if (perf_scope_counts_cpus(scope->kind))
		perf_put_text(perf, NULL, "cpus");
	if (scope->cgroup)
		perf_put_text(perf, NULL, "cgroup");
	put_columns(&(struct columns_line){ .perf = perf, .is_header = true });
	buffer_putc(perf->view->out, '\n');
}

void perf_put_metrics_only(struct perf_layout *perf)
{
	struct columns_line line = { .perf = perf };
	struct buffer *doubts = &perf->view->list, *out = perf->view->out;

	if (!perf->json && !perf->header_written)
		put_header(perf);
	perf->header_written = true;
	perf_start_line(perf);
	if (perf->rows->scope->cgroup)
		perf_put_text(perf, "cgroup", perf->rows->scope->cgroup);
	put_columns(&line);
	/* perf ends a line of -x with an empty field: what is not exact is named there. */
	if (!perf->json)
		csv_put_text(out, buffer_text(doubts), perf->separator.bytes,
			     perf->view->sink->on_terminal);
	else if (!line.values)
		buffer_puts(out, "\"metric-value\" : \"none\"");
	if (perf->json && doubts->length) {
		buffer_puts(out, ", \"trust\" : ");
		escape_json(out, buffer_text(doubts));
	}
	buffer_puts(out, perf->json ? "}\n" : "\n");
}

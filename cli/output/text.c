/* The text report: a title, events, metrics, the tree, times, explanations, notes, the bottleneck.
 */
#include "output/text.h"

#include "base/escape.h"
#include "output/explain.h"
#include "output/fields.h"
#include "terminal.h"

enum {
	TABLE_BAR_WIDTH = 20,
	EXPLANATION_INDENT = 13,
};

void style_on(struct view *view, const char *style)
{
	if (view->color && style)
		buffer_puts(&view->out, style);
}

void style_off(struct view *view, const char *style)
{
	style_on(view, style ? "\033[0m" : NULL);
}

void put_styled(struct view *view, const char *style, const char *text)
{
	style_on(view, style);
	buffer_puts(&view->out, text);
	style_off(view, style);
}

const char *trust_style(enum trust trust)
{
	static const char *const styles[] = { NULL, STYLE_YELLOW, STYLE_RED, STYLE_DIM };

	return styles[trust];
}

void put_heading(struct view *view, const char *heading)
{
	buffer_puts(&view->out, "\n ");
	style_on(view, STYLE_BOLD);
	put_wrapped(&view->out, heading, 1, 1, view->width);
	style_off(view, STYLE_BOLD);
	buffer_putc(&view->out, '\n');
}

static void put_title(struct view *view, const struct results *results)
{
	const struct measurement *measurement = view->measurement;
	const char *machine = machine_title(view);
	unsigned runs = results_mean_of(results);
	struct buffer *title = &view->scratch;

	buffer_puts(title, view->intervals ? "Totals" : "Counts");
	if (measurement->title && *measurement->title)
		buffer_printf(title, strchr(measurement->title, '\'') ? " for %s" : " for '%s'",
			      measurement->title);
	if (*machine)
		buffer_printf(title, " on %s", machine);
	if (measurement->rank != NONE && measurement->rank_count > 0)
		buffer_printf(title, ", rank %d of %d", measurement->rank, measurement->rank_count);
	if (runs > 1)
		buffer_printf(title, " (mean of %u runs)", runs);
	put_heading(view, view_take_label(view).bytes);
}

static bool knows_time_by_type(const struct view *view, const struct results *results)
{
	for (size_t i = 0; results->core_type_share && i < view->selection->core_types.count; i++)
		if (!isnan(results->core_type_share[i]))
			return true;
	return false;
}

static void put_core_types(struct view *view, const struct results *results)
{
	const core_type_list *types = &view->selection->core_types;
	const struct text_state *state = view->state;

	put_heading(view, "Core types");
	for (size_t i = 0; i < types->count; i++) {
		double share = results->core_type_share[i];

		if (isnan(share))
			buffer_printf(&view->out, "%*s", (int)state->value_width + 2, "unknown");
		else
			put_number(&view->out, 100 * share, 2, false, state->value_width + 2);
		buffer_puts(&view->out, " % of the time on ");
		escape_terminal(&view->out, types->items[i].name);
		buffer_putc(&view->out, '\n');
	}
}

static void put_seconds(struct view *view, double seconds, const char *what)
{
	const struct text_state *state = view->state;
	size_t width = state->value_width + 2 + state->scope_width + (state->scope_width > 0);

	put_number(&view->out, seconds, 6, !view->options->no_big_num, width);
	buffer_printf(&view->out, " seconds %s", what);
}

static void put_run_table(struct view *view, const struct results *results)
{
	double longest = 0;

	for (unsigned run = 0; run < results->runs; run++)
		longest = fmax(longest, results->run_elapsed[run]);
	put_heading(view, "Runs");
	for (unsigned run = 0; run < results->runs; run++) {
		double elapsed = results->run_elapsed[run];

		if (isnan(elapsed))
			continue;
		put_seconds(view, elapsed, "");
		buffer_printf(&view->out, "(%+.6f) ", elapsed - results->elapsed);
		buffer_repeat(&view->out, '#',
			      elapsed > 0 ? (size_t)ceil(elapsed / longest * TABLE_BAR_WIDTH) : 1);
		buffer_putc(&view->out, '\n');
	}
}

static void put_times(struct view *view, const struct results *results)
{
	const struct {
		double seconds;
		const char *what;
	} times[] = { { results->elapsed, "time elapsed" },
		      { results->user, "user" },
		      { results->system, "sys" } };

	if (view->options->table && results->runs > 1 && results->run_elapsed)
		put_run_table(view, results);
	if (isnan(results->elapsed))
		return;
	put_heading(view, "Time");
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		if (isnan(times[i].seconds))
			continue;
		put_seconds(view, times[i].seconds, times[i].what);
		if (!i && !isnan(results->elapsed_error) && results->elapsed > 0)
			buffer_printf(&view->out, "  +-%6.2f%%",
				      100 * results->elapsed_error / results->elapsed);
		buffer_putc(&view->out, '\n');
	}
}

static void put_explanation_line(struct view *view, const char *heading, const char *text)
{
	buffer_puts(&view->out, "    ");
	put_styled(view, STYLE_DIM, heading);
	buffer_repeat(&view->out, ' ', EXPLANATION_INDENT - 4 - strlen(heading));
	put_wrapped(&view->out, text, EXPLANATION_INDENT, EXPLANATION_INDENT, view->width);
	buffer_putc(&view->out, '\n');
}

static void put_explanation(struct view *view, const struct results *results, size_t scope,
			    size_t index)
{
	const struct metric *metric = &view->selection->metrics.items[index];
	const struct metric_row *row = &results->rows[scope].metrics[index];
	explanation lines = explain_metric(view, results, scope, index);
	struct buffer *title = &view->scratch;
	const char *previous = "";

	buffer_puts(title, metric->name);
	if (scope)
		buffer_printf(title, " on %s", results->scopes[scope].name);
	if (row->trust != TRUST_UNAVAILABLE) {
		buffer_puts(title, " = ");
		put_number(title, row->value, metric_decimals(row->value),
			   !view->options->no_big_num, 0);
		buffer_printf(title, " %s", metric->unit);
	}
	if (row->trust != TRUST_EXACT)
		buffer_printf(title, " (%s)", trust_name(row->trust));
	put_heading(view, view_take_label(view).bytes);
	if (metric->description)
		put_explanation_line(view, "meaning", metric->description);
	vector_for_each(line, &lines) {
		put_explanation_line(view, strcmp(line->heading, previous) ? line->heading : "",
				     line->text);
		previous = line->heading;
	}
}

static void put_remarks(struct view *view, const struct remarks *remarks, bool alarming)
{
	vector_for_each(remark, &remarks->list) {
		if (remark->alarming != alarming)
			continue;
		buffer_puts(&view->out, "  ");
		put_styled(view, alarming ? STYLE_RED : NULL, alarming ? "! " : "- ");
		put_wrapped(&view->out, remark_sentence(view, remark), 4, 4, view->width);
		buffer_putc(&view->out, '\n');
	}
}

static void put_notes(struct view *view, const struct results *results)
{
	struct text_state *state = view->state;

	remarks_gather(view, &state->remarks, &state->tree, results);
	if (state->remarks.list.count)
		put_heading(view, "Notes");
	put_remarks(view, &state->remarks, true);
	put_remarks(view, &state->remarks, false);
}

static bool begin(struct view *view)
{
	struct text_state *state = view->state;

	text_prepare_rows(view);
	if (view->options->topdown)
		state->tree =
			tree_build(view->arena, view->selection, view->options->topdown_level);
	return true;
}

static void interval(struct view *view, const struct results *results)
{
	struct text_state *state = view->state;

	state->saw_suspect = false;
	text_put_interval(view, results);
	if (state->saw_suspect)
		remarks_gather(view, &state->remarks, &state->tree, results);
}

static void total(struct view *view, const struct results *results)
{
	tree_prune(&((struct text_state *)view->state)->tree, results);
	put_title(view, results);
	if (knows_time_by_type(view, results))
		put_core_types(view, results);
	text_put_totals(view, results);
	if (view->options->topdown)
		text_put_trees(view, results);
	put_times(view, results);
	for (size_t i = 0; view->options->explain && i < view->selection->metrics.count; i++)
		for (size_t scope = 0; scope < results->scope_count; scope++)
			if (metric_is_explained(view, results, scope, i))
				put_explanation(view, results, scope, i);
	put_notes(view, results);
	if (view->options->topdown)
		text_put_bottlenecks(view, results);
	buffer_putc(&view->out, '\n');
}

const struct writer text_writer = {
	.state_size = sizeof(struct text_state),
	.begin = begin,
	.interval = interval,
	.total = total,
};

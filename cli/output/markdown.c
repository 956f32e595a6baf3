/* --format markdown: tables for an issue or a pull request. */
#include "base/escape.h"
#include "eval/topdown.h"
#include "output/explain.h"
#include "output/fields.h"
#include "output/remarks.h"
#include "output/writer.h"

enum {
	BAR_WIDTH = 20
};

struct markdown_state {
	struct tree tree;
	struct remarks remarks;
	bool has_scopes;
};

/* A row of any table. */
struct cells {
	const char *name, *cgroup, *unit;
	const char *absence; /* in place of the value */
	double value;
	int decimals;
	enum trust trust;
	double spread_pct, running_pct, covered_pct;
};

static void put_text(struct view *view, const char *before, const char *text, const char *after)
{
	markdown_put(&view->out, before, text, after);
}

/* No text can close an indented block, as it could a fence. */
static void put_code(struct view *view, const char *heading, const char *text)
{
	buffer_printf(&view->out, "    %-*s", *heading ? 9 : 0, heading);
	escape_terminal(&view->out, text);
	buffer_putc(&view->out, '\n');
}

static void put_header(struct view *view, bool timed, const char *subject)
{
	bool scoped = ((struct markdown_state *)view->state)->has_scopes;

	buffer_printf(&view->out, "%s%s| %s | value | unit | trust |\n", timed ? "| time (s) " : "",
		      scoped ? "| scope " : "", subject);
	buffer_printf(&view->out, "%s%s| --- | ---: | --- | --- |\n", timed ? "| ---: " : "",
		      scoped ? "| --- " : "");
}

static void put_value_cells(struct view *view, const struct cells *cells)
{
	struct buffer *out = &view->out;

	buffer_puts(out, " | ");
	if (cells->absence)
		buffer_puts(out, cells->absence);
	else
		put_number(out, cells->value, cells->decimals, !view->options->no_big_num, 0);
	if (!cells->absence && !isnan(cells->spread_pct))
		buffer_printf(out, " ± %.2f%%", cells->spread_pct);
	put_text(view, " | ", cells->unit, " | ");
	buffer_puts(out, markdown_trust(cells->trust));
	if (!cells->absence && cells->running_pct < 100)
		buffer_printf(out, ", ran %.2f%%", cells->running_pct);
	if (!cells->absence && cells->covered_pct < 100)
		buffer_printf(out, ", covers %.2f%%", cells->covered_pct);
	buffer_puts(out, " |");
}

static void put_row(struct view *view, const struct results *results, size_t scope,
		    const struct cells *cells)
{
	const struct scope *place = &results->scopes[scope];
	const char *cgroup = place->cgroup ? place->cgroup : cells->cgroup;

	if (!isnan(results->time)) {
		buffer_puts(&view->out, "| ");
		buffer_put_fixed(&view->out, results->time, 3);
		buffer_putc(&view->out, ' ');
	}
	if (((struct markdown_state *)view->state)->has_scopes)
		put_text(view, "| ", place->name, " ");
	put_text(view, "| ", cells->name, "");
	if (cgroup && place->kind != SCOPE_CGROUP)
		put_text(view, " in ", cgroup, "");
	put_value_cells(view, cells);
	buffer_putc(&view->out, '\n');
}

static bool event_cells(const struct view *view, const struct results *results, size_t scope,
			size_t index, struct cells *cells)
{
	static const char *const absences[] = { NULL, "not counted", "not supported" };
	const struct event *event = &view->selection->events.items[index];
	const struct event_row *row = &results->rows[scope].events[index];

	if (view->options->metric_only || !event_is_worth_showing(view, results, scope, index))
		return false;
	*cells = (struct cells){ event->name,	   event->cgroup,
				 event->unit,	   absences[row->status],
				 row->value,	   event_decimals(event->scale),
				 row->trust,	   row->spread_pct,
				 row->running_pct, row->covered_pct };
	return true;
}

static bool metric_cells(const struct view *view, const struct results *results, size_t scope,
			 size_t index, struct cells *cells)
{
	const struct metric *metric = &view->selection->metrics.items[index];
	const struct metric_row *row = &results->rows[scope].metrics[index];

	if (!metric_is_worth_showing(view, results, scope, index))
		return false;
	*cells = (struct cells){ metric->name, metric_own_cgroup(view->selection, metric),
				 metric->unit, row->trust == TRUST_UNAVAILABLE ? "–" : NULL,
				 row->value,   metric_decimals(row->value),
				 row->trust,   row->spread_pct,
				 NAN,	       row->covered_pct };
	return true;
}

static bool cells_outside_tree(const struct view *view, const struct results *results, size_t scope,
			       size_t index, struct cells *cells)
{
	const struct tree *tree = &((struct markdown_state *)view->state)->tree;

	return !tree_stands_for(tree, &results->rows[scope], index) &&
	       metric_cells(view, results, scope, index, cells);
}

/* `subject` is NULL to go on with the table in hand. */
static void
put_table(struct view *view, const struct results *results, const char *subject, size_t count,
	  bool (*fill)(const struct view *, const struct results *, size_t, size_t, struct cells *))
{
	struct cells cells;

	for (size_t index = 0; index < count; index++) {
		for (size_t scope = 0; scope < results->scope_count; scope++) {
			if (!fill(view, results, scope, index, &cells))
				continue;
			if (subject) {
				buffer_putc(&view->out, '\n');
				put_header(view, false, subject);
			}
			subject = NULL;
			put_row(view, results, scope, &cells);
		}
	}
}

static void put_title(struct view *view)
{
	const char *target = view->measurement->title, *machine = machine_title(view);

	buffer_puts(&view->out, view->measurement_index ? "\n## Counts" : "## Counts");
	if (target && *target)
		put_text(view, " for ", target, "");
	if (*machine)
		put_text(view, " on ", machine, "");
	buffer_putc(&view->out, '\n');
}

static bool begin(struct view *view)
{
	struct markdown_state *state = view->state;

	state->has_scopes = view->measurement->breakdown != SCOPE_TOTAL ||
			    view->selection->core_types.count > 1;
	if (view->options->topdown)
		state->tree =
			tree_build(view->arena, view->selection, view->options->topdown_level);
	return true;
}

static void interval(struct view *view, const struct results *results)
{
	struct markdown_state *state = view->state;

	if (!view->intervals) {
		put_title(view);
		buffer_puts(&view->out, "\n### Intervals\n\n");
		put_header(view, true, "name");
	}
	put_table(view, results, NULL, view->selection->events.count, event_cells);
	put_table(view, results, NULL, view->selection->metrics.count, metric_cells);
	remarks_gather(view, &state->remarks, &state->tree, results);
}

static void put_tree(struct view *view, const struct results *results, size_t scope)
{
	const struct tree *tree = &((struct markdown_state *)view->state)->tree;
	struct bottleneck bottleneck;
	struct bottleneck_text words;
	struct cells cells;

	bottleneck = bottleneck_find(tree, &results->rows[scope]);
	words = bottleneck_describe(view->arena, &bottleneck, &results->rows[scope]);
	put_text(view, scope ? "\n### Top-down on " : "\n### Top-down",
		 scope ? results->scopes[scope].name : "",
		 "\n\n| node | value | unit | trust | |\n| --- | ---: | --- | --- | --- |\n");
	for (size_t i = 0; i < tree->nodes.count; i++) {
		const struct tree_node *node = &tree->nodes.items[i];
		bool on_path = bottleneck_passes_through(&bottleneck, node);

		if (!tree_shows(tree, &results->rows[scope], i) ||
		    !metric_cells(view, results, scope, node->metric, &cells))
			continue;
		buffer_puts(&view->out, "| ");
		for (unsigned level = 0; level < node->depth; level++)
			buffer_puts(&view->out, "&emsp;");
		put_text(view, on_path ? "**" : "", cells.name, on_path ? "** ◀" : "");
		put_value_cells(view, &cells);
		buffer_putc(&view->out, ' ');
		for (long left = lround(tree_bar(tree, &results->rows[scope], i) * BAR_WIDTH);
		     left > 0; left--)
			buffer_puts(&view->out, "█");
		buffer_puts(&view->out, " |\n");
	}
	put_text(view, "\n", words.sentence, words.locate_command ? " Next:\n\n" : "\n");
	if (words.count_command)
		put_code(view, "", words.count_command);
	if (words.locate_command)
		put_code(view, "", words.locate_command);
}

static void put_times(struct view *view, const struct results *results)
{
	struct buffer *out = &view->out;

	for (size_t i = 0; results->core_type_share && i < view->selection->core_types.count; i++) {
		if (isnan(results->core_type_share[i]))
			continue;
		buffer_printf(out, "\n%.2f%% of the time was spent",
			      100 * results->core_type_share[i]);
		put_text(view, " on ", view->selection->core_types.items[i].name, ".\n");
	}
	if (isnan(results->elapsed))
		return;
	buffer_printf(out, "\nElapsed: %.6f s", results->elapsed);
	if (!isnan(results->elapsed_error))
		buffer_printf(out, " ± %.6f s", results->elapsed_error);
	if (!isnan(results->user) && !isnan(results->system))
		buffer_printf(out, ", user %.6f s, system %.6f s", results->user, results->system);
	if (results_mean_of(results) > 1)
		buffer_printf(out, " (mean of %u runs)", results_mean_of(results));
	buffer_puts(out, ".\n");
	if (!view->options->table || results->runs < 2 || !results->run_elapsed)
		return;
	buffer_puts(out, "\n| run | elapsed (s) |\n| ---: | ---: |\n");
	for (unsigned run = 0; run < results->runs; run++)
		buffer_printf(out, "| %u | %.6f |\n", run + 1, results->run_elapsed[run]);
}

static void put_explanation(struct view *view, const struct results *results, size_t scope,
			    size_t index)
{
	const struct metric *metric = &view->selection->metrics.items[index];
	explanation lines = explain_metric(view, results, scope, index);

	put_text(view, "\n### ", metric->name, "");
	if (scope)
		put_text(view, " on ", results->scopes[scope].name, "");
	buffer_puts(&view->out, "\n\n");
	if (metric->description)
		put_text(view, "", metric->description, "\n\n");
	vector_for_each(line, &lines)
		put_code(view, line->heading, line->text);
}

static void total(struct view *view, const struct results *results)
{
	struct markdown_state *state = view->state;

	tree_prune(&state->tree, results);
	if (view->intervals)
		buffer_puts(&view->out, "\n### Totals\n");
	else
		put_title(view);
	put_table(view, results, "event", view->selection->events.count, event_cells);
	put_table(view, results, "metric", view->selection->metrics.count, cells_outside_tree);
	put_times(view, results);
	for (size_t scope = 0; scope < results->scope_count; scope++)
		if (tree_is_drawn(&state->tree, &results->rows[scope]))
			put_tree(view, results, scope);
	for (size_t i = 0; view->options->explain && i < view->selection->metrics.count; i++)
		for (size_t scope = 0; scope < results->scope_count; scope++)
			if (metric_is_explained(view, results, scope, i))
				put_explanation(view, results, scope, i);
	remarks_gather(view, &state->remarks, &state->tree, results);
	if (state->remarks.list.count)
		buffer_puts(&view->out, "\n### Notes\n\n");
	vector_for_each(remark, &state->remarks.list)
		put_text(view, "- ", remark_sentence(view, remark), "\n");
}

const struct writer markdown_writer = {
	.state_size = sizeof(struct markdown_state),
	.begin = begin,
	.interval = interval,
	.total = total,
};

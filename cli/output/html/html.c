/* --format html: one page, with an article for each measurement. */
#include "base/text.h"
#include "eval/topdown.h"
#include "output/explain.h"
#include "output/fields.h"
#include "output/html/page.h"
#include "output/html/parts.h"
#include "output/html/timeline.h"
#include "output/remarks.h"
#include "output/writer.h"

struct html_state {
	struct tree tree;
	struct timeline timeline;
	struct remarks remarks;
};

static const char *page_title(const struct view *view)
{
	const char *target = view->measurement->title;

	return target && *target ? target : "Performance counters";
}

static void put_header(struct view *view, const struct results *results)
{
	const char *machine = machine_title(view), *gap = "";
	struct buffer *out = &view->out;

	page_put(out, "<h1>", page_title(view), "</h1>\n<p class=\"muted\">");
	if (*machine) {
		page_put(out, "", machine, "");
		gap = " · ";
	}
	if (!isnan(results->elapsed)) {
		buffer_printf(out, "%s%.6g s elapsed", gap, results->elapsed);
		gap = " · ";
	}
	if (!isnan(results->elapsed_error))
		buffer_printf(out, " ± %.2g s", results->elapsed_error);
	if (!isnan(results->user) && !isnan(results->system))
		buffer_printf(out, "%s%.4g s user · %.4g s system", gap, results->user,
			      results->system);
	if (results_mean_of(results) > 1)
		buffer_printf(out, "%smean of %u runs", gap, results_mean_of(results));
	buffer_puts(out, "</p>\n");
}

static void put_account(struct view *view, const struct results *results, size_t scope,
			size_t index)
{
	const char *description = view->selection->metrics.items[index].description;
	explanation lines = explain_metric(view, results, scope, index);
	const char *previous = "";

	buffer_puts(&view->out, "</summary><dl>");
	if (description)
		page_put(&view->out, "<dt>meaning</dt><dd>", description, "</dd>");
	vector_for_each(line, &lines) {
		if (!text_equal(line->heading, previous))
			page_put(&view->out, "<dt>", line->heading, "</dt>");
		page_put(&view->out, line->is_code ? "<dd><code>" : "<dd>", line->text,
			 line->is_code ? "</code></dd>" : "</dd>");
		previous = line->heading;
	}
	buffer_puts(&view->out, "</dl></details>\n");
}

static void put_metric_value(struct view *view, const struct metric_row *row, const char *suffix)
{
	buffer_puts(&view->out, row->trust == TRUST_SUSPECT ? "<span class=\"number bad\">"
							    : "<span class=\"number\">");
	if (row->trust == TRUST_UNAVAILABLE) {
		buffer_puts(&view->out, "–");
	} else {
		put_number(&view->out, row->value, metric_decimals(row->value),
			   !view->options->no_big_num, 0);
		buffer_puts(&view->out, suffix);
	}
	buffer_puts(&view->out, "</span>");
}

static void put_node(struct view *view, const struct results *results, size_t scope, size_t index,
		     const struct bottleneck *bottleneck)
{
	const struct tree *tree = &((struct html_state *)view->state)->tree;
	const struct tree_node *node = &tree->nodes.items[index];
	const struct metric *metric = &view->selection->metrics.items[node->metric];
	const struct metric_row *row = &results->rows[scope].metrics[node->metric];
	bool on_path = bottleneck_passes_through(bottleneck, node);
	struct buffer *out = &view->out;

	buffer_printf(out, "<details><summary%s><span style=\"--depth:%u\">",
		      on_path ? " class=\"on-path\"" : "", node->depth);
	page_put(out, "", metric->name, "");
	if (on_path && node->depth + 1 == bottleneck->path_length)
		buffer_puts(out, " <span class=\"badge bottleneck\">bottleneck</span>");
	page_put_trust(out, row->trust);
	buffer_puts(out, "</span>");
	put_metric_value(view, row, text_equal(metric->unit, "%") ? "%" : "");
	buffer_printf(out, "<span class=\"%s\">",
		      on_path	       ? "bad"
		      : metric->useful ? "good"
				       : "accent");
	page_put_bar(out, 100 * tree_bar(tree, &results->rows[scope], index));
	buffer_puts(out, "</span>");
	put_account(view, results, scope, node->metric);
}

static void put_command(struct view *view, const char *purpose, const char *command)
{
	if (!command)
		return;
	page_put(&view->out, "<p class=\"muted\">", purpose, "</p>");
	page_put(&view->out, "<pre class=\"command\">", command, "</pre>\n");
}

static void put_tree(struct view *view, const struct results *results, size_t scope)
{
	const struct tree *tree = &((struct html_state *)view->state)->tree;
	const char *unit = view->selection->metrics.items[tree->nodes.items[0].metric].unit;
	struct buffer *out = &view->out;
	struct bottleneck bottleneck;
	struct bottleneck_text words;

	bottleneck = bottleneck_find(tree, &results->rows[scope]);
	words = bottleneck_describe(view->arena, &bottleneck, &results->rows[scope]);
	buffer_puts(out, "<h2>Top-down");
	if (scope)
		page_put(out, " on ", results->scopes[scope].name, "");
	if (*unit && !text_equal(unit, "%"))
		page_put(out, " <span class=\"muted\">in ", unit, "</span>");
	page_put(out, "</h2>\n<div class=\"card\"><p class=\"lead\">", words.sentence,
		 "</p>\n<div class=\"tree\">\n");
	for (size_t i = 0; i < tree->nodes.count; i++)
		if (tree_shows(tree, &results->rows[scope], i))
			put_node(view, results, scope, i, &bottleneck);
	buffer_puts(out, "</div>");
	put_command(view, "To learn more", words.count_command);
	put_command(view, "To find where in the code", words.locate_command);
	buffer_puts(out, "</div>\n");
}

static void put_shares(struct buffer *out, double spread_pct, double running_pct,
		       double covered_pct)
{
	if (!isnan(spread_pct))
		buffer_printf(out, " ±&nbsp;%.2f%%", spread_pct);
	if (running_pct < 100)
		buffer_printf(out, " ran&nbsp;%.2f%%", running_pct);
	if (covered_pct < 100)
		buffer_printf(out, " covers&nbsp;%.2f%%", covered_pct);
}

static void put_metric(struct view *view, const struct results *results, size_t scope, size_t index)
{
	const struct metric *metric = &view->selection->metrics.items[index];
	const struct metric_row *row = &results->rows[scope].metrics[index];
	const char *cgroup = metric_own_cgroup(view->selection, metric);
	struct buffer *out = &view->out;

	page_put(out, "<details><summary><span>", metric->name, "");
	if (scope)
		page_put(out, " <span class=\"muted\">on ", results->scopes[scope].name, "</span>");
	if (cgroup)
		page_put(out, " <span class=\"muted\">in ", cgroup, "</span>");
	buffer_puts(out, "</span>");
	put_metric_value(view, row, "");
	page_put(out, "<span class=\"muted\">", metric->unit, "");
	put_shares(out, row->spread_pct, NAN, row->covered_pct);
	page_put_trust(out, row->trust);
	buffer_puts(out, "</span>");
	put_account(view, results, scope, index);
}

static void put_metrics(struct view *view, const struct results *results)
{
	const struct tree *tree = &((struct html_state *)view->state)->tree;
	bool any = false;

	for (size_t i = 0; i < view->selection->metrics.count; i++) {
		for (size_t scope = 0; scope < results->scope_count; scope++) {
			if (!metric_is_explained(view, results, scope, i) ||
			    tree_stands_for(tree, &results->rows[scope], i))
				continue;
			if (!any)
				buffer_puts(&view->out,
					    "<h2>Metrics <span class=\"muted\">open one for its "
					    "formula</span></h2>\n<div class=\"card\">\n");
			any = true;
			put_metric(view, results, scope, i);
		}
	}
	if (any)
		buffer_puts(&view->out, "</div>\n");
}

static void put_event(struct view *view, const struct results *results, size_t index)
{
	const struct event *event = &view->selection->events.items[index];
	const struct event_row *row = &results->rows->events[index];
	struct buffer *out = &view->out;

	page_put(out, "<div class=\"row\"><span>", event->name, "");
	if (event->cgroup)
		page_put(out, " <span class=\"muted\">in ", event->cgroup, "</span>");
	if (row->status != STATUS_COUNTED) {
		buffer_printf(out, "</span><span class=\"number muted\">not %s</span></div>\n",
			      row->status == STATUS_NOT_COUNTED ? "counted" : "supported");
		return;
	}
	buffer_puts(out, "</span><span class=\"number\">");
	put_number(out, row->value, event_decimals(event->scale), !view->options->no_big_num, 0);
	page_put(out, "</span><span class=\"muted\">", event->unit, "");
	put_shares(out, row->spread_pct, row->running_pct, row->covered_pct);
	page_put_trust(out, row->trust);
	buffer_puts(out, "</span></div>\n");
}

static void put_events(struct view *view, const struct results *results)
{
	if (view->options->metric_only || !view->selection->events.count)
		return;
	buffer_puts(&view->out, "<h2>Events</h2>\n<div class=\"card\">\n");
	for (size_t i = 0; i < view->selection->events.count; i++)
		if (event_is_listed(view, results, 0, i))
			put_event(view, results, i);
	buffer_puts(&view->out, "</div>\n");
}

static void put_runs(struct view *view, const struct results *results)
{
	if (!view->options->table || results->runs < 2 || !results->run_elapsed)
		return;
	buffer_puts(&view->out, "<h2>Runs</h2>\n<div class=\"card\">\n");
	for (unsigned run = 0; run < results->runs; run++)
		buffer_printf(&view->out,
			      "<div class=\"row\"><span>run %u</span><span class=\"number\">%.6f"
			      "</span><span class=\"muted\">s</span></div>\n",
			      run + 1, results->run_elapsed[run]);
	buffer_puts(&view->out, "</div>\n");
}

/* Why a value is suspect stands above the values; the other notes close the article. */
static void put_remarks(struct view *view, bool suspect)
{
	const struct remarks *remarks = &((struct html_state *)view->state)->remarks;
	bool any = false;

	vector_for_each(remark, &remarks->list) {
		if (remark->alarming != suspect)
			continue;
		if (!any)
			buffer_puts(&view->out,
				    suspect ? "<h2 class=\"bad\">Suspect values</h2>\n"
					      "<div class=\"card\"><ul>\n"
					    : "<h2>Notes</h2>\n<div class=\"card\"><ul>\n");
		any = true;
		page_put(&view->out, "<li>", remark_sentence(view, remark), "</li>\n");
	}
	if (any)
		buffer_puts(&view->out, "</ul></div>\n");
}

/* Without --topdown, a few stall metrics may belong to a tree but say little on their own. */
static bool begin(struct view *view)
{
	struct html_state *state = view->state;
	bool wanted = view->options->topdown;

	vector_for_each(metric, &view->selection->metrics)
		wanted |= text_equal(metric->parent, "root") &&
			  (metric->requested || !name_in_list("Basic", metric->groups, ';'));
	if (wanted)
		state->tree =
			tree_build(view->arena, view->selection, view->options->topdown_level);
	return true;
}

static void interval(struct view *view, const struct results *results)
{
	struct html_state *state = view->state;

	timeline_add(view, &state->timeline, results);
	remarks_gather(view, &state->remarks, &state->tree, results);
}

static void total(struct view *view, const struct results *results)
{
	struct html_state *state = view->state;

	if (!view->measurement_index)
		page_begin(&view->out, page_title(view));
	buffer_puts(&view->out, "<article>\n");
	put_header(view, results);
	tree_prune(&state->tree, results);
	remarks_gather(view, &state->remarks, &state->tree, results);
	put_remarks(view, true);
	for (size_t scope = 0; scope < results->scope_count; scope++)
		if (tree_is_drawn(&state->tree, &results->rows[scope]))
			put_tree(view, results, scope);
	put_metrics(view, results);
	timeline_put(view, &state->timeline, results);
	parts_put(view, results);
	put_events(view, results);
	put_runs(view, results);
	put_remarks(view, false);
	buffer_puts(&view->out, "</article>\n");
}

static int finish(struct view *view, struct pmustat_diag *diag)
{
	(void)diag;
	if (!view->measurement_index)
		page_begin(&view->out, "Performance counters");
	page_end(&view->out);
	return 0;
}

const struct writer html_writer = {
	.state_size = sizeof(struct html_state),
	.begin = begin,
	.interval = interval,
	.total = total,
	.finish = finish,
};

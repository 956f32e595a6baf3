/* The top-down tree, under the sentence that names its bottleneck. */
#include "base/text.h"
#include "report/page.h"

static void add_node(struct page *page, struct table *table, const struct rows *rows, size_t index,
		     const struct bottleneck *bottleneck)
{
	const struct tree_node *node = &page->tree.nodes.items[index];
	const struct metric *metric = &rows->selection->metrics.items[node->metric];
	const struct metric_row *value = &rows->metrics[node->metric];
	bool on_path = bottleneck_passes_through(bottleneck, node);
	struct row row = { .trust = page_mark(page, value->trust),
			   .depth = node->depth,
			   .tone = on_path ? TONE_STRONG : TONE_PLAIN };

	if (on_path)
		row.remark = node->depth + 1 == bottleneck->path_length ? "◀ bottleneck" : "◀";
	else if (value->over_threshold)
		row.remark = "high";
	if (document_is_graphic(page->document))
		row.details = explain_metric(page, rows, node->metric);
	table_add_row(table, &row);
	table_add_text(table, metric->name);
	if (value->trust == TRUST_UNAVAILABLE) {
		table_add_text(table, "<unavailable>");
		return;
	}
	table_add_number(table, value->value, 2);
	table_add_text(
		table,
		metric_is_percentage(metric) ? "%"
		: text_equal(metric->unit,
			     rows->selection->metrics.items[page->tree.nodes.items->metric].unit)
			? NULL
			: metric->unit);
	table_add_bar(table, tree_bar(&page->tree, rows, index),
		      on_path	       ? TONE_BAD
		      : metric->useful ? TONE_GOOD
				       : TONE_PLAIN);
}

static void add_tree(struct page *page, const struct rows *rows, const char *place)
{
	static const struct column columns[] = {
		{ .title = "node" },
		{ .title = "value", .kind = COLUMN_NUMBER },
		{ .title = "", .kind = COLUMN_UNIT },
		{ .title = "", .kind = COLUMN_BAR },
	};
	const struct bottleneck bottleneck = bottleneck_find(&page->tree, rows);
	const struct bottleneck_text words = bottleneck_describe(page->arena, &bottleneck, rows);
	const char *unit = rows->selection->metrics.items[page->tree.nodes.items->metric].unit;
	bool has_unit = *unit && !text_equal(unit, "%");
	struct table *table;

	document_add_section(page->document, "Top-down%s%s%s%s", place ? " on " : "",
			     place ? place : "", has_unit ? ", in " : "", has_unit ? unit : "");
	if (!text_equal(page->lead, words.sentence) &&
	    !(page->lead && rows->results->measurement->printed.finding))
		document_add_paragraph(page->document, TONE_PLAIN, "%s", words.sentence);
	table = document_add_table(page->document,
				   &(struct table_options){ .columns = columns,
							    .column_count = ARRAY_SIZE(columns),
							    .untitled = true });
	for (size_t i = 0; i < page->tree.nodes.count; i++) {
		if (tree_shows(&page->tree, rows, i))
			add_node(page, table, rows, i, &bottleneck);
		else
			i = page->tree.nodes.items[i].end - 1;
	}
	/* The report then ends with one command for whoever has the machine. */
	if (rows->results->measurement->printed.perf_command)
		return;
	document_add_command(page->document, "To learn more:", words.count_command);
	document_add_command(page->document, "To find where in the code:", words.locate_command);
}

void page_add_trees(struct page *page, const struct results *results, const char *place)
{
	bool any = false;

	for (size_t scope = 0; scope < results->first_of_breakdown; scope++) {
		if (!tree_is_drawn(&page->tree, &results->rows[scope]))
			continue;
		any = true;
		add_tree(page, &results->rows[scope], scope ? results->scopes[scope].name : place);
	}
	if (!any && page->options->topdown)
		document_add_paragraph(page->document, TONE_PLAIN,
				       "These counts give no top-down tree.");
}

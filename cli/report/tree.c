/* The top-down tree, under the sentence that names its bottleneck. */
#include "base/text.h"
#include "report/page.h"

/* That of the first node. The heading has it, so the rows need not. */
static const char *unit_of(const struct tree *tree)
{
	return tree->nodes.items[1].about->unit;
}

static void add_node(struct page *page, struct table *table, const struct rows *rows,
		     const struct tree_node *node, const struct bottleneck *bottleneck)
{
	const struct metric *metric = node->about;
	const struct metric_row *value = &rows->metrics[node->metric];
	bool on_path = node->depth < bottleneck->path_length &&
		       bottleneck->path[node->depth] == node->metric;
	bool has_own_unit = !text_equal(metric->unit, unit_of(&page->tree));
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
	} else {
		table_add_number(table, value->value, 2);
		table_add_text(table, metric_is_percentage(metric) ? "%"
				      : has_own_unit		   ? metric->unit
								   : NULL);
		table_add_bar(table, tree_bar(&page->tree, rows, node),
			      on_path	       ? TONE_BAD
			      : metric->useful ? TONE_GOOD
					       : TONE_PLAIN);
	}
	children_for_each(child, rows, node)
		add_node(page, table, rows, child, bottleneck);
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
	const char *unit = unit_of(&page->tree);
	bool has_unit = *unit && !text_equal(unit, "%");
	struct table *table;

	document_add_section(page->document, "Top-down%s%s%s%s", place ? " on " : "",
			     place ? place : "", has_unit ? ", in " : "", has_unit ? unit : "");
	if (!text_equal(page->lead, words.sentence) &&
	    !(page->lead && rows->results->measurement->printed.finding))
		document_add_paragraph(page->document, TONE_PLAIN, "%s", words.sentence);
	table = document_add_table(page->document, TABLE_OF(columns, .untitled = true));
	children_for_each(node, rows, page->tree.nodes.items)
		add_node(page, table, rows, node, &bottleneck);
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

/* The top-down tree and its bottleneck, as text. */
#include "base/escape.h"
#include "base/text.h"
#include "output/fields.h"
#include "output/text.h"
#include "terminal.h"

enum {
	BRANCH_WIDTH = 3,
	NUMBER_WIDTH = 8,
	BAR_MINIMUM = 8,
	BAR_MAXIMUM = 30,
	MARK_WIDTH = 13,  /* " ◀ bottleneck" */
	TRUST_WIDTH = 10, /* " estimated" */
};

struct drawing {
	struct view *view;
	const struct tree *tree;
	const struct results *results;
	size_t scope;
	struct bottleneck bottleneck;
	const char *unit; /* of level 1 */
	size_t name_width, bar_width;
	bool continues[NESTING_LIMIT]; /* at each depth: whether a sibling is yet to come */
};

static const struct metric_row *row_of(const struct drawing *drawing, size_t node)
{
	return &drawing->results->rows[drawing->scope]
			.metrics[drawing->tree->nodes.items[node].metric];
}

static const struct metric *metric_of(const struct drawing *drawing, size_t node)
{
	return &drawing->view->selection->metrics.items[drawing->tree->nodes.items[node].metric];
}

/* The first node from here on that this scope has, passing over the subtrees that it lacks. */
static size_t next_present(const struct drawing *drawing, size_t node)
{
	const struct tree *tree = drawing->tree;

	while (node < tree->nodes.count &&
	       !tree_shows(tree, &drawing->results->rows[drawing->scope], node))
		node = tree->nodes.items[node].end;
	return node;
}

static void measure(struct drawing *drawing)
{
	const struct text_state *state = drawing->view->state;
	const struct bottleneck *bottleneck = &drawing->bottleneck;
	size_t room = drawing->view->width - 2 - NUMBER_WIDTH - 3 - MARK_WIDTH;

	for (size_t i = 0; i < bottleneck->path_length; i++) {
		if (drawing->results->rows[drawing->scope].metrics[bottleneck->path[i]].trust !=
		    TRUST_EXACT) {
			room -= TRUST_WIDTH;
			break;
		}
	}
	for (size_t node = next_present(drawing, 0); node < drawing->tree->nodes.count;
	     node = next_present(drawing, node + 1)) {
		const struct tree_node *place = &drawing->tree->nodes.items[node];
		size_t width = place->depth * BRANCH_WIDTH +
			       state->metrics.captions[place->metric].name_width;

		if (!drawing->unit)
			drawing->unit = metric_of(drawing, node)->unit;
		if (width > drawing->name_width && width + BAR_MINIMUM <= room)
			drawing->name_width = width;
	}
	room -= drawing->name_width;
	drawing->bar_width = room < BAR_MAXIMUM ? room : BAR_MAXIMUM;
}

static void put_branches(struct drawing *drawing, unsigned depth, bool at_name)
{
	struct view *view = drawing->view;

	buffer_puts(&view->out, "  ");
	style_on(view, depth ? STYLE_DIM : NULL);
	for (unsigned level = 1; level <= depth; level++) {
		if (level == depth && at_name)
			buffer_puts(&view->out, drawing->continues[level] ? "├─ " : "└─ ");
		else
			buffer_puts(&view->out, drawing->continues[level] ? "│  " : "   ");
	}
	style_off(view, depth ? STYLE_DIM : NULL);
}

static void put_bar(struct drawing *drawing, size_t node, const char *style)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	struct view *view = drawing->view;
	double share = tree_bar(drawing->tree, &drawing->results->rows[drawing->scope], node);
	size_t length = (size_t)lround(share * (double)drawing->bar_width * 8);

	buffer_putc(&view->out, ' ');
	style_on(view, style);
	for (size_t i = 0; i < length / 8; i++)
		buffer_puts(&view->out, "█");
	buffer_puts(&view->out, eighths[length % 8]);
	style_off(view, style);
	style_on(view, STYLE_DIM);
	for (size_t i = (length + 7) / 8; i < drawing->bar_width; i++)
		buffer_puts(&view->out, "·");
	style_off(view, STYLE_DIM);
}

static void put_node_name(struct drawing *drawing, size_t node, const char *style)
{
	const struct tree_node *place = &drawing->tree->nodes.items[node];
	struct view *view = drawing->view;
	const struct caption *caption =
		&((struct text_state *)view->state)->metrics.captions[place->metric];
	size_t sibling = next_present(drawing, place->end), used = place->depth * BRANCH_WIDTH;

	drawing->continues[place->depth] =
		sibling < drawing->tree->nodes.count &&
		drawing->tree->nodes.items[sibling].depth == place->depth;
	put_branches(drawing, place->depth, true);
	put_styled(view, style, caption->name.bytes);
	if (used + caption->name_width <= drawing->name_width) {
		used += caption->name_width;
	} else {
		buffer_putc(&view->out, '\n');
		put_branches(drawing, place->depth, false);
	}
	if (used < drawing->name_width)
		buffer_repeat(&view->out, ' ', drawing->name_width - used);
}

static void put_node(struct drawing *drawing, size_t node)
{
	const struct tree_node *place = &drawing->tree->nodes.items[node];
	const struct metric *metric = metric_of(drawing, node);
	const struct metric_row *row = row_of(drawing, node);
	bool on_path = bottleneck_passes_through(&drawing->bottleneck, place);
	bool last = on_path && place->depth + 1 == drawing->bottleneck.path_length;
	struct view *view = drawing->view;

	put_node_name(drawing, node, on_path ? STYLE_BOLD : NULL);
	buffer_putc(&view->out, ' ');
	if (row->trust == TRUST_UNAVAILABLE) {
		put_styled(view, STYLE_DIM, " <unavailable>\n");
		return;
	}
	put_number(&view->out, row->value, 2, !view->options->no_big_num, NUMBER_WIDTH);
	buffer_putc(&view->out, metric_is_percentage(metric) ? '%' : ' ');
	put_bar(drawing, node, on_path ? STYLE_RED : metric->useful ? STYLE_GREEN : STYLE_CYAN);
	if (on_path)
		put_styled(view, STYLE_RED, last ? " ◀ bottleneck" : " ◀");
	if (row->trust != TRUST_EXACT) {
		buffer_putc(&view->out, ' ');
		put_styled(view, trust_style(row->trust), trust_name(row->trust));
	} else if (row->over_threshold && !on_path) {
		buffer_puts(&view->out, " high");
	}
	if (!text_equal(metric->unit, drawing->unit) && !text_equal(metric->unit, "%")) {
		buffer_putc(&view->out, ' ');
		escape_terminal(&view->out, metric->unit);
	}
	buffer_putc(&view->out, '\n');
}

static void put_scope_heading(struct view *view, const struct results *results, size_t scope,
			      const char *heading, const char *unit)
{
	buffer_puts(&view->scratch, heading);
	if (scope)
		buffer_printf(&view->scratch, " on %s", results->scopes[scope].name);
	if (*unit && !text_equal(unit, "%"))
		buffer_printf(&view->scratch, ", in %s", unit);
	put_heading(view, view_take_label(view).bytes);
}

void text_put_trees(struct view *view, const struct results *results)
{
	const struct tree *tree = &((struct text_state *)view->state)->tree;

	for (size_t scope = 0; scope < results->scope_count; scope++) {
		if (!tree_is_drawn(tree, &results->rows[scope]))
			continue;

		struct drawing drawing = { view, tree, results, scope };

		drawing.bottleneck = bottleneck_find(tree, &results->rows[scope]);
		measure(&drawing);
		put_scope_heading(view, results, scope, "Top-down", drawing.unit);
		for (size_t node = next_present(&drawing, 0); node < tree->nodes.count;
		     node = next_present(&drawing, node + 1))
			put_node(&drawing, node);
	}
}

/* A command stays on one line, to be pasted whole. */
static void put_command(struct view *view, const char *purpose, const char *command)
{
	if (!command)
		return;
	buffer_printf(&view->out, "  %s\n    ", purpose);
	style_on(view, STYLE_CYAN);
	escape_terminal(&view->out, command);
	style_off(view, STYLE_CYAN);
	buffer_putc(&view->out, '\n');
}

void text_put_bottlenecks(struct view *view, const struct results *results)
{
	const struct tree *tree = &((struct text_state *)view->state)->tree;
	struct bottleneck bottleneck;
	struct bottleneck_text words;
	bool any = false;

	for (size_t scope = 0; scope < results->scope_count; scope++) {
		if (!tree_is_drawn(tree, &results->rows[scope]))
			continue;
		any = true;
		bottleneck = bottleneck_find(tree, &results->rows[scope]);
		words = bottleneck_describe(view->arena, &bottleneck, &results->rows[scope]);
		put_scope_heading(view, results, scope, "Verdict", "");
		buffer_puts(&view->out, "  ");
		put_wrapped(&view->out, words.sentence, 2, 2, view->width);
		buffer_putc(&view->out, '\n');
		put_command(view, "To learn more:", words.count_command);
		put_command(view, "To find where in the code:", words.locate_command);
	}
	if (!any) {
		put_heading(view, "Verdict");
		buffer_puts(&view->out, "  No verdict: these counts give no top-down tree.\n");
	}
}

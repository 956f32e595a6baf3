#include "output/topdown.h"

#include "base/escape.h"
#include "base/names.h"
#include "base/text.h"
#include "output/fields.h"

/* A level-1 share with no threshold of its own is no bottleneck below this percentage. */
#define NOTABLE_PERCENT 10.0

/* Each metric's children, as linked lists. The entry past the metrics is the root's. */
struct family {
	int *first_child, *next_sibling;
};

static bool add_children(struct view *view, struct tree *tree, const struct family *family,
			 size_t parent, unsigned depth)
{
	unsigned limit =
		view->options->topdown_level ? view->options->topdown_level : NESTING_LIMIT;

	if (depth >= limit)
		return true;
	for (int child = family->first_child[parent]; child != NONE;
	     child = family->next_sibling[child]) {
		struct tree_node node = { (size_t)child, depth, 0 };
		size_t index = tree->nodes.count;

		if (!vector_push(view->arena, &tree->nodes, node) ||
		    !add_children(view, tree, family, node.metric, depth + 1))
			return false;
		tree->nodes.items[index].end = tree->nodes.count;
		tree->has_metric[child] = true;
	}
	return true;
}

bool tree_build(struct view *view, struct tree *tree)
{
	const struct metric *metrics = view->selection->metrics.items;
	size_t count = view->selection->metrics.count;
	struct family family = { arena_array(view->arena, int, count + 1),
				 arena_array(view->arena, int, count) };
	struct names names = { 0 };

	tree->has_metric = arena_array(view->arena, bool, count);
	tree->pruned = arena_array(view->arena, bool, count);
	if (!family.first_child || !family.next_sibling || !tree->has_metric || !tree->pruned)
		return false;
	family.first_child[count] = NONE;
	for (size_t i = count; i-- > 0;) {
		family.first_child[i] = NONE;
		if (metrics[i].parent && !names_put(view->arena, &names, metrics[i].name, (int)i))
			return false;
	}
	if (!names_put(view->arena, &names, "root", (int)count))
		return false;
	for (size_t i = count; i-- > 0;) {
		int parent = metrics[i].parent ? names_find(&names, metrics[i].parent) : NONE;

		if (parent == NONE)
			continue;
		family.next_sibling[i] = family.first_child[parent];
		family.first_child[parent] = (int)i;
	}
	return add_children(view, tree, &family, count, 0);
}

/* The children of one node, or level 1, in one scope. */
struct level {
	int largest_loss, largest_useful, suspect, missing; /* nodes, or NONE */
	double sum;
	bool any;
};

struct reading {
	const struct tree *tree;
	const struct results *results;
	size_t scope;
};

static const struct metric *metric_at(const struct reading *reading, int node)
{
	size_t metric = reading->tree->nodes.items[node].metric;

	return &reading->results->layout->selection->metrics.items[metric];
}

static const struct metric_row *row_at(const struct reading *reading, int node)
{
	return results_metric(reading->results, reading->scope,
			      reading->tree->nodes.items[node].metric);
}

static bool stands_out(const struct reading *reading, int node)
{
	const struct metric *metric = metric_at(reading, node);
	const struct metric_row *row = row_at(reading, node);

	if (metric->threshold)
		return row->over_threshold;
	if (!reading->tree->nodes.items[node].depth && text_equal(metric->unit, "%"))
		return row->value >= NOTABLE_PERCENT;
	return row->value > 0;
}

static struct level read_level(const struct reading *reading, size_t first, size_t end)
{
	struct level level = { NONE, NONE, NONE, NONE, 0, false };

	for (int node = (int)first; node < (int)end;
	     node = (int)reading->tree->nodes.items[node].end) {
		const struct metric_row *row = row_at(reading, node);
		bool useful = metric_at(reading, node)->useful;
		int *largest = useful ? &level.largest_useful : &level.largest_loss;

		if (!row->present)
			continue;
		level.any = true;
		if (row->trust == TRUST_UNAVAILABLE) {
			level.missing = level.missing == NONE ? node : level.missing;
			continue;
		}
		if (row->trust == TRUST_SUSPECT && level.suspect == NONE)
			level.suspect = node;
		level.sum += fmax(row->value, 0);
		if ((useful || stands_out(reading, node)) &&
		    (*largest == NONE || row->value > row_at(reading, *largest)->value))
			*largest = node;
	}
	return level;
}

bool tree_is_drawn(const struct tree *tree, const struct results *results, size_t scope)
{
	const struct reading reading = { tree, results, scope };
	const struct scope *place = &results->scopes[scope];

	if (place->kind != (results->core_type_share ? SCOPE_CORE_TYPE : SCOPE_TOTAL))
		return false;
	if (results->core_type_share && results->core_type_share[place->core_type] == 0)
		return false;
	return read_level(&reading, 0, tree->nodes.count).any;
}

static bool has_value(const struct results *results, size_t metric)
{
	for (size_t scope = 0;
	     scope < results->scope_count && results->scopes[scope].kind <= SCOPE_CORE_TYPE;
	     scope++) {
		const struct metric_row *row = results_metric(results, scope, metric);

		if (row->present && row->trust != TRUST_UNAVAILABLE)
			return true;
	}
	return false;
}

void tree_prune(struct tree *tree, const struct results *results)
{
	const struct tree_node *nodes = tree->nodes.items;

	for (size_t parent = 0; parent < tree->nodes.count; parent++) {
		size_t node = parent + 1;

		while (node < nodes[parent].end && !has_value(results, nodes[node].metric))
			node++;
		if (node < nodes[parent].end)
			continue;
		while (parent + 1 < node)
			tree->pruned[nodes[++parent].metric] = true;
	}
}

bool tree_shows(const struct tree *tree, const struct results *results, size_t scope, size_t metric)
{
	return results_metric(results, scope, metric)->present && !tree->pruned[metric];
}

bool tree_stands_for(const struct tree *tree, const struct results *results, size_t scope,
		     size_t metric)
{
	return tree->has_metric && tree->has_metric[metric] &&
	       (results_metric(results, scope, metric)->trust == TRUST_UNAVAILABLE ||
		tree_is_drawn(tree, results, scope));
}

double tree_bar(const struct tree *tree, const struct results *results, size_t scope, size_t node)
{
	const struct reading reading = { tree, results, scope };
	double whole = text_equal(metric_at(&reading, (int)node)->unit, "%")
			       ? 100
			       : read_level(&reading, 0, tree->nodes.count).sum;
	double share = row_at(&reading, (int)node)->value / whole;

	return share > 0 ? fmin(share, 1) : 0;
}

static void put_node(struct buffer *text, const struct reading *reading, int node)
{
	const struct metric_row *row = row_at(reading, node);
	const struct metric *metric = metric_at(reading, node);

	buffer_printf(text, "%s (", metric->name);
	buffer_put_fixed(text, row->value, metric_decimals(row->value));
	buffer_printf(text, "%s%s%s)", *metric->unit && *metric->unit != '%' ? " " : "",
		      metric->unit, row->trust == TRUST_ESTIMATED ? ", estimated" : "");
}

/* A child takes the blame only where it outweighs what the children leave unexplained. */
static int worst_child(const struct reading *reading, int node)
{
	struct level level =
		read_level(reading, (size_t)node + 1, reading->tree->nodes.items[node].end);

	if (level.suspect != NONE || level.largest_loss == NONE ||
	    row_at(reading, level.largest_loss)->value < row_at(reading, node)->value - level.sum)
		return NONE;
	return level.largest_loss;
}

static void put_word(struct buffer *text, const char *word)
{
	buffer_putc(text, ' ');
	escape_shell(text, word);
}

/* Gives false where the target is a command, which its title cannot give: the quotes are lost. */
static bool put_attachment(struct buffer *text, const char *target)
{
	static const char *const options[][2] = {
		{ "system wide", " -a" },
		{ "CPU(s) ", " -C" },
		{ "process id ", " -p" },
		{ "thread id ", " -t" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (!text_starts_with(target, options[i][0]))
			continue;
		const char *list = target + strlen(options[i][0]);
		size_t length;

		list += *list == '\'';
		length = strspn(list, "0123456789,-");
		length -= length && list[length - 1] == ',';
		buffer_printf(text, "%s%s%.*s", options[i][1], length ? " " : "", (int)length,
			      list);
		return true;
	}
	return false;
}

/* What was measured, as the arguments that measure it again. */
static void put_target(struct buffer *text, const struct layout *layout)
{
	bool attached = layout->target && put_attachment(text, layout->target);

	if (layout->command.count)
		buffer_puts(text, " --");
	else if (!attached)
		buffer_puts(text, " -- COMMAND");
	vector_for_each(word, &layout->command)
		put_word(text, *word);
}

static const char *command_line(struct view *view, const char *start, const char *argument)
{
	buffer_puts(&view->scratch, start);
	put_word(&view->scratch, argument);
	put_target(&view->scratch, view->layout);
	return view_take_label(view).bytes;
}

static void name_bottleneck(struct view *view, const struct reading *reading,
			    const struct level *top, struct verdict *verdict)
{
	const char *advice = NULL, *locate = "cycles";
	struct buffer *text = &view->scratch;

	if (top->largest_useful != NONE && row_at(reading, top->largest_useful)->value >
						   row_at(reading, top->largest_loss)->value) {
		buffer_puts(text, "The largest share is useful work, ");
		put_node(text, reading, top->largest_useful);
		buffer_puts(text, ". Beyond that, the program is limited by ");
	} else {
		buffer_puts(text, "The program is limited by ");
	}
	for (int node = top->largest_loss; node != NONE; node = worst_child(reading, node)) {
		const struct metric *metric = metric_at(reading, node);

		if (verdict->path_length)
			buffer_puts(text,
				    verdict->path_length == 1 ? ", above all by " : ", then ");
		put_node(text, reading, node);
		verdict->path[verdict->path_length++] = reading->tree->nodes.items[node].metric;
		advice = metric->advice ? metric->advice : advice;
		locate = metric->locate ? metric->locate : locate;
		if (metric->next_groups)
			verdict->next_groups = metric->next_groups;
	}
	buffer_printf(text, ".%s%s", advice ? " " : "", advice ? advice : "");
	verdict->sentence = view_take_label(view).bytes;
	if (verdict->next_groups)
		verdict->count_command =
			command_line(view, "pmustat stat -M", verdict->next_groups);
	verdict->record_command = command_line(view, "perf record -e", locate);
}

void verdict_reach(struct view *view, const struct tree *tree, const struct results *results,
		   size_t scope, struct verdict *verdict)
{
	const struct reading reading = { tree, results, scope };
	const struct level top = read_level(&reading, 0, tree->nodes.count);
	struct buffer *text = &view->scratch;

	*verdict = (struct verdict){ 0 };
	if (top.suspect != NONE) {
		buffer_printf(text, "No verdict: %s is suspect.",
			      metric_at(&reading, top.suspect)->name);
	} else if (top.missing != NONE) {
		buffer_printf(text, "No verdict: %s has no value.",
			      metric_at(&reading, top.missing)->name);
	} else if (top.largest_loss != NONE) {
		name_bottleneck(view, &reading, &top, verdict);
		return;
	} else {
		buffer_puts(text, "No bottleneck stands out");
		if (top.largest_useful != NONE) {
			buffer_puts(text, " beside useful work, ");
			put_node(text, &reading, top.largest_useful);
		}
		buffer_puts(text, ". To go faster, the program must run fewer instructions.");
		verdict->sentence = view_take_label(view).bytes;
		verdict->record_command = command_line(view, "perf record -e", "instructions");
		return;
	}
	verdict->sentence = view_take_label(view).bytes;
}

bool verdict_passes_through(const struct verdict *verdict, const struct tree_node *node)
{
	return node->depth < verdict->path_length && verdict->path[node->depth] == node->metric;
}

#include "eval/topdown.h"

#include <math.h>

#include "base/names.h"

/* One core type's nodes: each metric's children, as linked lists. The last entry is the root's. */
struct tree_family {
	struct arena *arena;
	const metric_list *metrics;
	unsigned levels;
	int core_type;
	int *first_child, *next_sibling;
};

static const struct guidance *guidance_on(const struct metric *metric, int core_type)
{
	int index = core_type == NONE && metric->variants.count
			    ? 0
			    : metric_variant_for(metric, core_type);
	const struct guidance *guidance =
		index == NONE ? NULL : &metric->variants.items[index].guidance;

	return guidance && guidance->parent ? guidance : NULL;
}

static void add_children(struct tree *tree, const struct tree_family *family, size_t parent,
			 unsigned depth)
{
	for (int child = family->first_child[parent]; child != NONE && depth < family->levels;
	     child = family->next_sibling[child]) {
		const struct metric *about = &family->metrics->items[child];
		const struct tree_node node = { .metric = (size_t)child,
						.about = about,
						.guidance = guidance_on(about, family->core_type),
						.core_type = family->core_type,
						.depth = depth };
		size_t index = tree->nodes.count;

		vector_push(family->arena, &tree->nodes, node);
		add_children(tree, family, node.metric, depth + 1);
		tree->nodes.items[index].size = tree->nodes.count - index;
		tree->has_metric[child] = true;
	}
}

static void add_core_type(struct tree *tree, const struct tree_family *family)
{
	const struct metric *metrics = family->metrics->items;
	size_t count = family->metrics->count;
	struct names names = { 0 };

	family->first_child[count] = NONE;
	for (size_t i = count; i-- > 0;) {
		family->first_child[i] = NONE;
		if (guidance_on(&metrics[i], family->core_type))
			names_put(family->arena, &names, metrics[i].name, (int)i);
	}
	names_put(family->arena, &names, "root", (int)count);
	for (size_t i = count; i-- > 0;) {
		const struct guidance *guidance = guidance_on(&metrics[i], family->core_type);
		int parent = guidance ? names_find(&names, guidance->parent) : NONE;

		if (parent == NONE)
			continue;
		family->next_sibling[i] = family->first_child[parent];
		family->first_child[parent] = (int)i;
	}
	add_children(tree, family, count, 0);
}

struct tree tree_build(struct arena *arena, const struct measured_selection *selection,
		       unsigned levels)
{
	size_t count = selection->metrics.count;
	int types = (int)selection->core_types.count;
	struct tree tree = { .has_metric = arena_array(arena, bool, count),
			     .pruned = arena_array(arena, bool, count) };
	struct tree_family family = {
		.arena = arena,
		.metrics = &selection->metrics,
		.levels = levels ? levels : NESTING_LIMIT,
		.core_type = types < 2 ? NONE : 0,
		.first_child = arena_array(arena, int, count + 1),
		.next_sibling = arena_array(arena, int, count),
	};

	vector_push(arena, &tree.nodes, (struct tree_node){ 0 });
	do
		add_core_type(&tree, &family);
	while (types >= 2 && ++family.core_type < types);
	tree.nodes.items->size = tree.nodes.count;
	return tree.nodes.count > 1 ? tree : (struct tree){ 0 };
}

const struct tree_node *shown_child(const struct rows *rows, const struct tree_node *parent,
				    const struct tree_node *node)
{
	for (; node < parent + parent->size; node += node->size)
		if (!node->pruned && rows->metrics[node->metric].present &&
		    (node->core_type == NONE || node->core_type == rows->scope->core_type))
			return node;
	return NULL;
}

bool tree_is_drawn(const struct tree *tree, const struct rows *rows)
{
	const double *shares = rows->results->core_type_share;

	return tree->nodes.count && rows->scope->kind == (shares ? SCOPE_CORE_TYPE : SCOPE_TOTAL) &&
	       (!shares || shares[rows->scope->core_type] != 0) &&
	       shown_child(rows, tree->nodes.items, tree->nodes.items + 1);
}

/* The total comes first among the scopes, and then each of several core types. */
static bool has_value(const struct results *results, const struct tree_node *node)
{
	const struct metric_row *row = &results->rows[node->core_type + 1].metrics[node->metric];

	return row->present && row->trust != TRUST_UNAVAILABLE;
}

void tree_prune(struct tree *tree, const struct results *results)
{
	struct tree_node *nodes = tree->nodes.items;

	for (size_t parent = 1; parent < tree->nodes.count; parent++) {
		size_t node = parent + 1, end = parent + nodes[parent].size;

		while (node < end && !has_value(results, &nodes[node]))
			node++;
		while (node == end && parent + 1 < end) {
			nodes[++parent].pruned = true;
			tree->pruned[nodes[parent].metric] = true;
		}
	}
	for (size_t node = 1; node < tree->nodes.count; node++)
		tree->pruned[nodes[node].metric] &= nodes[node].pruned;
}

bool tree_stands_for(const struct tree *tree, const struct rows *rows, size_t metric)
{
	return tree_has(tree, metric) &&
	       (rows->metrics[metric].trust == TRUST_UNAVAILABLE || tree_is_drawn(tree, rows));
}

double tree_bar(const struct tree *tree, const struct rows *rows, const struct tree_node *node)
{
	double level_one = 0, share = rows->metrics[node->metric].value;

	/* It is NaN where a node has no value: the rest would look larger than they are. */
	children_for_each(top, rows, tree->nodes.items)
		level_one +=
			rows->metrics[top->metric].value < 0 ? 0 : rows->metrics[top->metric].value;
	share /= metric_is_percentage(node->about) ? 100 : level_one;
	return share > 0 ? fmin(share, 1) : 0;
}

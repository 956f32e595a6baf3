#include "eval/topdown.h"

#include <math.h>

#include "base/names.h"

/* One core type's nodes: each metric's children, as linked lists. The last entry is the root's. */
struct tree_family {
	struct arena *arena;
	const struct measured_selection *selection;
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
		struct tree_node node = {
			.metric = (size_t)child,
			.guidance = guidance_on(&family->selection->metrics.items[child],
						family->core_type),
			.core_type = family->core_type,
			.depth = depth,
		};
		size_t index = tree->nodes.count;

		vector_push(family->arena, &tree->nodes, node);
		add_children(tree, family, node.metric, depth + 1);
		tree->nodes.items[index].end = tree->nodes.count;
		tree->has_metric[child] = true;
	}
}

static void add_core_type(struct tree *tree, const struct tree_family *family)
{
	const struct metric *metrics = family->selection->metrics.items;
	size_t count = family->selection->metrics.count;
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
	struct tree tree = {
		.has_metric = arena_array(arena, bool, count),
		.pruned = arena_array(arena, bool, count),
	};
	struct tree_family family = {
		.arena = arena,
		.selection = selection,
		.levels = levels ? levels : NESTING_LIMIT,
		.core_type = types < 2 ? NONE : 0,
		.first_child = arena_array(arena, int, count + 1),
		.next_sibling = arena_array(arena, int, count),
	};

	do
		add_core_type(&tree, &family);
	while (types >= 2 && ++family.core_type < types);
	return tree;
}

bool tree_shows(const struct tree *tree, const struct rows *rows, size_t node)
{
	const struct tree_node *place = &tree->nodes.items[node];

	return !place->pruned && rows->metrics[place->metric].present &&
	       (place->core_type == NONE || place->core_type == rows->scope->core_type);
}

bool tree_is_drawn(const struct tree *tree, const struct rows *rows)
{
	const struct scope *place = rows->scope;
	const struct results *results = rows->results;

	if (place->kind != (results->core_type_share ? SCOPE_CORE_TYPE : SCOPE_TOTAL))
		return false;
	if (results->core_type_share && results->core_type_share[place->core_type] == 0)
		return false;
	for (size_t node = 0; node < tree->nodes.count; node = tree->nodes.items[node].end)
		if (tree_shows(tree, rows, node))
			return true;
	return false;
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

	for (size_t parent = 0; parent < tree->nodes.count; parent++) {
		size_t node = parent + 1;

		while (node < nodes[parent].end && !has_value(results, &nodes[node]))
			node++;
		if (node < nodes[parent].end)
			continue;
		while (parent + 1 < node) {
			nodes[++parent].pruned = true;
			tree->pruned[nodes[parent].metric] = true;
		}
	}
	vector_for_each(node, &tree->nodes)
		tree->pruned[node->metric] &= node->pruned;
}

bool tree_stands_for(const struct tree *tree, const struct rows *rows, size_t metric)
{
	return tree->has_metric && tree->has_metric[metric] &&
	       (rows->metrics[metric].trust == TRUST_UNAVAILABLE || tree_is_drawn(tree, rows));
}

/* NaN where a node has no value: the rest would look larger than they are. */
static double level_one_sum(const struct tree *tree, const struct rows *rows)
{
	double sum = 0;

	for (size_t top = 0; top < tree->nodes.count; top = tree->nodes.items[top].end) {
		double value = rows->metrics[tree->nodes.items[top].metric].value;

		if (tree_shows(tree, rows, top))
			sum += value < 0 ? 0 : value;
	}
	return sum;
}

double tree_bar(const struct tree *tree, const struct rows *rows, size_t node)
{
	size_t metric = tree->nodes.items[node].metric;
	double whole = 100, share;

	if (!metric_is_percentage(&rows->selection->metrics.items[metric]))
		whole = level_one_sum(tree, rows);
	share = rows->metrics[metric].value / whole;
	return share > 0 ? fmin(share, 1) : 0;
}

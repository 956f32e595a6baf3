#include "output/topdown.h"

#include "base/names.h"

/* One core type's nodes: each metric's children, as linked lists. The last entry is the root's. */
struct tree_family {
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

static bool add_children(struct view *view, struct tree *tree, const struct tree_family *family,
			 size_t parent, unsigned depth)
{
	unsigned limit =
		view->options->topdown_level ? view->options->topdown_level : NESTING_LIMIT;

	if (depth >= limit)
		return true;
	for (int child = family->first_child[parent]; child != NONE;
	     child = family->next_sibling[child]) {
		struct tree_node node = { (size_t)child,
					  guidance_on(&view->selection->metrics.items[child],
						      family->core_type),
					  family->core_type, depth };
		size_t index = tree->nodes.count;

		vector_push(view->arena, &tree->nodes, node);
		if (!add_children(view, tree, family, node.metric, depth + 1))
			return false;
		tree->nodes.items[index].end = tree->nodes.count;
		tree->has_metric[child] = true;
	}
	return true;
}

static bool add_core_type(struct view *view, struct tree *tree, int core_type)
{
	const struct metric *metrics = view->selection->metrics.items;
	size_t count = view->selection->metrics.count;
	struct tree_family family = { core_type, arena_array(view->arena, int, count + 1),
				      arena_array(view->arena, int, count) };
	struct names names = { 0 };

	if (!family.first_child || !family.next_sibling)
		return false;
	family.first_child[count] = NONE;
	for (size_t i = count; i-- > 0;) {
		family.first_child[i] = NONE;
		if (guidance_on(&metrics[i], core_type))
			names_put(view->arena, &names, metrics[i].name, (int)i);
	}
	names_put(view->arena, &names, "root", (int)count);
	for (size_t i = count; i-- > 0;) {
		const struct guidance *guidance = guidance_on(&metrics[i], core_type);
		int parent = guidance ? names_find(&names, guidance->parent) : NONE;

		if (parent == NONE)
			continue;
		family.next_sibling[i] = family.first_child[parent];
		family.first_child[parent] = (int)i;
	}
	return add_children(view, tree, &family, count, 0);
}

bool tree_build(struct view *view, struct tree *tree)
{
	size_t count = view->selection->metrics.count, types = view->selection->core_types.count;

	tree->has_metric = arena_array(view->arena, bool, count);
	tree->pruned = arena_array(view->arena, bool, count);
	if (types < 2)
		return add_core_type(view, tree, NONE);
	for (size_t type = 0; type < types; type++)
		if (!add_core_type(view, tree, (int)type))
			return false;
	return true;
}

bool tree_shows(const struct tree *tree, const struct results *results, size_t scope, size_t node)
{
	const struct tree_node *place = &tree->nodes.items[node];

	return !place->pruned && results_metric(results, scope, place->metric)->present &&
	       (place->core_type == NONE || place->core_type == results->scopes[scope].core_type);
}

bool tree_is_drawn(const struct tree *tree, const struct results *results, size_t scope)
{
	const struct scope *place = &results->scopes[scope];

	if (place->kind != (results->core_type_share ? SCOPE_CORE_TYPE : SCOPE_TOTAL))
		return false;
	if (results->core_type_share && results->core_type_share[place->core_type] == 0)
		return false;
	for (size_t node = 0; node < tree->nodes.count; node = tree->nodes.items[node].end)
		if (tree_shows(tree, results, scope, node))
			return true;
	return false;
}

/* The total comes first among the scopes, and then each of several core types. */
static bool has_value(const struct results *results, const struct tree_node *node)
{
	const struct metric_row *row =
		results_metric(results, (size_t)node->core_type + 1, node->metric);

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

bool tree_stands_for(const struct tree *tree, const struct results *results, size_t scope,
		     size_t metric)
{
	return tree->has_metric && tree->has_metric[metric] &&
	       (results_metric(results, scope, metric)->trust == TRUST_UNAVAILABLE ||
		tree_is_drawn(tree, results, scope));
}

/* NaN where a node has no value: the rest would look larger than they are. */
static double level_one_sum(const struct tree *tree, const struct results *results, size_t scope)
{
	double sum = 0;

	for (size_t top = 0; top < tree->nodes.count; top = tree->nodes.items[top].end) {
		double value = results_metric(results, scope, tree->nodes.items[top].metric)->value;

		if (tree_shows(tree, results, scope, top))
			sum += value < 0 ? 0 : value;
	}
	return sum;
}

double tree_bar(const struct tree *tree, const struct results *results, size_t scope, size_t node)
{
	size_t metric = tree->nodes.items[node].metric;
	double whole = 100, share;

	if (!metric_is_percentage(&results->measurement->selection->metrics.items[metric]))
		whole = level_one_sum(tree, results, scope);
	share = results_metric(results, scope, metric)->value / whole;
	return share > 0 ? fmin(share, 1) : 0;
}

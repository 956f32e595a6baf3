/* Follows a top-down tree to the bottleneck. */
#include <math.h>

#include "eval/topdown.h"

/* A level-1 share with no threshold of its own is no bottleneck below this percentage. */
#define NOTABLE_PERCENT 10.0

/* From this share of useful work on, only less work makes a program much faster. */
#define BUSY_PERCENT 50.0

/* A node that breaks a range or an identity is passed over below this share of the largest one. */
#define NEGLIGIBLE_SHARE 0.25

struct tree_reading {
	const struct tree *tree;
	const struct rows *rows;
};

/* The children of one node, or level 1. */
struct level {
	int worst, largest_useful, suspect, missing; /* nodes, or NONE */
	double worst_loss, sum;
	bool any_loss;
};

static const struct tree_node *node_at(const struct tree_reading *reading, int node)
{
	return &reading->tree->nodes.items[node];
}

static const struct metric *metric_at(const struct tree_reading *reading, int node)
{
	return &reading->rows->selection->metrics.items[node_at(reading, node)->metric];
}

static const struct metric_row *row_at(const struct tree_reading *reading, int node)
{
	return &reading->rows->metrics[node_at(reading, node)->metric];
}

/* The first of a level's nodes from `node` on that the scope has; past the level, any node. */
static int shown_from(const struct tree_reading *reading, size_t node)
{
	const struct tree *tree = reading->tree;

	while (node < tree->nodes.count && !tree_shows(tree, reading->rows, node))
		node = tree->nodes.items[node].end;
	return (int)node;
}

static int first_child(const struct tree_reading *reading, int parent)
{
	return shown_from(reading, (size_t)parent + 1);
}

static int next_sibling(const struct tree_reading *reading, int node)
{
	return shown_from(reading, node_at(reading, node)->end);
}

/* Level 1 has the parent NONE. */
static bool is_below(const struct tree_reading *reading, int node, int parent)
{
	return (size_t)node <
	       (parent == NONE ? reading->tree->nodes.count : node_at(reading, parent)->end);
}

#define children_for_each(node, reading, parent)                                        \
	for (int(node) = first_child(reading, parent); is_below(reading, node, parent); \
	     (node) = next_sibling(reading, node))

static bool stands_out(const struct tree_reading *reading, int node)
{
	const struct metric_row *row = row_at(reading, node);

	if (node_at(reading, node)->guidance->threshold)
		return row->over_threshold;
	if (!node_at(reading, node)->depth && metric_is_percentage(metric_at(reading, node)))
		return row->value >= NOTABLE_PERCENT;
	return row->value > 0;
}

/* What a node costs, or 0. Useful work costs what a child over its threshold does, as microcode. */
static double loss_of(const struct tree_reading *reading, int node)
{
	double loss = 0;

	if (!metric_at(reading, node)->useful)
		return stands_out(reading, node) ? row_at(reading, node)->value : 0;
	children_for_each(child, reading, node)
		if (!metric_at(reading, child)->useful && row_at(reading, child)->over_threshold &&
		    row_at(reading, child)->trust < TRUST_SUSPECT)
			loss = fmax(loss, row_at(reading, child)->value);
	return loss;
}

/* Noise makes a share near 0 impossible. That does not put a far larger one in doubt. */
static bool is_negligible(const struct tree_reading *reading, int node, double largest)
{
	const struct metric_row *row = row_at(reading, node);
	double children = 0;

	children_for_each(child, reading, node)
		children += fmax(row_at(reading, child)->value, 0);
	return trust_for(row->reasons & ~NOTES_OF_VALUE) < TRUST_SUSPECT &&
	       fmax(fabs(row->value), children) < NEGLIGIBLE_SHARE * largest;
}

/* An impossible value says more of the cause than those that merely add up with it. */
static bool is_better_witness(const struct tree_reading *reading, int node, int than)
{
	return than == NONE || (row_at(reading, node)->reasons & ~row_at(reading, than)->reasons &
				NOTE_BIT(NOTE_OUT_OF_RANGE));
}

static struct level read_level(const struct tree_reading *reading, int parent)
{
	struct level level = {
		.worst = NONE, .largest_useful = NONE, .suspect = NONE, .missing = NONE
	};
	double largest = 0;

	children_for_each(node, reading, parent) {
		const struct metric_row *row = row_at(reading, node);

		if (row->trust == TRUST_UNAVAILABLE && level.missing == NONE)
			level.missing = node;
		level.sum += fmax(row->value, 0);
		if (row->trust >= TRUST_SUSPECT)
			continue;
		largest = fmax(largest, row->value);
		if (loss_of(reading, node) > level.worst_loss) {
			level.worst = node;
			level.worst_loss = loss_of(reading, node);
		}
		if (!metric_at(reading, node)->useful)
			level.any_loss |= row->value != 0;
		else if (level.largest_useful == NONE ||
			 row->value > row_at(reading, level.largest_useful)->value)
			level.largest_useful = node;
	}
	children_for_each(node, reading, parent)
		if (row_at(reading, node)->trust == TRUST_SUSPECT &&
		    is_better_witness(reading, node, level.suspect) &&
		    !is_negligible(reading, node, level.worst == NONE ? largest : level.worst_loss))
			level.suspect = node;
	return level;
}

/*
 * A child takes the blame where it is over its threshold with all its siblings known, and otherwise
 * only where it outweighs what the children leave unexplained.
 */
static int worst_child(const struct tree_reading *reading, int node)
{
	struct level level = read_level(reading, node);

	if (level.worst == NONE || metric_at(reading, node)->useful)
		return level.worst;
	if (level.suspect != NONE)
		return NONE;
	if (node_at(reading, level.worst)->guidance->threshold && level.missing == NONE)
		return level.worst;
	return level.worst_loss < row_at(reading, node)->value - level.sum ? NONE : level.worst;
}

static void follow_path(const struct tree_reading *reading, int first,
			struct bottleneck *bottleneck)
{
	const char *description = NULL;

	bottleneck->locate = "cycles";
	for (int node = first; node != NONE; node = worst_child(reading, node)) {
		const struct guidance *guidance = node_at(reading, node)->guidance;

		bottleneck->path[bottleneck->path_length++] = node_at(reading, node)->metric;
		if (metric_at(reading, node)->useful)
			continue;
		description = metric_at(reading, node)->description;
		if (guidance->advice)
			bottleneck->advice = guidance->advice;
		if (guidance->locate)
			bottleneck->locate = guidance->locate;
		if (guidance->next_groups)
			bottleneck->next_groups = guidance->next_groups;
	}
	if (!bottleneck->advice)
		bottleneck->advice = description;
}

struct bottleneck bottleneck_find(const struct tree *tree, const struct rows *rows)
{
	const struct tree_reading reading = { .tree = tree, .rows = rows };
	const struct level top = read_level(&reading, NONE);
	struct bottleneck found = { .kind = BOTTLENECK_NO_STALLS,
				    .useful = NONE,
				    .obstacle = NONE };
	int obstacle = top.suspect != NONE ? top.suspect : top.missing, useful = top.largest_useful;
	double useful_value = useful == NONE ? NAN : row_at(&reading, useful)->value;

	if (top.suspect != NONE && !top.any_loss &&
	    (row_at(&reading, top.suspect)->reasons & NOTE_BIT(NOTE_DEAD_COUNTER)))
		return found;
	if (obstacle != NONE) {
		found.kind = top.suspect != NONE ? BOTTLENECK_SUSPECT : BOTTLENECK_MISSING;
		found.obstacle = (int)node_at(&reading, obstacle)->metric;
	} else if (top.worst != NONE) {
		found.kind = BOTTLENECK_FOUND;
		if (useful != top.worst && useful_value > top.worst_loss)
			found.useful = (int)node_at(&reading, useful)->metric;
		follow_path(&reading, top.worst, &found);
	} else if (top.any_loss) {
		found.kind = useful_value >= BUSY_PERCENT ? BOTTLENECK_BUSY : BOTTLENECK_NONE;
		found.locate = found.kind == BOTTLENECK_BUSY ? "instructions" : "cycles";
		if (useful != NONE) {
			found.useful = (int)node_at(&reading, useful)->metric;
			found.next_groups = node_at(&reading, useful)->guidance->next_groups;
		}
	}
	return found;
}

bool bottleneck_passes_through(const struct bottleneck *bottleneck, const struct tree_node *node)
{
	return node->depth < bottleneck->path_length &&
	       bottleneck->path[node->depth] == node->metric;
}

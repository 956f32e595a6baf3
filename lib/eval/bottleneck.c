/* Follows a top-down tree to the bottleneck. */
#include <math.h>

#include "eval/topdown.h"

/* A level-1 share with no threshold of its own is no bottleneck below this percentage. */
#define NOTABLE_PERCENT 10.0

/* From this share of useful work on, only less work makes a program much faster. */
#define BUSY_PERCENT 50.0

/* A node that breaks a range or an identity is passed over below this share of the largest one. */
#define NEGLIGIBLE_SHARE 0.25

/* The nodes of a whole level 1 that is in cycles per instruction. */
#define CPI_STACK_NODES 4

/* The children of one node. */
struct level {
	const struct tree_node *worst, *largest_useful, *suspect, *missing; /* or NULL */
	size_t count;
	double worst_loss, sum;
	bool any_loss;
};

static const struct metric_row *row_of(const struct rows *rows, const struct tree_node *node)
{
	return &rows->metrics[node->metric];
}

static bool stands_out(const struct metric_row *row, const struct tree_node *node)
{
	if (node->guidance->threshold)
		return row->over_threshold;
	if (!node->depth && metric_is_percentage(node->about))
		return row->value >= NOTABLE_PERCENT;
	return row->value > 0;
}

/* What a node costs, or 0. Useful work costs what a child over its threshold does, as microcode. */
static double loss_of(const struct rows *rows, const struct tree_node *node)
{
	const struct metric_row *row = row_of(rows, node);
	double loss = 0;

	if (!node->about->useful)
		return stands_out(row, node) ? row->value : 0;
	children_for_each(child, rows, node) {
		row = row_of(rows, child);
		if (!child->about->useful && row->over_threshold && row->trust < TRUST_SUSPECT)
			loss = fmax(loss, row->value);
	}
	return loss;
}

/* Noise makes a share near 0 impossible. That does not put a far larger one in doubt. */
static bool is_negligible(const struct rows *rows, const struct tree_node *node, double largest)
{
	const struct metric_row *row = row_of(rows, node);
	double children = 0;

	children_for_each(child, rows, node)
		children += fmax(row_of(rows, child)->value, 0);
	return trust_for(row->reasons & ~NOTES_OF_VALUE) < TRUST_SUSPECT &&
	       fmax(fabs(row->value), children) < NEGLIGIBLE_SHARE * largest;
}

/* An impossible value says more of the cause than those that merely add up with it. */
static bool is_better_witness(const struct metric_row *row, const struct metric_row *than)
{
	return row->reasons & ~than->reasons & NOTE_BIT(NOTE_OUT_OF_RANGE);
}

static struct level read_level(const struct rows *rows, const struct tree_node *parent)
{
	struct level level = { 0 };
	double largest = 0;

	children_for_each(node, rows, parent) {
		const struct metric_row *row = row_of(rows, node);

		if (row->trust == TRUST_UNAVAILABLE && !level.missing)
			level.missing = node;
		level.count++;
		level.sum += fmax(row->value, 0);
		if (row->trust >= TRUST_SUSPECT)
			continue;
		largest = fmax(largest, row->value);
		if (loss_of(rows, node) > level.worst_loss) {
			level.worst = node;
			level.worst_loss = loss_of(rows, node);
		}
		if (!node->about->useful)
			level.any_loss |= row->value != 0;
		else if (!level.largest_useful ||
			 row->value > row_of(rows, level.largest_useful)->value)
			level.largest_useful = node;
	}
	children_for_each(node, rows, parent)
		if (row_of(rows, node)->trust == TRUST_SUSPECT &&
		    (!level.suspect ||
		     is_better_witness(row_of(rows, node), row_of(rows, level.suspect))) &&
		    !is_negligible(rows, node, level.worst ? level.worst_loss : largest))
			level.suspect = node;
	return level;
}

/*
 * A child takes the blame where it outweighs what the children leave unexplained. Below level 2 a
 * vendor's nodes need not add up, so there it is enough to be over a threshold, with no sibling
 * missing.
 */
static const struct tree_node *worst_child(const struct rows *rows, const struct tree_node *node)
{
	struct level level = read_level(rows, node);

	if (!level.worst || node->about->useful)
		return level.worst;
	if (level.suspect)
		return NULL;
	if (node->depth && level.worst->guidance->threshold && !level.missing &&
	    !level.worst->guidance->lacks_siblings)
		return level.worst;
	return level.worst_loss < row_of(rows, node)->value - level.sum ? NULL : level.worst;
}

static void follow_path(const struct rows *rows, const struct tree_node *node,
			struct bottleneck *bottleneck)
{
	const char *description = NULL;

	bottleneck->locate = "cycles";
	for (; node; node = worst_child(rows, node)) {
		bottleneck->path[bottleneck->path_length++] = node->metric;
		if (node->about->useful)
			continue;
		description = node->about->description;
		if (node->guidance->advice)
			bottleneck->advice = node->guidance->advice;
		if (node->guidance->locate)
			bottleneck->locate = node->guidance->locate;
		if (node->guidance->next_groups)
			bottleneck->next_groups = node->guidance->next_groups;
	}
	if (!bottleneck->advice)
		bottleneck->advice = description;
}

/* The identity that sets a node against its whole, or NULL. */
static const struct identity *identity_of(const struct rows *rows, const struct tree_node *node)
{
	vector_for_each(identity, &rows->selection->identities)
		vector_for_each(part, &identity->parts)
			if (*part == (int)node->metric &&
			    (identity->core_type == NONE || node->core_type == NONE ||
			     identity->core_type == node->core_type))
				return identity;
	return NULL;
}

/*
 * -M, saved counts and perf's figures may each give only a part of level 1. This is what all of it
 * could add up to. It is NaN where every loss is there, and the rest may all be useful work.
 */
static double level_one_whole(const struct rows *rows, const struct tree_node *root,
			      const struct level *top)
{
	const struct tree_node *first = shown_child(rows, root, root + 1);
	const struct identity *identity = identity_of(rows, first);
	const bool rest_is_loss = identity && top->largest_useful;

	if (!rest_is_loss && !first->guidance->lacks_siblings && top->count > 1 &&
	    row_of(rows, first)->origin != ORIGIN_PRINTED)
		return NAN;
	if (metric_is_percentage(first->about))
		return 100;
	if (top->count >= CPI_STACK_NODES)
		return NAN;
	if (!identity || identity->whole == NONE || isnan(rows->metrics[identity->whole].value))
		return INFINITY;
	return rows->metrics[identity->whole].value;
}

struct bottleneck bottleneck_find(const struct tree *tree, const struct rows *rows)
{
	const struct tree_node *root = tree->nodes.items;
	const struct level top = root ? read_level(rows, root) : (struct level){ 0 };
	const struct tree_node *useful = top.largest_useful;
	const double useful_value = useful ? row_of(rows, useful)->value : NAN;
	const double whole = top.count ? level_one_whole(rows, root, &top) : NAN;
	const double known_pct = 100 * top.sum / whole;
	struct bottleneck found = { .kind = BOTTLENECK_NO_STALLS, .useful = NONE };

	if (top.suspect && !top.any_loss &&
	    (row_of(rows, top.suspect)->reasons & NOTE_BIT(NOTE_DEAD_COUNTER)))
		return found;
	if (top.suspect || top.missing) {
		found.kind = top.suspect ? BOTTLENECK_SUSPECT : BOTTLENECK_MISSING;
		found.obstacle = (top.suspect ? top.suspect : top.missing)->metric;
	} else if (whole - top.sum > top.worst_loss && known_pct <= 100 - NOTABLE_PERCENT) {
		found.kind = BOTTLENECK_PARTIAL;
	} else if (top.worst) {
		found.kind = BOTTLENECK_FOUND;
		if (useful && useful != top.worst && useful_value > top.worst_loss)
			found.useful = (int)useful->metric;
		follow_path(rows, top.worst, &found);
	} else if (top.any_loss || round(known_pct) < 100) {
		found.kind = useful_value >= BUSY_PERCENT ? BOTTLENECK_BUSY : BOTTLENECK_NONE;
		found.locate = found.kind == BOTTLENECK_BUSY ? "instructions" : "cycles";
		if (useful) {
			found.useful = (int)useful->metric;
			found.next_groups = useful->guidance->next_groups;
		}
	}
	return found;
}

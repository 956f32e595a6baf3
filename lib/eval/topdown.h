/*
 * The top-down tree: metrics that split the processor's time, each node into its children. The
 * bottleneck is the path from level 1 down to the node that costs the most.
 */
#pragma once

#include "base/bounds.h"
#include "eval/results.h"

struct tree_node {
	size_t metric;
	const struct metric *about;
	const struct guidance *guidance;
	int core_type;	/* mixed cores have a tree for each type; else NONE */
	unsigned depth; /* from 0 at level 1 */
	size_t size;	/* with its descendants, which follow it */
	bool pruned;
};

/* A zeroed tree has no nodes. In any other the first is the root, which has only a size. */
struct tree {
	VECTOR(struct tree_node) nodes;
	bool *has_metric; /* for each metric: it is a node */
	bool *pruned;	  /* for each metric: no drawing has it */
};

static inline bool tree_has(const struct tree *tree, size_t metric)
{
	return tree->nodes.count && tree->has_metric[metric];
}

/* As deep as `levels`, or whole where that is 0. */
struct tree tree_build(struct arena *arena, const struct measured_selection *selection,
		       unsigned levels);

/* Leaves out the descendants of each node under which nothing has a value. */
void tree_prune(struct tree *tree, const struct results *results);

/* Whether the scope has a tree of its own: the whole run's, or on mixed cores each type's. */
bool tree_is_drawn(const struct tree *tree, const struct rows *rows);

/* The first child, from `node` on, that has a line in a scope's drawing; or NULL. */
const struct tree_node *shown_child(const struct rows *rows, const struct tree_node *parent,
				    const struct tree_node *node);
#define children_for_each(node, rows, parent)                                                  \
	for (const struct tree_node *(node) = shown_child(rows, parent, (parent) + 1); (node); \
	     (node) = shown_child(rows, parent, (node) + (node)->size))

/* Whether a row needs no line of its own: a tree has it, or it is a node with no value. */
bool tree_stands_for(const struct tree *tree, const struct rows *rows, size_t metric);

/* A node's bar, from 0 to 1: its percentage, or in other units its share of level 1. */
double tree_bar(const struct tree *tree, const struct rows *rows, const struct tree_node *node);

enum bottleneck_kind {
	BOTTLENECK_FOUND,
	BOTTLENECK_NONE,      /* nothing stands out */
	BOTTLENECK_BUSY,      /* the same, and most of the time is useful work */
	BOTTLENECK_SUSPECT,   /* `obstacle` is suspect */
	BOTTLENECK_MISSING,   /* `obstacle` has no value */
	BOTTLENECK_PARTIAL,   /* what level 1 leaves out could be larger than any loss in it */
	BOTTLENECK_NO_STALLS, /* every loss is 0, which no real core gives */
};

/* The numbers are those of metrics. */
struct bottleneck {
	enum bottleneck_kind kind;
	size_t path[NESTING_LIMIT]; /* from level 1 down; empty unless one was found */
	size_t path_length;
	int useful; /* the useful work, where that is larger than any loss; else NONE */
	size_t obstacle;

	/* From the catalogue, for the deepest node that has each; or NULL. */
	const char *advice;
	const char *next_groups; /* for -M */
	const char *locate;	 /* the event to sample */
};

struct bottleneck bottleneck_find(const struct tree *tree, const struct rows *rows);

/* On mixed cores, the type that did the most work speaks for the run. */
const struct rows *leading_rows(const struct results *results);

/* A bottleneck in words, not yet escaped. The commands are quoted for a shell, and may be NULL. */
struct bottleneck_text {
	const char *sentence;
	const char *count_command, *locate_command;
};

struct bottleneck_text bottleneck_describe(struct arena *arena, const struct bottleneck *bottleneck,
					   const struct rows *rows);

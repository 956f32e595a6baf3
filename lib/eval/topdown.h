/*
 * The top-down tree: metrics that split the processor's time, each node into its children. The
 * bottleneck is the path from level 1 down to the node that costs the most.
 */
#pragma once

#include "base/bounds.h"
#include "eval/results.h"

struct tree_node {
	size_t metric;
	const struct guidance *guidance;
	int core_type;	/* mixed cores have a tree for each type; else NONE */
	unsigned depth; /* from 0 */
	size_t end;	/* the node after its last descendant */
	bool pruned;
};

/* A zeroed tree has no nodes. */
struct tree {
	VECTOR(struct tree_node) nodes; /* each is followed by its descendants */
	bool *has_metric;		/* for each metric: it is a node */
	bool *pruned;			/* for each metric: no drawing has it */
};

/* As deep as `levels`, or whole where that is 0. */
struct tree tree_build(struct arena *arena, const struct measured_selection *selection,
		       unsigned levels);

/* Leaves out the descendants of each node under which nothing has a value. */
void tree_prune(struct tree *tree, const struct results *results);

/* Whether the scope has a tree of its own: the whole run's, or on mixed cores each type's. */
bool tree_is_drawn(const struct tree *tree, const struct rows *rows);

/* Whether a node has a line in a scope's drawing. */
bool tree_shows(const struct tree *tree, const struct rows *rows, size_t node);

/* Whether a row needs no line of its own: a tree has it, or it is a node with no value. */
bool tree_stands_for(const struct tree *tree, const struct rows *rows, size_t metric);

/* A node's bar, from 0 to 1: its percentage, or in other units its share of level 1. */
double tree_bar(const struct tree *tree, const struct rows *rows, size_t node);

enum bottleneck_kind {
	BOTTLENECK_FOUND,
	BOTTLENECK_NONE,      /* nothing stands out */
	BOTTLENECK_BUSY,      /* the same, and most of the time is useful work */
	BOTTLENECK_SUSPECT,   /* `obstacle` is suspect */
	BOTTLENECK_MISSING,   /* `obstacle` has no value */
	BOTTLENECK_NO_STALLS, /* every loss is 0, which no real core gives */
};

/* The numbers are those of metrics. */
struct bottleneck {
	enum bottleneck_kind kind;
	size_t path[NESTING_LIMIT]; /* from level 1 down; empty unless one was found */
	size_t path_length;
	int useful; /* the useful work, where that is larger than any loss; else NONE */
	int obstacle;

	/* From the catalogue, for the deepest node that has each; or NULL. */
	const char *advice;
	const char *next_groups; /* for -M */
	const char *locate;	 /* the event to sample */
};

struct bottleneck bottleneck_find(const struct tree *tree, const struct rows *rows);
bool bottleneck_passes_through(const struct bottleneck *bottleneck, const struct tree_node *node);

/* On mixed cores, the type that did the most work speaks for the run. */
const struct rows *leading_rows(const struct results *results);

/* A bottleneck in words, not yet escaped. The commands are quoted for a shell, and may be NULL. */
struct bottleneck_text {
	const char *sentence;
	const char *count_command, *locate_command;
};

struct bottleneck_text bottleneck_describe(struct arena *arena, const struct bottleneck *bottleneck,
					   const struct rows *rows);

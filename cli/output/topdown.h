/* The top-down tree of a selection, and what it says of a program. */
#pragma once

#include "base/bounds.h"
#include "output/writer.h"

struct tree_node {
	size_t metric;
	const struct guidance *guidance;
	int core_type;	/* mixed cores have a tree for each type; else NONE */
	unsigned depth; /* from 0 */
	size_t end;	/* the node after its last descendant */
	bool pruned;
};

struct tree {
	VECTOR(struct tree_node) nodes; /* each is followed by its descendants */
	bool *has_metric;		/* NULL until it is built */
	bool *pruned;			/* for each metric: no drawing has it */
};

/* As deep as --td-level says, or whole without it. Gives false when memory has run out. */
bool tree_build(struct view *view, struct tree *tree);

/* Whether the scope has a tree of its own: the whole run's, or on mixed cores each type's. */
bool tree_is_drawn(const struct tree *tree, const struct results *results, size_t scope);

/* Leaves out the descendants of each node under which nothing has a value. */
void tree_prune(struct tree *tree, const struct results *results);

/* Whether a node has a line in a scope's drawing. */
bool tree_shows(const struct tree *tree, const struct results *results, size_t scope, size_t node);

/* Whether a row needs no line of its own: a tree has it, or it is a node with no value. */
bool tree_stands_for(const struct tree *tree, const struct results *results, size_t scope,
		     size_t metric);

/* A node's bar, from 0 to 1: its percentage, or in other units its share of level 1. */
double tree_bar(const struct tree *tree, const struct results *results, size_t scope, size_t node);

struct bottleneck {
	size_t path[NESTING_LIMIT]; /* metrics, from level 1 down to the bottleneck */
	size_t path_length; /* 0 where nothing stands out, or the values allow no bottleneck */
	const char *sentence;
	const char *next_groups;		    /* for -M; this and the next two may be NULL */
	const char *count_command, *record_command; /* quoted for a shell */
};

/* Its texts are in the view's arena, and not yet escaped. */
void bottleneck_find(struct view *view, const struct tree *tree, const struct results *results,
		     size_t scope, struct bottleneck *bottleneck);
bool bottleneck_passes_through(const struct bottleneck *bottleneck, const struct tree_node *node);

/*
 * Collects a formula's nodes and folds the constant ones. It folds just what perf does, so that a
 * vendor's metric needs the events that its authors tested it with.
 */
#pragma once

#include "base/names.h"
#include "expr/formula.h"

struct builder {
	struct arena *arena; /* for the work in progress */
	struct pmustat_diag *diag;
	VECTOR(struct formula_node) nodes;
	string_list inputs;
	struct names input_index;
	int left_out_term; /* the 0 that prefer() last gave in place of a term, or NONE */
};

/* Each of these gives a node's index, or -errno. */
int build_number(struct builder *builder, double value);
int build_input(struct builder *builder, enum formula_op op, const char *name);
int build_reference(struct builder *builder, const char *name, int definition);
int build_negation(struct builder *builder, int operand);
int build_binary(struct builder *builder, enum formula_op op, int left, int right);
int build_choice(struct builder *builder, int if_true, int condition, int if_false);

/* A value that the machine would decide, if it were known: `#NAME`, or NULL for its CPU id. */
int build_unknown(struct builder *builder, const char *literal);

string_list builder_inputs_of(const struct builder *builder, int root);
bool builder_is_zero(const struct builder *builder, int node);

/* Copies what `root` depends on into `arena`. An unknown among that is -ENODATA. */
int builder_finish(struct builder *builder, int root, struct arena *arena, struct formula **out);

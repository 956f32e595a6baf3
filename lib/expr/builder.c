#include "expr/builder.h"

#include <math.h>

#include "base/bounds.h"
#include "expr/operators.h"

enum {
	NODE_LIMIT = 3 * EVENT_LIMIT
};

static int add(struct builder *builder, struct formula_node node)
{
	if (builder->nodes.count >= NODE_LIMIT)
		return diag_fail(builder->diag, -E2BIG, "split it into several metrics",
				 "the formula has more than %d terms", NODE_LIMIT);
	vector_push(builder->arena, &builder->nodes, node);
	return (int)builder->nodes.count - 1;
}

int build_number(struct builder *builder, double value)
{
	return add(builder, (struct formula_node){ FORMULA_NUMBER, .number = value });
}

/* An unknown is a number with a name. */
int build_unknown(struct builder *builder, const char *literal)
{
	return add(builder,
		   (struct formula_node){ FORMULA_NUMBER, .name = literal ? literal : "" });
}

static bool is_constant(const struct builder *builder, int index, double *value)
{
	const struct formula_node *node = &builder->nodes.items[index];

	*value = node->op == FORMULA_NUMBER && !node->name ? node->number : NAN;
	return node->op == FORMULA_NUMBER && !node->name;
}

int build_input(struct builder *builder, enum formula_op op, const char *name)
{
	int index = names_find(&builder->input_index, name);

	if (index == NONE) {
		index = (int)builder->inputs.count;
		vector_push(builder->arena, &builder->inputs, name);
		names_put(builder->arena, &builder->input_index, name, index);
	}
	return add(builder, (struct formula_node){ op, { index } });
}

int build_reference(struct builder *builder, const char *name, int definition)
{
	return add(builder,
		   (struct formula_node){ FORMULA_REFERENCE, { definition }, .name = name });
}

int build_negation(struct builder *builder, int operand)
{
	double value;

	if (is_constant(builder, operand, &value))
		return build_number(builder, -value);
	return add(builder, (struct formula_node){ FORMULA_NEGATE, { operand } });
}

int build_binary(struct builder *builder, enum formula_op op, int left, int right)
{
	double a, b;
	bool left_known = is_constant(builder, left, &a);
	bool right_known = is_constant(builder, right, &b);
	double result = operator_apply(op, a, b);
	bool decided = left_known && right_known && op != FORMULA_MIN && op != FORMULA_MAX;

	if (op == FORMULA_MODULO && trunc(b) == 0)
		return diag_fail(builder->diag, -EINVAL, "'%' cuts both sides to whole numbers",
				 "the formula takes a remainder by zero");
	if (op == FORMULA_DIVIDE || op == FORMULA_D_RATIO)
		decided |= b == 0;
	if (op == FORMULA_AND || op == FORMULA_OR)
		decided |= !isnan(result);
	if (decided)
		return build_number(builder, result);
	if ((op == FORMULA_ADD || op == FORMULA_SUBTRACT) && right == builder->left_out_term)
		return left;
	return add(builder, (struct formula_node){ op, { left, right } });
}

int build_choice(struct builder *builder, int if_true, int condition, int if_false)
{
	double value, other;

	if (is_constant(builder, condition, &value))
		return value == 0 ? if_false : if_true;
	if (is_constant(builder, if_true, &value) && is_constant(builder, if_false, &other) &&
	    value == other)
		return if_true;
	return add(builder, (struct formula_node){ FORMULA_IF, { if_true, condition, if_false } });
}

static int refuse_unknown(const char *literal, struct pmustat_diag *diag)
{
	if (!*literal)
		return diag_fail(diag, -ENODATA, "give --machine with a revision or a CPU id",
				 "the formula depends on the CPU's revision, which is not known");
	diag_set(diag, NULL, "the formula needs #%s, which is not known here", literal);
	diag_remedy(diag, "give --literal %s=VALUE", literal);
	return -ENODATA;
}

/* Marks the nodes that `root` depends on, and counts them. */
static size_t mark_live(const struct builder *builder, int root, uint32_t *live)
{
	size_t count = 0;

	live[root] = 1;
	for (int i = root; i >= 0; i--) {
		const struct formula_node *node = &builder->nodes.items[i];

		count += live[i];
		for (unsigned k = 0; live[i] && k < operator_syntax[node->op].node_operands; k++)
			live[node->operands[k]] = 1;
	}
	return count;
}

string_list builder_inputs_of(const struct builder *builder, int root)
{
	uint32_t *live = arena_array(builder->arena, uint32_t, builder->nodes.count);
	string_list names = { 0 };

	mark_live(builder, root, live);
	for (int i = 0; i <= root; i++)
		if (live[i] && formula_names_input(builder->nodes.items[i].op))
			vector_push(builder->arena, &names,
				    builder->inputs.items[builder->nodes.items[i].operands[0]]);
	return names;
}

bool builder_is_zero(const struct builder *builder, int node)
{
	double value;

	return is_constant(builder, node, &value) && value == 0;
}

/* `renumbered` holds each input's new index plus one, or 0 before its first use. */
static void keep_input(const struct builder *builder, struct arena *arena, struct formula *formula,
		       uint32_t *renumbered, uint32_t *index)
{
	if (!renumbered[*index]) {
		const char *name = arena_strdup(arena, builder->inputs.items[*index]);

		vector_push(arena, &formula->inputs, name);
		renumbered[*index] = (uint32_t)formula->inputs.count;
	}
	*index = renumbered[*index] - 1;
}

int builder_finish(struct builder *builder, int root, struct arena *arena, struct formula **out)
{
	uint32_t *places = arena_array(builder->arena, uint32_t, builder->nodes.count);
	uint32_t *inputs = arena_array(builder->arena, uint32_t, builder->inputs.count);
	struct formula *formula = arena_array(arena, struct formula, 1);

	formula->nodes = arena_array(arena, struct formula_node, mark_live(builder, root, places));
	for (int i = 0; i <= root; i++) {
		struct formula_node node = builder->nodes.items[i];

		if (!places[i])
			continue;
		if (node.op == FORMULA_NUMBER && node.name)
			return refuse_unknown(node.name, builder->diag);
		for (unsigned k = 0; k < operator_syntax[node.op].node_operands; k++)
			node.operands[k] = places[node.operands[k]];
		if (formula_names_input(node.op))
			keep_input(builder, arena, formula, inputs, &node.operands[0]);
		if (node.op == FORMULA_REFERENCE)
			node.name = arena_strdup(arena, node.name);
		places[i] = (uint32_t)formula->node_count;
		formula->nodes[formula->node_count++] = node;
	}
	*out = formula;
	return 0;
}

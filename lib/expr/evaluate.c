#include "base/text.h"
#include "expr/operators.h"

double formula_evaluate(const struct formula *formula, const double *inputs,
			const struct formula_sources *sources, double *scratch)
{
	for (size_t i = 0; i < formula->node_count; i++) {
		const struct formula_node *node = &formula->nodes[i];
		const uint32_t *at = node->operands;

		switch (node->op) {
		case FORMULA_NUMBER:
			scratch[i] = node->number;
			break;
		case FORMULA_INPUT:
			scratch[i] = inputs[at[0]];
			break;
		case FORMULA_SOURCE_COUNT:
			scratch[i] = sources ? sources[at[0]].pmus : 1;
			break;
		case FORMULA_AGGR_NR:
			scratch[i] = sources ? sources[at[0]].counters : 1;
			break;
		case FORMULA_REFERENCE:
			scratch[i] = scratch[at[0]];
			break;
		case FORMULA_NEGATE:
			scratch[i] = -scratch[at[0]];
			break;
		case FORMULA_IF:
			scratch[i] = scratch[at[1]] == 0 ? scratch[at[2]] : scratch[at[0]];
			break;
		/* Most nodes are one of these three, which need no call. */
		case FORMULA_ADD:
			scratch[i] = scratch[at[0]] + scratch[at[1]];
			break;
		case FORMULA_SUBTRACT:
			scratch[i] = scratch[at[0]] - scratch[at[1]];
			break;
		case FORMULA_MULTIPLY:
			scratch[i] = scratch[at[0]] * scratch[at[1]];
			break;
		default:
			scratch[i] = operator_apply(node->op, scratch[at[0]], scratch[at[1]]);
		}
	}
	return scratch[formula->node_count - 1];
}

bool formula_equal(const struct formula *left, const struct formula *right)
{
	if (left->node_count != right->node_count || left->inputs.count != right->inputs.count)
		return false;
	for (size_t i = 0; i < left->inputs.count; i++)
		if (!name_equal(left->inputs.items[i], right->inputs.items[i]))
			return false;
	for (size_t i = 0; i < left->node_count; i++) {
		const struct formula_node *one = &left->nodes[i], *other = &right->nodes[i];

		if (one->op != other->op || one->number < other->number ||
		    one->number > other->number ||
		    memcmp(one->operands, other->operands, sizeof(one->operands)) != 0)
			return false;
	}
	return true;
}

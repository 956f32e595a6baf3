#include "expr/operators.h"

#include <math.h>

const struct operator_syntax operator_syntax[FORMULA_IF + 1] = {
	[FORMULA_NUMBER] = { NULL, PRECEDENCE_ATOM, 0 },
	[FORMULA_INPUT] = { NULL, PRECEDENCE_ATOM, 0 },
	[FORMULA_SOURCE_COUNT] = { "source_count", PRECEDENCE_ATOM, 0 },
	[FORMULA_AGGR_NR] = { "aggr_nr", PRECEDENCE_ATOM, 0 },
	[FORMULA_REFERENCE] = { NULL, PRECEDENCE_ATOM, 1 },
	[FORMULA_NEGATE] = { "-", PRECEDENCE_UNARY, 1 },
	[FORMULA_ADD] = { "+", 5, 2 },
	[FORMULA_SUBTRACT] = { "-", 5, 2 },
	[FORMULA_MULTIPLY] = { "*", 6, 2 },
	[FORMULA_DIVIDE] = { "/", 6, 2 },
	[FORMULA_MODULO] = { "%", 6, 2 },
	[FORMULA_LESS] = { "<", 4, 2 },
	[FORMULA_GREATER] = { ">", 4, 2 },
	[FORMULA_LESS_EQUAL] = { "<=", 4, 2 },
	[FORMULA_GREATER_EQUAL] = { ">=", 4, 2 },
	[FORMULA_AND] = { "&", 3, 2 },
	[FORMULA_XOR] = { "^", 2, 2 },
	[FORMULA_OR] = { "|", PRECEDENCE_LOOSEST, 2 },
	[FORMULA_MIN] = { "min", PRECEDENCE_ATOM, 2 },
	[FORMULA_MAX] = { "max", PRECEDENCE_ATOM, 2 },
	[FORMULA_D_RATIO] = { "d_ratio", PRECEDENCE_ATOM, 2 },
	[FORMULA_IF] = { "if", PRECEDENCE_IF, 3 },
};

/* A truth value, unless an operand is unknown. */
static double unless_nan(double left, double right, bool truth)
{
	return isnan(left) || isnan(right) ? NAN : (double)truth;
}

double operator_apply(enum formula_op op, double left, double right)
{
	switch (op) {
	case FORMULA_ADD:
		return left + right;
	case FORMULA_SUBTRACT:
		return left - right;
	case FORMULA_MULTIPLY:
		return left * right;
	case FORMULA_DIVIDE:
		return right == 0 ? NAN : left / right;
	case FORMULA_MODULO:
		return fmod(trunc(left), trunc(right)) + 0.0; /* the sum turns -0 into 0 */
	case FORMULA_LESS:
		return unless_nan(left, right, left < right);
	case FORMULA_GREATER:
		return unless_nan(left, right, left > right);
	case FORMULA_LESS_EQUAL:
		return unless_nan(left, right, left <= right);
	case FORMULA_GREATER_EQUAL:
		return unless_nan(left, right, left >= right);
	case FORMULA_AND:
		return left == 0 || right == 0 ? 0 : unless_nan(left, right, true);
	case FORMULA_XOR:
		return unless_nan(left, right, (left == 0) != (right == 0));
	case FORMULA_OR:
		return fabs(left) > 0 || fabs(right) > 0 ? 1 : unless_nan(left, right, false);
	case FORMULA_MIN:
		return left < right ? left : right;
	case FORMULA_MAX:
		return left > right ? left : right;
	case FORMULA_D_RATIO:
		return right == 0 ? 0 : left / right;
	default:
		return NAN;
	}
}

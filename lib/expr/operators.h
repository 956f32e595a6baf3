/* How each operator is written and what it computes. */
#pragma once

#include "expr/formula.h"

enum {
	PRECEDENCE_IF,
	PRECEDENCE_LOOSEST,
	PRECEDENCE_UNARY = 7,
	PRECEDENCE_ATOM
};

struct operator_syntax {
	const char *spelling;
	int precedence; /* PRECEDENCE_ATOM for a function */
	unsigned node_operands;
};

extern const struct operator_syntax operator_syntax[FORMULA_IF + 1];

/* For an operator with two operands. */
double operator_apply(enum formula_op op, double left, double right);

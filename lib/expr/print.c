#include <math.h>

#include "expr/operators.h"

static void put_name(struct buffer *buffer, const char *name)
{
	for (; *name; name++) {
		if (strchr("-,=", *name))
			buffer_putc(buffer, '\\');
		buffer_putc(buffer, *name);
	}
}

static void put_number(struct buffer *buffer, double value)
{
	size_t start = buffer->length;
	char *plus;

	if (!isfinite(value)) {
		buffer_puts(buffer, isnan(value) ? "NaN"
				    : value > 0	 ? "(1e308 * 10)"
						 : "(-1e308 * 10)");
		return;
	}
	buffer_put_double(buffer, value);
	/* The language has no '+' in an exponent. */
	plus = memchr(buffer->bytes + start, '+', buffer->length - start);
	if (plus)
		*plus = '0';
}

static void put_operand(const struct formula *formula, size_t node, int lowest_precedence,
			struct buffer *buffer)
{
	bool brackets = operator_syntax[formula->nodes[node].op].precedence < lowest_precedence;

	buffer_puts(buffer, brackets ? "(" : "");
	formula_print_node(formula, node, buffer);
	buffer_puts(buffer, brackets ? ")" : "");
}

static void put_binary(const struct formula *formula, const struct formula_node *node,
		       struct buffer *buffer)
{
	const struct operator_syntax *syntax = &operator_syntax[node->op];

	if (syntax->precedence == PRECEDENCE_ATOM) {
		buffer_printf(buffer, "%s(", syntax->spelling);
		put_operand(formula, node->operands[0], PRECEDENCE_LOOSEST, buffer);
		buffer_puts(buffer, ", ");
		put_operand(formula, node->operands[1], PRECEDENCE_LOOSEST, buffer);
		buffer_putc(buffer, ')');
	} else {
		put_operand(formula, node->operands[0], syntax->precedence, buffer);
		buffer_printf(buffer, " %s ", syntax->spelling);
		put_operand(formula, node->operands[1], syntax->precedence + 1, buffer);
	}
}

void formula_print_node(const struct formula *formula, size_t node, struct buffer *buffer)
{
	const struct formula_node *at = &formula->nodes[node];

	switch (at->op) {
	case FORMULA_NUMBER:
		put_number(buffer, at->number);
		break;
	case FORMULA_INPUT:
		put_name(buffer, formula->inputs.items[at->operands[0]]);
		break;
	case FORMULA_SOURCE_COUNT:
	case FORMULA_AGGR_NR:
		buffer_printf(buffer, "%s(", operator_syntax[at->op].spelling);
		put_name(buffer, formula->inputs.items[at->operands[0]]);
		buffer_putc(buffer, ')');
		break;
	case FORMULA_REFERENCE:
		put_name(buffer, at->name);
		break;
	case FORMULA_NEGATE:
		buffer_putc(buffer, '-');
		put_operand(formula, at->operands[0], PRECEDENCE_UNARY, buffer);
		break;
	case FORMULA_IF:
		put_operand(formula, at->operands[0], PRECEDENCE_LOOSEST, buffer);
		buffer_puts(buffer, " if ");
		put_operand(formula, at->operands[1], PRECEDENCE_LOOSEST, buffer);
		buffer_puts(buffer, " else ");
		put_operand(formula, at->operands[2], PRECEDENCE_IF, buffer);
		break;
	default:
		put_binary(formula, at, buffer);
	}
}

void formula_print(const struct formula *formula, struct buffer *buffer)
{
	formula_print_node(formula, formula->node_count - 1, buffer);
}

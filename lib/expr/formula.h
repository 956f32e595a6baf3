/* perf's metric formula language: compile for one machine, list the inputs, evaluate. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"

enum formula_op {
	FORMULA_NUMBER,
	FORMULA_INPUT,	      /* operands[0] indexes `inputs` */
	FORMULA_SOURCE_COUNT, /* the same */
	FORMULA_AGGR_NR,      /* the same */
	FORMULA_REFERENCE,    /* another metric, called `name`, whose value is operands[0] */
	FORMULA_NEGATE,
	FORMULA_ADD,
	FORMULA_SUBTRACT,
	FORMULA_MULTIPLY,
	FORMULA_DIVIDE,
	FORMULA_MODULO,
	FORMULA_LESS,
	FORMULA_GREATER,
	FORMULA_LESS_EQUAL,
	FORMULA_GREATER_EQUAL,
	FORMULA_AND,
	FORMULA_XOR,
	FORMULA_OR,
	FORMULA_MIN,
	FORMULA_MAX,
	FORMULA_D_RATIO,
	FORMULA_IF, /* operands[0] if operands[1] else operands[2] */
};

struct formula_node {
	enum formula_op op;
	uint32_t operands[3]; /* indices of earlier nodes */
	double number;
	const char *name;
};

/* Everything that the machine decides is folded away, and other metrics are linked in. */
struct formula {
	struct formula_node *nodes; /* the last is the result */
	size_t node_count;
	string_list inputs; /* event names without their escapes; `@` stands for `/`, as written */
	bool tests_cpu_id;  /* it asked strcmp_cpuid_str, so another revision may fold otherwise */
	bool has_parameter; /* an input had `=?` for a chip or core number, and now names number 0
			     */
	/* What prefer() passed over for want of this event, or NULL. */
	const char *left_out;
	bool has_optional_terms; /* a prefer(TERM, 0) kept its term */
};

/* What a formula may ask. A NULL function knows nothing. */
struct formula_env {
	void *context;
	const char *name;   /* of the metric being compiled, to show a cycle; may be NULL */
	const char *cpu_id; /* NULL where unknown */

	/* Gives 0, -ENOENT for no such literal, or -ENODATA where its value is not known here. */
	int (*literal)(void *context, const char *name, double *value);
	bool (*has_event)(void *context, const char *name);

	/* The formula of the metric with this name, or NULL where the name is an event. */
	const char *(*metric)(void *context, const char *name);

	/* Whether "a-b" is one event's name, and so no subtraction. */
	bool (*is_one_name)(const char *text);
	/* For prefer(FULL, SHORT): whether an input will have a count. NULL takes FULL. */
	bool (*has_count)(void *context, const char *name);
	bool without_optional_terms; /* prefer(TERM, 0) is 0 */
};

/*
 * Returns 0, -EINVAL (malformed, with the place), -ELOOP (a cycle, shown), -E2BIG (past a limit),
 * -ENODATA (a live branch needs a literal or CPU id that is not known).
 */
int formula_compile(struct arena *arena, const char *text, const struct formula_env *env,
		    struct formula **out, struct pmustat_diag *diag);

/* What an input's count adds up: PMUs, for source_count, and counters on CPUs, for aggr_nr. */
struct formula_sources {
	double pmus, counters;
};

/*
 * `inputs` and `sources` (NULL for all 1) run parallel to formula->inputs. `scratch` holds
 * node_count values. A division by zero gives NaN.
 */
double formula_evaluate(const struct formula *formula, const double *inputs,
			const struct formula_sources *sources, double *scratch);

static inline bool formula_names_input(enum formula_op op)
{
	return op >= FORMULA_INPUT && op <= FORMULA_AGGR_NR;
}

/*
 * Prints a node as text that compiles back to it. Other metrics print as their names: print
 * operands[0] of each FORMULA_REFERENCE node for their definitions.
 */
void formula_print_node(const struct formula *formula, size_t node, struct buffer *buffer);
void formula_print(const struct formula *formula, struct buffer *buffer);

/* Whether both compute the same thing from the same inputs, in the same order. */
bool formula_equal(const struct formula *left, const struct formula *right);

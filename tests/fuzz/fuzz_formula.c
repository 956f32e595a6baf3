/* Whatever compiles must print as text that compiles to the same value. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "expr/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int literal(void *context, const char *name, double *value)
{
	(void)context;
	*value = (double)strlen(name);
	return *name == 'x' ? -ENOENT : *name == 'y' ? -ENODATA : 0;
}

static const char *metric(void *context, const char *name)
{
	return text_equal(name, "self") ? context : text_equal(name, "half") ? "a / 2" : NULL;
}

static double evaluate(struct arena *arena, const struct formula *formula)
{
	double *inputs = arena_array(arena, double, formula->inputs.count);

	for (size_t i = 0; i < formula->inputs.count; i++)
		inputs[i] = name_hash(formula->inputs.items[i]) % 7;
	return formula_evaluate(formula, inputs, NULL,
				arena_array(arena, double, formula->node_count));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(buffer_release) struct buffer printed = { 0 };
	char *text = arena_strndup(arena, (const char *)data, size);
	struct formula_env env = { text, "self", "0x410fd491", literal, NULL, metric };
	struct formula *first, *second;
	struct pmustat_diag diag;
	double before, after;
	int error;

	if (formula_compile(arena, text, &env, &first, &diag))
		return 0;
	formula_print(first, &printed);
	error = formula_compile(arena, buffer_text(&printed), &env, &second, &diag);
	if (error == -E2BIG)
		return 0;
	if (error)
		abort();
	before = evaluate(arena, first);
	after = evaluate(arena, second);
	if (before != after && !(isnan(before) && isnan(after)))
		abort();
	return 0;
}

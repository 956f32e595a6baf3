#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "expr/formula.h"
#include "harness.h"

static int literal(void *context, const char *name, double *value)
{
	static const struct {
		const char *name;
		double value;
	} known[] = {
		{ "smt_on", 1 },	   { "core_wide", 0 },	{ "has_pmem", 1 },
		{ "num_cpus", 64 },	   { "num_cores", 32 }, { "num_dies", 4 },
		{ "num_packages", 2 },	   { "slots", 5 },	{ "system_tsc_freq", 2.1e9 },
		{ "num_cpus_online", 60 },
	};

	(void)context;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (name_equal(name, known[i].name)) {
			*value = known[i].value;
			return 0;
		}
	}
	return text_equal(name, "offline") ? -ENODATA : -ENOENT;
}

static bool has_every_event(void *context, const char *name)
{
	return !context && name;
}

static const char *metric(void *context, const char *name)
{
	static const char *const metrics[][2] = { { "half", "a / 2" },
						  { "ping", "1 + pong" },
						  { "pong", "2 * PING" },
						  { "bad", "1 +" } };

	(void)context;
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++)
		if (name_equal(name, metrics[i][0]))
			return metrics[i][1];
	return NULL;
}

static int compile(const char *text, const char *cpu_id, struct formula **formula)
{
	struct formula_env env = { NULL, NULL, cpu_id, literal, has_every_event, metric };

	return formula_compile(test_arena, text, &env, formula, test_diag);
}

/* With the counts that the reference values were made from. */
static double evaluate(const struct formula *formula)
{
	double *inputs = arena_array(test_arena, double, formula->inputs.count);
	struct formula_sources *sources =
		arena_array(test_arena, struct formula_sources, formula->inputs.count);

	for (size_t i = 0; i < formula->inputs.count; i++) {
		inputs[i] = 1000000 + name_hash(formula->inputs.items[i]) % 9000000;
		sources[i].pmus = 3;
	}
	return formula_evaluate(formula, inputs, sources,
				arena_array(test_arena, double, formula->node_count));
}

static const char *printed(const struct formula *formula)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	formula_print(formula, &text);
	return arena_strdup(test_arena, buffer_text(&text));
}

static const char *folded(const char *text, const char *cpu_id)
{
	struct formula *formula;

	assert_ok(compile(text, cpu_id, &formula));
	return printed(formula);
}

static int by_bytes(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *sorted_inputs(struct formula *formula)
{
	const char *joined = "";

	if (formula->inputs.count)
		qsort(formula->inputs.items, formula->inputs.count, sizeof(char *), by_bytes);
	vector_for_each(name, &formula->inputs)
		joined = arena_printf(test_arena, "%s%s%s", joined, *joined ? ";" : "", *name);
	return joined;
}

static void check_against_perf(const char *value, const char *cpu_id, const char *events,
			       const char *text)
{
	struct formula *formula;
	int error = compile(text, cpu_id, &formula);
	double expected = strtod(value, NULL), actual = error ? NAN : evaluate(formula);

	if (text_equal(text, "#NUM_CPUS")) { /* our names match in any letter case */
		ck_assert_double_eq(actual, 64);
	} else if (strpbrk(text, "!$;[") || strstr(text, "\\+")) { /* perf skips these */
		ck_assert_msg(error == -EINVAL, "'%s' was accepted", text);
	} else if (text_equal(value, "error") || text_equal(value, "crash")) {
		ck_assert_msg(*events ? isnan(actual) : error == -EINVAL, "'%s' has a value", text);
	} else {
		ck_assert_msg(!error, "'%s': %s", text, test_diag->cause);
		ck_assert_msg(actual == expected || (isnan(actual) && isnan(expected)),
			      "'%s' is %.17g, not %s", text, actual, value);
		ck_assert_str_eq(sorted_inputs(formula), events);
	}
}

START_TEST(every_expression_agrees_with_perf)
{
	CLEANUP(buffer_release) struct buffer table = { 0 };
	size_t rows = 0;
	char *rest;

	ck_assert_int_eq(file_read(reference_path("oracle/expressions.tsv"), 1 << 20, &table), 0);
	rest = arena_strdup(test_arena, buffer_text(&table));
	strsep(&rest, "\n");
	for (; rest && *rest; rows++) {
		char *line = strsep(&rest, "\n");
		const char *value = strsep(&line, "\t"), *cpu_id = strsep(&line, "\t");
		const char *events = strsep(&line, "\t");

		check_against_perf(value, cpu_id, events, line);
	}
	ck_assert_uint_gt(rows, 250);
}
END_TEST

START_TEST(operators_bind_as_in_perf)
{
	ck_assert_str_eq(folded("1 | 1 ^ 1", NULL), "1");
	ck_assert_str_eq(folded("1 ^ 1 & 0", NULL), "1");
	ck_assert_str_eq(folded("2 + 7.9 % 4 * 2", NULL), "8");
	ck_assert_str_eq(folded("1 if 0 else 2 if 0 else 3", NULL), "3");
	ck_assert_str_eq(folded("2 <= 2", NULL), "1");
	ck_assert_str_eq(folded("((a) - (b - c)) * -(x\\-y)", NULL), "(a - (b - c)) * -x\\-y");
}
END_TEST

START_TEST(a_dead_branch_needs_no_event)
{
	static const char gate[] =
		"s if strcmp_cpuid_str(0x410fd493) | strcmp_cpuid_str(0x410fd490) ^ 1 else s - c";
	struct formula *formula;

	ck_assert_str_eq(folded(gate, "0x410fd492"), "s - c");
	ck_assert_str_eq(folded(gate, "0x411fd490"), "s");
	ck_assert_str_eq(folded(gate, "0x410fd4f0"), "s");
	assert_ok(compile(gate, "0x410fd493", &formula));
	ck_assert_uint_eq(formula->inputs.count, 1);
	ck_assert_int_eq(compile(gate, NULL, &formula), -ENODATA);
	assert_contains(test_diag->remedy, "--machine");
}
END_TEST

START_TEST(an_unknown_literal_matters_only_in_a_live_branch)
{
	struct formula *formula;

	ck_assert_str_eq(folded("a if #smt_on else #offline", NULL), "a");
	ck_assert_int_eq(compile("a * #offline", NULL, &formula), -ENODATA);
	assert_contains(test_diag->remedy, "--literal offline=");
}
END_TEST

START_TEST(metrics_refer_to_each_other_but_not_in_a_cycle)
{
	struct formula *formula;

	assert_ok(compile("half + HALF", NULL, &formula));
	ck_assert_double_eq(evaluate(formula), 2002220);
	ck_assert_int_eq(compile("3 * ping", NULL, &formula), -ELOOP);
	assert_contains(test_diag->cause, "ping -> pong -> PING");
	ck_assert_int_eq(compile("bad", NULL, &formula), -EINVAL);
	assert_contains(test_diag->cause, "metric bad");
}
END_TEST

START_TEST(errors_show_the_place)
{
	struct formula *formula;

	ck_assert_int_eq(compile("a + $b", NULL, &formula), -EINVAL);
	ck_assert_str_eq(test_diag->excerpt + test_diag->column, "$b");
}
END_TEST

START_TEST(nesting_stops_at_the_limit)
{
	for (size_t depth = 256; depth <= 257; depth++) {
		CLEANUP(buffer_release) struct buffer text = { 0 };
		struct formula *formula;

		buffer_repeat(&text, '(', depth);
		buffer_putc(&text, 'a');
		buffer_repeat(&text, ')', depth);
		ck_assert_int_eq(compile(buffer_text(&text), NULL, &formula),
				 depth == 256 ? 0 : -E2BIG);
	}
}
END_TEST

static const char *random_formula(unsigned short seed[3], int depth)
{
	static const char *const leaves[] = { "a", "b\\-c", "0", "1", "2.5", "1e30", "half" };
	static const char *const signs[] = { "+", "-", "*", "/", "<", ">=", "&", "^", "|" };
	const char *left, *right;

	if (!depth)
		return leaves[nrand48(seed) % ARRAY_SIZE(leaves)];
	left = random_formula(seed, depth - 1);
	right = random_formula(seed, (int)(nrand48(seed) % depth));
	switch (nrand48(seed) % 6) {
	case 0:
		return arena_printf(test_arena, "-min(%s, %s)", left, right);
	case 1:
		return arena_printf(test_arena, "(%s if %s else a)", left, right);
	default:
		return arena_printf(test_arena, "(%s %s %s)", right,
				    signs[nrand48(seed) % ARRAY_SIZE(signs)], left);
	}
}

START_TEST(a_printed_formula_compiles_to_the_same_value)
{
	unsigned short seed[3] = { 4, 5, 6 };

	for (int i = 0; i < 2000; i++) {
		struct formula *first, *second;

		assert_ok(compile(random_formula(seed, 5), NULL, &first));
		assert_ok(compile(printed(first), NULL, &second));
		ck_assert_msg(evaluate(first) == evaluate(second) ||
				      (isnan(evaluate(first)) && isnan(evaluate(second))),
			      "%s", printed(first));
	}
}
END_TEST

void add_tests(TCase *tests)
{
	add_test_needing(tests, every_expression_agrees_with_perf,
			 reference_path("oracle/expressions.tsv"));
	tcase_add_test(tests, operators_bind_as_in_perf);
	tcase_add_test(tests, a_dead_branch_needs_no_event);
	tcase_add_test(tests, an_unknown_literal_matters_only_in_a_live_branch);
	tcase_add_test(tests, metrics_refer_to_each_other_but_not_in_a_cycle);
	tcase_add_test(tests, errors_show_the_place);
	tcase_add_test(tests, nesting_stops_at_the_limit);
	tcase_add_test(tests, a_printed_formula_compiles_to_the_same_value);
}

/*
 * Each input keeps its `group` label, and PromQL matches series with equal labels. So inputs pair
 * up only within one group of one core type on one host.
 */
#include "promql.h"

#include <math.h>

#include "base/text.h"
#include "events/generic.h"
#include "expr/operators.h"
#include "labels.h"

static const struct event *input_event(const struct selection *selection,
				       const struct metric_variant *variant, size_t input)
{
	return &selection->events.items[variant->inputs[input]];
}

/* A group's enabled time is the CPU time of the machine or cgroup, and is in the right group. */
static bool is_clock(const struct event *event)
{
	return generic_is_clock(event->key);
}

static bool is_translatable(const struct formula_node *node)
{
	if (node->op == FORMULA_NUMBER)
		return isfinite(node->number);
	return node->op != FORMULA_SOURCE_COUNT && node->op != FORMULA_MODULO &&
	       node->op != FORMULA_AND && node->op != FORMULA_XOR && node->op != FORMULA_OR &&
	       node->op != FORMULA_IF;
}

/* Whether the event counts, on that core type, on no PMU but `*pmu_name`, which it may set. */
static bool shares_pmu(const struct selection *selection, const struct event *event, int core_type,
		       const char **pmu_name)
{
	for (int i = 0; i < event->counter_count; i++) {
		const struct counter *counter =
			&selection->counters.items[event->first_counter + i];

		if (counter->core_type != NONE && counter->core_type != core_type)
			continue;
		if (*pmu_name && !text_equal(*pmu_name, counter->pmu_name))
			return false;
		*pmu_name = counter->pmu_name;
	}
	return true;
}

const char *promql_obstacle(const struct selection *selection, const struct metric_variant *variant,
			    int core_type)
{
	const char *pmu_name = NULL;
	bool counts = false;

	if (variant->unavailable || variant->doubt)
		return variant->unavailable ? variant->unavailable : variant->doubt;
	for (size_t i = 0; i < variant->formula->node_count; i++)
		if (!is_translatable(&variant->formula->nodes[i]))
			return "it has a condition on counts, a remainder or source_count";
	for (size_t i = 0; i < variant->formula->inputs.count; i++) {
		const struct event *event = input_event(selection, variant, i);

		counts |= event->source == EVENT_COUNTED;
		if (event->source == EVENT_DURATION_TIME || is_clock(event))
			continue;
		if (!event->counter_count)
			return "it needs the times of a process";
		if (!shares_pmu(selection, event, core_type, &pmu_name))
			return "its inputs are on different PMUs, so no group holds them all";
	}
	return counts ? NULL : "it needs no event";
}

static bool is_scalar(const struct translation *translation, size_t index)
{
	const struct formula_node *node = &translation->variant->formula->nodes[index];

	if (node->op == FORMULA_INPUT)
		return input_event(translation->selection, translation->variant, node->operands[0])
			       ->source == EVENT_DURATION_TIME;
	for (unsigned i = 0; i < operator_syntax[node->op].node_operands; i++)
		if (!is_scalar(translation, node->operands[i]))
			return false;
	return true;
}

static void put_time_rate(const struct translation *translation, const char *series,
			  struct buffer *out)
{
	buffer_printf(out, "sum without (pmu) (rate(%s{%s}[%s]))", series, translation->matchers,
		      translation->window);
}

/* Every input is a rate, so the duration is one second. */
static void put_input(const struct translation *translation, size_t input, struct buffer *out)
{
	const struct event *event =
		input_event(translation->selection, translation->variant, input);

	if (event->source == EVENT_DURATION_TIME) {
		buffer_putc(out, '1');
	} else if (is_clock(event)) {
		buffer_puts(out, "(1e9 * ");
		put_time_rate(translation, ENABLED_SERIES, out);
		buffer_putc(out, ')');
	} else {
		buffer_printf(out,
			      "sum without (event, name, primary, pmu) (rate(" EVENT_SERIES "{%s,",
			      translation->matchers);
		put_event_label(out, event);
		buffer_printf(out, "}[%s]))", translation->window);
	}
}

static void put_node(const struct translation *translation, size_t index, struct buffer *out);

/* In a pattern, A and B stand for the operands. */
static void put_pattern(const struct translation *translation, const char *pattern,
			const struct formula_node *node, struct buffer *out)
{
	for (; *pattern; pattern++) {
		if (*pattern == 'A' || *pattern == 'B')
			put_node(translation, node->operands[*pattern - 'A'], out);
		else
			buffer_putc(out, *pattern);
	}
}

static const char *pattern_for(enum formula_op op, bool left_scalar, bool right_scalar)
{
	static const char *const plain[] = {
		[FORMULA_REFERENCE] = "A",
		[FORMULA_NEGATE] = "(-A)",
		[FORMULA_ADD] = "(A + B)",
		[FORMULA_SUBTRACT] = "(A - B)",
		[FORMULA_MULTIPLY] = "(A * B)",
		[FORMULA_LESS] = "(A < bool B)",
		[FORMULA_GREATER] = "(A > bool B)",
		[FORMULA_LESS_EQUAL] = "(A <= bool B)",
		[FORMULA_GREATER_EQUAL] = "(A >= bool B)",
	};
	static const char *const extremes[2][2][2] = {
		{ { "(A <= B or B < A)", "clamp_max(A, B)" },
		  { "clamp_max(B, A)", "scalar(clamp_max(vector(A), B))" } },
		{ { "(A >= B or B > A)", "clamp_min(A, B)" },
		  { "clamp_min(B, A)", "scalar(clamp_min(vector(A), B))" } },
	};

	if (op == FORMULA_MIN || op == FORMULA_MAX)
		return extremes[op == FORMULA_MAX][left_scalar][right_scalar];
	/* Dividing by zero must give no value, not an infinite one. */
	if (op == FORMULA_DIVIDE || op == FORMULA_D_RATIO)
		return right_scalar ? "(A / B)" : "(A / (B != 0))";
	return plain[op];
}

static void put_node(const struct translation *translation, size_t index, struct buffer *out)
{
	const struct formula_node *node = &translation->variant->formula->nodes[index];

	if (node->op == FORMULA_NUMBER)
		buffer_put_double(out, node->number);
	else if (node->op == FORMULA_INPUT)
		put_input(translation, node->operands[0], out);
	else
		put_pattern(translation,
			    pattern_for(node->op, is_scalar(translation, node->operands[0]),
					operator_syntax[node->op].node_operands > 1 &&
						is_scalar(translation, node->operands[1])),
			    node, out);
}

void promql_write(const struct translation *translation, struct buffer *out)
{
	buffer_puts(out, "avg without (group) (");
	if (translation->metric->scale != 1) {
		buffer_put_double(out, translation->metric->scale);
		buffer_puts(out, " * ");
	}
	put_node(translation, translation->variant->formula->node_count - 1, out);
	buffer_puts(out, " and ");
	put_time_rate(translation, RUNNING_SERIES, out);
	buffer_puts(out, " > 0)");
}

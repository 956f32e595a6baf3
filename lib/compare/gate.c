#include "compare/gate.h"

#include <math.h>

#include "base/suggest.h"
#include "base/text.h"
#include "compare/comparison.h"

static int malformed(const char *text, const char *place, const char *cause,
		     struct pmustat_diag *diag)
{
	diag_set(diag, "write a name, > or <, and a change: 'task-clock > +5%', 'ipc < -0.1'",
		 "--fail-if %s", cause);
	diag_point(diag, text, (size_t)(place - text));
	return -EINVAL;
}

int gate_rule_parse(struct arena *arena, const char *text, struct gate_rule *out,
		    struct pmustat_diag *diag)
{
	const char *sign = text + strcspn(text, "<>"), *number, *end;
	char *name = arena_strndup(arena, text, (size_t)(sign - text));
	struct gate_rule rule = { .text = text, .above = *sign == '>' };

	rule.name = text_trim(name);
	if (!*rule.name || !*sign)
		return malformed(text, sign, *rule.name ? "lacks > or <" : "lacks a name", diag);
	number = sign + 1 + (sign[1] == '=');
	number += strspn(number, " \t");
	rule.limit = text_scan_double(number, &end);
	if (end == number || !isfinite(rule.limit))
		return malformed(text, number, "lacks a number", diag);
	end += strspn(end, " \t");
	rule.in_percent = *end == '%';
	end += rule.in_percent;
	if (end[strspn(end, " \t")])
		return malformed(text, end, "has text after its number", diag);
	/* A change that is just at the limit breaks >= and <=. */
	if (sign[1] == '=')
		rule.limit = nextafter(rule.limit, rule.above ? -INFINITY : INFINITY);
	*out = rule;
	return 0;
}

static bool is_named(const struct quantity *quantity, const char *name)
{
	static const char *const time_names[][2] = {
		{ "elapsed", "duration_time;time" },
		{ "user", "user_time" },
		{ "sys", "system_time" },
	};
	size_t length = strlen(name);

	if (quantity->scope_kind != SCOPE_TOTAL)
		return false;
	for (size_t i = 0; quantity->kind == QUANTITY_TIME && i < ARRAY_SIZE(time_names); i++)
		if (text_equal(quantity->name, time_names[i][0]) &&
		    name_in_list(name, time_names[i][1], ';'))
			return true;
	/* A fall back to user-only counting adds the modifier. */
	return name_starts_with(quantity->name, name) &&
	       (!quantity->name[length] || text_equal(quantity->name + length, ":u"));
}

const char *gate_outcome_name(enum gate_outcome outcome)
{
	static const char *const names[] = {
		[GATE_PASS] = "pass",
		[GATE_INCONCLUSIVE] = "inconclusive",
		[GATE_UNTESTED] = "untested",
		[GATE_FAIL] = "fail",
	};

	return names[outcome];
}

struct gate gate_new(const struct gate_rule *rule, const struct contrast *contrast)
{
	struct gate gate = { .rule = rule, .contrast = contrast };

	vector_for_each(change, &contrast->changes)
		if ((is_named(change->quantity, rule->name) ||
		     is_named(change->match, rule->name)) &&
		    (!gate.change || name_equal(change->quantity->name, rule->name)))
			gate.change = change;
	if (gate.change)
		gate.change->is_gated = true;
	return gate;
}

/* NULL where the side has a value under that name. */
static const char *why_missing(struct arena *arena, const struct side *side, const char *name)
{
	struct suggestions near = { .typed = name };
	struct pmustat_diag diag;

	vector_for_each(quantity, &side->quantities) {
		if (is_named(quantity, name))
			return NULL;
		suggest_offer(&near, quantity->name);
	}
	suggest_remedy(&near, "name a time, an event or a metric that was counted", &diag);
	return arena_printf(arena, "%s has no value for %s; %s", side->label, name, diag.remedy);
}

/* NULL where this side is no obstacle. `row` is NULL where the sides share none of that name. */
static const char *side_obstacle(struct arena *arena, const struct side *side, const char *name,
				 const struct quantity *row)
{
	const char *flaw = side_flaw(arena, side);

	if (flaw)
		return arena_printf(arena, "%s: %s", side->label, flaw);
	if (!side->runs)
		return arena_printf(arena, "%s was not measured", side->label);
	if (!row)
		return why_missing(arena, side, name);
	if (row->trust >= TRUST_SUSPECT)
		return arena_printf(arena, "%s: %s is suspect: %s", side->label, row->name,
				    row->doubt);
	if (isnan(quantity_summary(row).variance))
		return arena_printf(arena, "%s: %s", side->label, side_one_sample_advice(side));
	return NULL;
}

static const char *why_untested(struct arena *arena, const struct gate *gate)
{
	const struct contrast *contrast = gate->contrast;
	const struct change *change = gate->change;
	const char *name = gate->rule->name, *why = NULL;

	/* A failed run ends the sampling, and so explains what the other side lacks. */
	if (side_is_flawed(contrast->baseline) || !side_is_flawed(contrast->side))
		why = side_obstacle(arena, contrast->baseline, name,
				    change ? change->quantity : NULL);
	if (!why)
		why = side_obstacle(arena, contrast->side, name, change ? change->match : NULL);
	if (!why)
		why = contrast->unlike;
	if (!why && !change)
		why = arena_printf(arena,
				   "the sides count %s in different modes or units; count it alike",
				   name);
	return why;
}

static void measure_in_rules_unit(struct gate *gate)
{
	const struct difference *difference = &gate->change->difference;

	if (!gate->rule->in_percent) {
		gate->amount = difference->change;
		gate->low = difference->low;
		gate->high = difference->high;
		return;
	}
	/* A count that never happened on either side has not changed. */
	if (quantity_is_zero(gate->change->quantity) && quantity_is_zero(gate->change->match))
		return;
	/* Any change from 0 is past every percentage. */
	gate->amount =
		isnan(difference->pct) ? copysign(INFINITY, difference->change) : difference->pct;
	gate->low = difference->pct_low;
	gate->high = difference->pct_high;
	if (isnan(gate->low))
		gate->low = difference->low > 0 ? 0 : -INFINITY;
	if (isnan(gate->high))
		gate->high = difference->high < 0 ? 0 : INFINITY;
}

/* The runs of each side after which, four times in five, the interval would leave out `bound`. */
static double runs_to_exclude(const struct gate *gate, double bound)
{
	static const double STANDARD_ERRORS = 1.96 + 0.84;
	const struct summary *a = &gate->change->before, *b = &gate->change->after;
	double factor = gate->rule->in_percent ? 1 + copysign(1, a->mean) * bound / 100 : 1;
	double gap = b->mean - factor * a->mean - (gate->rule->in_percent ? 0 : bound);
	double runs = pow(STANDARD_ERRORS / gap, 2) * (b->variance + factor * factor * a->variance);
	double step;

	/* The two more runs make up for Student's wider tails. */
	runs = fmax(runs + 2, 1.5 * fmin(a->count, b->count));
	step = fmax(1, pow(10, floor(log10(runs)) - 1));
	return runs < 1e6 ? ceil(runs / step) * step : INFINITY;
}

void gate_decide(struct arena *arena, struct gate *gate)
{
	const struct gate_rule *rule = gate->rule;
	double sign = rule->above ? 1 : -1, limit = sign * rule->limit, best, worst;
	bool is_past, beyond_noise;

	gate->why_untested = why_untested(arena, gate);
	if (gate->why_untested) {
		gate->outcome = GATE_UNTESTED;
		gate->is_final = true;
		return;
	}
	measure_in_rules_unit(gate);
	best = rule->above ? gate->low : -gate->high;
	worst = rule->above ? gate->high : -gate->low;
	is_past = sign * gate->amount > limit;
	/* A rule such as 'elapsed > -10%' demands a gain, so no change at all must fail it. */
	beyond_noise =
		limit < 0 ? best > limit : gate->change->significance == SIGNIFICANCE_BEYOND_NOISE;

	if (worst <= limit) {
		gate->outcome = GATE_PASS;
		gate->is_final = true;
	} else if (is_past && beyond_noise) {
		gate->outcome = GATE_FAIL;
		gate->is_final = best > limit || isinf(gate->amount);
	} else {
		gate->outcome = GATE_INCONCLUSIVE;
		gate->runs_needed = runs_to_exclude(gate, is_past && limit > 0 ? 0 : rule->limit);
	}
}

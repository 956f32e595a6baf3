#include "compare/comparison.h"

#include <math.h>

#include "compare/sequential.h"

static struct change change_of(const struct quantity *quantity, const struct quantity *match,
			       double alpha)
{
	struct possible_range range = { .low = fmin(quantity->range.low, match->range.low),
					.high = fmax(quantity->range.high, match->range.high) };
	struct change change = {
		.quantity = quantity,
		.match = match,
		.before = quantity_summary(quantity),
		.after = quantity_summary(match),
		.trust = quantity->trust > match->trust ? quantity->trust : match->trust,
	};

	change.difference = difference_of(change.before, change.after, range, alpha);
	return change;
}

static struct contrast contrast_of(struct arena *arena, const struct side *baseline,
				   const struct side *side, double alpha)
{
	struct contrast contrast = { .baseline = baseline,
				     .side = side,
				     .unlike = simulations_differ(arena, baseline, side) };
	bool is_testable = !side_is_flawed(baseline) && !side_is_flawed(side) && !contrast.unlike;

	for (enum quantity_kind kind = QUANTITY_TIME; kind <= QUANTITY_METRIC; kind++) {
		vector_for_each(quantity, &baseline->quantities) {
			const struct quantity *match = side_match(side, quantity);
			struct change change;

			if (quantity->kind != kind || !match)
				continue;
			change = change_of(quantity, match, alpha);
			if (is_testable && !isnan(change.difference.p_value) &&
			    change.trust < TRUST_SUSPECT)
				change.significance = SIGNIFICANCE_WITHIN_NOISE;
			vector_push(arena, &contrast.changes, change);
		}
	}
	return contrast;
}

/* Tests all the rows, or only those that rules name, as one family. Gives how many there were. */
static size_t test_family(struct arena *arena, struct comparison *comparison, bool only_gated,
			  double alpha)
{
	VECTOR(struct change *) family = { 0 };
	double *p_values, cutoff;

	vector_for_each(contrast, &comparison->contrasts)
		vector_for_each(change, &contrast->changes)
			if (change->significance != SIGNIFICANCE_UNTESTED &&
			    (change->is_gated || !only_gated))
				vector_push(arena, &family, change);
	p_values = arena_array(arena, double, family.count);
	for (size_t i = 0; i < family.count; i++)
		p_values[i] = family.items[i]->difference.p_value;
	cutoff = holm_cutoff(p_values, family.count, alpha);
	vector_for_each(change, &family)
		(*change)->significance = (*change)->difference.p_value <= cutoff
						  ? SIGNIFICANCE_BEYOND_NOISE
						  : SIGNIFICANCE_WITHIN_NOISE;
	return family.count;
}

static struct comparison compare_at(struct arena *arena, const struct comparison_request *request,
				    double alpha)
{
	struct comparison comparison = { .baseline = request->sides };

	for (size_t i = 1; i < request->side_count; i++)
		vector_push(arena, &comparison.contrasts,
			    contrast_of(arena, request->sides, &request->sides[i], alpha));
	vector_for_each(rule, &request->rules)
		vector_for_each(contrast, &comparison.contrasts)
			vector_push(arena, &comparison.gates, gate_new(rule, contrast));
	comparison.tested = test_family(arena, &comparison, false, alpha);
	/* A rule must not pay for the rows that nobody asked about. */
	test_family(arena, &comparison, true, alpha);
	vector_for_each(gate, &comparison.gates) {
		gate_decide(arena, gate);
		gate->counts_as = gate->outcome == GATE_INCONCLUSIVE ? request->if_inconclusive
								     : gate->outcome;
		comparison.outcome = MAX(comparison.outcome, gate->counts_as);
	}
	return comparison;
}

bool comparison_can_stop(const struct comparison_request *request)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	double alpha = sequential_look_alpha(request->first_look, request->sides->runs);
	struct comparison comparison;

	if (!(alpha > 0))
		return false;
	comparison = compare_at(scratch, request, alpha);
	vector_for_each(gate, &comparison.gates)
		if (!gate->is_final)
			return false;
	return true;
}

bool comparison_lacks_rows(const struct comparison_request *request)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct comparison comparison = compare_at(scratch, request, SIGNIFICANCE);

	vector_for_each(gate, &comparison.gates)
		if (gate->change)
			return false;
	return comparison.gates.count > 0;
}

int comparison_make(struct arena *arena, const struct comparison_request *request,
		    struct comparison *out, struct pmustat_diag *diag)
{
	unsigned first_look = request->first_look, rounds = request->sides->runs;

	*out = compare_at(arena, request,
			  comparison_can_stop(request) ? sequential_look_alpha(first_look, rounds)
						       : sequential_last_alpha(first_look, rounds));
	vector_for_each(contrast, &out->contrasts) {
		if (!contrast->changes.count && !request->rules.count)
			return diag_fail(diag, -ENODATA, "count the same events on each side",
					 "%s and %s have no count in common", out->baseline->label,
					 contrast->side->label);
		contrast_explain(arena, contrast);
		contrast_explain_time(contrast);
		if (!contrast->unlike)
			contrast->rows = profile_changes(arena, &out->baseline->profile,
							 &contrast->side->profile);
	}
	comparison_warn(arena, out);
	return 0;
}

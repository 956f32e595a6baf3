#include <math.h>

#include "eval/rows.h"

/* Rounding in a formula must not make a share of exactly 0 or 100% impossible. */
static const double ROUNDING = 1e-9;

/* Inputs from different moments of a run agree less well. */
static const double ESTIMATED_TOLERANCE_FACTOR = 2;

static double excess(const struct metric *metric, double value)
{
	return value < metric->low    ? metric->low - value
	       : value > metric->high ? value - metric->high
				      : 0;
}

static void check_range(const struct metric *metric, struct metric_row *row)
{
	if (excess(metric, row->value) <= ROUNDING)
		return;
	row->reasons |= REASON_OUT_OF_RANGE;
	if (isfinite(row->other_value) && excess(metric, row->other_value) <= ROUNDING)
		row->reasons |= REASON_OTHER_REVISION_FITS;
}

static double value_on_other_revision(const struct metric_row *row)
{
	return isnan(row->other_value) ? row->value : row->other_value;
}

static bool holds(const struct identity *identity, double sum, double whole, double tolerance)
{
	double miss = identity->at_most ? sum - whole : fabs(sum - whole);

	return miss <= tolerance * fabs(whole) + ROUNDING;
}

/* The members of an identity are its parts, then its whole where that is a metric. */
static size_t member_count(const struct identity *identity)
{
	return identity->parts.count + (identity->whole != NONE);
}

static size_t member(const struct identity *identity, size_t nth)
{
	return (size_t)(nth < identity->parts.count ? identity->parts.items[nth] : identity->whole);
}

static bool applies(const struct workbench *bench, size_t scope, const struct identity *identity)
{
	int scope_type = bench->scopes->list.items[scope].core_type;

	if (identity->core_type != NONE && has_mixed_cores(bench->selection))
		for (int type = 0; type < (int)bench->selection->core_types.count; type++)
			if (scope_visits(bench, scope, type) != (type == identity->core_type))
				return false;
	for (size_t i = 0; i < member_count(identity); i++) {
		const struct metric_row *row =
			results_metric(bench->results, scope, member(identity, i));

		if (!row->present || isnan(row->value) ||
		    (scope_type == NONE && (row->reasons & REASON_SOME_CORE_TYPES)))
			return false;
	}
	return true;
}

/* Where another revision would explain a fault, only the members that it changes are in doubt. */
static void accuse(const struct workbench *bench, size_t scope, const struct identity *identity,
		   uint32_t reason, bool explained)
{
	for (size_t i = 0; i < member_count(identity); i++) {
		struct metric_row *row = results_metric(bench->results, scope, member(identity, i));

		if ((explained && value_on_other_revision(row) == row->value) ||
		    (reason == REASON_IMPOSSIBLE_SIBLING && (row->reasons & REASON_OUT_OF_RANGE)))
			continue;
		row->reasons |= reason | (explained ? REASON_OTHER_REVISION_FITS : 0);
		row->identity = (int)(identity - bench->selection->identities.items);
	}
}

static void check_identity(const struct workbench *bench, size_t scope,
			   const struct identity *identity)
{
	double whole = identity->constant, other_whole = whole, sum = 0, other_sum = 0;
	double tolerance = identity->tolerance, worst = 0;
	bool worst_explained = false;

	for (size_t i = 0; i < member_count(identity); i++) {
		size_t index = member(identity, i);
		const struct metric_row *row = results_metric(bench->results, scope, index);
		double beyond = excess(&bench->selection->metrics.items[index], row->value);

		if (row->reasons & (REASON_MULTIPLEXED | REASON_SEPARATE_RUNS))
			tolerance = identity->tolerance * ESTIMATED_TOLERANCE_FACTOR;
		if (i == identity->parts.count) {
			whole = row->value;
			other_whole = value_on_other_revision(row);
			break;
		}
		sum += row->value;
		other_sum += value_on_other_revision(row);
		if (beyond > worst) {
			worst = beyond;
			worst_explained = row->reasons & REASON_OTHER_REVISION_FITS;
		}
	}
	if (!holds(identity, sum, whole, tolerance))
		accuse(bench, scope, identity, REASON_BROKEN_IDENTITY,
		       holds(identity, other_sum, other_whole, tolerance));
	/* If the sum is right and one part is far out, another part is wrong by as much. */
	else if (!identity->at_most && worst > tolerance * fabs(whole) + ROUNDING)
		accuse(bench, scope, identity, REASON_IMPOSSIBLE_SIBLING, worst_explained);
}

static bool is_over_threshold(const struct workbench *bench, size_t scope, size_t index)
{
	const struct formula *threshold = bench->selection->metrics.items[index].threshold;
	const int *inputs = bench->bindings->metrics[index].threshold_inputs;

	for (size_t i = 0; i < threshold->inputs.count; i++)
		bench->inputs[i] =
			inputs[i] == NONE
				? NAN
				: results_metric(bench->results, scope, (size_t)inputs[i])->value /
					  bench->selection->metrics.items[inputs[i]].scale;
	return fabs(formula_evaluate(threshold, bench->inputs, NULL, bench->nodes)) > 0;
}

void judge_metric_rows(const struct workbench *bench, size_t scope)
{
	const struct selection *selection = bench->selection;

	for (size_t i = 0; i < selection->metrics.count; i++)
		check_range(&selection->metrics.items[i], results_metric(bench->results, scope, i));
	vector_for_each(identity, &selection->identities)
		if (applies(bench, scope, identity))
			check_identity(bench, scope, identity);
	for (size_t i = 0; i < selection->metrics.count; i++) {
		struct metric_row *row = results_metric(bench->results, scope, i);

		row->trust = trust_for(row->reasons);
		row->over_threshold =
			selection->metrics.items[i].threshold && is_over_threshold(bench, scope, i);
	}
}

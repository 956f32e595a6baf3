#include <math.h>

#include "eval/rows.h"

/* Rounding in a formula must not make a share of exactly 0 or 100% impossible. */
static const double ROUNDING = 1e-9;

/* Inputs from different moments of a run agree less well. */
static const double ESTIMATED_TOLERANCE_FACTOR = 2;

/*
 * A miss below this share of what an erratum would change may be noise, and casts no doubt on the
 * revision.
 */
static const double NOISE_SHARE = 0.05;

/* The clocks and the elapsed time are read at different moments, which shows in a short span. */
static const double CLOCK_SKEW_FACTOR = 1.5, SHORTEST_JUDGED_SECONDS = 0.1;

static double excess(const struct metric *metric, double value)
{
	return value < metric->low    ? metric->low - value
	       : value > metric->high ? value - metric->high
				      : 0;
}

/* No target keeps more CPUs busy than it was counted on, or than the machine has. */
static void check_busy_cpus(const struct workbench *bench, struct metric_row *row)
{
	const struct scope *scope = bench->rows->scope;
	double cpus = scope->cpu_count;

	for (size_t i = 0; !scope->cpu_count && i < bench->selection->core_types.count; i++)
		cpus += (double)cpus_count(&bench->selection->core_types.items[i].cpus);
	if (cpus > 0 && row->value > cpus * CLOCK_SKEW_FACTOR &&
	    bench->rows->results->elapsed > SHORTEST_JUDGED_SECONDS)
		row->reasons |= NOTE_BIT(NOTE_IMPOSSIBLE_COUNTS);
}

/* Another revision explains nothing if a counter is dead, or its formulas give the impossible. */
static bool other_revision_fits(const struct workbench *bench)
{
	for (size_t i = 0; i < bench->selection->metrics.count; i++) {
		const struct metric *metric = &bench->selection->metrics.items[i];
		const struct metric_row *row = &bench->rows->metrics[i];

		if ((row->reasons & NOTE_BIT(NOTE_DEAD_COUNTER)) ||
		    excess(metric, row->other_value) >
			    NOISE_SHARE * fabs(row->other_value - row->value) + ROUNDING)
			return false;
	}
	return true;
}

static void check_range(const struct workbench *bench, const struct metric *metric,
			struct metric_row *row)
{
	double miss = excess(metric, row->value);

	if (miss <= ROUNDING)
		return;
	row->reasons |= NOTE_BIT(NOTE_OUT_OF_RANGE);
	if (isnan(row->other_value) || !other_revision_fits(bench))
		return;
	row->reasons |= NOTE_BIT(NOTE_OTHER_REVISION_FITS);
	if (miss > NOISE_SHARE * fabs(row->other_value - row->value))
		row->reasons |= NOTE_BIT(NOTE_REVISION_IN_DOUBT);
}

/* If the revision is wrong, so is every value that depends on it, however plausible. */
static void spread_doubt(const struct workbench *bench)
{
	size_t count = bench->selection->metrics.count;
	struct metric_row *rows = bench->rows->metrics;
	bool doubted = false;

	for (size_t i = 0; i < count; i++)
		doubted |= rows[i].reasons & NOTE_BIT(NOTE_REVISION_IN_DOUBT);
	for (size_t i = 0; doubted && i < count; i++)
		if (fabs(rows[i].other_value - rows[i].value) > ROUNDING)
			rows[i].reasons |= NOTE_BIT(NOTE_REVISION_IN_DOUBT) |
					   NOTE_BIT(NOTE_OTHER_REVISION_FITS);
}

static double value_on_other_revision(const struct metric_row *row)
{
	return isnan(row->other_value) ? row->value : row->other_value;
}

static bool holds(bool at_most, double sum, double whole, double tolerance)
{
	double miss = at_most ? sum - whole : fabs(sum - whole);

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

static bool applies(const struct workbench *bench, const struct identity *identity)
{
	if (identity->core_type != NONE && has_mixed_cores(bench->selection))
		for (int type = 0; type < (int)bench->selection->core_types.count; type++)
			if (scope_visits(bench, type) != (type == identity->core_type))
				return false;
	return identity->whole == NONE || joins_identities(bench->rows, (size_t)identity->whole);
}

/* Where another revision would explain a fault, only the members that it changes are in doubt. */
static void accuse(const struct workbench *bench, const struct identity *identity, note_set reason,
		   bool explained)
{
	for (size_t i = 0; i < member_count(identity); i++) {
		struct metric_row *row = &bench->rows->metrics[member(identity, i)];

		if (!joins_identities(bench->rows, member(identity, i)) ||
		    (explained && value_on_other_revision(row) == row->value) ||
		    (reason == NOTE_BIT(NOTE_IMPOSSIBLE_SIBLING) &&
		     (row->reasons & NOTE_BIT(NOTE_OUT_OF_RANGE))))
			continue;
		row->reasons |= reason | (explained ? NOTE_BIT(NOTE_OTHER_REVISION_FITS) |
							      NOTE_BIT(NOTE_REVISION_IN_DOUBT)
						    : 0);
		row->identity = (int)(identity - bench->selection->identities.items);
	}
}

static void check_identity(const struct workbench *bench, const struct identity *identity)
{
	double whole = identity->constant, other_whole = whole, sum = 0, other_sum = 0;
	double tolerance = identity->tolerance, worst = 0;
	bool at_most = identity->at_most, worst_explained = false;

	for (size_t i = 0; i < member_count(identity); i++) {
		size_t index = member(identity, i);
		const struct metric_row *row = &bench->rows->metrics[index];
		double beyond = excess(&bench->selection->metrics.items[index], row->value);

		/* No part is negative, so those that are known must still fit in the whole. */
		if (!joins_identities(bench->rows, index)) {
			at_most = true;
			continue;
		}
		if (row->reasons & (NOTE_BIT(NOTE_MULTIPLEXED) | NOTE_BIT(NOTE_SEPARATE_RUNS)))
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
			worst_explained = row->reasons & NOTE_BIT(NOTE_OTHER_REVISION_FITS);
		}
	}
	if (!holds(at_most, sum, whole, tolerance))
		accuse(bench, identity, NOTE_BIT(NOTE_BROKEN_IDENTITY),
		       holds(at_most, other_sum, other_whole, tolerance) &&
			       other_revision_fits(bench));
	/* If the sum is right and one part is far out, another part is wrong by as much. */
	else if (!at_most && worst > tolerance * fabs(whole) + ROUNDING)
		accuse(bench, identity, NOTE_BIT(NOTE_IMPOSSIBLE_SIBLING), worst_explained);
}

/* Parts that add up to a wrong whole are wrong too. Gives whether it has found any. */
static bool accuse_parts(const struct workbench *bench, const struct identity *identity)
{
	const struct metric_row *whole;
	bool found = false;

	if (identity->whole == NONE || identity->at_most || !applies(bench, identity))
		return false;
	whole = &bench->rows->metrics[identity->whole];
	/* Where a revision is in doubt, it is known which values depend on it. */
	if (!(whole->reasons & NOTES_OF_VALUE) ||
	    (whole->reasons & NOTE_BIT(NOTE_OTHER_REVISION_FITS)))
		return false;
	vector_for_each(part, &identity->parts) {
		struct metric_row *row = &bench->rows->metrics[*part];

		if (!joins_identities(bench->rows, (size_t)*part) ||
		    (row->reasons & NOTES_OF_VALUE))
			continue;
		row->reasons |= NOTE_BIT(NOTE_SUSPECT_WHOLE);
		row->identity = (int)(identity - bench->selection->identities.items);
		found = true;
	}
	return found;
}

static bool is_over_threshold(const struct workbench *bench, size_t index, int variant)
{
	const struct metric *metrics = bench->selection->metrics.items;
	const struct formula *threshold = metrics[index].variants.items[variant].guidance.threshold;
	const int *inputs = bench->bindings->metrics[index].variants[variant].threshold_inputs;

	if (!threshold)
		return false;
	for (size_t i = 0; i < threshold->inputs.count; i++)
		bench->inputs[i] = inputs[i] == NONE ? NAN
						     : bench->rows->metrics[inputs[i]].value /
							       metrics[inputs[i]].scale;
	return fabs(formula_evaluate(threshold, bench->inputs, NULL, bench->nodes)) > 0;
}

void judge_metric_rows(const struct workbench *bench)
{
	const struct measured_selection *selection = bench->selection;
	for (size_t i = 0; i < selection->metrics.count; i++) {
		check_range(bench, &selection->metrics.items[i], &bench->rows->metrics[i]);
		if (bench->bindings->metrics[i].is_busy_cpus)
			check_busy_cpus(bench, &bench->rows->metrics[i]);
	}
	vector_for_each(identity, &selection->identities)
		if (applies(bench, identity))
			check_identity(bench, identity);
	for (bool found = true; found;) {
		found = false;
		vector_for_each(identity, &selection->identities)
			found |= accuse_parts(bench, identity);
	}
	spread_doubt(bench);
	for (size_t i = 0; i < selection->metrics.count; i++) {
		struct metric_row *row = &bench->rows->metrics[i];

		row->trust = trust_for(row->reasons);
		row->partial = row->reasons & NOTES_OF_PARTIAL_TOTAL;
		row->over_threshold = row->trust != TRUST_UNAVAILABLE &&
				      is_over_threshold(bench, i, row->variant);
	}
}

#include "compare/jackknife.h"

#include <math.h>

/* Gives false where the formula has no value without some run. */
static bool leave_each_out(const struct formula *formula, const double *inputs, size_t runs,
			   double value, double *out)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	size_t width = formula->inputs.count;
	double *sums = arena_array(scratch, double, width);
	double *means = arena_array(scratch, double, width);
	double *nodes = arena_array(scratch, double, formula->node_count);
	double scale;

	for (size_t i = 0; i < runs * width; i++)
		sums[i % width] += inputs[i];
	for (size_t i = 0; i < width; i++)
		means[i] = sums[i] / (double)runs;
	/* This takes in the metric's own scale, and the share of the core types that it covers. */
	scale = value / formula_evaluate(formula, means, NULL, nodes);
	for (size_t run = 0; run < runs; run++) {
		for (size_t i = 0; i < width; i++)
			means[i] = (sums[i] - inputs[run * width + i]) / (double)(runs - 1);
		out[run] = (double)(runs - 1) *
			   (value - scale * formula_evaluate(formula, means, NULL, nodes));
		if (!isfinite(out[run]))
			return false;
	}
	return true;
}

void jackknife_metric(struct arena *arena, struct quantity *metric, const struct formula *formula,
		      double value)
{
	size_t first = metric->earlier_runs, runs = metric->values.count - first;
	double *pseudo, shift;

	while (metric->pseudo_values.count < metric->values.count)
		vector_push(arena, &metric->pseudo_values,
			    metric->values.items[metric->pseudo_values.count]);
	pseudo = metric->pseudo_values.items + first;
	if (runs < 2 || metric->inputs.count != runs * formula->inputs.count ||
	    !leave_each_out(formula, metric->inputs.items, runs, value, pseudo))
		memcpy(pseudo, metric->values.items + first, runs * sizeof(*pseudo));
	shift = value - summarise(pseudo, runs).mean;
	for (size_t run = 0; run < runs; run++)
		pseudo[run] += shift;
}

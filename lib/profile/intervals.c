/*
 * An event's share of its samples has Wilson's interval. A metric's follows from its inputs', by
 * moving each in turn and seeing how far the formula moves.
 */
#include <math.h>

#include "profile/ranking.h"

static const double Z = 1.96;

enum {
	FEWEST_SAMPLES = 30
};

struct estimated_rows *estimated_rows_new(struct arena *arena, const struct ranking *ranking)
{
	const struct measured_selection *selection = ranking->measurement.selection;
	struct estimated_rows *rows = arena_array(arena, struct estimated_rows, 1);

	rows->rows = *rows_new(arena, &ranking->measurement);
	rows->events = arena_array(arena, struct estimate, selection->events.count);
	rows->metrics = arena_array(arena, struct estimate, selection->metrics.count);
	return rows;
}

static struct estimate estimate_event(const struct ranking *ranking, const struct ranked_row *row,
				      size_t index, double value)
{
	const struct samples own = ranking_samples(ranking, row, index),
			     all = ranking_samples(ranking, NULL, index);
	double total = ranking->results->rows->events[index].value,
	       share = total > 0 ? value / total : 0, count, middle, margin;
	struct estimate estimate = { .low = value,
				     .high = value,
				     .samples = own.count,
				     .share = isnan(value) ? NAN : share };

	/* The total was counted, and so was every wait and every simulated instruction. */
	if (!row || ranking->profile->kind != PROFILE_SAMPLED || isnan(value))
		return estimate;
	count = share > 0 && share < 0.5 ? fmin(effective_count(own) / share, (double)all.count)
					 : effective_count(all);
	middle = (share * count + Z * Z / 2) / (count + Z * Z);
	margin = Z * sqrt(share * (1 - share) * count + Z * Z / 4) / (count + Z * Z);
	estimate.low = fmin(value, total * fmax(0, middle - margin));
	estimate.high = fmax(value, total * fmin(1, middle + margin));
	return estimate;
}

/* Gives the metric's standard error, or NaN where it rests on too few samples. */
static double metric_error(const struct estimated_rows *out, size_t index)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const struct measured_selection *selection = out->rows.selection;
	const struct metric *metric = &selection->metrics.items[index];
	const struct metric_variant *variant =
		&metric->variants.items[out->rows.metrics[index].variant];
	const struct formula *formula = variant->formula;
	double *inputs = arena_array(scratch, double, formula->inputs.count);
	double *nodes = arena_array(scratch, double, formula->node_count), value, tolerable,
	       variance = 0;
	uint64_t most_samples = 0;

	for (size_t i = 0; i < formula->inputs.count; i++)
		inputs[i] = out->rows.events[variant->inputs[i]].value /
			    selection->events.items[variant->inputs[i]].scale;
	value = formula_evaluate(formula, inputs, NULL, nodes);
	/* A rare event may be known badly, and the metric still well. */
	tolerable = fmax(0.15 * fabs(value * metric->scale), metric_is_percentage(metric));
	for (size_t i = 0; i < formula->inputs.count; i++) {
		const struct estimate *input = &out->events[variant->inputs[i]];
		double count = inputs[i],
		       error = (input->high - input->low) / (2 * Z) /
			       selection->events.items[variant->inputs[i]].scale,
		       move;

		inputs[i] = count + error / 16;
		move = 16 * fabs((formula_evaluate(formula, inputs, NULL, nodes) - value) *
				 metric->scale);
		inputs[i] = count;
		if (input->samples < FEWEST_SAMPLES && !(move <= tolerable))
			return NAN;
		variance += move * move;
		most_samples = MAX(most_samples, input->samples);
	}
	return most_samples < FEWEST_SAMPLES ? NAN : sqrt(variance);
}

static bool needs_whole_run(const struct measured_selection *selection, const struct metric *metric)
{
	vector_for_each(variant, &metric->variants)
		for (size_t i = 0;
		     variant->formula && variant->inputs && i < variant->formula->inputs.count; i++)
			if (selection->events.items[variant->inputs[i]].source != EVENT_COUNTED)
				return true;
	return false;
}

static struct estimate estimate_metric(const struct ranking *ranking, bool is_total,
				       struct estimated_rows *out, size_t index)
{
	const struct metric *metric = &out->rows.selection->metrics.items[index];
	struct metric_row *row = &out->rows.metrics[index];
	bool is_undefined = row->reasons & NOTE_BIT(NOTE_UNDEFINED);
	double value = row->value, error;

	row->present &= !needs_whole_run(out->rows.selection, metric);
	if (!row->present || is_total || ranking->profile->kind != PROFILE_SAMPLED ||
	    (row->trust == TRUST_UNAVAILABLE && !is_undefined))
		return (struct estimate){ .low = value, .high = value };
	error = is_undefined ? NAN : metric_error(out, index);
	if (!isfinite(error)) {
		row->reasons = NOTE_BIT(NOTE_FEW_SAMPLES);
		row->trust = TRUST_UNAVAILABLE;
		row->value = NAN;
		return (struct estimate){ .low = NAN, .high = NAN };
	}
	/* A ratio's errors multiply. A difference's add, and may reach past 0. */
	if (value > 0 && error < 0.3 * value)
		return (struct estimate){
			.low = value * exp(-Z * error / value),
			.high = fmax(value, fmin(metric->high, value * exp(Z * error / value)))
		};
	return (struct estimate){ .low = fmin(value, fmax(metric->low, value - Z * error)),
				  .high = fmax(value, fmin(metric->high, value + Z * error)) };
}

void ranking_estimate(const struct ranking *ranking, const struct ranked_row *row,
		      struct estimated_rows *out)
{
	const struct results *results = ranking->results;
	const struct measured_selection *selection = ranking->measurement.selection;

	if (row) {
		results_rows(results, results->first_of_breakdown + row->index, &out->rows);
	} else {
		out->rows.results = results;
		out->rows.selection = selection;
		out->rows.scope = results->scopes;
		for (size_t i = 0; i < selection->events.count; i++)
			out->rows.events[i] = results->rows->events[i];
		for (size_t i = 0; i < selection->metrics.count; i++)
			out->rows.metrics[i] = results->rows->metrics[i];
	}
	for (size_t i = 0; i < selection->events.count; i++) {
		struct event_row *event = &out->rows.events[i];

		event->present &= selection->events.items[i].source == EVENT_COUNTED;
		event->has_raw = event->has_times = false;
		out->events[i] = estimate_event(ranking, row, i, event->value);
	}
	for (size_t i = 0; i < selection->metrics.count; i++)
		out->metrics[i] = estimate_metric(ranking, !row, out, i);
}

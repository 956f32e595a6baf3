/* Holds perf's counts against the figures and run times that it printed beside them. */
#include <math.h>

#include "base/notes.h"
#include "read/perf_stat/import.h"

/* As shares of a figure. Newer versions count a metric's inputs again, at other moments. */
static const double SAME_COUNTS_SLACK = 1e-3, OWN_COUNTS_SLACK = 0.02, MULTIPLEXED_SLACK = 1.5;
static const double CLOCK_STEP_NS = 5e3, RUN_TIME_SLACK = 0.02, RUN_TIME_SKEW_NS = 1e5;

/* A figure with fewer digits than this can hide a wrong count. */
static const double FINE_FIGURE = 0.05;

/* What a figure's divisor can have been: perf takes one of several alike events, or their mean. */
struct divisors {
	double least, most;
	bool is_multiplexed, is_rounded, has_spread;
};

/* A clock's is in seconds. */
static double amount_of(const struct printed_event *listing, const struct printed_row *row)
{
	return listing->is_clock ? row_clock_ns(row) / 1e9 : row->value;
}

/* Whether the figure beside `row` may have been divided by the count of `other`, at its site. */
static bool divides(const struct import *import, int other, int row)
{
	const struct printed_row *rows = import->block->rows;

	return listing_of(import, other)->divisor == rows[row].figure.relation->divisor &&
	       rows[other].status == STATUS_COUNTED && rows[other].cgroup == rows[row].cgroup;
}

static void widen(struct divisors *divisors, double amount, double step)
{
	divisors->least = fmin(divisors->least, amount - step);
	divisors->most = fmax(divisors->most, amount + step);
}

static struct divisors find_divisors(const struct import *import, int row)
{
	const struct printed_block *block = import->block;
	const struct row_place *places = import->places.items;
	struct divisors found = { .least = INFINITY };

	if (block->rows[row].figure.relation->divisor == BY_ELAPSED &&
	    block->elapsed_ns != TIME_UNKNOWN)
		widen(&found, (double)block->elapsed_ns / 1e9,
		      block->repeats > 1 ? 0.02 * (double)block->elapsed_ns / 1e9 : 1e-9);
	for (int i = first_row_at_site(import, row); i != NONE; i = places[i].next_divisor) {
		const struct printed_event *listing = listing_of(import, i);
		const struct printed_row *other = &block->rows[i];
		double amount;

		if (!divides(import, i, row))
			continue;
		amount = amount_of(listing, other);
		widen(&found, amount, listing->is_clock ? CLOCK_STEP_NS / 1e9 : 0.5);
		/* Before Linux 5.7, perf divided by the mean of the intervals so far. */
		if (import->intervals && import->measurement.sites.count == 1 && other->value > 0)
			widen(&found,
			      amount * (listing->run_sum / other->value + 1) /
				      (import->intervals + 1),
			      0);
		found.is_multiplexed |= other->share < 1;
		found.is_rounded |= other->rounded;
		found.has_spread |= other->spread / 100 > SAME_COUNTS_SLACK;
	}
	return found;
}

static bool applies(struct printed_event *listing, const struct printed_row *row)
{
	const struct relation *relation = row->figure.relation;

	if (!relation || row->status != STATUS_COUNTED)
		return false;
	if (relation != listing->relation &&
	    (relation->events ? !name_in_list(listing->parts.base, relation->events, ';')
			      : row->unit || listing->is_clock))
		return false;
	listing->relation = relation;
	return true;
}

enum figure_fit {
	FIT_UNKNOWN,
	FIT_ROUGHLY,
	FIT_CLOSELY,
	FIT_NOT
};

static enum figure_fit fit_figure(const struct printed_event *listing,
				  const struct printed_row *row, const struct divisors *divisors)
{
	const struct printed_figure *figure = &row->figure;
	const double amount = amount_of(listing, row) * figure->relation->factor;
	const double step =
		(listing->is_clock ? CLOCK_STEP_NS / 1e9 : 0.5) * figure->relation->factor;
	double slack = figure->relation->has_own_counts || row->rounded || divisors->is_rounded
			       ? OWN_COUNTS_SLACK
			       : SAME_COUNTS_SLACK;

	/* perf prints 0 where it found no divisor that it liked. */
	if (!(divisors->least > 0 && divisors->least < INFINITY) ||
	    (figure->value == 0 && figure->relation->divisor != BY_CLOCK))
		return FIT_UNKNOWN;
	if (figure->relation->has_own_counts && (row->share < 1 || divisors->is_multiplexed))
		slack = MULTIPLEXED_SLACK;
	if ((amount - step) / divisors->most > (figure->value + figure->step) * (1 + slack) ||
	    (amount + step) / divisors->least * (1 + slack) < figure->value - figure->step)
		return FIT_NOT;
	return figure->step < FINE_FIGURE * figure->value && slack < FINE_FIGURE &&
			       divisors->most < divisors->least * (1 + FINE_FIGURE)
		       ? FIT_CLOSELY
		       : FIT_ROUGHLY;
}

static void take_fit(struct row_place *place, enum figure_fit fit)
{
	place->is_vouched_for |= fit == FIT_CLOSELY;
	place->is_accused |= fit == FIT_NOT;
}

/* A clock counts the time for which it ran. */
static enum figure_fit fit_run_time(const struct printed_event *listing,
				    const struct printed_row *row)
{
	if (!listing->is_clock || row->run_ns == TIME_UNKNOWN || !row->run_ns ||
	    row->status != STATUS_COUNTED || row->share < 1 || row->cgroup || !isnan(row->spread))
		return FIT_UNKNOWN;
	return fabs(row_clock_ns(row) - (double)row->run_ns) >
			       RUN_TIME_SLACK * (double)row->run_ns + RUN_TIME_SKEW_NS
		       ? FIT_NOT
		       : FIT_CLOSELY;
}

/* Digits glued to "57,629" make its comma look like a decimal mark. */
static bool has_too_many_decimals(const struct printed_event *listing,
				  const struct printed_row *row)
{
	return row->has_fraction && !row->unit && !row->is_figure && !listing->is_clock &&
	       row->value < 1e9 && fabs(remainder(100 * row->value, 1)) > 1e-3;
}

/* Where a figure does not fit, any of its counts that no other figure bears out is in doubt. */
void import_check_figures(struct import *import)
{
	const struct printed_row *rows = import->block->rows;
	struct row_place *places = import->places.items;

	vector_for_each(place, &import->places)
		place->is_vouched_for = place->is_accused = false;
	for (int row = 0; row < (int)import->places.count; row++) {
		struct divisors divisors;
		enum figure_fit fit;

		if (!applies(listing_of(import, row), &rows[row]))
			continue;
		divisors = find_divisors(import, row);
		fit = fit_figure(listing_of(import, row), &rows[row], &divisors);
		take_fit(&places[row], fit);
		for (int i = first_row_at_site(import, row); i != NONE; i = places[i].next_divisor)
			if (divides(import, i, row))
				take_fit(&places[i], fit);
	}
	/* A count that its own line contradicts is wrong, whatever was worked out from it. */
	for (int row = 0; row < (int)import->places.count; row++) {
		const struct printed_event *listing = listing_of(import, row);
		const enum figure_fit fit = has_too_many_decimals(listing, &rows[row])
						    ? FIT_NOT
						    : fit_run_time(listing, &rows[row]);

		take_fit(&places[row], fit);
		places[row].is_vouched_for &= fit != FIT_NOT;
	}
}

/*
 * With -r, some versions of perf print the last run's counts as if they were the means. perf 6.1
 * then still works out its rates from the mean of the clock, and its spreads from the last run.
 */
void import_check_means(struct import *import)
{
	const struct printed_block *block = import->block;
	bool are_means = false, has_spreads = false;

	for (int i = 0; i < (int)block->row_count && !import->measurement.has_intervals; i++) {
		const struct printed_row *row = &block->rows[i];
		struct divisors clock;
		enum figure_fit fit;

		has_spreads |= !isnan(row->spread);
		import->shows_last_run |= row->spread > 100.5;
		if (isnan(row->spread) || !applies(listing_of(import, i), row) ||
		    row->figure.relation->divisor != BY_CLOCK)
			continue;
		clock = find_divisors(import, i);
		fit = fit_figure(listing_of(import, i), row, &clock);
		import->shows_last_run |= fit == FIT_NOT && !row->figure.relation->has_own_counts;
		are_means |= row->figure.relation->has_own_counts ||
			     (fit == FIT_CLOSELY && clock.has_spread);
	}
	import->measurement.printed.may_be_last_run = has_spreads && !are_means;
	if (import->shows_last_run)
		notes_add(import->arena, &import->selection.notes,
			  "of perf's repeats, only the elapsed time is a mean; 'pmustat stat -r' "
			  "or a newer perf gives the rest");
}

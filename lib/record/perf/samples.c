/* Turns rows into samples, and undoes perf's scaling where core types are added up. */
#include <math.h>

#include "base/notes.h"
#include "record/perf/measurement.h"

/* What the parts of one total say together, at one site. */
struct coverage {
	double shares, run_ns;
	size_t parts, ran;
	bool has_times;
};

static const struct listing *listing_of(const struct measurement *measurement, int row)
{
	return &measurement->listings.items[measurement->places.items[row].listing];
}

/* Old versions print the clocks in milliseconds with no unit, and some new ones in nanoseconds. */
double row_clock_ns(const struct row *row)
{
	bool fits_run_time = row->run_ns != TIME_UNKNOWN && row->value < (double)row->run_ns / 1e3;
	bool in_ms = row->unit ? row->unit[0] != 'n' : row->has_fraction || fits_run_time;

	return in_ms ? round(row->value * 1e6) : row->value;
}

static struct sample sample_of(const struct measurement *measurement, const struct block *block,
			       int index)
{
	const struct listing *listing = listing_of(measurement, index);
	const struct row *row = &block->rows[index];
	double scale = measurement->selection.events.items[listing->event].scale;
	struct sample sample = {
		.slot = (uint32_t)listing->slot,
		.site = (uint32_t)measurement->places.items[index].site,
		.flags = SAMPLE_ESTIMATE | SAMPLE_NO_RAW | SAMPLE_NO_TIMES,
		.estimate = listing->is_clock ? row_clock_ns(row) : row->value / scale,
		.share = row->share,
	};

	if (row->status != STATUS_COUNTED)
		sample.flags |= row->status == STATUS_NOT_COUNTED ? SAMPLE_NOT_COUNTED
								  : SAMPLE_NOT_SUPPORTED;
	if (row->share == 1 && row->run_ns != TIME_UNKNOWN) {
		sample.flags &= ~(uint32_t)SAMPLE_NO_TIMES;
		sample.enabled_ns = sample.running_ns = row->run_ns;
	}
	if (row->share == 1 && !row->rounded && sample.estimate < 0x1p53 &&
	    (listing->is_clock || (scale == 1 && !row->unit))) {
		sample.flags &= ~(uint32_t)SAMPLE_NO_RAW;
		sample.raw = (uint64_t)sample.estimate;
	}
	if (row->share < 1 && listing->may_be_away)
		sample.flags |= SAMPLE_MAYBE_AWAY;
	if (row->rounded)
		sample.flags |= SAMPLE_ROUNDED;
	/* With -I, perf's spread mixes the intervals of all the runs so far. */
	if (!isnan(row->spread) && !measurement->shows_last_run &&
	    !measurement->layout.has_intervals) {
		sample.flags |= SAMPLE_SPREAD;
		sample.spread = (float)row->spread;
	}
	return sample;
}

static struct coverage cover(const struct measurement *measurement, const struct block *block,
			     int first)
{
	struct coverage coverage = { .has_times = true };

	for (int i = first; i != NONE; i = measurement->places.items[i].next_part) {
		const struct row *row = &block->rows[i];

		coverage.parts += row->status != STATUS_NOT_SUPPORTED;
		if (row->status != STATUS_COUNTED)
			continue;
		coverage.ran++;
		coverage.shares += row->share;
		coverage.run_ns += (double)row->run_ns;
		coverage.has_times &= row->run_ns != TIME_UNKNOWN && row->run_ns;
	}
	return coverage;
}

static bool is_complete(const struct measurement *measurement, const struct coverage *coverage)
{
	return coverage->ran && coverage->parts == measurement->core_pmus.count &&
	       (coverage->has_times || coverage->shares > 0);
}

/* The share of the time on a row's core type. Shares pass 100% where tasks ran side by side. */
static double type_share(const struct row *row, const struct coverage *coverage)
{
	if (row->status != STATUS_COUNTED)
		return 0;
	if (coverage->shares > 1 + SHARE_STEP / 2)
		return row->share;
	return coverage->has_times ? (double)row->run_ns / coverage->run_ns
				   : row->share / coverage->shares;
}

/* The total that ran longest knows best how the time was split. Gives its shares' sum, or 0. */
static double split_time(struct measurement *measurement, const struct block *block)
{
	struct coverage best = { 0 };
	int first = NONE;

	for (int i = 0; measurement->layout.sites.count == 1 && i < (int)block->row_count; i++) {
		struct coverage coverage;

		if (!measurement->places.items[i].first_part ||
		    listing_of(measurement, i)->core_pmu == NONE)
			continue;
		coverage = cover(measurement, block, i);
		if (is_complete(measurement, &coverage) &&
		    (first == NONE || coverage.shares > best.shares)) {
			best = coverage;
			first = i;
		}
	}
	memset(measurement->core_type_ns, 0,
	       measurement->selection.core_types.count * sizeof(uint64_t));
	for (int i = first; i != NONE; i = measurement->places.items[i].next_part) {
		int pmu = listing_of(measurement, i)->core_pmu;
		double time = best.has_times ? fmin(best.run_ns, 1e18) : 1e9;

		if (pmu == NONE)
			continue;
		measurement->type_shares[pmu] = type_share(&block->rows[i], &best);
		measurement->core_type_ns[measurement->core_types[pmu]] =
			(uint64_t)(measurement->type_shares[pmu] * time);
	}
	return first == NONE ? 0 : fmax(best.shares, SHARE_STEP);
}

/* `on_type` is the share of the time on the sample's core type; `ran` is how much of that it ran.
 */
static void undo_scaling(struct sample *sample, double on_type, double ran, double step)
{
	if (sample->flags & SAMPLE_NOT_SUPPORTED)
		return;
	sample->flags &= ~(uint32_t)SAMPLE_MAYBE_AWAY;
	if (sample->flags & SAMPLE_NOT_COUNTED) {
		sample->share = 0;
		if (on_type == 0)
			*sample = (struct sample){ sample->slot, sample->site,
						   .flags = SAMPLE_ESTIMATE, .share = 1 };
		return;
	}
	if (sample->share == 1 && on_type == 1)
		return;
	sample->estimate = round(sample->estimate * on_type);
	sample->share = ran + step >= 1 ? 1 : ran;
	sample->flags |= SAMPLE_UNSCALED | SAMPLE_NO_RAW;
}

/* With no event on every core type, the time on one is at least that of its longest count. */
static void undo_by_longest(const struct measurement *measurement, const struct block *block,
			    int index, double step, struct sample *sample)
{
	int pmu = listing_of(measurement, index)->core_pmu;
	double own = block->rows[index].share, longest = own;

	for (int i = 0; measurement->layout.sites.count == 1 && i < (int)block->row_count; i++)
		if (listing_of(measurement, i)->core_pmu == pmu &&
		    block->rows[i].status == STATUS_COUNTED)
			longest = fmax(longest, block->rows[i].share);
	if (longest > 0 && longest < 1)
		undo_scaling(sample, longest, own / longest, step);
}

static struct sample *add_total(const struct measurement *measurement, const struct block *block,
				int first, double best_shares, struct sample *sample)
{
	struct coverage coverage = cover(measurement, block, first);
	double step = coverage.has_times ? SHARE_STEP : SHARE_STEP / 10;
	double slack = step * (double)coverage.parts;

	/* One core type may have been multiplexed more than another, which skews its own shares. */
	bool own_split = is_complete(measurement, &coverage) &&
			 coverage.shares + slack >= fmin(best_shares, 1);

	for (int i = first; i != NONE; i = measurement->places.items[i].next_part) {
		const struct listing *listing = listing_of(measurement, i);
		const struct row *row = &block->rows[i];
		int pmu = measurement->follows_tasks ? listing->core_pmu : NONE;

		if (listing->total_slot == NONE)
			continue;
		*sample = sample_of(measurement, block, i);
		sample->slot = (uint32_t)listing->total_slot;
		if (pmu != NONE && measurement->lacks_shares)
			sample->flags |= SAMPLE_UNSCALED;
		else if (pmu != NONE && own_split)
			undo_scaling(sample, type_share(row, &coverage), coverage.shares, slack);
		else if (pmu != NONE && best_shares > 0)
			undo_scaling(sample, measurement->type_shares[pmu],
				     row->share / fmax(measurement->type_shares[pmu], 1e-9),
				     2 * step);
		else if (pmu != NONE && measurement_is_mixed(measurement) &&
			 row->status == STATUS_COUNTED)
			undo_by_longest(measurement, block, i, 2 * step, sample);
		sample++;
	}
	return sample;
}

/* A task that kept off a core type for an interval left no gap in the count there. */
static bool stayed_away(const struct measurement *measurement, const struct listing *listing,
			const struct row *row)
{
	return measurement->layout.has_intervals && row->status == STATUS_NOT_COUNTED &&
	       listing->core_pmu != NONE && measurement->type_shares[listing->core_pmu] == 0;
}

static void take_time(const struct event *event, const struct row *row, struct frame *frame)
{
	double ns = row->value / event->scale;
	uint64_t *time = event->source == EVENT_DURATION_TIME ? &frame->elapsed_ns
			 : event->source == EVENT_USER_TIME   ? &frame->user_ns
							      : &frame->system_ns;

	/* A breakdown may list these for each site, with a figure for only the first. */
	if (row->status == STATUS_COUNTED && ns < 1e19 && (ns > 0 || *time == TIME_UNKNOWN))
		*time = (uint64_t)round(ns);
}

int measurement_sample(struct measurement *measurement, const struct block *block,
		       struct frame *frame, struct pmustat_diag *diag)
{
	double best_shares = measurement_is_mixed(measurement) && measurement->follows_tasks
				     ? split_time(measurement, block)
				     : 0;
	size_t most = 2 * block->row_count + measurement->gaps.count;
	struct sample *sample;

	if (measurement->sample_capacity < most) {
		measurement->sample_capacity = most + most / 2;
		measurement->samples = arena_array(measurement->arena, struct sample,
						   measurement->sample_capacity);
	}
	sample = measurement->samples;
	if (!sample)
		return diag_no_memory(diag);
	for (int i = 0; i < (int)block->row_count; i++) {
		const struct place *place = &measurement->places.items[i];
		struct listing *listing = &measurement->listings.items[place->listing];

		listing->run_sum += block->rows[i].value;
		if (listing->slot == NONE)
			take_time(&measurement->selection.events.items[listing->event],
				  &block->rows[i], frame);
		else if (best_shares > 0 && stayed_away(measurement, listing, &block->rows[i]))
			*sample++ = (struct sample){ (uint32_t)listing->slot, (uint32_t)place->site,
						     .flags = SAMPLE_NOT_COUNTED | SAMPLE_NO_RAW,
						     .share = 1 };
		else
			*sample++ = sample_of(measurement, block, i);
		if (place->first_part)
			sample = add_total(measurement, block, i, best_shares, sample);
	}
	vector_for_each(gap, &measurement->gaps)
		*sample++ = *gap;
	if (measurement->gaps.count && !measurement->has_noted_gaps &&
	    !notes_add(measurement->arena, &frame->notes,
		       "some events are listed for fewer CPUs than others, as when a paste is cut "
		       "short, so their totals are too low"))
		return diag_no_memory(diag);
	measurement->has_noted_gaps |= measurement->gaps.count;
	frame->samples = measurement->samples;
	frame->sample_count = (size_t)(sample - measurement->samples);
	/* Shares that overlap do not say how the clock's time was split. */
	frame->core_type_ns = best_shares > 0 && best_shares < 1 + 2 * SHARE_STEP
				      ? measurement->core_type_ns
				      : NULL;
	return 0;
}

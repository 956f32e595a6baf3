/* Turns rows into counts, and undoes perf's scaling where core types are added up. */
#include <math.h>

#include "base/clock.h"
#include "base/notes.h"
#include "read/perf_stat/import.h"

/* What the parts of one total say together, at one site. */
struct coverage {
	double shares, run_ns;
	size_t parts;
	bool has_times;
};

/* Old versions print the clocks in milliseconds with no unit, and some new ones in nanoseconds. */
double row_clock_ns(const struct printed_row *row)
{
	bool fits_run_time = row->run_ns != TIME_UNKNOWN && row->value < (double)row->run_ns / 1e3;
	bool in_ms = row->unit ? row->unit[0] != 'n' : row->has_fraction || fits_run_time;

	return in_ms ? round(row->value * 1e6) : row->value;
}

static struct count count_of(const struct import *import, int index)
{
	const struct printed_event *listing = listing_of(import, index);
	const struct row_place *place = &import->places.items[index];
	const struct printed_row *row = &import->block->rows[index];
	double scale = import->selection.events.items[listing->event].scale;
	struct count count = {
		.member = (uint32_t)listing->member,
		.site = (uint32_t)place->site,
		.flags = COUNT_ESTIMATE | COUNT_NO_RAW | COUNT_NO_TIMES,
		.estimate = listing->is_clock ? row_clock_ns(row) : row->value / scale,
		.share = row->share,
	};

	if (row->status != STATUS_COUNTED)
		count.flags |=
			row->status == STATUS_NOT_COUNTED ? COUNT_NOT_COUNTED : COUNT_NOT_SUPPORTED;
	if (row->share == 1 && row->run_ns != TIME_UNKNOWN) {
		count.flags &= ~(uint32_t)COUNT_NO_TIMES;
		count.enabled_ns = count.running_ns = row->run_ns;
	}
	if (import->options->no_scale && row->share > 0 && !listing->may_be_away && !row->is_figure)
		count.estimate /= row->share;
	if (row->share == 1 && !row->rounded && !row->is_figure && count.estimate < 0x1p53 &&
	    (listing->is_clock || (scale == 1 && !row->unit))) {
		count.flags &= ~(uint32_t)COUNT_NO_RAW;
		count.raw = (uint64_t)count.estimate;
	}
	if (row->share < 1 && listing->may_be_away)
		count.flags |= COUNT_MAYBE_AWAY;
	if (row->rounded)
		count.flags |= COUNT_ROUNDED;
	if (import->shows_last_run && !row->is_figure)
		count.flags |= COUNT_LAST_RUN;
	else if (place->is_accused && !place->is_vouched_for)
		count.flags |= COUNT_CONTRADICTED;
	/* With -I, perf's spread mixes the intervals of all the runs so far. */
	if (!isnan(row->spread) && !import->shows_last_run && !import->measurement.has_intervals) {
		count.flags |= COUNT_SPREAD;
		count.spread = (float)row->spread;
	}
	return count;
}

static struct coverage cover(const struct import *import, int first)
{
	struct coverage coverage = { .has_times = true };

	for (int i = first; i != NONE; i = import->places.items[i].next_part) {
		const struct printed_row *row = &import->block->rows[i];

		coverage.parts += row->status != STATUS_NOT_SUPPORTED;
		if (row->status != STATUS_COUNTED)
			continue;
		coverage.shares += row->share;
		coverage.run_ns += (double)row->run_ns;
		coverage.has_times &= row->run_ns != TIME_UNKNOWN && row->run_ns;
	}
	return coverage;
}

static bool is_complete(const struct import *import, const struct coverage *coverage)
{
	return coverage->parts == import->core_pmus.count &&
	       ((coverage->has_times && coverage->run_ns > 0) || coverage->shares > 0);
}

/* The share of the time on a row's core type. Shares pass 100% where tasks ran side by side. */
static double type_share(const struct printed_row *row, const struct coverage *coverage)
{
	if (row->status != STATUS_COUNTED)
		return 0;
	if (coverage->shares > 1 + SHARE_STEP / 2)
		return row->share;
	return coverage->has_times ? (double)row->run_ns / coverage->run_ns
				   : row->share / coverage->shares;
}

/* Where one core type's counts ran all the time and no other's ran, the task never left it. */
static bool stayed_on_one_type(struct import *import)
{
	int home = NONE;

	for (int i = 0; i < (int)import->block->row_count; i++) {
		const struct printed_row *row = &import->block->rows[i];
		int pmu = listing_of(import, i)->core_pmu;

		if (pmu == NONE || row->status != STATUS_COUNTED || row->is_figure)
			continue;
		if (row->share < 1 || (home != NONE && home != pmu))
			return false;
		home = pmu;
	}
	for (int pmu = 0; home != NONE && pmu < (int)import->core_pmus.count; pmu++) {
		import->type_shares[pmu] = pmu == home;
		import->core_type_ns[import->core_types[pmu]] = pmu == home ? NS_PER_SECOND : 0;
	}
	return home != NONE;
}

/* The total that ran longest knows best how the time was split. Gives its shares' sum, or 0. */
static double split_time(struct import *import)
{
	struct coverage best = { 0 };
	int first = NONE;

	if (import->measurement.sites.count != 1)
		return 0;
	for (int i = 0; i < (int)import->block->row_count; i++) {
		struct coverage coverage;

		if (!import->places.items[i].first_part || listing_of(import, i)->core_pmu == NONE)
			continue;
		coverage = cover(import, i);
		if (is_complete(import, &coverage) &&
		    (first == NONE || coverage.shares > best.shares)) {
			best = coverage;
			first = i;
		}
	}
	memset(import->core_type_ns, 0, import->selection.core_types.count * sizeof(uint64_t));
	for (int i = first; i != NONE; i = import->places.items[i].next_part) {
		int pmu = listing_of(import, i)->core_pmu;
		double time = best.has_times ? fmin(best.run_ns, 1e18) : 1e9;

		if (pmu == NONE)
			continue;
		import->type_shares[pmu] = type_share(&import->block->rows[i], &best);
		import->core_type_ns[import->core_types[pmu]] =
			(uint64_t)(import->type_shares[pmu] * time);
	}
	if (first == NONE)
		return stayed_on_one_type(import);
	return fmax(best.shares, SHARE_STEP);
}

/* `on_type` is the share of the time on the count's core type, and it ran for `ran` of that. */
static void undo_scaling(struct count *count, double on_type, double ran, double step)
{
	if (count->flags & COUNT_NOT_SUPPORTED)
		return;
	count->flags &= ~(uint32_t)COUNT_MAYBE_AWAY;
	if (count->flags & COUNT_NOT_COUNTED) {
		count->share = 0;
		if (on_type == 0)
			*count = (struct count){ count->member, count->site,
						 .flags = COUNT_ESTIMATE, .share = 1 };
		return;
	}
	if (count->share == 1 && on_type == 1)
		return;
	count->estimate = round(count->estimate * on_type);
	count->share = ran + step >= 1 ? 1 : ran;
	count->flags |= COUNT_UNSCALED | COUNT_NO_RAW;
}

/* With no event on every core type, the time on one is at least that of its longest count. */
static void undo_by_longest(const struct import *import, int index, double step,
			    struct count *count)
{
	const struct printed_row *rows = import->block->rows;
	int pmu = listing_of(import, index)->core_pmu;
	double own = rows[index].share, longest = own;

	for (int i = 0; import->measurement.sites.count == 1 && i < (int)import->places.count; i++)
		if (listing_of(import, i)->core_pmu == pmu && rows[i].status == STATUS_COUNTED)
			longest = fmax(longest, rows[i].share);
	if (longest > 0 && longest < 1)
		undo_scaling(count, longest, own / longest, step);
}

/* With --no-scale, a part is what ran. It is scaled only for time on no core type's counter. */
static void keep_unscaled(struct count *count, const struct coverage *coverage, double step)
{
	if (count->flags & (COUNT_NOT_COUNTED | COUNT_NOT_SUPPORTED)) {
		undo_scaling(count, 0, 1, step);
		return;
	}
	count->flags &= ~(uint32_t)COUNT_MAYBE_AWAY;
	count->share = coverage->shares + step >= 1 ? 1 : coverage->shares;
	count->estimate /= count->share > 0 ? count->share : 1;
}

static struct count *add_total(const struct import *import, int first, double best_shares,
			       struct count *count)
{
	struct coverage coverage = cover(import, first);
	double step = coverage.has_times ? SHARE_STEP : SHARE_STEP / 10;
	double slack = step * (double)coverage.parts;

	/* One core type may have been multiplexed more than another, which skews its own shares. */
	bool own_split =
		is_complete(import, &coverage) && coverage.shares + slack >= fmin(best_shares, 1);

	for (int i = first; i != NONE; i = import->places.items[i].next_part) {
		const struct printed_event *listing = listing_of(import, i);
		const struct printed_row *row = &import->block->rows[i];
		int pmu = import->follows_tasks ? listing->core_pmu : NONE;

		if (listing->total_member == NONE)
			continue;
		*count = count_of(import, i);
		count->member = (uint32_t)listing->total_member;
		if (pmu != NONE && import->options->no_scale && is_complete(import, &coverage))
			keep_unscaled(count, &coverage, slack);
		else if (pmu != NONE && (import->options->no_scale || import->lacks_shares))
			count->flags |= COUNT_UNSCALED;
		else if (pmu != NONE && own_split)
			undo_scaling(count, type_share(row, &coverage), coverage.shares, slack);
		else if (pmu != NONE && best_shares > 0)
			undo_scaling(count, import->type_shares[pmu],
				     row->share / fmax(import->type_shares[pmu], 1e-9), 2 * step);
		else if (pmu != NONE && row->status == STATUS_COUNTED)
			undo_by_longest(import, i, 2 * step, count);
		count++;
	}
	return count;
}

/* A task that kept off a core type for an interval left no gap in the count there. */
static bool stayed_away(const struct import *import, const struct printed_event *listing,
			const struct printed_row *row)
{
	return import->measurement.has_intervals && row->status == STATUS_NOT_COUNTED &&
	       listing->core_pmu != NONE && import->type_shares[listing->core_pmu] == 0;
}

static void take_time(const struct event *event, const struct printed_row *row, struct frame *frame)
{
	double ns = row->value / event->scale;
	uint64_t *time = event->source == EVENT_DURATION_TIME ? &frame->elapsed_ns
			 : event->source == EVENT_USER_TIME   ? &frame->user_ns
							      : &frame->system_ns;

	/* A breakdown may list these for each site, with a figure for only the first. */
	if (row->status == STATUS_COUNTED && ns < 1e19 && (ns > 0 || *time == TIME_UNKNOWN))
		*time = (uint64_t)round(ns);
}

void import_counts(struct import *import, struct frame *frame)
{
	double best_shares =
		import_is_mixed(import) && import->follows_tasks ? split_time(import) : 0;
	size_t most = 2 * import->block->row_count + import->gaps.count;
	struct count *count;

	if (import->count_capacity < most) {
		import->count_capacity = most + most / 2;
		import->counts = arena_array(import->arena, struct count, import->count_capacity);
	}
	import_check_figures(import);
	count = import->counts;
	for (int i = 0; i < (int)import->block->row_count; i++) {
		const struct row_place *place = &import->places.items[i];
		const struct printed_row *row = &import->block->rows[i];
		struct printed_event *listing = listing_of(import, i);

		listing->run_sum += row->value;
		if (listing->member == NONE)
			take_time(&import->selection.events.items[listing->event], row, frame);
		else if (best_shares > 0 && stayed_away(import, listing, row))
			*count++ = (struct count){ (uint32_t)listing->member, (uint32_t)place->site,
						   .flags = COUNT_NOT_COUNTED | COUNT_NO_RAW,
						   .share = 1 };
		else
			*count++ = count_of(import, i);
		if (place->first_part)
			count = add_total(import, i, best_shares, count);
	}
	vector_for_each(gap, &import->gaps)
		*count++ = *gap;
	if (import->gaps.count && !import->has_noted_gaps)
		notes_add(import->arena, &frame->notes,
			  "some events are listed for fewer CPUs than others, as when a paste is "
			  "cut short, so their totals are too low");
	import->has_noted_gaps |= import->gaps.count;
	frame->counts = import->counts;
	frame->length = (size_t)(count - import->counts);
	/* Shares that overlap do not say how the clock's time was split. */
	frame->core_type_ns =
		best_shares > 0 && best_shares < 1 + 2 * SHARE_STEP ? import->core_type_ns : NULL;
}

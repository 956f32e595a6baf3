/*
 * perf does not print its groups. But it lists the members of one together, and they run for the
 * same time; and no group has an event twice.
 */
#include <float.h>
#include <math.h>

#include "record/perf/measurement.h"

/* Between two intervals perf reads running counters one by one, so their times differ a little. */
static const double READING_SKEW = 2e-4;

/* Unless they ran all the time, and their times differ by more than this. */
static const double WHOLE_RUN_SKEW = 0.02;

/* A short run is not split by the time that perf takes to start one counter after another. */
static const double ENABLING_SKEW_NS = 1e5;

typedef VECTOR(struct listing *) listing_list;

static bool ran_alike(const struct measurement *measurement, const struct listing *one,
		      const struct listing *other)
{
	const struct row *left = &one->first, *right = &other->first;
	double skew = left->share == 1			  ? WHOLE_RUN_SKEW
		      : measurement->layout.has_intervals ? READING_SKEW
							  : 0;

	if (left->share != right->share || one->cgroup != other->cgroup)
		return false;
	if (left->status != STATUS_COUNTED || right->status != STATUS_COUNTED)
		return left->share == 1 || left->status == right->status;
	return fabs((double)left->run_ns - (double)right->run_ns) <= skew * (double)left->run_ns;
}

/* Events that ran all the time of one run cannot have run for different times. */
static int pass_of(struct measurement *measurement, const struct listing *listing)
{
	const struct row *row = &listing->first, *earlier = measurement->last_whole_row;

	if (measurement->layout.has_intervals || !listing->everywhere || listing->cgroup ||
	    row->status != STATUS_COUNTED || row->share < 1 || row->run_ns == TIME_UNKNOWN)
		return (int)measurement->plan.passes - 1;
	if (earlier && earlier->scope == row->scope &&
	    fabs((double)earlier->run_ns - (double)row->run_ns) >
		    WHOLE_RUN_SKEW * (double)row->run_ns + ENABLING_SKEW_NS)
		measurement->plan.passes++;
	measurement->last_whole_row = row;
	return (int)measurement->plan.passes - 1;
}

/* The first row speaks for the others only where there are none. */
static bool never_ran(const struct measurement *measurement, const struct listing *listing)
{
	return listing->first.status == STATUS_NOT_SUPPORTED ||
	       (listing->first.status == STATUS_NOT_COUNTED && !measurement->layout.has_intervals &&
		measurement->layout.sites.count == 1);
}

static bool add_group(struct measurement *measurement, struct listing **members, size_t count,
		      bool of_totals, bool ran)
{
	struct plan *plan = &measurement->plan;
	struct group group = { (int)plan->slots.count,
			       0,
			       members[0]->pmu,
			       NONE,
			       NONE,
			       ran ? fmax(members[0]->first.share, DBL_MIN) : 0,
			       "as perf listed them" };

	for (size_t i = 0; i < count; i++) {
		int *slot = of_totals ? &members[i]->total_slot : &members[i]->slot;
		int counter = *slot;

		if (counter == NONE || ran == never_ran(measurement, members[i]))
			continue;
		*slot = (int)plan->slots.count;
		group.pass = pass_of(measurement, members[i]);
		group.slot_count++;
		group.core_type = measurement->selection.counters.items[counter].core_type;
		if (!vector_push(measurement->arena, &plan->slots,
				 (struct slot){ counter, (int)plan->groups.count }))
			return false;
	}
	return !group.slot_count || vector_push(measurement->arena, &plan->groups, group);
}

/*
 * The size of the first group in a stretch of listings that ran alike. Where an event comes again,
 * it most likely has the same place in the next group: last, as a divisor often is, or else as far
 * from the start.
 */
static int first_group_size(struct measurement *measurement, struct listing **stretch, size_t count)
{
	struct pairs *seen = &measurement->visits;

	pairs_clear(seen);
	for (size_t i = 0; i < count; i++) {
		const char *event = stretch[i]->first.event;
		int *earlier = pairs_at(measurement->arena, seen, (uintptr_t)event, 0);

		if (!earlier)
			return -ENOMEM;
		if (*earlier == NONE) {
			*earlier = (int)i;
			continue;
		}
		if (*earlier && stretch[count - 1]->first.event == event)
			return *earlier + 1;
		return (int)i - *earlier > *earlier ? (int)i - *earlier : *earlier + 1;
	}
	return (int)count;
}

static bool add_groups(struct measurement *measurement, const listing_list *listings)
{
	size_t end = 0;

	for (size_t start = 0; start < listings->count;) {
		struct listing **stretch = &listings->items[start];
		int size;

		for (end = end > start ? end : start + 1; end < listings->count; end++)
			if (!ran_alike(measurement, listings->items[end - 1], listings->items[end]))
				break;
		size = first_group_size(measurement, stretch, end - start);
		if (size < 0)
			return false;
		for (int ran = 1; ran >= 0; ran--)
			if (!add_group(measurement, stretch, (size_t)size, false, ran) ||
			    !add_group(measurement, stretch, (size_t)size, true, ran))
				return false;
		start += (size_t)size;
	}
	return true;
}

int measurement_make_plan(struct measurement *measurement, struct pmustat_diag *diag)
{
	listing_list listings = { 0 };

	measurement->plan = (struct plan){ .passes = 1, .anchor = NONE };
	/* The lines of mixed cores take turns, so each PMU's are looked at apart. */
	for (int pmu = NONE; pmu < (int)measurement->core_pmus.count; pmu++) {
		listings.count = 0;
		vector_for_each(listing, &measurement->listings)
			if (listing->core_pmu == pmu && listing->slot != NONE &&
			    !vector_push(measurement->arena, &listings, listing))
				return diag_no_memory(diag);
		if (!add_groups(measurement, &listings))
			return diag_no_memory(diag);
	}
	return 0;
}

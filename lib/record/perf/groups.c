/*
 * perf does not print its groups. But it lists the members of one together, and they run for the
 * same time; and no group has an event twice.
 */
#include <math.h>

#include "record/perf/measurement.h"

/* Between two intervals perf reads running counters one by one, so their times differ a little. */
static const double READING_SKEW = 2e-4;

/* Unless they ran all the time, and their times differ by more than this. */
static const double WHOLE_RUN_SKEW = 0.02;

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

static bool add_group(struct measurement *measurement, struct listing **members, size_t count,
		      bool of_totals)
{
	struct plan *plan = &measurement->plan;
	struct group group = {
		(int)plan->slots.count, 0, members[0]->pmu, NONE, NONE, members[0]->first.share,
		"as perf listed them"
	};

	for (size_t i = 0; i < count; i++) {
		int *slot = of_totals ? &members[i]->total_slot : &members[i]->slot;
		int counter = *slot;

		if (counter == NONE)
			continue;
		*slot = (int)plan->slots.count;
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
		if (size < 0 || !add_group(measurement, stretch, (size_t)size, false) ||
		    !add_group(measurement, stretch, (size_t)size, true))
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

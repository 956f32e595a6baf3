/*
 * perf does not print its groups. But it lists the members of one together, and they run for the
 * same time; and no group has an event twice.
 */
#include <float.h>
#include <math.h>

#include "read/perf_stat/import.h"

/* Between two intervals perf reads running counters one by one, so their times differ a little. */
static const double READING_SKEW = 2e-4;

/* Unless they ran all the time, and their times differ by more than this. */
static const double WHOLE_RUN_SKEW = 0.02;

/* A short run is not split by the time that perf takes to start one counter after another. */
static const double ENABLING_SKEW_NS = 1e5;

static bool ran_alike(const struct import *import, const struct printed_event *one,
		      const struct printed_event *other)
{
	const struct printed_row *left = &one->first, *right = &other->first;
	double skew = left->share == 1			  ? WHOLE_RUN_SKEW
		      : import->measurement.has_intervals ? READING_SKEW
							  : 0;

	if (left->share != right->share || one->cgroup != other->cgroup)
		return false;
	if (left->status != STATUS_COUNTED || right->status != STATUS_COUNTED)
		return left->share == 1 || left->status == right->status;
	return fabs((double)left->run_ns - (double)right->run_ns) <= skew * (double)left->run_ns;
}

/* Events that ran all the time of one run cannot have run for different times. */
static int pass_of(struct import *import, const struct printed_event *listing)
{
	const struct printed_row *row = &listing->first, *earlier = import->last_whole_row;

	if (import->measurement.has_intervals || !listing->everywhere || listing->cgroup ||
	    row->status != STATUS_COUNTED || row->share < 1 || row->run_ns == TIME_UNKNOWN)
		return (int)import->plan.passes - 1;
	if (earlier && earlier->scope == row->scope &&
	    fabs((double)earlier->run_ns - (double)row->run_ns) >
		    WHOLE_RUN_SKEW * (double)row->run_ns + ENABLING_SKEW_NS)
		import->plan.passes++;
	import->last_whole_row = row;
	return (int)import->plan.passes - 1;
}

/* The first row speaks for the others only where there are none. */
static bool never_ran(const struct import *import, const struct printed_event *listing)
{
	return listing->first.status == STATUS_NOT_SUPPORTED ||
	       (listing->first.status == STATUS_NOT_COUNTED && !import->measurement.has_intervals &&
		import->measurement.sites.count == 1);
}

static void add_group(struct import *import, struct printed_event **members, size_t count,
		      bool of_totals, bool ran)
{
	struct plan *plan = &import->plan;
	struct group group = { .first_member = (int)plan->members.count,
			       .pmu_name = members[0]->parts.pmu,
			       .expected_share = ran ? fmax(members[0]->first.share, DBL_MIN) : 0,
			       .reason = "as perf listed them" };

	for (size_t i = 0; i < count; i++) {
		int *member = of_totals ? &members[i]->total_member : &members[i]->member;
		int counter = *member;

		if (counter == NONE || ran == never_ran(import, members[i]))
			continue;
		*member = (int)plan->members.count;
		group.pass = pass_of(import, members[i]);
		group.member_count++;
		group.core_type = import->selection.counters.items[counter].core_type;
		vector_push(import->arena, &plan->members,
			    (struct member){ counter, (int)plan->groups.count });
	}
	if (group.member_count)
		vector_push(import->arena, &plan->groups, group);
}

/*
 * The size of the first group in a stretch of listings that ran alike. Where an event comes again,
 * it most likely has the same place in the next group: last, as a divisor often is, or else as far
 * from the start.
 */
static int first_group_size(struct import *import, struct printed_event **stretch, size_t count)
{
	struct names seen = { .exact_case = true };

	for (int i = 0; i < (int)count; i++) {
		const char *event = stretch[i]->first.event;
		const int earlier = names_find(&seen, event);

		if (earlier == NONE)
			names_put(import->arena, &seen, event, i);
		else if (earlier && stretch[count - 1]->first.event == event)
			return earlier + 1;
		else
			return MAX(i - earlier, earlier + 1);
	}
	return (int)count;
}

static void add_groups(struct import *import, const listing_list *listings)
{
	size_t end = 0;

	for (size_t start = 0; start < listings->count;) {
		struct printed_event **stretch = &listings->items[start];
		int size;

		for (end = MAX(end, start + 1); end < listings->count; end++)
			if (!ran_alike(import, listings->items[end - 1], listings->items[end]))
				break;
		size = first_group_size(import, stretch, end - start);
		for (int ran = 1; ran >= 0; ran--) {
			add_group(import, stretch, (size_t)size, false, ran);
			add_group(import, stretch, (size_t)size, true, ran);
		}
		start += (size_t)size;
	}
}

void import_make_plan(struct import *import)
{
	listing_list listings = { 0 };

	import->plan = (struct plan){ .passes = 1, .anchor = NONE };
	/* The lines of mixed cores take turns, so each PMU's are looked at apart. */
	for (int pmu = NONE; pmu < (int)import->core_pmus.count; pmu++) {
		listings.count = 0;
		vector_for_each(listing, &import->listings)
			if (listing->core_pmu == pmu && listing->member != NONE &&
			    !listing->first.is_figure)
				vector_push(import->arena, &listings, listing);
		add_groups(import, &listings);
	}
	vector_for_each(listing, &import->listings)
		if (listing->first.is_figure)
			add_group(import, &listing, 1, false, true);
}

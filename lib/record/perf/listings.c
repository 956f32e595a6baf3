/* Matches rows to events and sites. perf prints some breakdowns by event, and others by site. */
#include <stdlib.h>

#include "base/bounds.h"
#include "base/text.h"
#include "record/perf/measurement.h"

/* As --for-each-cgroup has it: every cgroup has every event. */
static int decide_cgroups(struct measurement *measurement, const struct block *block,
			  struct pmustat_diag *diag)
{
	struct pairs events = { 0 }, cgroups = { 0 }, both = { 0 };
	struct arena *arena = measurement->arena;

	for (const struct row *row = block->rows; row < block->rows + block->row_count; row++) {
		if (!row->cgroup && text_equal(row->event, "duration_time"))
			continue;
		if (!row->cgroup)
			return 0;
		if (!pairs_at(arena, &events, (uintptr_t)row->event, 0) ||
		    !pairs_at(arena, &cgroups, (uintptr_t)row->cgroup, 0) ||
		    !pairs_at(arena, &both, (uintptr_t)row->event, (uintptr_t)row->cgroup))
			return diag_no_memory(diag);
	}
	measurement->cgroups_are_sites =
		cgroups.count > 1 && both.count == (uint64_t)events.count * cgroups.count;
	return 0;
}

static bool holds_cgroup(const char *outer, const char *inner)
{
	size_t length;

	outer += strspn(outer, "/");
	inner += strspn(inner, "/");
	length = strlen(outer);
	while (length && outer[length - 1] == '/')
		length--;
	return !strncmp(outer, inner, length) && inner[length] && (!length || inner[length] == '/');
}

/* A cgroup counts the work of those inside it. */
static int mark_nested(struct measurement *measurement, struct pmustat_diag *diag)
{
	struct pairs seen = { 0 };
	string_list cgroups = { 0 };

	vector_for_each(site, &measurement->layout.sites) {
		int *known = pairs_at(measurement->arena, &seen, (uintptr_t)site->cgroup, 0);

		if (!known || (*known == NONE && site->cgroup &&
			       !vector_push(measurement->arena, &cgroups, site->cgroup)))
			return diag_no_memory(diag);
		*known = 0;
	}
	if (cgroups.count > EVENT_LIMIT)
		return diag_fail(diag, -E2BIG, "split the file", "there are more than %d cgroups",
				 EVENT_LIMIT);
	vector_for_each(inner, &cgroups)
		vector_for_each(outer, &cgroups)
			if (holds_cgroup(*outer, *inner))
				*pairs_at(measurement->arena, &seen, (uintptr_t)*inner, 0) = 1;
	vector_for_each(site, &measurement->layout.sites)
		site->nested = *pairs_at(measurement->arena, &seen, (uintptr_t)site->cgroup, 0);
	return 0;
}

/* Gives the site, or -errno. */
static int find_site(struct measurement *measurement, const struct row *row)
{
	struct layout *layout = &measurement->layout;
	const char *cgroup = measurement->cgroups_are_sites ? row->cgroup : NULL;
	struct site site = { row->scope, cgroup, NONE, row->cpu_count };
	int *index;
	uint64_t cpu;

	/* The run's time belongs to no site, wherever perf printed it. */
	if (layout->sites.count && text_equal(row->event, "duration_time"))
		return 0;
	index = pairs_at(measurement->arena, &measurement->site_index, (uintptr_t)row->scope,
			 (uintptr_t)cgroup);
	if (!index || *index != NONE)
		return index ? *index : -ENOMEM;
	if (layout->breakdown == SCOPE_CPU && row->scope && name_starts_with(row->scope, "cpu") &&
	    text_to_u64(row->scope + 3, &cpu) && cpu < CPU_LIMIT)
		site.cpu = (int)cpu;
	if (layout->breakdown == SCOPE_CGROUP)
		site.scope = cgroup;
	*index = (int)layout->sites.count;
	return vector_push(measurement->arena, &layout->sites, site) ? *index : -ENOMEM;
}

/* Gives the listing, -ENOENT where it is not there and may not be added, or another -errno. */
static int find_listing(struct measurement *measurement, const struct row *row, int site,
			bool may_add)
{
	const char *cgroup = measurement->cgroups_are_sites ? NULL : row->cgroup;
	int added = (int)measurement->listings.count;
	int *first = pairs_at(measurement->arena, &measurement->listing_index,
			      (uintptr_t)row->event, (uintptr_t)cgroup);
	int *last = first ? pairs_at(measurement->arena, &measurement->visits,
				     (uintptr_t)(*first == NONE ? added : *first), (uintptr_t)site)
			  : NULL;
	int *next;

	if (!last)
		return -ENOMEM;
	if (*first != NONE && text_equal(row->event, "duration_time"))
		return *first;
	next = *last == NONE ? first : &measurement->listings.items[*last].next_twin;
	if (*next != NONE)
		return *last = *next;
	if (!may_add || added == EVENT_LIMIT)
		return may_add ? -E2BIG : -ENOENT;
	*last = *next = added;
	return vector_push(measurement->arena, &measurement->listings,
			   (struct listing){ *row, cgroup, NONE, .total = NONE })
		       ? added
		       : -ENOMEM;
}

static bool link_parts(struct measurement *measurement)
{
	pairs_clear(&measurement->visits);
	for (size_t i = 0; measurement->total_count && i < measurement->places.count; i++) {
		struct place *place = &measurement->places.items[i];
		int total = measurement->listings.items[place->listing].total, *last;

		if (total == NONE)
			continue;
		last = pairs_at(measurement->arena, &measurement->visits, (uintptr_t)total,
				(uintptr_t)place->site);
		if (!last)
			return false;
		place->first_part = *last == NONE;
		if (*last != NONE)
			measurement->places.items[*last].next_part = (int)i;
		*last = (int)i;
	}
	return true;
}

static bool add_gap(struct measurement *measurement, int listing, const bool *wanted)
{
	for (size_t site = 0; site < measurement->layout.sites.count; site++) {
		int *visit = pairs_at(measurement->arena, &measurement->visits, (uintptr_t)listing,
				      site);

		if (!visit)
			return false;
		if (wanted[site] && *visit == NONE)
			return vector_push(
				measurement->arena, &measurement->gaps,
				(struct sample){
					(uint32_t)measurement->listings.items[listing].slot,
					(uint32_t)site,
					.flags = SAMPLE_NOT_COUNTED | SAMPLE_NO_RAW |
						 SAMPLE_NO_TIMES });
	}
	return true;
}

/* A paste that was cut short has some events for fewer CPUs, and their totals are too low. */
static bool find_gaps(struct measurement *measurement)
{
	CLEANUP(arena_cleanup) struct arena *scratch = NULL;
	size_t sites = measurement->layout.sites.count;
	bool *wanted;

	measurement->gaps.count = 0;
	if (sites < 2 || measurement->layout.breakdown == SCOPE_THREAD)
		return true;
	scratch = arena_new();
	wanted = scratch ? arena_array(scratch, bool, sites) : NULL;
	if (!wanted)
		return false;
	pairs_clear(&measurement->visits);
	vector_for_each(place, &measurement->places) {
		int *visit = pairs_at(measurement->arena, &measurement->visits,
				      (uintptr_t)place->listing, (uintptr_t)place->site);

		if (!visit)
			return false;
		*visit = 0;
		wanted[place->site] |= measurement->listings.items[place->listing].everywhere;
	}
	for (size_t i = 0; i < measurement->listings.count; i++)
		if (measurement->listings.items[i].everywhere &&
		    measurement->listings.items[i].slot != NONE &&
		    !add_gap(measurement, (int)i, wanted))
			return false;
	return true;
}

static int place_rows(struct measurement *measurement, const struct block *block, bool may_add)
{
	measurement->places.count = measurement->listings_placed = 0;
	pairs_clear(&measurement->visits);
	for (const struct row *row = block->rows; row < block->rows + block->row_count; row++) {
		int site = find_site(measurement, row);
		int listing = site < 0 ? site : find_listing(measurement, row, site, may_add);

		if (listing < 0)
			return listing;
		if (!vector_push(measurement->arena, &measurement->places,
				 (struct place){ row->event, row->scope, row->cgroup, listing, site,
						 NONE }))
			return -ENOMEM;
	}
	pairs_clear(&measurement->visits);
	vector_for_each(place, &measurement->places)
		if (!pairs_at(measurement->arena, &measurement->visits, (uintptr_t)place->listing,
			      0))
			return -ENOMEM;
	measurement->listings_placed = measurement->visits.count;
	return link_parts(measurement) && find_gaps(measurement) ? 0 : -ENOMEM;
}

int measurement_list(struct measurement *measurement, const struct block *block,
		     struct pmustat_diag *diag)
{
	int error = decide_cgroups(measurement, block, diag);

	if (error)
		return error;
	measurement->layout.breakdown = !block->breakdown && measurement->cgroups_are_sites
						? SCOPE_CGROUP
						: block->breakdown;
	error = place_rows(measurement, block, true);
	measurement->places.count = 0; /* the totals are still to come */
	if (error == -E2BIG)
		return diag_fail(diag, error, "split the file", "one run has more than %d events",
				 EVENT_LIMIT);
	if (error)
		return diag_no_memory(diag);
	return measurement->cgroups_are_sites ? mark_nested(measurement, diag) : 0;
}

static bool is_like_the_last(const struct measurement *measurement, const struct block *block)
{
	if (measurement->places.count != block->row_count)
		return false;
	for (size_t i = 0; i < block->row_count; i++) {
		const struct place *place = &measurement->places.items[i];
		const struct row *row = &block->rows[i];

		if (place->event != row->event || place->scope != row->scope ||
		    place->cgroup != row->cgroup)
			return false;
	}
	return true;
}

int measurement_place(struct measurement *measurement, const struct block *block,
		      struct pmustat_diag *diag)
{
	size_t sites = measurement->layout.sites.count;
	int error;

	if (is_like_the_last(measurement, block))
		return 1;
	error = place_rows(measurement, block, false);
	if (error == -ENOENT) {
		measurement->places.count = 0;
		measurement->layout.sites.count = sites;
		return 0;
	}
	return error ? diag_no_memory(diag) : 1;
}

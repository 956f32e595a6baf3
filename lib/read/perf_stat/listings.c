/* Matches rows to events and sites. perf prints some breakdowns by event, and others by site. */
#include <stdlib.h>

#include "base/bounds.h"
#include "base/text.h"
#include "read/perf_stat/import.h"

/* As --for-each-cgroup has it: every cgroup has every event. */
static void decide_cgroups(struct import *import, const struct printed_block *block)
{
	struct pairs events = { 0 }, cgroups = { 0 }, both = { 0 };
	struct arena *arena = import->arena;

	for (const struct printed_row *row = block->rows; row < block->rows + block->row_count;
	     row++) {
		if (!row->cgroup && text_equal(row->event, "duration_time"))
			continue;
		if (!row->cgroup)
			return;
		pairs_at(arena, &events, (uintptr_t)row->event, 0);
		pairs_at(arena, &cgroups, (uintptr_t)row->cgroup, 0);
		pairs_at(arena, &both, (uintptr_t)row->event, (uintptr_t)row->cgroup);
	}
	import->cgroups_are_sites =
		cgroups.count > 1 && both.count == (uint64_t)events.count * cgroups.count;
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
static int mark_nested(struct import *import, struct pmustat_diag *diag)
{
	struct pairs seen = { 0 };
	string_list cgroups = { 0 };

	vector_for_each(site, &import->measurement.sites) {
		int *known = pairs_at(import->arena, &seen, (uintptr_t)site->cgroup, 0);

		if (*known == NONE && site->cgroup)
			vector_push(import->arena, &cgroups, site->cgroup);
		*known = 0;
	}
	if (cgroups.count > EVENT_LIMIT)
		return diag_fail(diag, -E2BIG, "split the file", "there are more than %d cgroups",
				 EVENT_LIMIT);
	vector_for_each(inner, &cgroups)
		vector_for_each(outer, &cgroups)
			if (holds_cgroup(*outer, *inner))
				*pairs_at(import->arena, &seen, (uintptr_t)*inner, 0) = 1;
	vector_for_each(site, &import->measurement.sites)
		site->nested = *pairs_at(import->arena, &seen, (uintptr_t)site->cgroup, 0);
	return 0;
}

/* Gives the site, or -errno. */
static int find_site(struct import *import, const struct printed_row *row)
{
	struct measurement *measurement = &import->measurement;
	const char *cgroup = import->cgroups_are_sites ? row->cgroup : NULL;
	struct site site = { row->scope, cgroup, NONE, row->cpu_count };
	int *index;
	uint64_t cpu;

	/* The run's time belongs to no site, wherever perf printed it. */
	if (measurement->sites.count && text_equal(row->event, "duration_time"))
		return 0;
	index = pairs_at(import->arena, &import->site_index, (uintptr_t)row->scope,
			 (uintptr_t)cgroup);
	if (*index != NONE)
		return *index;
	if (measurement->breakdown == SCOPE_CPU && row->scope &&
	    name_starts_with(row->scope, "cpu") && text_to_u64(row->scope + 3, &cpu) &&
	    cpu < CPU_LIMIT)
		site.cpu = (int)cpu;
	if (measurement->breakdown == SCOPE_CGROUP)
		site.scope = cgroup;
	*index = (int)measurement->sites.count;
	vector_push(import->arena, &measurement->sites, site);
	return *index;
}

/* Gives the listing, -ENOENT where it is not there and may not be added, or another -errno. */
static int find_listing(struct import *import, const struct printed_row *row, int site,
			bool may_add)
{
	const char *cgroup = import->cgroups_are_sites ? NULL : row->cgroup;
	int added = (int)import->listings.count;
	int *first = pairs_at(import->arena, &import->listing_index, (uintptr_t)row->event,
			      (uintptr_t)cgroup);
	int *last = pairs_at(import->arena, &import->visits,
			     (uintptr_t)(*first == NONE ? added : *first), (uintptr_t)site);
	int *next;

	if (*first != NONE && text_equal(row->event, "duration_time"))
		return *first;
	next = *last == NONE ? first : &import->listings.items[*last].next_twin;
	if (*next != NONE)
		return *last = *next;
	if (!may_add || added == EVENT_LIMIT)
		return may_add ? -E2BIG : -ENOENT;
	*last = *next = added;
	vector_push(import->arena, &import->listings,
		    (struct printed_event){ *row, cgroup, NONE, .total = NONE });
	return added;
}

static void link_parts(struct import *import)
{
	pairs_clear(import->arena, &import->visits);
	for (size_t i = 0; import->total_count && i < import->places.count; i++) {
		struct row_place *place = &import->places.items[i];
		int total = import->listings.items[place->listing].total, *last;

		if (total == NONE)
			continue;
		last = pairs_at(import->arena, &import->visits, (uintptr_t)total,
				(uintptr_t)place->site);
		place->first_part = *last == NONE;
		if (*last != NONE)
			import->places.items[*last].next_part = (int)i;
		*last = (int)i;
	}
}

static void add_gap(struct import *import, int listing, const bool *wanted)
{
	for (size_t site = 0; site < import->measurement.sites.count; site++) {
		int *visit = pairs_at(import->arena, &import->visits, (uintptr_t)listing, site);

		if (wanted[site] && *visit == NONE) {
			vector_push(
				import->arena, &import->gaps,
				(struct count){ (uint32_t)import->listings.items[listing].member,
						(uint32_t)site,
						.flags = COUNT_NOT_COUNTED | COUNT_NO_RAW |
							 COUNT_NO_TIMES });
			return;
		}
	}
}

/* A paste that was cut short has some events for fewer CPUs, and their totals are too low. */
static void find_gaps(struct import *import)
{
	CLEANUP(arena_cleanup) struct arena *scratch = NULL;
	size_t sites = import->measurement.sites.count;
	bool *wanted;

	import->gaps.count = 0;
	if (sites < 2 || import->measurement.breakdown == SCOPE_THREAD)
		return;
	scratch = arena_new();
	wanted = arena_array(scratch, bool, sites);
	pairs_clear(import->arena, &import->visits);
	vector_for_each(place, &import->places) {
		*pairs_at(import->arena, &import->visits, (uintptr_t)place->listing,
			  (uintptr_t)place->site) = 0;
		wanted[place->site] |= import->listings.items[place->listing].everywhere;
	}
	for (size_t i = 0; i < import->listings.count; i++)
		if (import->listings.items[i].everywhere &&
		    import->listings.items[i].member != NONE)
			add_gap(import, (int)i, wanted);
}

static int place_rows(struct import *import, const struct printed_block *block, bool may_add)
{
	import->places.count = import->listings_placed = 0;
	pairs_clear(import->arena, &import->visits);
	for (const struct printed_row *row = block->rows; row < block->rows + block->row_count;
	     row++) {
		int site = find_site(import, row);
		int listing = find_listing(import, row, site, may_add);

		if (listing < 0)
			return listing;
		vector_push_unshared(import->arena, &import->places,
				     (struct row_place){ row->event, row->scope, row->cgroup,
							 listing, site, NONE });
	}
	pairs_clear(import->arena, &import->visits);
	vector_for_each(place, &import->places)
		pairs_at(import->arena, &import->visits, (uintptr_t)place->listing, 0);
	import->listings_placed = import->visits.count;
	link_parts(import);
	find_gaps(import);
	pairs_clear(import->arena, &import->visits);
	return 0;
}

int import_list(struct import *import, const struct printed_block *block, struct pmustat_diag *diag)
{
	int error;

	decide_cgroups(import, block);
	import->measurement.breakdown =
		!block->breakdown && import->cgroups_are_sites ? SCOPE_CGROUP : block->breakdown;
	error = place_rows(import, block, true);
	import->places.count = 0; /* the totals are still to come */
	if (error)
		return diag_fail(diag, error, "split the file", "one run has more than %d events",
				 EVENT_LIMIT);
	return import->cgroups_are_sites ? mark_nested(import, diag) : 0;
}

static bool is_like_the_last(const struct import *import, const struct printed_block *block)
{
	if (import->places.count != block->row_count)
		return false;
	for (size_t i = 0; i < block->row_count; i++) {
		const struct row_place *place = &import->places.items[i];
		const struct printed_row *row = &block->rows[i];

		if (place->event != row->event || place->scope != row->scope ||
		    place->cgroup != row->cgroup)
			return false;
	}
	return true;
}

bool import_place(struct import *import, const struct printed_block *block)
{
	size_t sites = import->measurement.sites.count;
	if (is_like_the_last(import, block) || place_rows(import, block, false) == 0)
		return true;
	import->places.count = 0;
	import->measurement.sites.count = sites;
	return false;
}

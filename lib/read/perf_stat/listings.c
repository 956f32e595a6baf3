/* Matches rows to events and sites. perf prints some breakdowns by event, and others by site. */
#include "read/perf_stat/import.h"

/* The entry is added where it is new, with a value of 0. It lasts until the next call. */
static inline struct row_key *entry_for(struct arena *arena, row_key_table *table, const void *name,
					const char *cgroup, size_t number)
{
	const struct row_key key = { .name = name, .cgroup = cgroup, .number = number };
	const int index = intern(arena, table, KEY_THROUGH(struct row_key, number), &key);

	return &table->items[index];
}

/* The run's time belongs to no site or cgroup, wherever perf printed it. */
static bool is_duration(const struct printed_row *row)
{
	return text_equal(row->event, "duration_time");
}

/* As --for-each-cgroup has it: every cgroup has every event. */
static bool cgroups_are_sites(struct arena *scratch, const struct printed_block *block,
			      row_key_table *cgroups)
{
	row_key_table events = { 0 }, both = { 0 };

	for (size_t i = 0; i < block->row_count; i++) {
		const struct printed_row *row = &block->rows[i];

		if (!row->cgroup && is_duration(row))
			continue;
		if (!row->cgroup)
			return false;
		entry_for(scratch, &events, row->event, NULL, 0);
		entry_for(scratch, cgroups, NULL, row->cgroup, 0);
		entry_for(scratch, &both, row->event, row->cgroup, 0);
	}
	return cgroups->count > 1 && both.count == (uint64_t)events.count * cgroups->count;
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

static int find_site(struct import *import, const struct printed_row *row)
{
	struct measurement *measurement = &import->measurement;
	const char *cgroup = import->cgroups_are_sites ? row->cgroup : NULL;
	struct site site = {
		.scope = row->scope, .cgroup = cgroup, .cpu = NONE, .cpu_count = row->cpu_count
	};
	const struct row_key *key;
	uint64_t cpu;

	if (measurement->sites.count && is_duration(row))
		return 0;
	key = entry_for(import->arena, &import->site_keys, row->scope, cgroup, 0);
	if (import->site_keys.count == measurement->sites.count)
		return (int)(key - import->site_keys.items);
	if (measurement->breakdown == SCOPE_CPU && row->scope &&
	    name_starts_with(row->scope, "cpu") && text_to_u64(row->scope + 3, &cpu) &&
	    cpu < CPU_LIMIT)
		site.cpu = (int)cpu;
	if (measurement->breakdown == SCOPE_CGROUP)
		site.scope = cgroup;
	vector_push(import->arena, &measurement->sites, site);
	vector_push(import->arena, &import->has_counted, false);
	return (int)measurement->sites.count - 1;
}

/*
 * The nth row of an event at a site is of its nth listing, and `visits` counts them. Gives false
 * where there would be more listings than `limit`.
 */
static bool place_rows(struct import *import, struct arena *scratch, row_key_table *visits,
		       size_t limit)
{
	const struct row_key *key = NULL;

	import->places.count = 0;
	for (size_t i = 0; i < import->block->row_count; i++) {
		const struct printed_row *row = &import->block->rows[i];
		const char *cgroup = import->cgroups_are_sites ? NULL : row->cgroup;
		struct row_place place = { .site = find_site(import, row),
					   .next_part = NONE,
					   .next_divisor = NONE };
		struct row_key *visit =
			entry_for(scratch, visits, row->event, cgroup, (size_t)place.site);
		const size_t nth = is_duration(row) ? 0 : (size_t)visit->value++;

		if (!key || key->name != row->event || key->cgroup != cgroup || key->number != nth)
			key = entry_for(import->arena, &import->listing_keys, row->event, cgroup,
					nth);
		if (import->listing_keys.count > limit)
			return false;
		if (import->listing_keys.count > import->listings.count)
			vector_push(import->arena, &import->listings,
				    (struct printed_event){
					    .first = *row, .cgroup = cgroup, .nth = nth });
		place.listing = (int)(key - import->listing_keys.items);
		vector_push_unshared(import->arena, &import->places, place);
	}
	return true;
}

int import_list(struct import *import, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	row_key_table cgroups = { 0 }, visits = { 0 };

	import->cgroups_are_sites = cgroups_are_sites(scratch, import->block, &cgroups);
	import->measurement.breakdown = import->block->breakdown;
	if (!import->block->breakdown && import->cgroups_are_sites)
		import->measurement.breakdown = SCOPE_CGROUP;
	if (!place_rows(import, scratch, &visits, EVENT_LIMIT))
		return diag_fail(diag, -E2BIG, "split the file", "one run has more than %d events",
				 EVENT_LIMIT);
	import->places.count = 0; /* the totals are still to come */
	if (!import->cgroups_are_sites)
		return 0;
	if (cgroups.count > EVENT_LIMIT)
		return diag_fail(diag, -E2BIG, "split the file", "there are more than %d cgroups",
				 EVENT_LIMIT);
	/* A cgroup counts the work of those inside it. */
	vector_for_each(inner, &cgroups)
		vector_for_each(outer, &cgroups)
			inner->value |= holds_cgroup(outer->cgroup, inner->cgroup);
	vector_for_each(site, &import->measurement.sites)
		site->nested = entry_for(scratch, &cgroups, NULL, site->cgroup, 0)->value;
	return 0;
}

static void link_rows(struct import *import, struct arena *scratch)
{
	struct row_place *places = import->places.items;
	row_key_table last_parts = { 0 }; /* whose values are a row plus one */

	for (int i = (int)import->places.count; i--;)
		import->site_keys.items[places[i].site].value = i;
	for (int i = 0; i < (int)import->places.count; i++) {
		const struct printed_event *listing = listing_of(import, i);
		const int head = first_row_at_site(import, i);
		struct row_key *key;

		if (listing->divisor != DIVISOR_COUNT && head != i) {
			places[i].next_divisor = places[head].next_divisor;
			places[head].next_divisor = i;
		}
		if (!listing->total)
			continue;
		key = entry_for(scratch, &last_parts, listing->total, NULL, (size_t)places[i].site);
		places[i].first_part = !key->value;
		if (key->value)
			places[key->value - 1].next_part = i;
		key->value = i + 1;
	}
}

/* A paste that was cut short has some events for fewer CPUs, and their totals are too low. */
static void find_gaps(struct import *import, struct arena *scratch, row_key_table *visits)
{
	const size_t sites = import->measurement.sites.count;
	bool *wanted = import->has_counted.items;

	vector_for_each(place, &import->places)
		wanted[place->site] |= import->listings.items[place->listing].everywhere;
	vector_for_each(listing, &import->listings)
		for (uint32_t site = 0; listing->everywhere && site < sites; site++) {
			const struct row_key *visit = entry_for(
				scratch, visits, listing->first.event, listing->cgroup, site);

			if (!wanted[site] || (size_t)visit->value > listing->nth)
				continue;
			vector_push(import->arena, &import->gaps,
				    (struct count){ .member = (uint32_t)listing->member,
						    .site = site,
						    .flags = COUNT_NOT_COUNTED | COUNT_NO_RAW |
							     COUNT_NO_TIMES });
			break;
		}
}

static bool is_like_the_last(const struct import *import)
{
	if (import->places.count != import->block->row_count)
		return false;
	for (size_t i = 0; i < import->places.count; i++) {
		const struct row_place *place = &import->places.items[i];
		const struct row_key *listing = &import->listing_keys.items[place->listing];
		const struct row_key *site = &import->site_keys.items[place->site];
		const struct printed_row *row = &import->block->rows[i];
		const char *cgroup = import->cgroups_are_sites ? site->cgroup : listing->cgroup;

		if (listing->name != row->event ||
		    ((site->name != row->scope || cgroup != row->cgroup) && !is_duration(row)))
			return false;
	}
	return true;
}

bool import_place(struct import *import)
{
	CLEANUP(arena_cleanup) struct arena *scratch = NULL;
	const size_t sites = import->measurement.sites.count;
	row_key_table visits = { 0 };
	bool *is_placed;

	if (is_like_the_last(import))
		return true;
	scratch = arena_new();
	if (!place_rows(import, scratch, &visits, import->listings.count)) {
		import->measurement.sites.count = sites;
		return false;
	}
	link_rows(import, scratch);
	import->gaps.count = 0;
	if (import->measurement.sites.count > 1 && import->measurement.breakdown != SCOPE_THREAD)
		find_gaps(import, scratch, &visits);
	is_placed = arena_array(scratch, bool, import->listings.count);
	vector_for_each(place, &import->places)
		is_placed[place->listing] = true;
	import->has_every_listing = !memchr(is_placed, false, import->listings.count);
	return true;
}

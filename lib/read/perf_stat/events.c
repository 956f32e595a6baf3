/* Turns listings into events. One that perf listed for each of several PMUs also gets a total. */
#include <math.h>
#include <stdio.h>

#include "base/notes.h"
#include "base/text.h"
#include "read/perf_stat/import.h"
#include "read/perf_stat/known.h"

struct total {
	const char *name;
	int first, count; /* of its listings */
	int next;	  /* the total of the same name in a later group, or NONE */
	string_list pmus;
};
typedef VECTOR(struct total) total_list;

static int find_pmu(const string_list *pmus, const char *pmu)
{
	for (size_t i = 0; i < pmus->count; i++)
		if (name_equal(pmus->items[i], pmu))
			return (int)i;
	return NONE;
}

static enum event_source source_of(const char *name)
{
	return name_equal(name, "duration_time") ? EVENT_DURATION_TIME
	       : name_equal(name, "user_time")	 ? EVENT_USER_TIME
	       : name_equal(name, "system_time") ? EVENT_SYSTEM_TIME
						 : EVENT_COUNTED;
}

static bool ran_on_two_types(const struct printed_event *one, const struct printed_event *other)
{
	return one->first.event == other->first.event && !strpbrk(one->first.event, "/[") &&
	       !one->first.is_figure && one->first.share < 1 && other->first.share < 1 &&
	       fabs(one->first.share + other->first.share - 1) <= 2 * SHARE_STEP;
}

/*
 * Some versions list a hybrid CPU's counts without their PMUs: each event twice in a row, with
 * shares that make up the whole time.
 */
static void name_core_types(struct import *import)
{
	struct printed_event *listings = import->listings.items;

	for (size_t i = 0; i < import->listings.count; i++) {
		if (i + 1 < import->listings.count &&
		    ran_on_two_types(&listings[i], &listings[i + 1]))
			i++;
		else if (listings[i].first.share < 1)
			return;
	}
	for (size_t i = 0; i + 1 < import->listings.count; i++) {
		if (!ran_on_two_types(&listings[i], &listings[i + 1]))
			continue;
		listings[i].name =
			arena_printf(import->arena, "%s [cpu_first]", listings[i].first.event);
		i++;
		listings[i].name =
			arena_printf(import->arena, "%s [cpu_second]", listings[i].first.event);
		notes_add(import->arena, &import->selection.notes,
			  "each event is listed twice, with shares that add up, so the two are "
			  "taken for core types: cpu_first and cpu_second");
	}
}

static bool read_name(struct import *import, struct printed_event *listing)
{
	struct arena *arena = import->arena;
	const char *name = listing->name ? listing->name : listing->first.event;
	struct name_parts parts;

	/* Linux 2.6 had the unit in the clocks' names. */
	if (text_ends_with(name, "-clock-msecs"))
		name = arena_strndup(arena, name, strlen(name) - strlen("-msecs"));
	if (!name)
		return false;
	name_split(name, &parts);
	listing->name = name;
	listing->pmu = parts.pmu[0] ? arena_strdup(arena, parts.pmu) : NULL;
	listing->base = arena_strdup(arena, parts.base);
	listing->modifiers = arena_strdup(arena, parts.modifiers);
	listing->has_terms = parts.has_terms;
	listing->pmu_in_brackets = parts.pmu_in_brackets;
	listing->is_clock =
		name_equal(parts.base, "task-clock") || name_equal(parts.base, "cpu-clock");
	listing->divisor = listing->first.is_figure ? DIVISOR_COUNT : divisor_of(parts.base);
	listing->everywhere = !listing->first.is_figure &&
			      (!parts.pmu[0] || name_in_list(parts.pmu, "software;cpu", ';')) &&
			      !parts.has_terms && source_of(parts.base) == EVENT_COUNTED &&
			      name_is_event(import->catalog, name);
	if (parts.pmu[0] && !listing->pmu)
		return false;
	if (name_is_core_pmu(parts.pmu) && find_pmu(&import->core_pmus, parts.pmu) == NONE)
		vector_push(arena, &import->core_pmus, listing->pmu);
	return true;
}

/* The length of "uncore_imc" in "uncore_imc_0". */
static int stem_length(const char *pmu)
{
	size_t whole = strlen(pmu), length = whole;

	while (length && is_digit(pmu[length - 1]))
		length--;
	return (int)(length > 1 && length < whole && pmu[length - 1] == '_' ? length - 1 : whole);
}

static const char *name_without_brackets(struct arena *arena, const struct printed_event *listing)
{
	const char *end = strrchr(listing->name, '[');

	while (end > listing->name && end[-1] == ' ')
		end--;
	return arena_strndup(arena, listing->name, (size_t)(end - listing->name));
}

/* The terms after the name in cpu_core/NAME,cmask=1/; NULL where the event is given by its code. */
static const char *refinement_of(const struct printed_event *listing)
{
	const char *end = listing->base + strcspn(listing->base, ",=");

	return *end == ',' && !strstr(end, "event=") && !strstr(end, "config=") ? end + 1 : NULL;
}

static const char *name_of_total(struct arena *arena, const struct printed_event *listing)
{
	const char *terms = refinement_of(listing);

	if (listing->pmu_in_brackets)
		return name_without_brackets(arena, listing);
	if (listing->core_pmu != NONE && terms)
		return arena_printf(arena, "%.*s/%s/%s", (int)(terms - 1 - listing->base),
				    listing->base, terms, listing->modifiers);
	if (listing->core_pmu != NONE)
		return arena_printf(arena, "%s%s%s", listing->base, *listing->modifiers ? ":" : "",
				    listing->modifiers);
	return arena_printf(arena, "%.*s/%s/%s", stem_length(listing->pmu), listing->pmu,
			    listing->base, listing->modifiers);
}

/* A listing joins the first total of its name that lacks its PMU. */
static void join_total(struct import *import, total_list *totals, struct names *index, int at)
{
	struct printed_event *listing = &import->listings.items[at];
	struct arena *arena = import->arena;
	const char *name = name_of_total(arena, listing);
	const char *key = name ? arena_printf(arena, "%s\n%s\n%s", name,
					      listing->cgroup ? listing->cgroup : "",
					      listing->first.unit ? listing->first.unit : "")
			       : NULL;
	int found = names_find(index, key), last = NONE;

	while (found != NONE && find_pmu(&totals->items[found].pmus, listing->pmu) != NONE) {
		last = found;
		found = totals->items[found].next;
	}
	if (found == NONE) {
		found = (int)totals->count;
		vector_push(arena, totals, (struct total){ name, at, 0, NONE });
		if (last == NONE)
			names_put(arena, index, key, found);
		if (last != NONE)
			totals->items[last].next = found;
	}
	listing->total = found;
	totals->items[found].count++;
	vector_push(arena, &totals->items[found].pmus, listing->pmu);
}

static void find_totals(struct import *import, total_list *totals)
{
	struct names index = { 0 };

	for (size_t i = 0; i < import->listings.count; i++) {
		struct printed_event *listing = &import->listings.items[i];

		listing->core_pmu =
			import_is_mixed(import) ? find_pmu(&import->core_pmus, listing->pmu) : NONE;
		/* One code can mean different things on two core types. */
		listing->part_only = listing->core_pmu != NONE && !listing->first.is_figure;
		if (listing->pmu && !listing->first.is_figure &&
		    !(listing->part_only && listing->has_terms && !refinement_of(listing)))
			join_total(import, totals, &index, (int)i);
	}
	vector_for_each(listing, &import->listings) {
		if (listing->total == NONE)
			continue;
		listing->part_only |= totals->items[listing->total].count > 1;
		if (listing->part_only)
			continue;
		if (listing->pmu_in_brackets)
			listing->name = totals->items[listing->total].name;
		listing->total = NONE;
	}
	import->total_count = totals->count;
}

static void add_event(struct import *import, const char *name, const struct printed_event *listing)
{
	struct selection *selection = &import->selection;
	const char *unit = listing->is_clock	      ? "msec"
			   : listing->first.is_figure ? NULL
						      : listing->first.unit;

	vector_push(import->arena, &selection->events,
		    (struct event){ .name = name,
				    .key = name,
				    .modifiers = "",
				    .cgroup = listing->cgroup,
				    .unit = unit ? unit : "",
				    .scale = 1,
				    .source = listing->first.is_figure ? EVENT_COUNTED
								       : source_of(listing->base),
				    .first_counter = (int)selection->counters.count,
				    .user_group = NONE });
}

/* Gives the last event a counter. Its number stands in *member until there is a plan. */
static void add_counter(struct import *import, const struct printed_event *listing, int *member)
{
	struct selection *selection = &import->selection;
	int event = (int)selection->events.count - 1;
	bool lacking = member == &listing->total_member && listing->core_pmu != NONE &&
		       listing->first.status == STATUS_NOT_SUPPORTED;

	*member = NONE;
	if (selection->events.items[event].source != EVENT_COUNTED)
		return;
	*member = (int)selection->counters.count;
	selection->events.items[event].counter_count++;
	vector_push(import->arena, &selection->counters,
		    (struct counter){ event, NONE, listing->pmu,
				      lacking ? "perf printed <not supported> for a core type"
					      : NULL });
}

static void add_listed(struct import *import, struct printed_event *listing)
{
	listing->event = (int)import->selection.events.count;
	add_event(import, listing->name, listing);
	add_counter(import, listing, &listing->member);
}

static void add_total(struct import *import, const struct total *total)
{
	struct printed_event *listing = &import->listings.items[total->first];
	int number = listing->total;

	add_event(import, total->name, listing);
	for (int left = total->count; left; listing++) {
		if (listing->total != number)
			continue;
		add_counter(import, listing, &listing->total_member);
		left--;
	}
}

int import_make_events(struct import *import, struct pmustat_diag *diag)
{
	size_t most = import->listings.count;
	total_list totals = { arena_array(import->arena, struct total, most), 0, most };

	name_core_types(import);
	vector_for_each(listing, &import->listings) {
		listing->total_member = NONE;
		read_name(import, listing);
		if (import->core_pmus.count > NESTING_LIMIT)
			return diag_fail(diag, -E2BIG, "split the file",
					 "there are more than %d core PMUs", NESTING_LIMIT);
	}
	find_totals(import, &totals);
	for (size_t i = 0; i < import->listings.count; i++) {
		struct printed_event *listing = &import->listings.items[i];

		if (!listing->part_only)
			add_listed(import, listing);
		else if (listing->total != NONE && totals.items[listing->total].first == (int)i)
			add_total(import, &totals.items[listing->total]);
	}
	vector_for_each(listing, &import->listings)
		if (listing->part_only)
			add_listed(import, listing);
	return 0;
}

/* Turns listings into events. One that perf listed for each of several PMUs also gets a total. */
#include <math.h>

#include "base/notes.h"
#include "read/perf_stat/import.h"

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
	struct printed_event *first = import->listings.items, *end = first + import->listings.count;

	for (const struct printed_event *listing = first; listing < end; listing++) {
		if (listing + 1 < end && ran_on_two_types(listing, listing + 1))
			listing++;
		else if (listing->first.share < 1)
			return;
	}
	for (struct printed_event *listing = first; listing + 1 < end; listing++) {
		if (!ran_on_two_types(listing, listing + 1))
			continue;
		listing->name = arena_printf(import->arena, "%s [cpu_first]", listing->first.event);
		listing++;
		listing->name =
			arena_printf(import->arena, "%s [cpu_second]", listing->first.event);
		notes_add(import->arena, &import->selection.notes,
			  "each event is listed twice, with shares that add up, so the two are "
			  "taken for core types: cpu_first and cpu_second");
	}
}

static void read_name(struct import *import, struct printed_event *listing)
{
	const char *name = listing->name ? listing->name : listing->first.event;
	struct name_parts parts;

	/* Linux 2.6 had the unit in the clocks' names. */
	if (text_ends_with(name, "-clock-msecs"))
		name = arena_strndup(import->arena, name, strlen(name) - strlen("-msecs"));
	listing->name = name;
	listing->parts = parts = name_split(arena_strdup(import->arena, name));
	listing->is_clock = divisor_of(parts.base) == BY_CLOCK;
	listing->divisor = listing->first.is_figure ? DIVISOR_COUNT : divisor_of(parts.base);
	listing->everywhere = !listing->first.is_figure &&
			      (!parts.pmu || name_in_list(parts.pmu, "software;cpu", ';')) &&
			      !parts.has_terms && source_of(parts.base) == EVENT_COUNTED &&
			      name_is_event(import->catalog, &parts);
	if (name_is_core_pmu(parts.pmu) && find_pmu(&import->core_pmus, parts.pmu) == NONE)
		vector_push(import->arena, &import->core_pmus, parts.pmu);
}

/* The length of "uncore_imc" in "uncore_imc_0". */
static int stem_length(const char *pmu)
{
	size_t whole = strlen(pmu), length = whole;

	while (length && is_digit(pmu[length - 1]))
		length--;
	return (int)(length > 1 && length < whole && pmu[length - 1] == '_' ? length - 1 : whole);
}

/* The terms after the name in cpu_core/NAME,cmask=1/; NULL where the event is given by its code. */
static const char *refinement_of(const char *base)
{
	const char *end = base + strcspn(base, ",=");

	return *end == ',' && !strstr(end, "event=") && !strstr(end, "config=") ? end + 1 : NULL;
}

static const char *name_of_total(struct arena *arena, const struct printed_event *listing)
{
	const char *base = listing->parts.base, *modifiers = listing->parts.modifiers;
	const char *terms = refinement_of(base), *name = listing->name;

	if (listing->parts.pmu_in_brackets)
		return text_trim(arena_strndup(arena, name, (size_t)(strrchr(name, '[') - name)));
	if (listing->core_pmu != NONE && terms)
		return arena_printf(arena, "%.*s/%s/%s", (int)(terms - 1 - base), base, terms,
				    modifiers);
	if (listing->core_pmu != NONE)
		return arena_printf(arena, "%s%s%s", base, *modifiers ? ":" : "", modifiers);
	return arena_printf(arena, "%.*s/%s/%s", stem_length(listing->parts.pmu),
			    listing->parts.pmu, base, modifiers);
}

static bool has_pmu(const struct total *total, const char *pmu)
{
	vector_for_each(part, &total->parts)
		if (name_equal((*part)->parts.pmu, pmu))
			return true;
	return false;
}

/* A listing joins the first total of its name that lacks its PMU. `firsts` has their listings. */
static void join_total(struct import *import, struct names *firsts, struct printed_event *listing)
{
	struct arena *arena = import->arena;
	const char *name = name_of_total(arena, listing);
	const char *key =
		arena_printf(arena, "%s\n%s\n%s", name, listing->cgroup ? listing->cgroup : "",
			     listing->first.unit ? listing->first.unit : "");
	struct total **total;

	if (names_find(firsts, key) == NONE)
		names_put(arena, firsts, key, (int)(listing - import->listings.items));
	total = &import->listings.items[names_find(firsts, key)].total;
	while (*total && has_pmu(*total, listing->parts.pmu))
		total = &(*total)->next;
	if (!*total) {
		*total = arena_array(arena, struct total, 1);
		(*total)->name = name;
	}
	listing->total = *total;
	vector_push(arena, &listing->total->parts, listing);
}

static void find_totals(struct import *import)
{
	struct names firsts = { 0 };

	vector_for_each(listing, &import->listings) {
		const struct name_parts *parts = &listing->parts;

		listing->core_pmu =
			import_is_mixed(import) ? find_pmu(&import->core_pmus, parts->pmu) : NONE;
		listing->part_only = listing->core_pmu != NONE && !listing->first.is_figure;
		/* One code can mean different things on two core types. */
		if (parts->pmu && !listing->first.is_figure &&
		    !(listing->part_only && parts->has_terms && !refinement_of(parts->base)))
			join_total(import, &firsts, listing);
	}
	vector_for_each(listing, &import->listings) {
		listing->part_only |= listing->total && listing->total->parts.count > 1;
		if (!listing->total || listing->part_only)
			continue;
		if (listing->parts.pmu_in_brackets)
			listing->name = listing->total->name;
		listing->total = NULL;
	}
}

static int add_event(struct import *import, const char *name, const struct printed_event *listing)
{
	struct selection *selection = &import->selection;
	const bool is_figure = listing->first.is_figure;
	const char *unit = listing->first.unit && !is_figure ? listing->first.unit : "";

	vector_push(import->arena, &selection->events,
		    (struct event){ .name = name,
				    .key = name,
				    .modifiers = "",
				    .cgroup = listing->cgroup,
				    .unit = listing->is_clock ? "msec" : unit,
				    .scale = 1,
				    .source = is_figure ? EVENT_COUNTED
							: source_of(listing->parts.base),
				    .first_counter = (int)selection->counters.count,
				    .user_group = NONE });
	return (int)selection->events.count - 1;
}

/* Gives the counter, or NONE. Its number stands for the member until there is a plan. */
static int add_counter(struct import *import, int event, const struct printed_event *listing,
		       bool lacking)
{
	struct selection *selection = &import->selection;

	if (selection->events.items[event].source != EVENT_COUNTED)
		return NONE;
	selection->events.items[event].counter_count++;
	vector_push(import->arena, &selection->counters,
		    (struct counter){ event, NONE, listing->parts.pmu,
				      lacking ? "perf printed <not supported> for a core type"
					      : NULL });
	return (int)selection->counters.count - 1;
}

static void add_listed(struct import *import, struct printed_event *listing)
{
	listing->event = add_event(import, listing->name, listing);
	listing->member = add_counter(import, listing->event, listing, false);
}

static void add_total(struct import *import, const struct total *total)
{
	const int event = add_event(import, total->name, total->parts.items[0]);

	vector_for_each(part, &total->parts)
		(*part)->total_member = add_counter(
			import, event, *part,
			(*part)->core_pmu != NONE && (*part)->first.status == STATUS_NOT_SUPPORTED);
}

int import_make_events(struct import *import, struct pmustat_diag *diag)
{
	name_core_types(import);
	vector_for_each(listing, &import->listings) {
		listing->total_member = NONE;
		read_name(import, listing);
		if (import->core_pmus.count > NESTING_LIMIT)
			return diag_fail(diag, -E2BIG, "split the file",
					 "there are more than %d core PMUs", NESTING_LIMIT);
	}
	find_totals(import);
	vector_for_each(listing, &import->listings) {
		if (!listing->part_only)
			add_listed(import, listing);
		else if (listing->total && listing->total->parts.items[0] == listing)
			add_total(import, listing->total);
	}
	import->whole_events = import->selection.events.count;
	vector_for_each(listing, &import->listings)
		if (listing->part_only)
			add_listed(import, listing);
	return 0;
}

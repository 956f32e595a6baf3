/* Events: perf's generic ones, each core type's, other PMUs' and tracepoints. */
#include <inttypes.h>
#include <math.h>

#include "base/file.h"
#include "base/notes.h"
#include "events/generic.h"
#include "list/listing.h"
#include "platform/lists.h"

struct event_entry {
	struct entry entry;
	const char *kind; /* hardware, software, core, uncore or tracepoint */
	int core_type;
	bool is_cache; /* one of the hardware events, which perf lists apart */
	const char *pmu, *code, *counts;
	double scale;
	const char *unit;
	struct catalog_event from_catalog; /* zeroed for the kernel's own */
	string_list notes;
};

/* perf's terms drop the 0x of a one-digit code, but people search for codes with it. */
static const char *with_hex_codes(struct listing *listing, const char *terms)
{
	static const char *const keys[] = { "event=", "umask=" };

	for (size_t i = 0; terms && i < ARRAY_SIZE(keys); i++) {
		const char *value = strstr(terms, keys[i]);

		value = value ? value + strlen(keys[i]) : "";
		if (strspn(value, "0123456789") == 1 && strcspn(value, ",") == 1)
			terms = arena_printf(listing->arena, "%.*s0x%s", (int)(value - terms),
					     terms, value);
	}
	return terms;
}

static bool is_wanted(const struct listing *listing, const char *kind)
{
	return !listing->event_kind || text_equal(kind, listing->event_kind);
}

static void put_event(struct listing *listing, const struct event_entry *event)
{
	const struct catalog_event *found = &event->from_catalog;
	struct fields *fields = &listing->fields;
	double scale = event->scale ? event->scale : 1;
	string_list alternatives;

	if (!is_wanted(listing, event->is_cache ? "cache" : event->kind) ||
	    !entry_begin(listing, &event->entry))
		return;
	alternatives = listing_split(listing, found->alternative_codes);
	if (!fields->document) {
		field_text(fields, "kind", event->kind);
		field_text(fields, "core_type",
			   event->core_type == NONE ? NULL
						    : listing->types->items[event->core_type].name);
	}
	field_text(fields, "details",
		   text_equal(found->long_description, found->description)
			   ? NULL
			   : found->long_description);
	field_text(fields, "definition", found->definition);
	field_text(fields, "caveat", found->caveat);
	field_text(fields, "counts", event->counts);
	field_text(fields, "pmu", event->pmu);
	field_text(fields, "code", with_hex_codes(listing, event->code));
	field_names(fields, "other_codes", &alternatives);
	field_text(fields, "counters", found->counters);
	field_number(fields, "scale", scale != 1 || !fields->document ? scale : NAN);
	field_text(fields, "unit", event->unit ? event->unit : "");
	if (!fields->document || found->deprecated)
		field_flag(fields, "deprecated", found->deprecated);
	field_text(fields, "catalogue", found->name ? catalog_name(found->model.catalog) : NULL);
	field_sentences(fields, "notes", &event->notes);
	fields_close(&listing->fields);
}

/* Asks what `stat -e NAME` would do on the event's core type. False where it refuses the name. */
static bool try_event(struct listing *listing, struct event_entry *event)
{
	const char *name = event->entry.name;
	struct request request = { .events = { &name, 1, 1 }, .no_basic = true };
	struct selection *selection;

	if (resolve_request(listing->arena, listing->platform, &request, &selection, NULL))
		return false;
	vector_for_each(counter, &selection->counters) {
		if (counter->event != 0 || counter->core_type != event->core_type)
			continue;
		event->entry.obstacle = counter->unsupported;
		if (counter->unsupported)
			return true;
		event->notes = selection->events.items[0].notes;
		if (counter->code_known && !event->code)
			event->code =
				arena_printf(listing->arena, "config=0x%" PRIx64, counter->code);
		return true;
	}
	return false;
}

static bool is_asked_by_name(const struct listing *listing, const struct entry *entry)
{
	vector_for_each(alias, &entry->aliases)
		if (name_equal(*alias, listing->pattern))
			return true;
	return name_equal(entry->name, listing->pattern);
}

/* What cannot be counted here is shown, with the reason, only to someone who names it. */
static void put_if_countable(struct listing *listing, struct event_entry *event)
{
	if (try_event(listing, event) &&
	    (!event->entry.obstacle ||
	     (!listing->names_only && is_asked_by_name(listing, &event->entry))))
		put_event(listing, event);
}

static void mark_seen(struct listing *listing, struct names *seen, const struct entry *entry)
{
	listing_first_sight(listing, seen, entry->name);
	vector_for_each(alias, &entry->aliases)
		listing_first_sight(listing, seen, *alias);
}

static struct entry generic_entry(struct listing *listing, const struct generic_event *generic)
{
	return (struct entry){ generic->name, listing_split(listing, generic->alias),
			       generic->description };
}

static void list_software(struct listing *listing)
{
	struct generic_event generic;

	listing_add_section(listing, "Software events");
	for (size_t i = 0; generic_event_at(i, &generic); i++) {
		struct event_entry event = { generic_entry(listing, &generic), "software", NONE };

		if (generic.kind != PMU_CORE && listing_matches_entry(listing, &event.entry))
			put_event(listing, &event);
	}
}

/* The state of listing one core type's events. */
struct core_walk {
	int index;
	const struct core_type *type;
	struct catalog_core core; /* zeroed where the built-in catalogue has none */
	struct names seen;
};

static void list_generic(struct listing *listing, struct core_walk *walk)
{
	struct list_reader meaning;
	struct generic_event generic;

	listing_add_section(listing,
			    arena_printf(listing->arena, "Generic events on %s", walk->type->name));
	for (size_t i = 0; generic_event_at(i, &generic); i++) {
		struct event_entry event = { generic_entry(listing, &generic), "hardware",
					     walk->index, .pmu = walk->type->pmu_name };

		mark_seen(listing, &walk->seen, &event.entry);
		if (generic.kind != PMU_CORE || (!event.pmu && !listing->pattern) ||
		    !listing_matches_entry(listing, &event.entry))
			continue;
		event.is_cache = generic_is_cache(generic.name);
		if (listing_is_detailed(listing) &&
		    list_find(&meaning, walk->core.generic_events, generic.name))
			event.counts = meaning.value;
		put_if_countable(listing, &event);
	}
}

static struct event_entry catalog_entry(struct listing *listing, const struct catalog_event *found)
{
	struct event_entry event = {
		.entry = { found->name, listing_split(listing, found->aliases),
			   found->description },
		.kind = "uncore",
		.core_type = NONE,
		.pmu = found->pmu,
		.code = found->terms,
		.from_catalog = *found,
	};

	event.scale = catalog_scale(found->scale_unit, &event.unit);
	return event;
}

static bool is_for_a_core(const struct catalog_event *event, const struct core_type *type)
{
	return !event->compat && (!event->pmu || name_starts_with(event->pmu, "cpu_") ||
				  name_equal(event->pmu, type->pmu_name));
}

static void list_model(struct listing *listing, struct core_walk *walk,
		       const struct catalog_model *model)
{
	bool trusted = catalog_is_builtin(model->catalog) || !walk->core.complete_events;
	struct catalog_event found;

	for (size_t i = 0; catalog_event_at(model, i, &found); i++) {
		struct event_entry event;

		if (!is_for_a_core(&found, walk->type) ||
		    names_find(&walk->seen, found.name) != NONE ||
		    !platform_offers(listing->platform, walk->index, found.pmu, NULL))
			continue;
		event = catalog_entry(listing, &found);
		event.kind = "core";
		event.core_type = walk->index;
		event.pmu = walk->type->pmu_name;
		mark_seen(listing, &walk->seen, &event.entry);
		if (!listing_matches_entry(listing, &event.entry))
			continue;
		if (trusted)
			put_event(listing, &event);
		else
			put_if_countable(listing, &event);
	}
}

static void describe_sysfs_event(struct listing *listing, struct pmu *pmu, const char *name,
				 struct event_entry *event)
{
	const struct pmu_event *found =
		listing_is_detailed(listing) ? pmu_find_event(pmu, name) : NULL;

	event->pmu = pmu_name(pmu);
	if (found) {
		event->code = found->terms;
		event->scale = found->scale;
		event->unit = found->unit;
	}
}

/* A name in sysfs proves nothing: some kernels list every core's events on each. */
static void list_core_pmu(struct listing *listing, struct core_walk *walk)
{
	struct pmu *pmu =
		machine_find_pmu(platform_machine(listing->platform), walk->type->pmu_name);

	if (!pmu)
		return;
	vector_for_each(name, pmu_event_names(pmu)) {
		struct event_entry event = { { *name }, "core", walk->index };

		if (!listing_first_sight(listing, &walk->seen, *name) ||
		    !listing_matches(listing, *name))
			continue;
		describe_sysfs_event(listing, pmu, *name, &event);
		put_if_countable(listing, &event);
	}
}

/* The pattern may name what this type lacks, such as an event of a sibling core. */
static void explain_absence(struct listing *listing, struct core_walk *walk)
{
	struct event_entry event = {
		{ listing->pattern }, "core", walk->index, .pmu = walk->type->pmu_name
	};

	if (listing->pattern && !listing->names_only && !strpbrk(listing->pattern, ",{*?[") &&
	    names_find(&walk->seen, listing->pattern) == NONE && try_event(listing, &event))
		put_event(listing, &event);
}

static int list_core_type(struct listing *listing, int index, struct pmustat_diag *diag)
{
	struct core_walk walk = { .index = index, .type = &listing->types->items[index] };
	struct catalog_model model;
	int found = 0;

	platform_core(listing->platform, index, &model, &walk.core);
	list_generic(listing, &walk);
	listing_add_section(listing, arena_printf(listing->arena, "Events of %s", walk.type->name));
	if (walk.type->pmu_name) {
		for (size_t i = 0;
		     (found = platform_model_at(listing->platform, index, i, &model, diag)) > 0;
		     i++)
			list_model(listing, &walk, &model);
		list_core_pmu(listing, &walk);
	} else {
		notes_add(listing->arena, &listing->notes,
			  "%s has no core PMU here, so its hardware events are left out; 'pmustat "
			  "info' says why",
			  walk.type->name);
	}
	explain_absence(listing, &walk);
	return found;
}

static int list_catalog_uncore(struct listing *listing, struct pmustat_diag *diag)
{
	struct catalog_event found, last = { 0 };
	struct catalog_model model;
	struct names seen = { 0 };
	bool offered = false;
	int more;

	for (size_t i = 0; (more = platform_model_at(listing->platform, 0, i, &model, diag)) > 0;
	     i++) {
		for (size_t j = 0; catalog_event_at(&model, j, &found); j++) {
			struct event_entry event;

			if (is_for_a_core(&found, &listing->types->items[0]))
				continue;
			/* Neighbours mostly share a PMU, and a server has hundreds to search. */
			if (!last.name || !text_equal(found.pmu, last.pmu) ||
			    !text_equal(found.compat, last.compat))
				offered = platform_offers(listing->platform, 0, found.pmu,
							  found.compat);
			last = found;
			if (!offered || !listing_first_sight(listing, &seen, found.name))
				continue;
			event = catalog_entry(listing, &found);
			if (listing_matches_entry(listing, &event.entry))
				put_event(listing, &event);
		}
	}
	return more;
}

static int list_other_pmus(struct listing *listing, struct pmustat_diag *diag)
{
	const pmu_list *pmus;
	int error = machine_pmus(platform_machine(listing->platform), &pmus, diag);

	if (error)
		return error;
	listing_add_section(listing, "Events of other PMUs");
	vector_for_each(pmu, pmus) {
		if (pmu_kind(*pmu) == PMU_CORE || pmu_kind(*pmu) == PMU_SOFTWARE)
			continue;
		vector_for_each(name, pmu_event_names(*pmu)) {
			const char *full =
				arena_printf(listing->arena, "%s/%s/", pmu_name(*pmu), *name);
			struct event_entry event = { { full }, "uncore", NONE };

			if (!listing_matches(listing, full))
				continue;
			describe_sysfs_event(listing, *pmu, *name, &event);
			put_event(listing, &event);
		}
	}
	return listing->types->count ? list_catalog_uncore(listing, diag) : 0;
}

static void list_subsystem(struct listing *listing, const char *directory, const char *subsystem)
{
	string_list names = { 0 };

	/* What is no folder is a control file. */
	if (file_list(listing->arena, arena_printf(listing->arena, "%s/%s", directory, subsystem),
		      &names))
		return;
	vector_for_each(name, &names) {
		char *full = arena_alloc(listing->arena, strlen(subsystem) + strlen(*name) + 2, 1);

		if (text_equal(*name, "enable") || text_equal(*name, "filter"))
			continue;
		stpcpy(stpcpy(stpcpy(full, subsystem), ":"), *name); /* thousands: spare printf */
		if (listing_matches(listing, full))
			put_event(listing, &(struct event_entry){ { full }, "tracepoint", NONE });
	}
}

static void list_tracepoints(struct listing *listing)
{
	struct machine *machine = platform_machine(listing->platform);
	string_list subsystems = { 0 };
	struct pmustat_diag why;
	const char *directory;

	if (machine_tracepoint_dir(machine, &directory, &why)) {
		if (machine_is_live(machine))
			notes_add(listing->arena, &listing->notes, "%s; %s", why.cause, why.remedy);
		return;
	}
	if (listing->fields.document && !listing->names_only && !listing->event_kind &&
	    !listing->pattern) {
		vector_push(listing->arena, &listing->notes,
			    "'pmustat list tracepoints' shows the kernel's tracepoints");
		return;
	}
	listing_add_section(listing, "Tracepoints");
	file_list(listing->arena, directory, &subsystems);
	vector_for_each(subsystem, &subsystems)
		list_subsystem(listing, directory, *subsystem);
}

int list_events(struct listing *listing, struct pmustat_diag *diag)
{
	bool wants_cores = is_wanted(listing, "hardware") || is_wanted(listing, "cache");
	int error = 0;

	list_software(listing);
	for (size_t i = 0; !error && wants_cores && i < listing->types->count; i++)
		error = list_core_type(listing, (int)i, diag);
	if (!error)
		error = list_other_pmus(listing, diag);
	if (!error && is_wanted(listing, "tracepoint"))
		list_tracepoints(listing);
	return error;
}

/* Which CPUs could have printed these names. */
#include "base/notes.h"
#include "read/perf_stat/import.h"

enum {
	NAMES_IN_A_NOTE = 4
};

const char ambiguous_cpu[] = "its formula depends on the CPU, which these counts do not tell: "
			     "name it with --machine";

static const char *core_with_pmu(const struct catalog *catalog, const char *pmu)
{
	struct catalog_model model;
	struct catalog_core core;

	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		if (catalog_core(&model, &core) && name_in_list(pmu, core.pmu_names, ';'))
			return core.name;
	return NULL;
}

/* NULL unless each PMU has the name of a core. */
static const char *machine_by_pmus(const struct import *import)
{
	const char *machine = NULL;

	vector_for_each(pmu, &import->core_pmus) {
		const char *core = core_with_pmu(import->catalog, *pmu);

		if (!core)
			return NULL;
		machine = machine ? arena_printf(import->arena, "%s+%s", machine, core) : core;
	}
	return machine;
}

static bool some_core_has(const struct catalog *catalog, const char *name)
{
	struct catalog_model model;
	struct catalog_event event;
	struct catalog_core core;

	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		if (catalog_core(&model, &core) && catalog_find_event(&model, name, 0, &event))
			return true;
	return false;
}

/* An event that some cores have and others lack. One that was not supported tells nothing. */
static bool is_clue(const struct catalog *catalog, const struct printed_event *listing)
{
	return listing->first.status != STATUS_NOT_SUPPORTED &&
	       (!listing->parts.pmu || name_is_core_pmu(listing->parts.pmu)) &&
	       !name_is_generic(listing->parts.base) && some_core_has(catalog, listing->parts.base);
}

/* Whether some clue speaks for the core, and none against it. */
static bool fits(const struct import *import, const struct catalog_model *model,
		 const struct catalog_core *core, const listing_list *clues)
{
	struct catalog_event event;
	bool has_unit = false, has_own_pmu = false, has_clue = false;

	vector_for_each(pmu, &import->core_pmus) {
		has_unit |= name_starts_with(*pmu, "cpu_");
		has_own_pmu |= name_equal(*pmu, core->pmu_name);
	}
	/* A PMU that names some other core rules out all but the generic ones. */
	if (has_unit != (core->unit != NULL) ||
	    (import->core_pmus.count && !has_own_pmu && !core->generic &&
	     !name_starts_with(import->core_pmus.items[0], "armv8_pmuv3") &&
	     !name_starts_with(import->core_pmus.items[0], "armv7")) ||
	    (has_unit && !has_own_pmu))
		return false;
	vector_for_each(clue, clues) {
		const struct name_parts *name = &(*clue)->parts;

		if (has_unit && name->pmu && !name_equal(name->pmu, core->unit))
			continue;
		if (!catalog_find_event(model, name->base, 0, &event))
			return false;
		has_clue = true;
	}
	return has_clue;
}

static void add_machine(struct import *import, const struct catalog_core *core)
{
	/* The core types of one chip share their first alias. */
	if (!import_is_mixed(import))
		notes_add(import->arena, &import->machines, "%s", core->name);
	else if (core->unit && core->aliases)
		notes_add(import->arena, &import->machines, "%.*s",
			  (int)strcspn(core->aliases, ";"), core->aliases);
}

void import_guess_machines(struct import *import)
{
	const char *named = machine_by_pmus(import);
	struct catalog_model model;
	struct catalog_core core;
	listing_list clues = { 0 };

	import->named_by_pmus = named;
	if (named) {
		vector_push(import->arena, &import->machines, named);
		return;
	}
	vector_for_each(listing, &import->listings)
		if (is_clue(import->catalog, listing))
			vector_push(import->arena, &clues, listing);
	/* The first supplies the metrics that the others vote on, so generic cores come last. */
	for (int generic = 0; generic < 2; generic++)
		for (size_t i = 0; catalog_model_at(import->catalog, i, &model); i++)
			if (catalog_core(&model, &core) && core.generic == generic &&
			    fits(import, &model, &core, &clues))
				add_machine(import, &core);
}

static const char *some_of(struct arena *arena, const string_list *names)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	notes_put_names(&text, names, NAMES_IN_A_NOTE);
	return arena_strdup(arena, buffer_text(&text));
}

/* Why a metric that is not shown has no value, though the counts allow it; or NULL. */
static const char *held_back_by(const struct metric *metric)
{
	vector_for_each(variant, &metric->variants)
		if (variant->unavailable && !metric->requested)
			return variant->unavailable;
	return NULL;
}

static void note_held_back(struct import *import, const struct selection *resolved,
			   const char *reason, const char *wording)
{
	string_list names = { 0 };

	vector_for_each(metric, &resolved->metrics)
		if (text_equal(held_back_by(metric), reason))
			vector_push(import->arena, &names, metric->name);
	notes_add(import->arena, &import->selection.notes, "%s%s%s", some_of(import->arena, &names),
		  names.count ? ": no value, since " : "", wording);
}

void import_note_cpu(struct import *import, const struct selection *resolved)
{
	const string_list *machines = &import->machines;
	const char *fitting = some_of(import->arena, machines);

	if (machines->count == 1)
		notes_add(import->arena, &import->selection.notes,
			  "the CPU was taken to be %s from the names of its %s; if it was "
			  "another, name it with --machine",
			  fitting, import->named_by_pmus ? "PMUs" : "events");
	/* The values of --machine to try are the better list, and a report needs only one. */
	if (machines->count > 1)
		note_held_back(
			import, resolved, ambiguous_cpu,
			arena_printf(import->arena,
				     "the events fit several CPUs%s; name the CPU with --machine",
				     import->measurement.printed.machines.count
					     ? ""
					     : arena_printf(import->arena, " (%s)", fitting)));
	vector_for_each(metric, &resolved->metrics) {
		const char *reason = held_back_by(metric);

		if (reason && reason != ambiguous_cpu)
			note_held_back(import, resolved, reason, reason);
	}
}

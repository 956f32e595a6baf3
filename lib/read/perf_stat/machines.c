/* Which CPUs could have printed these names. */
#include "base/notes.h"
#include "base/text.h"
#include "read/perf_stat/import.h"
#include "read/perf_stat/known.h"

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

/* */
static void by_pmu_names(struct import *import, const struct catalog *catalog,
			 string_list *machines)
{
	const char *machine = NULL;

	vector_for_each(pmu, &import->core_pmus) {
		const char *core = core_with_pmu(catalog, *pmu);

		if (!core)
			return;
		machine = machine ? arena_printf(import->arena, "%s+%s", machine, core) : core;
	}
	if (machine)
		vector_push(import->arena, machines, machine);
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

typedef VECTOR(const struct printed_event *) clue_list;

/* Events that some cores have and others lack. One that was not supported tells nothing. */
static void find_clues(struct import *import, const struct catalog *catalog, clue_list *clues)
{
	vector_for_each(listing, &import->listings)
		if (listing->first.status != STATUS_NOT_SUPPORTED &&
		    (!listing->pmu || name_is_core_pmu(listing->pmu)) &&
		    !name_is_generic(listing->base) && some_core_has(catalog, listing->base))
			vector_push(import->arena, clues, listing);
}

/* Gives the number of clues that speak for the core, or NONE where one speaks against it. */
static int weigh(const struct import *import, const struct catalog_model *model,
		 const struct catalog_core *core, const clue_list *clues)
{
	struct catalog_event event;
	bool has_unit = false, has_own_pmu = false;
	int count = 0;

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
		return NONE;
	vector_for_each(clue, clues) {
		if (has_unit && (*clue)->pmu && !name_equal((*clue)->pmu, core->unit))
			continue;
		if (!catalog_find_event(model, (*clue)->base, 0, &event))
			return NONE;
		count++;
	}
	return count;
}

static void add_machine(struct import *import, const struct catalog_core *core,
			string_list *machines)
{
	const char *name = core->name;

	/* The core types of one chip share their first alias. */
	if (import_is_mixed(import)) {
		if (!core->unit || !core->aliases)
			return;
		name = arena_strndup(import->arena, core->aliases, strcspn(core->aliases, ";"));
	}
	vector_for_each(machine, machines)
		if (text_equal(*machine, name))
			return;
	vector_push(import->arena, machines, name);
}

void import_guess_machines(struct import *import, string_list *machines)
{
	const struct catalog *catalog = import->catalog;
	struct catalog_model model;
	struct catalog_core core;
	clue_list clues = { 0 };

	by_pmu_names(import, catalog, machines);
	import->named_by_pmus = machines->count;
	if (machines->count)
		return;
	find_clues(import, catalog, &clues);
	/* The first supplies the metrics that the others vote on, so generic cores come last. */
	for (int generic = 0; generic < 2; generic++)
		for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
			if (catalog_core(&model, &core) && core.generic == generic &&
			    weigh(import, &model, &core, &clues) > 0)
				add_machine(import, &core, machines);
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
	const char *listed;

	vector_for_each(metric, &resolved->metrics)
		if (text_equal(held_back_by(metric), reason))
			vector_push(import->arena, &names, metric->name);
	listed = some_of(import->arena, &names);
	notes_add(import->arena, &import->selection.notes, "%s%s%s", listed,
		  names.count ? ": no value, since " : "", wording);
}

void import_note_cpu(struct import *import, const string_list *machines,
		     const struct selection *resolved)
{
	const char *fitting = some_of(import->arena, machines);

	if (machines->count == 1)
		notes_add(import->arena, &import->selection.notes,
			  "the CPU was taken to be %s from the names of its %s; if it was "
			  "another, name it with --machine",
			  fitting, import->named_by_pmus ? "PMUs" : "events");
	if (machines->count > 1)
		note_held_back(
			import, resolved, ambiguous_cpu,
			arena_printf(
				import->arena,
				"the events fit several CPUs (%s); name the CPU with --machine",
				fitting));
	vector_for_each(metric, &resolved->metrics) {
		const char *reason = held_back_by(metric);

		if (reason && reason != ambiguous_cpu)
			note_held_back(import, resolved, reason, reason);
	}
}

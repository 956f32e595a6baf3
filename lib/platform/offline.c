/* Builds a machine from what --machine says. */
#include "platform/platform_state.h"

#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "machine/cpu_id.h"
#include "platform/lists.h"

enum {
	CORE_TYPE_LIMIT = 16
};

struct described_core {
	const char *name; /* NULL to name it after its core or id */
	const char *arch, *cpu_id;
	struct core_facts facts;
};

/* Each describe_ function gives 1 where it knew the name, 0 where it did not, or -errno. */
struct offline_machine {
	struct platform *platform;
	struct described_core cores[CORE_TYPE_LIMIT];
	size_t count;
	struct pmustat_diag *diag;
};

static int add_core(struct offline_machine *description, const struct described_core *core)
{
	const char *only_unit = description->platform->options.only_unit;

	if (only_unit && !text_equal(core->facts.unit, only_unit))
		return 1;
	if (description->count == CORE_TYPE_LIMIT)
		return diag_fail(description->diag, -E2BIG, "name each core type once",
				 "--machine has more than %d core types", CORE_TYPE_LIMIT);
	if (description->count && !text_equal(core->arch, description->cores[0].arch))
		return diag_fail(description->diag, -EINVAL,
				 "join only the core types of one machine",
				 "--machine mixes architectures");
	description->cores[description->count++] = *core;
	return 1;
}

static bool is_hybrid_unit(const char *pmu)
{
	return text_equal(pmu, "cpu_core") || text_equal(pmu, "cpu_atom");
}

static bool has_hybrid_entries(const struct catalog_model *model)
{
	struct catalog_metric metric;
	struct catalog_event event;

	for (size_t i = 0; catalog_event_at(model, i, &event); i++)
		if (is_hybrid_unit(event.pmu))
			return true;
	for (size_t i = 0; catalog_metric_at(model, i, &metric); i++)
		if (is_hybrid_unit(metric.pmu))
			return true;
	return false;
}

static bool is_hybrid(struct platform *platform, const struct described_core *core)
{
	struct core_facts plain = { .unit = "cpu" }, atom = { .unit = "cpu_atom" };
	struct catalog_model model;
	struct catalog *catalog;

	if (!text_equal(core->arch, "x86") || !core->cpu_id)
		return false;
	core_facts_identify(platform, core->arch, core->cpu_id, &plain);
	core_facts_identify(platform, core->arch, core->cpu_id, &atom);
	if (!atom.core.generic || !plain.core.generic)
		return !atom.core.generic && atom.core.unit;
	if (core->facts.has_directory)
		return has_hybrid_entries(&core->facts.directory);
	for (size_t i = 0; platform_catalog_at(platform, i, &catalog, NULL) > 0; i++)
		if (catalog != platform->builtin &&
		    catalog_model_for_cpu(catalog, core->arch, core->cpu_id, NULL, &model))
			return has_hybrid_entries(&model);
	return false;
}

static int add_by_id(struct offline_machine *description, struct described_core core)
{
	struct platform *platform = description->platform;
	int added;

	if (!is_hybrid(platform, &core)) {
		core_facts_identify(platform, core.arch,
				    core.facts.parts.count > 1 ? NULL : core.cpu_id, &core.facts);
		return add_core(description, &core);
	}
	core.facts.unit = "cpu_core";
	core_facts_identify(platform, core.arch, core.cpu_id, &core.facts);
	added = add_core(description, &core);
	core.facts.unit = "cpu_atom";
	core_facts_identify(platform, core.arch, core.cpu_id, &core.facts);
	added = added < 0 ? added : add_core(description, &core);
	core.facts.unit = "cpu_lowpower";
	core_facts_identify(platform, core.arch, core.cpu_id, &core.facts);
	return added < 0 || !text_equal(core.facts.core.unit, core.facts.unit)
		       ? added
		       : add_core(description, &core);
}

static int describe_cpu_id(struct offline_machine *description, const char *text)
{
	struct described_core core = { .arch = cpu_id_arch(text), .cpu_id = text };
	uint64_t number;

	if (!core.arch)
		return 0;
	if (text_to_u64(text, &number))
		core.cpu_id =
			arena_printf(description->platform->arena, "0x%08x", (unsigned)number);
	return add_by_id(description, core);
}

/* Takes the parts of an Arm model, and completes the id where a revision is given. */
static int take_parts(struct offline_machine *description, const struct catalog_model *model,
		      const unsigned *revision, bool first_only, struct described_core *core)
{
	struct arena *arena = description->platform->arena;
	struct list_reader ids = { .rest = model->cpu_ids };
	string_list *parts = &core->facts.parts;
	uint32_t midr;

	while (list_next(&ids) && midr_parse(ids.name, &midr) && !(first_only && parts->count)) {
		const char *id = arena_printf(arena, "0x%08x",
					      revision ? midr_at_revision(midr, *revision) : midr);

		vector_push(arena, parts, id);
		core->cpu_id = parts->items[0];
	}
	if (revision && parts->count != 1)
		return diag_fail(description->diag, -EINVAL,
				 "leave the revision out, or give a CPU id",
				 "%s is not one Arm core, so it has no such revision",
				 model_short_name(model));
	if (revision)
		parts->count = 0;
	return 0;
}

/* One built-in core may serve several products that a vendor's catalogue tells apart by id. */
static const char *id_of_product(struct platform *platform, const char *name,
				 const struct described_core *core)
{
	struct catalog_model model;
	struct catalog *catalog;
	char id[128];

	for (size_t i = 0; core->cpu_id && platform_catalog_at(platform, i, &catalog, NULL) > 0;
	     i++) {
		struct list_reader patterns = { 0 };

		if (catalog == platform->builtin || !catalog_find_model(catalog, name, 0, &model))
			continue;
		patterns.rest = model.cpu_ids;
		if (!catalog_model_serves(&model, core->cpu_id) && list_next(&patterns) &&
		    catalog_example_id(&model, patterns.name, id, sizeof(id)) &&
		    catalog_model_serves(&core->facts.model, id))
			return arena_strdup(platform->arena, id);
		break;
	}
	return core->cpu_id;
}

static int describe_builtin(struct offline_machine *description, const char *name,
			    const unsigned *revision)
{
	struct catalog_model model;
	int added = 0;

	for (size_t i = 0;
	     added >= 0 && catalog_find_model(description->platform->builtin, name, i, &model);
	     i++) {
		struct described_core core = { .arch = model.arch,
					       .facts = { .has_core = true, .model = model } };

		if (!catalog_core(&model, &core.facts.core))
			continue;
		core.name = core.facts.core.name;
		core.facts.unit = core.facts.core.unit;
		/* A generic core's example id is only one of many. */
		core.cpu_id = core.facts.core.generic ? NULL : core.facts.core.example_cpu_id;
		if (!name_equal(name, core.name))
			core.cpu_id = id_of_product(description->platform, name, &core);
		added = take_parts(description, &model, revision, true, &core);
		if (!added)
			added = add_core(description, &core);
	}
	return added;
}

/* To name one of its models is to ask for a catalogue, so it goes before the built-in one. */
static void promote_catalog(struct platform *platform, size_t index)
{
	struct catalog **catalogs = platform->catalogs.items, *promoted = catalogs[index];
	size_t place = platform->first_catalog_count - 1;

	if (index < place)
		return;
	memmove(&catalogs[place + 1], &catalogs[place], (index - place) * sizeof(*catalogs));
	catalogs[place] = promoted;
	platform->first_catalog_count++;
}

static int describe_directory(struct offline_machine *description,
			      const struct catalog_model *model, const unsigned *revision)
{
	struct arena *arena = description->platform->arena;
	struct described_core core = {
		.name = arena_strdup(arena, model_short_name(model)),
		.arch = model->arch,
		.facts = { .has_directory = true, .directory = *model },
	};
	struct list_reader patterns = { .rest = model->cpu_ids };
	char id[128];
	int error = take_parts(description, model, revision, false, &core);

	if (error)
		return error;
	if (!core.cpu_id && list_next(&patterns) &&
	    catalog_example_id(model, patterns.name, id, sizeof(id)))
		core.cpu_id = arena_strdup(arena, id);
	return add_by_id(description, core);
}

static int describe_name(struct offline_machine *description, const char *name,
			 const unsigned *revision)
{
	struct platform *platform = description->platform;
	int found = describe_builtin(description, name, revision);
	struct catalog_model model;
	struct catalog *catalog;

	for (size_t i = 0; !found; i++) {
		int opened = platform_catalog_at(platform, i, &catalog, description->diag);

		if (opened <= 0)
			return opened;
		if (catalog == platform->builtin || !catalog_find_model(catalog, name, 0, &model) ||
		    !model.arch)
			continue;
		promote_catalog(platform, i);
		found = describe_directory(description, &model, revision);
	}
	return found;
}

static int refuse_name(struct offline_machine *description, const char *name)
{
	struct platform *platform = description->platform;
	struct suggestions suggestions = { .typed = name };
	struct catalog_model model;
	struct catalog_core core;
	struct catalog *catalog;

	for (size_t i = 0; platform_catalog_at(platform, i, &catalog, NULL) > 0; i++) {
		for (size_t j = 0; catalog_model_at(catalog, j, &model); j++) {
			struct list_reader aliases = { .rest = catalog_core(&model, &core)
								       ? core.aliases
								       : NULL };

			if (model.cpu_ids)
				suggest_offer(&suggestions, model_short_name(&model));
			while (list_next(&aliases))
				suggest_offer(&suggestions,
					      arena_strdup(platform->arena, aliases.name));
		}
	}
	diag_set(description->diag, NULL, "unknown machine '%.100s'", name);
	suggest_remedy(
		&suggestions,
		"'pmustat list machines' has the names; a CPU id such as 0x410fd493 works too",
		description->diag);
	return -ENOENT;
}

static int describe(struct offline_machine *description, char *name)
{
	char *hyphen = strrchr(name, '-');
	int found = describe_cpu_id(description, name);
	unsigned revision;

	if (!found && hyphen && revision_parse(hyphen + 1, &revision)) {
		*hyphen = '\0';
		found = describe_name(description, name, &revision);
	} else if (!found) {
		found = describe_name(description, name, NULL);
	}
	if (!found)
		return refuse_name(description, name);
	return found < 0 ? found : 0;
}

static int add_pmu(struct offline_machine *description, struct core_facts *facts)
{
	struct platform *platform = description->platform;
	struct list_reader own_names = { .rest = facts->core.pmu_names };
	struct list_reader formats = { .rest = facts->has_core && facts->core.pmu_formats
						       ? facts->core.pmu_formats
						       : "event=config:0-63" };
	const char *name = facts->core.pmu_name ? facts->core.pmu_name : "cpu";
	int error;

	if (description->count > 1 && !facts->core.unit && list_next(&own_names))
		name = own_names.name;
	facts->pmu = machine_find_pmu(platform->machine, name);
	if (facts->pmu)
		return 0;
	error = machine_add_pmu(platform->machine, name, PMU_CORE, &facts->pmu, description->diag);
	while (!error && list_next(&formats))
		error = pmu_add_format(facts->pmu, formats.name, formats.value, description->diag);
	return error;
}

int platform_build_offline(struct platform *platform, struct pmustat_diag *diag)
{
	struct offline_machine description = { .platform = platform, .diag = diag };
	char *rest = arena_strdup(platform->arena, platform->options.machine);
	int error = 0;

	while (!error && rest)
		error = describe(&description, text_trim(strsep(&rest, "+")));
	if (!error)
		platform->machine = machine_new_offline(platform->arena, description.cores[0].arch);
	platform->types_loaded = true;
	for (size_t i = 0; !error && i < description.count; i++) {
		struct described_core *core = &description.cores[i];

		error = add_pmu(&description, &core->facts);
		machine_add_cluster(platform->machine, core->cpu_id, core->facts.pmu);
		if (!error)
			error = platform_add_type(platform, core->name, core->cpu_id, NULL,
						  &core->facts, diag);
	}
	return error;
}

#include "platform/platform_state.h"

#include <string.h>

#include "base/notes.h"
#include "base/text.h"
#include "machine/pattern.h"

static int open_catalog(struct platform *platform, const char *source, struct pmustat_diag *diag)
{
	struct catalog *catalog;
	int error = catalog_open(source, &catalog, diag);

	if (error)
		return error;
	vector_push(platform->arena, &platform->catalogs, catalog);
	vector_for_each(omission, catalog_omissions(catalog))
		vector_push(platform->arena, &platform->notes,
			    arena_strdup(platform->arena, *omission));
	return 0;
}

static int open_first_catalogs(struct platform *platform, struct pmustat_diag *diag)
{
	int error;

	vector_for_each(source, &platform->options.catalogs) {
		error = open_catalog(platform, *source, diag);
		if (error)
			return error;
	}
	error = catalog_open_builtin(&platform->builtin, diag);
	if (!error)
		vector_push(platform->arena, &platform->catalogs, platform->builtin);
	platform->first_catalog_count = platform->catalogs.count;
	return error;
}

static int open_machine(struct platform *platform, struct pmustat_diag *diag)
{
	const struct platform_options *options = &platform->options;

	if (options->machine && options->sysroot)
		return diag_fail(diag, -EINVAL, "give only one of them",
				 "--machine and --sysroot each say which machine to use");
	if (options->machine)
		return platform_build_offline(platform, diag);
	if (!options->offline || options->sysroot)
		return machine_open(platform->arena, options->sysroot, &platform->machine, diag);
	platform->types_loaded = true;
	platform->machine = machine_new_offline(platform->arena, NULL);
	return 0;
}

int platform_open(struct arena *arena, const struct platform_options *options,
		  struct platform **out, struct pmustat_diag *diag)
{
	struct platform *platform = arena_array(arena, struct platform, 1);
	int error;

	platform->arena = arena;
	platform->options = *options;
	error = open_first_catalogs(platform, diag);
	if (!error)
		error = open_machine(platform, diag);
	if (!error)
		error = platform_load_first_models(platform, NONE, diag);
	if (error)
		platform_close(platform);
	else
		*out = platform;
	return error;
}

void platform_close(struct platform *platform)
{
	if (!platform)
		return;
	vector_for_each(catalog, &platform->catalogs)
		catalog_close(*catalog);
	platform->catalogs.count = 0;
	machine_close(platform->machine);
}

void platform_cleanup(struct platform **platform)
{
	platform_close(*platform);
}

struct machine *platform_machine(struct platform *platform)
{
	return platform->machine;
}

const string_list *platform_notes(const struct platform *platform)
{
	return &platform->notes;
}

static bool was_asked_for(const struct platform *platform, const char *name)
{
	vector_for_each(source, &platform->options.catalogs)
		if (text_equal(*source, name))
			return true;
	return false;
}

int platform_catalog_at(struct platform *platform, size_t nth, struct catalog **out,
			struct pmustat_diag *diag)
{
	while (nth >= platform->catalogs.count) {
		const char *name;
		int error = 0;

		if (!platform->imported_listed)
			platform->imported = catalog_list_imported(platform->arena);
		platform->imported_listed = true;
		if (platform->imported_seen == platform->imported.count)
			return 0;
		name = platform->imported.items[platform->imported_seen];
		error = was_asked_for(platform, name) ? 0 : open_catalog(platform, name, diag);
		if (error)
			return error;
		platform->imported_seen++;
	}
	*out = platform->catalogs.items[nth];
	return 1;
}

/* A row that takes any model of a family also takes those that came after its catalogue. */
static bool claims_too_much(struct platform *platform, const struct catalog_model *model,
			    const char *cpu_id)
{
	struct catalog_model ours;

	return model->cpu_ids && text_ends_with(model->cpu_ids, "-[[:xdigit:]]+") &&
	       catalog_find_model(platform->builtin, model_short_name(model), 0, &ours) &&
	       !catalog_model_serves(&ours, cpu_id);
}

static bool find_own_model(struct platform *platform, int core_type, const struct catalog *catalog,
			   struct catalog_model *out)
{
	const struct core_facts *facts = platform_facts(platform, core_type);
	const char *arch = machine_arch(platform->machine);
	const char *chip_id = platform->types.items[core_type].cpu_id;

	if (catalog == platform->builtin) {
		*out = facts->model;
		return facts->has_core;
	}
	if (facts->has_directory && facts->directory.catalog == catalog) {
		*out = facts->directory;
		return true;
	}
	if (!facts->formula_id || facts->parts.count > 1)
		return facts->has_directory &&
		       catalog_find_model(catalog, facts->directory.name, 0, out);
	if (catalog_model_for_cpu(catalog, arch, facts->formula_id, facts->unit, out))
		return !claims_too_much(platform, out, facts->formula_id);
	return (chip_id && !name_equal(chip_id, facts->formula_id) &&
		catalog_model_for_cpu(catalog, arch, chip_id, facts->unit, out));
}

bool platform_vendor_model(struct platform *platform, int core_type, struct catalog_model *out)
{
	struct catalog *catalog = NULL;

	for (size_t i = 0; platform_catalog_at(platform, i, &catalog, NULL) > 0; i++)
		if (catalog != platform->builtin &&
		    find_own_model(platform, core_type, catalog, out) && out->cpu_ids)
			return true;
	return false;
}

static int add_model(struct platform *platform, struct core_facts *facts,
		     const struct catalog_model *model, struct pmustat_diag *diag)
{
	int error = catalog_model_verify(model, diag);

	if (error)
		return error;
	vector_push(platform->arena, &facts->models, *model);
	return 0;
}

static int add_models(struct platform *platform, int core_type, const struct catalog *catalog,
		      struct pmustat_diag *diag)
{
	struct core_facts *facts = platform_facts(platform, core_type);
	const char *arch = core_type == NONE ? NULL : machine_arch(platform->machine);
	size_t before = facts->models.count;
	struct catalog_model model;
	int error = 0;

	if (core_type != NONE && find_own_model(platform, core_type, catalog, &model))
		error = add_model(platform, facts, &model, diag);
	for (size_t i = 0; !error && catalog_shared_model(catalog, arch, i, &model); i++)
		error = add_model(platform, facts, &model, diag);
	if (error)
		facts->models.count = before;
	else
		facts->catalogs_seen++;
	return error;
}

int platform_load_first_models(struct platform *platform, int core_type, struct pmustat_diag *diag)
{
	struct core_facts *facts = platform_facts(platform, core_type);
	int error = 0;

	while (!error && facts->catalogs_seen < platform->first_catalog_count)
		error = add_models(platform, core_type,
				   platform->catalogs.items[facts->catalogs_seen], diag);
	facts->first_model_count = facts->models.count;
	return error;
}

int platform_model_at(struct platform *platform, int core_type, size_t nth,
		      struct catalog_model *out, struct pmustat_diag *diag)
{
	const core_type_list *types;
	struct core_facts *facts;
	int error = core_type == NONE ? 0 : platform_core_types(platform, &types, diag);

	if (error)
		return error;
	facts = platform_facts(platform, core_type);
	while (nth >= facts->models.count) {
		struct catalog *catalog = NULL;
		int found = platform_catalog_at(platform, facts->catalogs_seen, &catalog, diag);

		if (found <= 0)
			return found;
		error = add_models(platform, core_type, catalog, diag);
		if (error)
			return error;
	}
	*out = facts->models.items[nth];
	return 1;
}

bool platform_first_model_at(struct platform *platform, int core_type, size_t nth,
			     struct catalog_model *out)
{
	struct core_facts *facts = platform_facts(platform, core_type);

	if (nth >= facts->first_model_count)
		return false;
	*out = facts->models.items[nth];
	return true;
}

const char *model_short_name(const struct catalog_model *model)
{
	return path_base(model->name);
}

bool is_core_pmu_name(const char *name)
{
	return name_in_list(name, "cpu;default_core;cpu_core;cpu_atom;cpu_lowpower", ';') ||
	       name_starts_with(name, "armv7_") || name_starts_with(name, "armv8_") ||
	       name_starts_with(name, "armv9_") || name_starts_with(name, "apple_");
}

/* "hisi_sccl,ddrc" stands for hisi_sccl3_ddrc1: the parts appear in order. */
static bool parts_appear(const char *parts, const char *name)
{
	while (*parts) {
		size_t length = strcspn(parts, ",");

		name = memmem(name, strlen(name), parts, length);
		if (!name)
			return false;
		name += length;
		parts += length + (parts[length] == ',');
	}
	return true;
}

static bool identifier_matches(const char *compat, const char *identifier)
{
	return identifier && regex_matches_whole(compat, identifier, 0);
}

bool entry_fits_pmu(const char *entry_pmu, const char *compat, struct pmu *pmu)
{
	const char *name = pmu_name(pmu);

	if (!entry_pmu)
		return false;
	/* A `Unit` that perf does not know gains "uncore_", which the PMU itself may lack. */
	if (text_starts_with(entry_pmu, "uncore_"))
		entry_pmu += strlen("uncore_");
	if (strchr(entry_pmu, ',') ? !parts_appear(entry_pmu, name)
				   : !pmu_name_matches(entry_pmu, name))
		return false;
	return !compat || identifier_matches(compat, pmu_identifier(pmu));
}

bool entry_fits_core(struct platform *platform, int core_type, const char *entry_pmu)
{
	const struct core_facts *facts = platform_facts(platform, core_type);

	return !entry_pmu || name_in_list(entry_pmu, "cpu;default_core", ';') ||
	       name_equal(entry_pmu, facts->unit) ||
	       (facts->pmu && name_equal(entry_pmu, pmu_name(facts->pmu)));
}

bool platform_offers(struct platform *platform, int core_type, const char *pmu, const char *compat)
{
	const core_type_list *types;
	const pmu_list *pmus;

	if (core_type != NONE && platform_core_types(platform, &types, NULL))
		return false;
	if (!compat && entry_fits_core(platform, core_type, pmu))
		return true;
	if (pmu && is_core_pmu_name(pmu))
		return false;
	/* Offline, a CPU is taken to have its model's uncore PMUs, but no particular SoC's. */
	if (machine_is_offline(platform->machine))
		return !compat;
	if (machine_pmus(platform->machine, &pmus, NULL))
		return false;
	vector_for_each(present, pmus)
		if (pmu ? entry_fits_pmu(pmu, compat, *present)
			: identifier_matches(compat, pmu_identifier(*present)))
			return true;
	return false;
}

/* Tells which core each cluster is, and names it. */
#include "platform/platform_state.h"

#include <string.h>

#include "base/notes.h"
#include "base/text.h"
#include "machine/cpu_id.h"
#include "platform/lists.h"

#define IMPORT_COMMAND "pmustat catalog import /usr/src/linux-source-6.12.tar.xz --name linux"

/* Whether Linux's catalogue is known to have what ours lacks, and the machine could count it. */
static bool import_would_help(struct platform *platform, int index)
{
	const struct core_facts *facts = platform_facts(platform, index);
	struct list_reader ids = { .rest = facts->core.ids_in_linux };

	while (facts->pmu && list_next(&ids))
		if (cpu_id_matches(ids.name, platform->types.items[index].cpu_id))
			return platform_lacks_model(platform, index);
	return false;
}

const char *platform_import_command(struct platform *platform)
{
	for (int index = 0; index < (int)platform->types.count; index++)
		if (import_would_help(platform, index))
			return IMPORT_COMMAND;
	return NULL;
}

const char *platform_import_advice(struct platform *platform)
{
	return platform_import_command(platform)
		       ? "for this CPU's own events and metrics, install Debian's "
			 "linux-source-6.12 and run `" IMPORT_COMMAND "`"
		       : NULL;
}

static bool find_core(struct platform *platform, const char *arch, const char *cpu_id,
		      struct core_facts *facts)
{
	facts->has_core = arch &&
			  catalog_model_for_cpu(platform->builtin, arch, cpu_id, facts->unit,
						&facts->model) &&
			  catalog_core(&facts->model, &facts->core);
	/* The architecture's codes count other things on a PMU of another family. */
	if (facts->has_core && facts->core.generic && facts->pmu &&
	    pmu_takes_arm_codes(facts->core.pmu_name ? facts->core.pmu_name : ""))
		facts->has_core = pmu_takes_arm_codes(pmu_name(facts->pmu));
	if (!facts->has_core)
		facts->core = (struct catalog_core){ 0 };
	return facts->has_core && !facts->core.generic;
}

void core_facts_identify(struct platform *platform, const char *arch, const char *cpu_id,
			 struct core_facts *facts)
{
	struct core_facts as_hybrid = *facts;

	/* With no PMU to tell the types of a hybrid CPU apart, the performance core stands for it.
	 */
	as_hybrid.unit = "cpu_core";
	if (!find_core(platform, arch, cpu_id, facts) && !facts->unit && text_equal(arch, "x86") &&
	    find_core(platform, arch, cpu_id, &as_hybrid))
		*facts = as_hybrid;
}

/* A core that is sold under another maker's code has the id of the original. */
static const char *canonical_id(struct arena *arena, const char *cpu_id,
				const struct core_facts *facts)
{
	struct list_reader aliases = { .rest = facts->core.cpu_id_aliases };
	struct list_reader ids = { .rest = facts->has_core ? facts->model.cpu_ids : NULL };
	uint32_t midr, original;

	if (!midr_parse(cpu_id, &midr) || !list_next(&ids) || !midr_parse(ids.name, &original))
		return cpu_id;
	while (list_next(&aliases))
		if (cpu_id_matches(aliases.name, cpu_id))
			return arena_printf(arena, "0x%08x",
					    midr_at_revision(original, midr_revision(midr)));
	return cpu_id;
}

static bool is_taken(const struct platform *platform, const char *name)
{
	vector_for_each(type, &platform->types)
		if (name_equal(type->name, name))
			return true;
	return false;
}

static const char *unique_name(struct platform *platform, const struct core_type *type,
			       const char *name)
{
	const char *suffix = type->pmu_name, *unique = name;

	vector_for_each(other, &platform->types)
		if (name_equal(other->name, name) && !text_equal(other->revision, type->revision))
			suffix = type->revision;
	if (is_taken(platform, name) && suffix)
		unique = arena_printf(platform->arena, "%s-%s", name, suffix);
	for (unsigned number = 2; is_taken(platform, unique); number++)
		unique = arena_printf(platform->arena, "%s-%u", name, number);
	return unique;
}

static void name_type(struct platform *platform, int index, const char *name)
{
	struct core_type *type = &platform->types.items[index];
	const struct core_facts *facts = platform_facts(platform, index);
	struct catalog_model model;

	if (!name && facts->has_core && !facts->core.generic)
		name = facts->core.name;
	if (!name && platform_vendor_model(platform, index, &model))
		name = arena_strdup(platform->arena, model_short_name(&model));
	if (!name && type->cpu_id && facts->pmu)
		notes_add(platform->arena, &platform->notes, "no catalogue knows the CPU %s; %s",
			  type->cpu_id,
			  import_would_help(platform, index)
				  ? platform_import_advice(platform)
				  : "it has the generic events, and those that its kernel lists");
	if (!name)
		name = type->cpu_id ? type->cpu_id : type->pmu_name ? type->pmu_name : "cpu";
	type->name = unique_name(platform, type, name);
}

/* A generic core only guesses at the number of counters, which a vendor's model may state. */
static void take_vendor_supply(struct platform *platform, int index)
{
	struct counter_supply *supply = &platform->types.items[index].supply;
	const struct core_facts *facts = platform_facts(platform, index);
	struct catalog_model model;
	unsigned general, fixed;

	if (facts->core.generic && facts->pmu && platform_vendor_model(platform, index, &model) &&
	    catalog_counters(&model, facts->core.unit, &general, &fixed) && general) {
		supply->general = general;
		supply->fixed = fixed;
	}
}

#define OVERRIDE(member) (facts->core.member = own.member ? own.member : facts->core.member)

/* What a user's catalogue says of a core comes before the built-in one's, as its events do. */
static void take_users_core(struct platform *platform, int index)
{
	struct core_facts *facts = platform_facts(platform, index);
	struct catalog_model model;
	struct catalog_core own;
	bool found = false;

	for (size_t i = 0; !found && i < facts->first_model_count; i++) {
		model = facts->models.items[i];
		found = model.catalog != platform->builtin && catalog_core(&model, &own);
	}
	if (!found && (facts->core.generic || !facts->has_core))
		found = platform_vendor_model(platform, index, &model) &&
			catalog_core(&model, &own);
	if (!found)
		return;
	if (own.counters)
		facts->core.counters_without_smt = own.counters_without_smt;
	OVERRIDE(family);
	OVERRIDE(counters);
	OVERRIDE(fixed_counters);
	OVERRIDE(counter_limits);
	OVERRIDE(slots);
	if (own.generic_events) {
		facts->core.generic_events = own.generic_events;
		facts->core.generic_stand_ins = own.generic_stand_ins;
	}
}

/* A thread gets its sibling's counters only where the firmware, not Linux, has switched SMT off. */
static bool firmware_disabled_smt(struct platform *platform)
{
	struct machine *machine = platform->machine;
	double on = 1;

	if (machine_is_offline(machine))
		return platform_given_literal(platform, "smt_on", &on) && on == 0;
	return text_equal(machine_read(machine, "/sys/devices/system/cpu/smt/control"),
			  "notsupported") &&
	       !machine_is_virtual(machine);
}

static void take_siblings_counters(struct platform *platform, int index)
{
	struct counter_supply *supply = &platform->types.items[index].supply;
	unsigned more = platform_facts(platform, index)->core.counters_without_smt;

	if (more && firmware_disabled_smt(platform)) {
		supply->listed = supply->general;
		supply->general = more;
	}
}

/* A hypervisor may hide fixed counter 3, and the driver then lists no `slots`. */
static void drop_hidden_slots(struct platform *platform, int index)
{
	struct counter_supply *supply = &platform->types.items[index].supply;
	struct core_facts *facts = platform_facts(platform, index);

	facts->hides_slots = text_equal(supply->family, "intel") && supply->fixed == 4 &&
			     facts->pmu && pmu_event_names(facts->pmu)->count &&
			     !pmu_find_event(facts->pmu, "slots");
	supply->fixed -= facts->hides_slots;
}

int platform_add_type(struct platform *platform, const char *name, const char *cpu_id,
		      const struct cpus *cpus, struct core_facts *facts, struct pmustat_diag *diag)
{
	struct arena *arena = platform->arena;
	struct core_type type = {
		.model = facts->core.name,
		.cpu_id = facts->parts.count ? NULL : cpu_id,
		.pmu_name = facts->pmu ? pmu_name(facts->pmu) : NULL,
		.cpus = cpus ? *cpus : (struct cpus){ 0 },
	};
	int error, index = (int)platform->types.count;
	uint32_t midr;

	facts->formula_id = canonical_id(arena, cpu_id, facts);
	if (midr_parse(type.cpu_id, &midr))
		type.revision = arena_printf(arena, "r%up%u", midr_revision(midr) >> 4,
					     midr_revision(midr) & 0xf);
	vector_push(arena, &platform->facts, *facts);
	vector_push(arena, &platform->types, type);
	error = platform_load_first_models(platform, index, diag);
	if (error)
		return error;
	take_users_core(platform, index);
	facts = platform_facts(platform, index);
	platform->types.items[index].supply = (struct counter_supply){
		.family = facts->core.family,
		.general = facts->core.counters,
		.fixed = facts->core.fixed_counters,
		.limits = facts->core.counter_limits,
	};
	take_vendor_supply(platform, index);
	take_siblings_counters(platform, index);
	drop_hidden_slots(platform, index);
	name_type(platform, index, name);
	return 0;
}

static int load_core_types(struct platform *platform, struct pmustat_diag *diag)
{
	const cluster_list *clusters;
	int error = machine_clusters(platform->machine, &clusters, diag);

	if (error)
		return error;
	platform->types_loaded = true;
	vector_for_each(cluster, clusters) {
		struct core_facts facts = { .pmu = cluster->pmu,
					    .unit = cluster->pmu ? pmu_name(cluster->pmu) : NULL };

		core_facts_identify(platform, machine_arch(platform->machine), cluster->cpu_id,
				    &facts);
		error = platform_add_type(platform, NULL, cluster->cpu_id, &cluster->cpus, &facts,
					  diag);
		if (error)
			return error;
	}
	return 0;
}

int platform_core_types(struct platform *platform, const core_type_list **out,
			struct pmustat_diag *diag)
{
	int error = platform->types_loaded ? 0 : load_core_types(platform, diag);

	if (!error)
		*out = &platform->types;
	return error;
}

bool platform_has_several_pmus(const struct platform *platform)
{
	vector_for_each(facts, &platform->facts)
		if (facts->pmu != platform->facts.items[0].pmu)
			return true;
	return false;
}

static bool has_type(struct platform *platform, int core_type)
{
	const core_type_list *types;

	return core_type != NONE && !platform_core_types(platform, &types, NULL) &&
	       (size_t)core_type < types->count;
}

bool platform_core(struct platform *platform, int core_type, struct catalog_model *model,
		   struct catalog_core *core)
{
	const struct core_facts *facts;

	if (!has_type(platform, core_type))
		return false;
	facts = platform_facts(platform, core_type);
	if (facts->has_core) {
		*model = facts->model;
		*core = facts->core;
	}
	return facts->has_core;
}

bool platform_lacks_model(struct platform *platform, int core_type)
{
	const struct core_facts *facts;
	struct catalog_model model;

	if (!has_type(platform, core_type))
		return false;
	facts = platform_facts(platform, core_type);
	return (!facts->has_core || facts->core.generic) && !facts->has_directory &&
	       !platform_vendor_model(platform, core_type, &model);
}

bool erratum_covers(const struct catalog_erratum *erratum, unsigned revision)
{
	unsigned first, fixed;

	return (!revision_parse(erratum->first_revision, &first) || revision >= first) &&
	       (!revision_parse(erratum->fixed_revision, &fixed) || revision < fixed);
}

bool platform_erratum_at(struct platform *platform, int core_type, size_t nth,
			 struct catalog_erratum *out)
{
	struct catalog_model model;
	struct catalog_core core;
	unsigned revision;

	if (!platform_core(platform, core_type, &model, &core) ||
	    !revision_parse(platform->types.items[core_type].revision, &revision))
		return false;
	for (size_t i = 0; catalog_erratum_at(&model, i, out); i++)
		if (erratum_covers(out, revision) && nth-- == 0)
			return true;
	return false;
}

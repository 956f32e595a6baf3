#include "events/core_names.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>

#include "events/terms.h"
#include "platform/lists.h"

static bool is_arm(struct resolver *resolver)
{
	return text_equal(machine_arch(resolver->platform->machine), "arm64");
}

static void load_codes(struct resolver *resolver, struct core_facts *facts)
{
	struct coded_event coded = { 0 };

	facts->codes_loaded = true;
	for (size_t i = 0;
	     facts->has_core && facts->pmu && catalog_event_at(&facts->model, i, &coded.entry);
	     i++) {
		memset(coded.config, 0, sizeof(coded.config));
		if (!coded.entry.pmu && !terms_encode_alias(resolver, facts->pmu, coded.entry.terms,
							    NULL, coded.config))
			vector_push(resolver->platform->arena, &facts->codes, coded);
	}
}

static bool has_alternative(const char *alternative_codes, uint64_t code)
{
	struct list_reader codes;
	uint64_t other;

	for (codes.rest = alternative_codes; list_next(&codes);)
		if (text_to_u64(codes.name, &other) && other == code)
			return true;
	return false;
}

const struct coded_event *core_event_by_code(struct resolver *resolver, int core_type,
					     const uint64_t config[CONFIG_WORDS])
{
	struct core_facts *facts = platform_facts(resolver->platform, core_type);
	const struct coded_event *by_alternative = NULL;

	if (!facts->codes_loaded)
		load_codes(resolver, facts);
	vector_for_each(coded, &facts->codes) {
		if (memcmp(coded->config + 1, config + 1, sizeof(*config) * (CONFIG_WORDS - 1)) !=
		    0)
			continue;
		if (coded->config[0] == config[0])
			return coded;
		if (!by_alternative && has_alternative(coded->entry.alternative_codes, config[0]))
			by_alternative = coded;
	}
	return by_alternative;
}

/*
 * Arm kernels have changed what stands behind the branch events, and none agrees with the catalogue
 * on every cache event, so perf's count of such a name may be of another event.
 */
static bool is_known_generic(struct resolver *resolver, const struct generic *generic)
{
	return generic->type == PERF_TYPE_HARDWARE &&
	       !(name_starts_with(generic->about.name, "branch") && is_arm(resolver));
}

static uint64_t first_code(const char *terms)
{
	const char *equals = terms ? strchr(terms, '=') : NULL;

	return equals ? strtoull(equals + 1, NULL, 0) : 0;
}

static const struct core_facts *facts_with_mappings(struct resolver *resolver, int core_type)
{
	struct core_facts *facts = platform_facts(resolver->platform, core_type);
	struct arena *arena = resolver->platform->arena;
	struct list_reader pairs;

	for (pairs.rest = facts->core.generic_events;
	     !facts->mappings_loaded && list_next(&pairs);) {
		struct generic_mapping mapping = {
			.generic = arena_strdup(arena, pairs.name),
			.event = arena_strdup(arena, pairs.value),
			.stand_in = name_in_list(pairs.name, facts->core.generic_stand_ins, ';'),
		};
		struct catalog_event entry;
		struct generic generic;

		if (!mapping.stand_in && generic_find(pairs.name, &generic) &&
		    is_known_generic(resolver, &generic))
			mapping.key = generic.about.name;
		if (facts->has_core && name_in_list(pairs.name, "cycles;instructions", ';') &&
		    catalog_find_event(&facts->model, pairs.value, 0, &entry))
			mapping.alternative_codes = entry.alternative_codes;
		vector_push(arena, &facts->mappings, mapping);
	}
	facts->mappings_loaded = true;
	return facts;
}

/* Whether `name` is the event behind a generic one, or its code on another counter. */
static bool counts_the_same(const struct core_facts *facts, const char *name,
			    const struct generic_mapping *mapping)
{
	struct catalog_event entry;

	return name_equal(name, mapping->event) ||
	       (mapping->alternative_codes && catalog_find_event(&facts->model, name, 0, &entry) &&
		has_alternative(mapping->alternative_codes, first_code(entry.terms)));
}

const char *core_event_key(struct resolver *resolver, int core_type, const char *name)
{
	const struct core_facts *facts = facts_with_mappings(resolver, core_type);

	vector_for_each(mapping, &facts->mappings)
		if (mapping->key && counts_the_same(facts, name, mapping))
			return mapping->key;
	return resolver_lower(resolver, name);
}

static bool find_in_model(struct resolver *resolver, const struct catalog_model *model,
			  int core_type, const char *name, struct meaning *out)
{
	for (size_t i = 0; catalog_find_event(model, name, i, &out->entry); i++) {
		if (!out->entry.compat &&
		    entry_fits_core(resolver->platform, core_type, out->entry.pmu)) {
			out->has_entry = true;
			return true;
		}
	}
	return false;
}

static void map_generic(struct resolver *resolver, int core_type, const char *name,
			struct meaning *out)
{
	const struct core_facts *facts = facts_with_mappings(resolver, core_type);

	vector_for_each(mapping, &facts->mappings) {
		if (!name_equal(mapping->generic, name))
			continue;
		/* The list may be that of a user's core, whose events are in its own model. */
		if (!facts->has_core ||
		    !find_in_model(resolver, &facts->model, core_type, mapping->event, out))
			vector_for_each(model, &facts->models)
				if (find_in_model(resolver, model, core_type, mapping->event, out))
					break;
		out->stand_in = out->has_entry && mapping->stand_in;
		return;
	}
}

const char *core_key_behind_generic(struct resolver *resolver, int core_type, const char *name)
{
	struct meaning meaning = { 0 };

	map_generic(resolver, core_type, name, &meaning);
	return meaning.has_entry && !meaning.stand_in
		       ? core_event_key(resolver, core_type, meaning.entry.name)
		       : NULL;
}

static bool find_on_any_core(struct resolver *resolver, const char *name, struct catalog_event *out)
{
	const struct catalog *builtin = resolver->platform->builtin;
	struct catalog_model model;

	if (!is_arm(resolver))
		return false;
	if (catalog_standard_model(builtin, "arm64", &model) &&
	    catalog_find_event(&model, name, 0, out))
		return true;
	for (size_t i = 0; catalog_model_at(builtin, i, &model); i++)
		if (text_equal(model.arch, "arm64") && catalog_find_event(&model, name, 0, out))
			return true;
	return false;
}

static void lack(struct resolver *resolver, int core_type, const char *name, const char *terms,
		 struct meaning *out)
{
	const struct core_facts *facts = platform_facts(resolver->platform, core_type);
	const char *core = resolver_type_name(resolver, core_type);
	uint64_t config[CONFIG_WORDS] = { first_code(terms) };
	const struct coded_event *here = core_event_by_code(resolver, core_type, config);

	*out = (struct meaning){ .kind = MEANING_LACKING };
	if (here)
		out->reason =
			arena_printf(resolver->arena,
				     "%s has no %s: the code 0x%" PRIx64 " counts %s on that core",
				     core, name, config[0], here->entry.name);
	else if (facts->core.complete_events)
		out->reason = arena_printf(resolver->arena,
					   "%s has no %s: the code 0x%" PRIx64
					   " counts nothing on that core",
					   core, name, config[0]);
	else
		out->reason = arena_printf(
			resolver->arena,
			"neither the kernel nor a catalogue gives %s the event %s; r%" PRIx64
			" opens its usual code regardless",
			core, name, config[0]);
}

/* A complete core has the last word over what a vendor's or a user's catalogue gives it. */
static void vet_entry(struct resolver *resolver, int core_type, const char *name,
		      struct meaning *out)
{
	const struct core_facts *facts = platform_facts(resolver->platform, core_type);
	uint64_t config[CONFIG_WORDS] = { first_code(out->entry.terms) };
	struct catalog_event other;

	out->kind = MEANING_CATALOG;
	if (!facts->core.complete_events || !facts->pmu ||
	    out->entry.model.catalog == resolver->platform->builtin ||
	    catalog_find_event(&facts->model, name, 0, &other))
		return;
	if (!core_event_by_code(resolver, core_type, config) ||
	    (find_on_any_core(resolver, name, &other) && first_code(other.terms) == config[0]))
		lack(resolver, core_type, name, out->entry.terms, out);
}

static bool find_in_first_models(struct resolver *resolver, const struct name_context *origin,
				 int core_type, const char *name, struct meaning *out)
{
	struct catalog_model model;

	if (origin->model && origin->core_type == core_type &&
	    find_in_model(resolver, origin->model, core_type, name, out))
		return true;
	for (size_t i = 0; platform_first_model_at(resolver->platform, core_type, i, &model); i++)
		if (find_in_model(resolver, &model, core_type, name, out))
			return true;
	return false;
}

static int find_in_all_models(struct resolver *resolver, int core_type, const char *name,
			      struct meaning *out)
{
	struct catalog_model model;
	int found;

	for (size_t i = 0; (found = platform_model_at(resolver->platform, core_type, i, &model,
						      resolver->diag)) > 0;
	     i++)
		if (find_in_model(resolver, &model, core_type, name, out))
			break;
	return found;
}

static bool find_in_sysfs(const struct core_facts *facts, const char *name, struct meaning *out)
{
	out->sysfs = facts->pmu && !facts->core.complete_events ? pmu_find_event(facts->pmu, name)
								: NULL;
	if (out->sysfs)
		out->kind = MEANING_SYSFS;
	return out->sysfs;
}

/* The kernels that list a vendor's aliases do so on every core. */
static int doubt_alias(struct resolver *resolver, int core_type, const char *name,
		       struct meaning *out)
{
	struct catalog_event foreign;

	if (find_on_any_core(resolver, name, &foreign) && !name_equal(foreign.name, name))
		out->reason = arena_printf(
			resolver->arena,
			"%s is a name for %s of %s; on %s its code may count something else", name,
			foreign.name, model_short_name(&foreign.model),
			resolver_type_name(resolver, core_type));
	return 0;
}

int core_meaning(struct resolver *resolver, const struct name_context *origin, int core_type,
		 const char *name, bool after_pmu, struct meaning *out)
{
	const struct core_facts *facts = platform_facts(resolver->platform, core_type);
	const struct pmu_event *listed;
	struct catalog_event foreign;
	int found = 0;

	*out = (struct meaning){ 0 };
	if (generic_find(name, &out->generic) && out->generic.about.kind == PMU_CORE) {
		out->kind = MEANING_GENERIC;
		map_generic(resolver, core_type, out->generic.about.name, out);
		if (after_pmu || (!facts->has_core && !out->has_entry && is_arm(resolver)))
			find_in_sysfs(facts, name, out);
		return 0;
	}
	out->generic = (struct generic){ 0 };
	if (find_in_first_models(resolver, origin, core_type, name, out))
		found = 1;
	else if (find_in_sysfs(facts, name, out))
		return doubt_alias(resolver, core_type, name, out);
	else if (!facts->core.complete_events || !find_on_any_core(resolver, name, &foreign))
		found = find_in_all_models(resolver, core_type, name, out);
	if (found > 0)
		vet_entry(resolver, core_type, name, out);
	else if (!found && find_on_any_core(resolver, name, &foreign))
		lack(resolver, core_type, name, foreign.terms, out);
	else if (!found && facts->pmu && (listed = pmu_find_event(facts->pmu, name)))
		lack(resolver, core_type, name, listed->terms, out);
	return found < 0 ? found : 0;
}

/* "cortex_a78" and "cortex-a78" are one name. */
static bool names_core(const char *part, const char *core)
{
	for (; core && *part && *core; part++, core++)
		if (ascii_lower(*part) != ascii_lower(*core) && !(*part == '_' && *core == '-'))
			return false;
	return core && !*part && !*core;
}

static bool is_name_of_known_core(struct resolver *resolver, const char *pmu)
{
	struct catalog_model model;
	struct catalog_core core;

	for (size_t i = 0; catalog_model_at(resolver->platform->builtin, i, &model); i++)
		if (catalog_core(&model, &core) && (name_in_list(pmu, core.pmu_names, ';') ||
						    names_core(pmu + strlen("armv8_"), core.name)))
			return true;
	return false;
}

bool core_answers_to(struct resolver *resolver, int core_type, const char *pmu)
{
	const struct core_facts *facts = platform_facts(resolver->platform, core_type);

	if (name_in_list(pmu, "cpu;default_core", ';') || name_equal(pmu, facts->unit))
		return true;
	if (!name_starts_with(pmu, "armv") || !is_core_pmu_name(pmu) || !is_arm(resolver))
		return false;
	if (name_in_list(pmu, facts->core.pmu_names, ';') ||
	    names_core(pmu + strlen("armv8_"), facts->core.name) ||
	    names_core(pmu + strlen("armv8_"), resolver_type_name(resolver, core_type)))
		return true;
	if (is_name_of_known_core(resolver, pmu))
		return false;
	/* A 32-bit kernel calls a newer core's PMU after whichever old core's driver it borrows. */
	return name_starts_with(pmu + strlen("armv8_"), "pmuv3") ||
	       name_starts_with(pmu, "armv7_") ||
	       platform_lacks_model(resolver->platform, core_type);
}

/* The values of a formula's #names. */
#include "platform/platform_state.h"

#include "base/notes.h"
#include "base/text.h"

/* With what planning assumes offline. Only #smt_on and #has_pmem choose among events. */
static const struct literal machine_literals[] = {
	{ "smt_on", 1 },    { "num_cpus", 2 },		{ "num_cpus_online", 2 },
	{ "num_cores", 1 }, { "num_dies", 1 },		{ "num_packages", 1 },
	{ "has_pmem", 0 },  { "system_tsc_freq", 2e9 },
};

bool platform_given_literal(const struct platform *platform, const char *name, double *value)
{
	bool found = false;

	vector_for_each(literal, &platform->options.literals) {
		if (name_equal(literal->name, name)) {
			*value = literal->value;
			found = true;
		}
	}
	return found;
}

/* 0 unless every part that the type may be has the same number. */
static uint64_t slots_of_parts(struct platform *platform, const string_list *parts)
{
	unsigned slots = 0;

	vector_for_each(part, parts) {
		struct core_facts facts = { 0 };

		core_facts_identify(platform, machine_arch(platform->machine), *part, &facts);
		if (part > parts->items && facts.core.slots != slots)
			return 0;
		slots = facts.core.slots;
	}
	return slots;
}

static uint64_t slots_of(struct platform *platform, int core_type)
{
	const struct core_facts *facts = platform_facts(platform, core_type);
	const char *cap = facts->pmu ? pmu_cap(facts->pmu, "slots") : NULL;
	bool pmu_is_shared = false;
	uint64_t slots;

	/* The kernel reads the figure on one CPU, which may be of the other type. */
	vector_for_each(other, &platform->facts)
		pmu_is_shared |= other != facts && other->pmu == facts->pmu;
	if (cap && !(pmu_is_shared && facts->core.slots) && text_to_u64(cap, &slots) && slots)
		return slots;
	return facts->parts.count > 1 ? slots_of_parts(platform, &facts->parts) : facts->core.slots;
}

static int find_slots(struct platform *platform, int core_type, double *value)
{
	const core_type_list *types;
	uint64_t slots;

	if (platform_core_types(platform, &types, NULL) || !types->count)
		return -ENODATA;
	slots = slots_of(platform, core_type == NONE ? 0 : core_type);
	for (size_t i = 1; core_type == NONE && i < types->count; i++)
		if (slots_of(platform, (int)i) != slots)
			return -ENODATA;
	*value = (double)slots;
	return slots ? 0 : -ENODATA;
}

static int find_known(struct platform *platform, int core_type, const char *name, double *value)
{
	if (platform_given_literal(platform, name, value))
		return 0;
	if (name_equal(name, "slots"))
		return find_slots(platform, core_type, value);
	if (name_in_list(name, "core_wide;target_cpu", ';'))
		return -ENODATA; /* it depends on the request */
	return machine_literal(platform->machine, name, value);
}

int platform_literal(struct platform *platform, int core_type, const char *name, double *value)
{
	int error = find_known(platform, core_type, name, value);

	if (error != -ENODATA || !platform->options.assume_literals ||
	    !machine_is_offline(platform->machine))
		return error;
	for (size_t i = 0; i < ARRAY_SIZE(machine_literals); i++) {
		const struct literal *usual = &machine_literals[i];

		if (!name_equal(name, usual->name))
			continue;
		*value = usual->value;
		notes_add(platform->arena, &platform->notes,
			  "#%s is taken to be %.0f; set it with --literal %s=VALUE", usual->name,
			  usual->value, usual->name);
		return 0;
	}
	return error;
}

literal_list platform_literals(struct platform *platform)
{
	literal_list literals = { 0 };

	vector_for_each(given, &platform->options.literals)
		vector_push(platform->arena, &literals, *given);
	for (size_t i = 0; i <= ARRAY_SIZE(machine_literals); i++) {
		struct literal literal = { i < ARRAY_SIZE(machine_literals)
						   ? machine_literals[i].name
						   : "slots" };

		if (!platform_given_literal(platform, literal.name, &literal.value) &&
		    !find_known(platform, NONE, literal.name, &literal.value))
			vector_push(platform->arena, &literals, literal);
	}
	return literals;
}

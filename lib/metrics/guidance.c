/* What the top-down verdict says of a metric on one core type. */
#include "metrics/metrics.h"

#include <inttypes.h>

#include "events/event_resolve.h"

/* Which names perf knows depends on its version and its machine, so the event goes by its code. */
static const char *spell_for_perf(struct resolver *resolver, const struct resolved_counter *each,
				  const char *name, bool precise)
{
	const struct counter *counter = &each->counter;
	const char *terms = arena_printf(resolver->arena, "name=%s/%s", name, precise ? "P" : "");
	bool own_pmu = platform_has_several_pmus(resolver->platform);

	if (!own_pmu && name_in_list(each->key, "cycles;instructions", ';'))
		return arena_printf(resolver->arena, "%s%s", each->key, precise ? ":P" : "");
	if (!counter->code_known)
		return NULL;
	if (counter->encoding.config[1])
		terms = arena_printf(resolver->arena, "config1=0x%" PRIx64 ",%s",
				     counter->encoding.config[1], terms);
	if (own_pmu)
		return arena_printf(resolver->arena, "%s/config=0x%" PRIx64 ",%s",
				    counter->pmu_name, counter->code, terms);
	return arena_printf(resolver->arena, "r%" PRIx64 "/%s", counter->code, terms);
}

/*
 * NULL where the core has no such event, unless the user's own file names it. Intel asks for
 * precise samples with the suffix _PS.
 */
static const char *find_locator(struct resolver *resolver, const struct definition *definition,
				const char *written)
{
	bool precise = text_ends_with(written, "_PS");
	const char *name = arena_printf(resolver->arena, "%.*s",
					(int)(strlen(written) - precise * strlen("_PS")), written);
	const struct resolved_counter *each;
	const struct input *input;
	int error = definition_input(resolver, definition, name, &input);

	each = error ? NULL : input_counter(input, definition->core_type);
	if (!each || each->counter.unsupported)
		return definition_origin(definition).quiet ? NULL : written;
	if (!input->resolved.on_core || strpbrk(name, ":/@"))
		return input->resolved.event.name;
	return spell_for_perf(resolver, each, name, precise);
}

struct guidance guidance_for(struct resolver *resolver, const struct definition *definition)
{
	const struct core_facts *facts = platform_facts(resolver->platform, definition->core_type);
	const struct catalog_metric *entry = &definition->entry;
	struct guidance guidance = { entry->parent, compile_threshold(resolver, definition) };
	struct catalog_metric ours;

	if (!entry->parent)
		return guidance;
	/* Where a vendor's metric has the name of one of ours, ours fills the gaps. */
	if (!facts->has_core ||
	    !model_find_metric(resolver, &facts->model, definition->core_type, entry->name, &ours))
		ours = *entry;
	guidance.advice = entry->advice ? entry->advice : ours.advice;
	guidance.next_groups = entry->next_groups ? entry->next_groups : ours.next_groups;
	if (entry->locate || ours.locate)
		guidance.locate = find_locator(resolver, definition,
					       entry->locate ? entry->locate : ours.locate);
	return guidance;
}

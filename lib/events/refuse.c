/* Errors for unknown events and PMUs, with the nearest names. */
#include "events/event_resolve.h"

#include "base/suggest.h"
#include "base/text.h"
#include "events/generic.h"
#include "platform/lists.h"

static void offer_model(struct resolver *resolver, const struct catalog_model *model,
			struct suggestions *suggestions)
{
	struct catalog_event event;
	struct list_reader aliases;

	for (size_t i = 0; catalog_event_at(model, i, &event); i++) {
		suggest_offer(suggestions, event.name);
		for (aliases.rest = event.aliases; list_next(&aliases);)
			suggest_offer(suggestions, arena_strdup(resolver->arena, aliases.name));
	}
}

static const char *offer_events(struct resolver *resolver, struct suggestions *suggestions)
{
	const char *advice = "'pmustat list events' shows them all";
	struct platform *platform = resolver->platform;
	struct generic_event generic;
	const core_type_list *types;
	struct catalog_model model;
	const pmu_list *pmus;

	for (size_t i = 0; generic_event_at(i, &generic); i++) {
		suggest_offer(suggestions, generic.name);
		if (generic.alias)
			suggest_offer(suggestions, generic.alias);
	}
	if (platform_core_types(platform, &types, NULL) ||
	    machine_pmus(platform->machine, &pmus, NULL))
		return advice;
	for (int type = 0; type < (int)types->count; type++) {
		for (size_t i = 0; platform_model_at(platform, type, i, &model, NULL) > 0; i++)
			offer_model(resolver, &model, suggestions);
		if (platform_import_advice(platform))
			advice = platform_import_advice(platform);
	}
	vector_for_each(pmu, pmus)
		vector_for_each(name, pmu_event_names(*pmu))
			suggest_offer(suggestions, *name);
	return advice;
}

static bool model_has_metric(const struct catalog_model *model, const char *name)
{
	struct catalog_metric metric;

	for (size_t i = 0; catalog_metric_at(model, i, &metric); i++)
		if (name_equal(metric.name, name) || name_in_list(name, metric.groups, ';'))
			return true;
	return false;
}

static bool model_has_event(const struct catalog_model *model, const char *name)
{
	struct catalog_event event;

	return catalog_find_event(model, name, 0, &event);
}

static bool some_model(struct platform *platform,
		       bool (*has)(const struct catalog_model *model, const char *name),
		       const char *name)
{
	const core_type_list *types;
	struct catalog_model model;

	if (platform_core_types(platform, &types, NULL))
		return false;
	for (int type = types->count ? 0 : NONE; type < (int)types->count; type++)
		for (size_t i = 0; platform_model_at(platform, type, i, &model, NULL) > 0; i++)
			if (has(&model, name))
				return true;
	return false;
}

bool names_an_event(struct platform *platform, const char *name)
{
	return generic_exists(name) || strpbrk(name, ":/") ||
	       some_model(platform, model_has_event, name);
}

static void advise_on_name(struct resolver *resolver, const char *name)
{
	struct suggestions suggestions = { .typed = name };

	if (some_model(resolver->platform, model_has_metric, name))
		diag_remedy(resolver->diag, "that is a metric or a group of metrics: write -M %s",
			    name);
	else
		suggest_remedy(&suggestions, offer_events(resolver, &suggestions), resolver->diag);
}

int refuse_alias(struct resolver *resolver, const struct name_context *origin,
		 const struct event_spec *spec, const char *alias, size_t offset)
{
	if (alias == spec->word)
		diag_set(resolver->diag, NULL, "unknown event '%s'", alias);
	else
		diag_set(resolver->diag, NULL, "unknown event '%s' for the PMU %s", alias,
			 spec->word);
	if (!origin->quiet && !resolver->without_cores)
		advise_on_name(resolver, alias);
	diag_point(resolver->diag, spec->source, offset);
	return -ENOENT;
}

int refuse_event(struct resolver *resolver, const struct name_context *origin,
		 const struct event_spec *spec)
{
	struct machine *machine = resolver->platform->machine;
	struct suggestions suggestions = { .typed = spec->word };
	const pmu_list *pmus;

	if (spec->kind != SPEC_TERMS)
		return refuse_alias(resolver, origin, spec, spec->word, spec->offset);
	if (!machine_pmus(machine, &pmus, NULL))
		vector_for_each(pmu, pmus)
			suggest_offer(&suggestions, pmu_name(*pmu));
	if (!origin->quiet && !resolver->without_cores && !suggestions.names[0])
		offer_events(resolver, &suggestions);
	diag_set(resolver->diag, NULL, "unknown PMU or event '%s'", spec->word);
	suggest_remedy(
		&suggestions,
		machine_is_offline(machine)
			? "offline, only the core PMU is known; --sysroot gives a machine's others"
			: "'pmustat list pmus' shows them all",
		resolver->diag);
	diag_point(resolver->diag, spec->source, spec->offset);
	return -ENOENT;
}

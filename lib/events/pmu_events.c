/* Events of the PMUs that are no core's: uncore boxes, msr, probes and the like. */
#include "events/event_resolve.h"

#include <string.h>

#include "base/text.h"
#include "events/terms.h"

/* With no `pmu`, the entry may be for any PMU but a core's. */
static bool find_in_model(const struct catalog_model *model, struct pmu *pmu, const char *name,
			  struct catalog_event *out)
{
	for (size_t i = 0; catalog_find_event(model, name, i, out); i++)
		if (pmu ? entry_fits_pmu(out->pmu, out->compat, pmu)
			: out->pmu && !is_core_pmu_name(out->pmu))
			return true;
	return false;
}

static int find_entry(struct resolver *resolver, const struct name_context *origin, struct pmu *pmu,
		      const char *name, struct catalog_event *out)
{
	const core_type_list *types;
	struct catalog_model model;
	int found = platform_core_types(resolver->platform, &types, resolver->diag);

	if (found < 0)
		return found;
	if (origin->model && find_in_model(origin->model, pmu, name, out))
		return 1;
	for (size_t i = 0; (found = platform_model_at(resolver->platform, types->count ? 0 : NONE,
						      i, &model, resolver->diag)) > 0;
	     i++)
		if (find_in_model(&model, pmu, name, out))
			break;
	return found;
}

static int find_alias(struct resolver *resolver, const struct name_context *origin, struct pmu *pmu,
		      const char *name, struct pmu_event *out)
{
	const struct pmu_event *listed = pmu_find_event(pmu, name);
	struct catalog_event entry;
	int found;

	if (listed) {
		*out = *listed;
		return 1;
	}
	found = find_entry(resolver, origin, pmu, name, &entry);
	if (found > 0) {
		*out = (struct pmu_event){ .terms = entry.terms, .per_package = entry.per_package };
		out->scale = catalog_scale(entry.scale_unit, &out->unit);
	}
	return found;
}

static int add_counter(struct resolver *resolver, const struct event_spec *spec, struct pmu *pmu,
		       const struct settings *settings, const struct pmu_event *alias,
		       struct resolved_event *resolved)
{
	struct counter counter = {
		.core_type = NONE,
		.pmu_name = pmu_name(pmu),
		.encoding.type = pmu_type(pmu),
		.pmu = pmu,
		.kind = pmu_kind(pmu),
		.code_known = true,
		.as_written = settings->fields.count,
		.per_package = alias->per_package,
	};
	int error;

	counter.unsupported = terms_encode_alias(resolver, pmu, alias->terms, &settings->fields,
						 counter.encoding.config);
	if (counter.unsupported && alias->name) {
		diag_set(resolver->diag, "add the term, as in PMU/NAME,TERM=1/",
			 "cannot use '%s': %s", alias->name, counter.unsupported);
		diag_point(resolver->diag, spec->source, settings->alias_offset);
		return -EINVAL;
	}
	error = terms_encode_fields(resolver, spec, pmu, &settings->fields,
				    counter.encoding.config);
	counter.code = counter.encoding.config[0];
	resolved->event.unit = alias->unit;
	resolved->event.scale = alias->scale;
	resolved->event.snapshot = alias->snapshot;
	vector_push(resolver->arena, &resolved->counters, (struct resolved_counter){ counter });
	return error;
}

int resolve_pmu_event(struct resolver *resolver, const struct name_context *origin,
		      const struct event_spec *spec, const pmu_list *pmus, bool word_is_event,
		      struct resolved_event *resolved)
{
	struct settings settings = { 0 };

	vector_for_each(pmu, pmus) {
		struct pmu_event alias = { .terms = "", .unit = "", .scale = 1 };
		int found = 1, error = 0;

		settings = (struct settings){ word_is_event ? spec->word : NULL, spec->offset };
		if (!word_is_event)
			error = terms_sort(resolver, spec, origin->lenient, *pmu, &settings);
		if (!error && settings.alias)
			found = find_alias(resolver, origin, *pmu, settings.alias, &alias);
		if (found > 0 && word_is_event)
			error = terms_sort(resolver, spec, origin->lenient, *pmu, &settings);
		if (found > 0 && !error)
			error = add_counter(resolver, spec, *pmu, &settings, &alias, resolved);
		if (error || found < 0)
			return error ? error : found;
	}
	if (resolved->counters.count || word_is_event)
		return resolved->counters.count > 0;
	return refuse_alias(resolver, origin, spec, settings.alias, settings.alias_offset);
}

void resolve_missing_pmu(struct resolver *resolver, const char *pmu, bool absent,
			 struct resolved_event *resolved)
{
	struct counter counter = { .core_type = NONE, .pmu_name = pmu, .kind = PMU_UNCORE };

	if (machine_is_offline(resolver->platform->machine) && !is_core_pmu_name(pmu))
		counter.unsupported = arena_printf(
			resolver->arena,
			"the PMU %s is not known offline; run on the machine, or use --sysroot",
			pmu);
	else
		counter.unsupported =
			arena_printf(resolver->arena, "this machine has no PMU %s", pmu);
	vector_push(resolver->arena, &resolved->counters,
		    (struct resolved_counter){ counter, .absent = absent });
}

int resolve_catalogued_event(struct resolver *resolver, const struct name_context *origin,
			     const struct event_spec *spec, struct resolved_event *resolved)
{
	struct catalog_event entry;
	int found = find_entry(resolver, origin, NULL, spec->word, &entry);

	if (found <= 0)
		return found;
	resolved->event.scale = catalog_scale(entry.scale_unit, &resolved->event.unit);
	resolve_missing_pmu(resolver, entry.pmu, !machine_is_offline(resolver->platform->machine),
			    resolved);
	return 1;
}

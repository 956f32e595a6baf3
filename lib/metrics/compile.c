/* Folds a metric's formula for one core type. */
#include "metrics/metrics.h"

#include <string.h>

#include "base/text.h"
#include "events/event_resolve.h"
#include "events/generic.h"
#include "machine/cpu_id.h"

#define NAME_THE_CPU "give --machine a CPU id, or a core from 'pmustat list machines'"

static const char *offer_revisions(struct resolver *resolver, int core_type)
{
	const char *name = resolver_type_name(resolver, core_type);
	struct catalog_erratum erratum;
	struct catalog_model model;

	for (size_t i = 0; platform_model_at(resolver->platform, core_type, i, &model, NULL) > 0;
	     i++)
		if (catalog_erratum_at(&model, 0, &erratum) && erratum.fixed_revision)
			return arena_printf(resolver->arena, "use --machine %s-%s or %s-%s", name,
					    erratum.first_revision, name, erratum.fixed_revision);
	return arena_printf(resolver->arena, "add the revision, as in --machine %s-r0p0", name);
}

struct fold_context {
	struct resolver *resolver;
	const struct definition *definition;
	struct catalog_model visited; /* another model that a reference led to */
	bool guess;		      /* at literals that are not known */
	bool lacks_slots;
};

struct name_context definition_origin(const struct definition *definition)
{
	/* Only a user's own file serves every architecture and can hold a slip of the finger. */
	bool is_users = !definition->model.arch && !catalog_is_builtin(definition->model.catalog);

	return (struct name_context){ &definition->model, definition->core_type, .lenient = true,
				      .quiet = !is_users };
}

int definition_input(struct resolver *resolver, const struct definition *definition,
		     const char *name, const struct input **out)
{
	const struct name_context origin = definition_origin(definition);

	return input_find(resolver, &origin, name, out);
}

static int find_literal(void *context, const char *name, double *value)
{
	struct fold_context *folding = context;
	struct resolver *resolver = folding->resolver;
	int error =
		platform_literal(resolver->platform, folding->definition->core_type, name, value);

	if (error != -ENODATA)
		return error;
	if (name_equal(name, "core_wide")) {
		*value = resolver->request->core_wide;
		return 0;
	}
	if (name_equal(name, "target_cpu")) {
		*value = resolver->request->counts_cpus;
		return 0;
	}
	folding->lacks_slots |= name_equal(name, "slots");
	*value = 1;
	return folding->guess ? 0 : error;
}

static const struct input *find_input(struct fold_context *folding, const char *name)
{
	const struct input *input;

	return definition_input(folding->resolver, folding->definition, name, &input) ? NULL
										      : input;
}

static bool has_event(void *context, const char *name)
{
	struct fold_context *folding = context;
	struct resolver *resolver = folding->resolver;
	const struct input *input = find_input(folding, name);
	const struct resolved_counter *counter;

	if (!input)
		return false;
	if (index_find(resolver, BY_NAME_ANYWHERE, input->name, (struct event_set){ "" }, NONE) !=
	    NONE)
		return true;
	counter = input_counter(input, folding->definition->core_type);
	return counter ? !counter->absent : input->resolved.event.source != EVENT_COUNTED;
}

static bool has_count(void *context, const char *name)
{
	struct fold_context *folding = context;
	const struct input *input = find_input(folding, name);

	return input && input_has_count(folding->resolver, input, folding->definition->core_type);
}

/* Gives true where the model decides what the name is, with the formula or NULL for an event. */
static bool look_in_model(struct fold_context *folding, const struct catalog_model *model,
			  const char *name, const char **formula)
{
	const struct definition *definition = folding->definition;
	struct catalog_metric metric;
	struct catalog_event event;
	struct generic generic;
	bool is_event = catalog_find_event(model, name, 0, &event) || generic_find(name, &generic);

	if (!model_find_metric(folding->resolver, model, definition->core_type, name, &metric))
		return is_event;
	if (!is_event ||
	    (text_equal(metric.name, name) && !name_equal(name, definition->entry.name))) {
		*formula = metric.formula;
		folding->visited = *model;
	}
	return true;
}

static const char *find_reference(void *context, const char *name)
{
	struct fold_context *folding = context;
	struct platform *platform = folding->resolver->platform;
	const struct definition *definition = folding->definition;
	struct catalog_model model, visited = folding->visited;
	const struct input *input;
	const char *formula = NULL;

	if (strchr(name, '@') || look_in_model(folding, &definition->model, name, &formula)) {
		folding->visited = visited;
		return formula;
	}
	/* A vendor's model stands alone: what it does not define, the kernel does. */
	if (definition->model.cpu_ids && definition->model.catalog != platform->builtin)
		return NULL;
	if (visited.catalog && look_in_model(folding, &visited, name, &formula))
		return formula;
	for (size_t i = 0; platform_first_model_at(platform, definition->core_type, i, &model); i++)
		if (look_in_model(folding, &model, name, &formula))
			return formula;
	input = platform->types_loaded ? find_input(folding, name) : NULL;
	for (size_t i = 0; input && input->unknown &&
			   platform_model_at(platform, definition->core_type, i, &model, NULL) > 0;
	     i++)
		if (look_in_model(folding, &model, name, &formula))
			break;
	return formula;
}

int compile_definition(struct resolver *resolver, struct arena *arena,
		       const struct definition *definition, const char *cpu_id,
		       const struct formula **out, const char **lacking)
{
	const struct catalog_metric *entry = &definition->entry;
	struct fold_context folding = { resolver, definition };
	struct formula_env env = {
		.context = &folding,
		.name = entry->name,
		.cpu_id = cpu_id,
		.literal = find_literal,
		.has_event = has_event,
		.has_count = has_count,
		.without_optional_terms = resolver->request && resolver->request->short_formulas,
		.metric = find_reference,
		.is_one_name = generic_exists,
	};
	struct formula *formula = NULL;
	struct pmustat_diag diag;
	int error = formula_compile(arena, entry->formula, &env, &formula, &diag);

	if (error == -ENODATA) {
		if (folding.lacks_slots &&
		    platform_facts(resolver->platform, definition->core_type)->parts.count > 1)
			diag_remedy(&diag, NAME_THE_CPU);
		*lacking = resolver_reason(resolver, &diag);
		folding.guess = true;
		error = formula_compile(arena, entry->formula, &env, &formula, &diag);
	}
	*out = formula;
	if (!error || error == -ENODATA)
		return 0;
	diag_prefix(&diag, "%s: metric %s", entry->file ? entry->file : definition->model.name,
		    entry->name);
	if (resolver->diag)
		*resolver->diag = diag;
	return error;
}

/* Gives 1 where some part or revision that the core may be folds the formula otherwise. */
static int depends_on_id(struct resolver *resolver, const struct definition *definition,
			 const struct formula *formula)
{
	vector_for_each(part, &platform_facts(resolver->platform, definition->core_type)->parts) {
		CLEANUP(arena_cleanup) struct arena *arena = arena_new();
		uint32_t midr;

		for (unsigned revision = 0; midr_parse(*part, &midr) && revision <= 0xff;
		     revision++) {
			const char *id =
				arena_printf(arena, "0x%08x", midr_at_revision(midr, revision));
			const struct formula *other;
			const char *lacking;
			int error = compile_definition(resolver, arena, definition, id, &other,
						       &lacking);

			if (error || !other || !formula_equal(formula, other))
				return error ? error : 1;
		}
	}
	return 0;
}

static void note_short_form(struct resolver *resolver, const struct definition *definition,
			    struct metric_variant *variant)
{
	struct fold_context folding = { resolver, definition };
	const char *name = variant->formula->left_out;

	resolver_note(
		resolver, &variant->notes,
		arena_printf(resolver->arena,
			     "this is a short form of the vendor's formula, without %s, which %s",
			     name,
			     has_count(&folding, name) ? "did not fit the counters"
			     : resolver->imported      ? "was not counted"
						       : "this machine cannot count"));
}

int compile_variant(struct resolver *resolver, const struct definition *definition,
		    struct metric_variant *out)
{
	const struct core_facts *facts = platform_facts(resolver->platform, definition->core_type);
	int result;

	*out = (struct metric_variant){ .core_type = definition->core_type,
					.constraint = definition->entry.constraint };
	result = compile_definition(resolver, resolver->arena, definition, facts->formula_id,
				    &out->formula, &out->unavailable);
	if (!result && out->formula && out->formula->tests_cpu_id)
		result = depends_on_id(resolver, definition, out->formula);
	if (!result && out->formula && out->formula->has_parameter)
		resolver_note(resolver, &out->notes, "it covers only the chip or core numbered 0");
	resolver_note(resolver, &out->notes, definition->entry.caveat);
	if (!result && out->formula && out->formula->left_out)
		note_short_form(resolver, definition, out);
	/* One malformed metric must not take the rest of its group with it. */
	if (result < 0 && !definition->is_named && resolver->diag) {
		out->unavailable = resolver_reason(resolver, resolver->diag);
		return 0;
	}
	out->needs_revision = result > 0 || (!result && !out->formula);
	if (result > 0)
		out->unavailable = arena_printf(
			resolver->arena, "its formula depends on which %s of %s this is; %s",
			facts->parts.count > 1 ? "core and revision" : "revision",
			resolver_type_name(resolver, definition->core_type),
			facts->parts.count > 1 ? NAME_THE_CPU
					       : offer_revisions(resolver, definition->core_type));
	if (definition->other_scale)
		out->unavailable = arena_printf(
			resolver->arena,
			"the catalogue of %s gives it another ScaleUnit than the other core type's",
			resolver_type_name(resolver, definition->core_type));
	return result < 0 ? result : 0;
}

const struct formula *compile_threshold(struct resolver *resolver,
					const struct definition *definition)
{
	const char *cpu_id = platform_facts(resolver->platform, definition->core_type)->formula_id;
	struct fold_context folding = { resolver, definition };
	struct formula_env env = { .context = &folding,
				   .cpu_id = cpu_id,
				   .literal = find_literal,
				   .has_event = has_event };
	struct formula *formula;

	if (!definition->entry.threshold ||
	    formula_compile(resolver->arena, definition->entry.threshold, &env, &formula, NULL))
		return NULL;
	return formula;
}

#include "events/inputs.h"

#include <string.h>

#include "base/text.h"
#include "events/event_resolve.h"
#include "events/terms.h"

/* As -e would have it: formulas write '@' for '/', and perf prints "EVENT:u [PMU]" for PMU/EVENT/u.
 */
static const char *respell(struct resolver *resolver, const char *text)
{
	char *copy = arena_strdup(resolver->arena, text), *end = copy, *bracket, *colon;

	for (const char *at = copy; *at; at++)
		if (*at != '\\')
			*end++ = *at == '@' ? '/' : *at;
	*end = '\0';
	copy = text_trim(copy);
	bracket = strstr(copy, " [");
	if (!bracket || !text_ends_with(bracket, "]"))
		return name_equal(copy, "TSC") ? "msr/tsc/" : copy;
	bracket[strlen(bracket) - 1] = '\0';
	*bracket = '\0';
	if (strchr(copy, '/'))
		return arena_printf(resolver->arena, "%s%s", bracket + 2, strchr(copy, '/'));
	colon = strchr(copy, ':');
	if (colon)
		*colon = '\0';
	return arena_printf(resolver->arena, "%s/%s/%s", bracket + 2, copy, colon ? colon + 1 : "");
}

static bool is_fault_of_name(int error)
{
	return error == -ENOENT || error == -EINVAL || error == -E2BIG || error == -EACCES;
}

bool is_box_name(const char *pmu)
{
	const char *number = pmu ? strrchr(pmu, '_') : NULL;

	return number && number[1] && !number[1 + strspn(number + 1, "0123456789")];
}

static void take_spelling(struct resolver *resolver, const struct event_spec *spec,
			  struct input *out)
{
	out->name = event_plain_key(resolver, spec);
	out->has_modifiers = spec->modifiers.flags & MODIFIER_NARROWING;
	if (spec->kind == SPEC_TERMS && out->resolved.on_core && !is_core_pmu_name(spec->word) &&
	    machine_find_pmu(resolver->platform->machine, spec->word))
		out->name = terms_key(resolver, &spec->terms);
	if (spec->modifiers.flags & MODIFIER_RETIRE_LATENCY)
		out->name = arena_printf(resolver->arena, "%s:r", out->name);
	else if (spec->kind == SPEC_TERMS && !out->resolved.on_core && spec->terms.count &&
		 !spec->terms.items[0].value) /* a code means nothing without its PMU */
		out->bare_name = terms_key(resolver, &spec->terms);
	out->names_box =
		spec->kind == SPEC_TERMS && !out->resolved.on_core && is_box_name(spec->word);
}

int input_read(struct resolver *resolver, const struct name_context *origin, const char *text,
	       struct input *out)
{
	struct pmustat_diag *shown = resolver->diag, diag;
	const char *spelling = respell(resolver, text);
	struct event_specs specs = { 0 };
	const struct event_spec *spec = NULL;
	int error = syntax_parse_events(resolver->arena, spelling, &specs, &diag);

	*out = (struct input){ .resolved.named_type = NONE,
			       .name = resolver_lower(resolver, spelling) };
	if (!error && (specs.list.count != 1 || specs.group_count))
		error = diag_fail(&diag, -EINVAL, NULL, "'%.100s' is not one event", spelling);
	if (!error) {
		spec = &specs.list.items[0];
		resolver->diag = &diag;
		error = event_resolve(resolver, origin, spec, &out->resolved);
		resolver->diag = shown;
		take_spelling(resolver, spec, out);
	}
	if (!error)
		return 0;
	if (!is_fault_of_name(error)) {
		if (shown)
			*shown = diag;
		return error;
	}
	out->unknown = resolver_reason(resolver, &diag);
	out->resolved.counters.count = 0;
	out->resolved.event = (struct event){
		.name = spelling,
		.key = out->name,
		.modifiers = spec ? modifiers_text(resolver->arena, spec->modifiers) : "",
		.unit = "",
		.scale = 1,
		.user_group = NONE,
	};
	return 0;
}

/* What a name meant to one model and core type. */
struct known_input {
	struct input input;
	struct catalog_model model;
	int core_type;
	int earlier; /* the same name from another origin, or NONE */
};

int input_find(struct resolver *resolver, const struct name_context *origin, const char *text,
	       const struct input **out)
{
	const struct catalog_model model =
		origin->model ? *origin->model : (struct catalog_model){ 0 };
	const int latest = names_find(&resolver->input_names, text);
	struct known_input *known;
	int error;

	for (int i = latest; i != NONE; i = known->earlier) {
		known = resolver->inputs.items[i];
		*out = &known->input;
		if (catalog_same_model(&known->model, &model) &&
		    known->core_type == origin->core_type)
			return 0;
	}
	known = arena_array(resolver->arena, struct known_input, 1);
	*known = (struct known_input){ .model = model,
				       .core_type = origin->core_type,
				       .earlier = latest };
	error = input_read(resolver, origin, text, &known->input);
	if (error)
		return error;
	resolver->input_names.exact_case = true;
	names_put(resolver->arena, &resolver->input_names, arena_strdup(resolver->arena, text),
		  (int)resolver->inputs.count);
	vector_push(resolver->arena, &resolver->inputs, known);
	*out = &known->input;
	return 0;
}

const struct resolved_counter *input_counter(const struct input *input, int core_type)
{
	vector_for_each(each, &input->resolved.counters)
		if (each->counter.core_type == core_type || each->counter.core_type == NONE)
			return each;
	return NULL;
}

const char *input_key(const struct input *input, int core_type)
{
	const struct resolved_counter *counter = input_counter(input, core_type);

	return counter && !counter->counter.unsupported ? counter->key : input->resolved.event.key;
}

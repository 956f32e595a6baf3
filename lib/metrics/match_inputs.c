/* Ties the inputs of formulas to a selection's events. */
#include "metrics/metrics.h"

#include <string.h>

#include "base/text.h"
#include "events/core_names.h"
#include "events/event_resolve.h"

typedef VECTOR(struct event_set) set_list;

/* One formula against one set of events. */
struct input_match {
	struct resolver *resolver;
	const struct definition *definition;
	struct event_set set;
	string_list missing;
	bool uses_set;	   /* some input took the set's modifiers */
	bool uses_untyped; /* some core event is not split by core type */
};

static const char *other_clock(const char *key)
{
	return text_equal(key, "task-clock")  ? "cpu-clock"
	       : text_equal(key, "cpu-clock") ? "task-clock"
					      : NULL;
}

/* `cpu_atom@X@` is that type's count, whichever type's formula names it. */
static int type_of_input(const struct input *input, int core_type)
{
	return input->resolved.named_type != NONE ? input->resolved.named_type : core_type;
}

/* The time events are there for any formula that asks. */
static int need_time_event(struct resolver *resolver, const struct input *input)
{
	int event = index_find(resolver, BY_KEY, input->resolved.event.key,
			       (struct event_set){ "" }, NONE);
	struct resolved_event resolved = input->resolved;

	resolved.event.hidden = true;
	return event != NONE ? event : event_add(resolver, &resolved, NULL, true);
}

static int find_by_name(struct resolver *resolver, const struct input *input, struct event_set set,
			int core_type)
{
	int event = index_find(resolver, BY_NAME, input->name, set, core_type);

	if (event == NONE && input->bare_name && !input->names_box)
		event = index_find(resolver, BY_NAME, input->bare_name, set, core_type);
	if (event == NONE && !input->bare_name && !input->resolved.on_core)
		event = index_find(resolver, BY_BARE_NAME, input->name, set, core_type);
	return event;
}

static int find_event(struct resolver *resolver, const struct input *input, struct event_set set,
		      int core_type)
{
	const char *keys[] = { input_key(input, core_type), input->resolved.event.key,
			       other_clock(input->resolved.event.key), NULL };
	int event = resolver->imported ? find_by_name(resolver, input, set, core_type) : NONE;

	for (size_t i = 0; event == NONE && i < ARRAY_SIZE(keys); i++) {
		if (i + 1 == ARRAY_SIZE(keys) && input->resolved.generic_name)
			keys[i] = core_key_behind_generic(resolver, core_type,
							  input->resolved.generic_name);
		if (keys[i])
			event = index_find(resolver, BY_KEY, keys[i], set, core_type);
	}
	return event;
}

static bool is_untyped(const struct resolver *resolver, int event)
{
	const struct selection *selection = resolver->selection;
	const struct event *owner = &selection->events.items[event];

	return resolver->imported && owner->counter_count &&
	       selection->counters.items[owner->first_counter].core_type == NONE;
}

/* Time events are left as NONE, for bind_time_events. */
static int bind_formula(struct input_match *binding, const struct formula *formula, int **out)
{
	struct resolver *resolver = binding->resolver;
	int *events = arena_array(resolver->arena, int, formula->inputs.count);

	for (size_t i = 0; i < formula->inputs.count; i++) {
		struct event_set set = binding->set;
		const struct input *input;
		int error = definition_input(resolver, binding->definition,
					     formula->inputs.items[i], &input);
		bool has_own;

		if (error)
			return error;
		events[i] = NONE;
		if (input->resolved.event.source != EVENT_COUNTED)
			continue;
		/* An input with modifiers of its own is meant to be set against whole counts. */
		has_own = input->has_modifiers;
		if (has_own)
			set.modifiers = input->resolved.event.modifiers;
		binding->uses_set = true;
		if (!has_own || !*binding->set.modifiers)
			events[i] =
				find_event(resolver, input, set,
					   type_of_input(input, binding->definition->core_type));
		if (events[i] == NONE)
			vector_push(resolver->arena, &binding->missing, input->resolved.event.name);
		else
			binding->uses_untyped |=
				input->resolved.on_core && is_untyped(resolver, events[i]);
	}
	*out = events;
	return 0;
}

static int bind_time_events(struct resolver *resolver, const struct definition *definition,
			    const struct formula *formula, int *events)
{
	for (size_t i = 0; formula && i < formula->inputs.count; i++) {
		const struct input *input;
		int error;

		if (events[i] != NONE)
			continue;
		error = definition_input(resolver, definition, formula->inputs.items[i], &input);
		events[i] = error ? error : need_time_event(resolver, input);
		if (events[i] < 0)
			return events[i];
	}
	return 0;
}

static void take_counter_notes(struct resolver *resolver, struct metric_variant *variant)
{
	for (size_t i = 0; !resolver->imported && i < variant->formula->inputs.count; i++) {
		const struct event *event = &resolver->selection->events.items[variant->inputs[i]];

		for (int j = 0; j < event->counter_count; j++) {
			const struct resolved_counter *each =
				&resolver->counters.items[event->first_counter + j];

			if (each->counter.core_type == variant->core_type)
				resolver_note(resolver, &variant->notes, each->note);
		}
	}
}

static void judge_imported_input(struct resolver *resolver, const struct input *input,
				 const struct event *event, struct metric_variant *variant)
{
	const struct counter *counters = resolver->selection->counters.items;
	const char *pmu =
		event->counter_count == 1 ? counters[event->first_counter].pmu_name : NULL;
	const struct resolved_counter *own = input_counter(input, variant->core_type);

	/* A formula's name stands for all the boxes of a kind. */
	if (is_box_name(pmu) && !input->resolved.on_core && !input->names_box)
		resolver_note(resolver, &variant->notes,
			      arena_printf(resolver->arena,
					   "it covers only %s, and no other PMU of that kind",
					   pmu));
	if (own && own->absent && input->resolved.generic_name)
		variant->doubt = own->counter.unsupported;
}

static int judge_imported_inputs(struct resolver *resolver, const struct definition *definition,
				 struct metric_variant *variant)
{
	for (size_t i = 0; resolver->imported && i < variant->formula->inputs.count; i++) {
		const struct input *input;
		int error = definition_input(resolver, definition,
					     variant->formula->inputs.items[i], &input);

		if (error)
			return error;
		judge_imported_input(resolver, input,
				     &resolver->selection->events.items[variant->inputs[i]],
				     variant);
	}
	return 0;
}

/* Completes a variant whose counted inputs are bound. */
static int complete(struct resolver *resolver, const struct definition *definition,
		    struct event_set set, struct metric_variant *variant)
{
	struct input_match other = { resolver, definition, set };
	int error = bind_time_events(resolver, definition, variant->formula, variant->inputs);

	if (!error)
		error = judge_imported_inputs(resolver, definition, variant);
	if (!error)
		error = errata_judge_variant(resolver, definition, variant);
	if (!error && variant->other_formula)
		error = bind_formula(&other, variant->other_formula, &variant->other_inputs);
	if (error)
		return error;
	if (other.missing.count) {
		variant->other_formula = NULL;
		variant->other_inputs = NULL;
		variant->other_revision = NULL;
	}
	take_counter_notes(resolver, variant);
	return bind_time_events(resolver, definition, variant->other_formula,
				variant->other_inputs);
}

static void make_unavailable(struct metric_variant *variant, const char *reason)
{
	*variant = (struct metric_variant){ .core_type = variant->core_type,
					    .unavailable = reason,
					    .needs_core_pmu = variant->needs_core_pmu,
					    .needs_revision = variant->needs_revision,
					    .missing = variant->missing };
}

/* Why the first input that cannot count here cannot, or NULL. A user's typing slip is an error. */
static int check_inputs(struct resolver *resolver, const struct definition *definition,
			struct metric_variant *variant)
{
	const struct catalog_metric *entry = &definition->entry;

	vector_for_each(name, &variant->formula->inputs) {
		const struct resolved_counter *counter;
		const struct input *input;
		int type, error = definition_input(resolver, definition, *name, &input);

		if (error)
			return error;
		if (input->unknown && !definition_origin(definition).quiet)
			return diag_fail(resolver->diag, -ENOENT, "correct its MetricExpr",
					 "%s: metric %s: %s",
					 entry->file ? entry->file : definition->model.name,
					 entry->name, input->unknown);
		type = type_of_input(input, definition->core_type);
		if (variant->unavailable || event_is_supported(&input->resolved, type))
			continue;
		counter = input_counter(input, type);
		variant->needs_core_pmu =
			counter && counter->counter.kind == PMU_CORE && !counter->counter.pmu;
		variant->unavailable = arena_printf(resolver->arena, "%s cannot be counted: %s",
						    input->resolved.event.name,
						    counter	     ? counter->counter.unsupported
						    : input->unknown ? input->unknown
								     : "it is another core type's");
	}
	return 0;
}

int metric_need_event(struct resolver *resolver, const struct input *input, int core_type,
		      const char *cgroup)
{
	struct event_set set = { input->resolved.event.modifiers, cgroup };
	const char *key = input_key(input, core_type);
	int event = index_find(resolver, BY_SHARED_KEY, key, set, core_type);

	if (event == NONE && other_clock(key))
		event = index_find(resolver, BY_SHARED_KEY, other_clock(key), set, core_type);
	/* Totals of these two are expected to cover the whole run. */
	if (event == NONE)
		event = event_add(resolver, &input->resolved, cgroup,
				  name_in_list(key, "cycles;instructions", ';'));
	if (event >= 0)
		event_need(resolver, event, core_type);
	return event;
}

static int add_events(struct resolver *resolver, const struct definition *definition,
		      const char *cgroup, struct metric_variant *variant)
{
	struct event_set set = { "", cgroup };

	variant->inputs = arena_array(resolver->arena, int, variant->formula->inputs.count);
	for (size_t i = 0; i < variant->formula->inputs.count; i++) {
		const struct input *input;
		int event = definition_input(resolver, definition,
					     variant->formula->inputs.items[i], &input);

		if (event < 0)
			return event;
		variant->inputs[i] = NONE;
		if (input->resolved.event.source != EVENT_COUNTED)
			continue;
		event = metric_need_event(resolver, input,
					  type_of_input(input, definition->core_type), cgroup);
		if (event < 0)
			return event;
		variant->inputs[i] = event;
		if (!input->has_modifiers)
			set.modifiers = input->resolved.event.modifiers;
	}
	return complete(resolver, definition, set, variant);
}

int metric_add_with_events(struct resolver *resolver, const struct found_metrics *found_metrics,
			   const struct found_metric *found_metric, const char *cgroup)
{
	struct metric_variant *variants =
		arena_array(resolver->arena, struct metric_variant, found_metrics->width);
	size_t count = 0;

	for (size_t column = 0; column < found_metrics->width; column++) {
		const struct definition *definition = &found_metric->definitions[column];
		struct metric_variant *variant = &variants[count];
		int error;

		if (!definition->present)
			continue;
		error = compile_variant(resolver, definition, variant);
		if (!error && !variant->unavailable)
			error = check_inputs(resolver, definition, variant);
		if (!error && !variant->unavailable)
			error = add_events(resolver, definition, cgroup, variant);
		if (error)
			return error;
		if (variant->unavailable)
			make_unavailable(variant, variant->unavailable);
		count++;
	}
	metric_add(resolver, found_metrics, found_metric, variants, count, NULL);
	return 0;
}

static const char *describe_missing(struct resolver *resolver, const struct input_match *binding)
{
	CLEANUP(buffer_release) struct buffer names = { 0 };

	vector_for_each(name, &binding->missing)
		buffer_printf(&names, "%s%s%s%s", names.length ? ", " : "", *name,
			      *binding->set.modifiers && !strpbrk(*name, ":/") ? ":" : "",
			      strchr(*name, ':') ? "" : binding->set.modifiers);
	return arena_printf(resolver->arena, "the counts lack %s", buffer_text(&names));
}

/* A metric's variants over one set of events. */
struct candidate {
	struct event_set set;
	struct metric_variant *variants; /* one for each column */
	size_t bound, missing;
	bool uses_set, uses_untyped;
};

static int try_set(struct resolver *resolver, const struct found_metrics *found_metrics,
		   const struct found_metric *found_metric, const struct metric_variant *compiled,
		   struct candidate *candidate)
{
	candidate->variants =
		arena_array(resolver->arena, struct metric_variant, found_metrics->width);
	for (size_t column = 0; column < found_metrics->width; column++) {
		struct input_match binding = { resolver, &found_metric->definitions[column],
					       candidate->set };
		struct metric_variant *variant = &candidate->variants[column];
		int error;

		*variant = compiled[column];
		if (!variant->formula)
			continue;
		error = bind_formula(&binding, variant->formula, &variant->inputs);
		if (error)
			return error;
		candidate->uses_set |= binding.uses_set;
		candidate->uses_untyped |= binding.uses_untyped;
		candidate->missing += binding.missing.count;
		candidate->bound += !binding.missing.count;
		if (binding.missing.count)
			make_unavailable(variant, !found_metric->requested ? NULL
						  : variant->unavailable
							  ? variant->unavailable
							  : describe_missing(resolver, &binding));
		variant->missing = binding.missing;
	}
	return 0;
}

static int select_candidate(struct resolver *resolver, const struct found_metrics *found_metrics,
			    const struct found_metric *found_metric, struct candidate *candidate,
			    const char *suffix)
{
	struct metric_variant *variants = candidate->variants;
	size_t count = 0;

	for (size_t column = 0; column < found_metrics->width; column++) {
		struct metric_variant variant = variants[column];
		int error = 0;

		if (variant.unavailable)
			make_unavailable(&variant, variant.unavailable);
		else if (variant.formula)
			error = complete(resolver, &found_metric->definitions[column],
					 candidate->set, &variant);
		if (error)
			return error;
		if (variant.unavailable || variant.formula)
			variants[count++] = variant;
	}
	if (candidate->uses_untyped && found_metrics->width > 1 &&
	    !variants_agree(found_metrics, variants, count)) {
		for (size_t i = 0; i < count; i++)
			make_unavailable(
				&variants[i],
				"it needs each core type's own counts, and these are totals");
		if (!found_metric->requested)
			return 0;
	}
	if (count)
		metric_add(resolver, found_metrics, found_metric, variants, count, suffix);
	return 0;
}

/* A malformed metric that nobody asked for is left out. */
static int compile_columns(struct resolver *resolver, const struct found_metrics *found_metrics,
			   const struct found_metric *found_metric, struct metric_variant *compiled)
{
	for (size_t column = 0; column < found_metrics->width; column++) {
		const struct definition *definition = &found_metric->definitions[column];
		int error = definition->present
				    ? compile_variant(resolver, definition, &compiled[column])
				    : 0;

		if (error && found_metric->requested)
			return error;
		if (error || (!compiled[column].formula && !found_metric->requested))
			compiled[column] = (struct metric_variant){ 0 };
	}
	return 0;
}

static int bind_choice(struct resolver *resolver, const struct found_metrics *found_metrics,
		       const struct found_metric *found_metric, const set_list *sets)
{
	struct metric_variant *compiled =
		arena_array(resolver->arena, struct metric_variant, found_metrics->width);
	int error = compile_columns(resolver, found_metrics, found_metric, compiled);
	VECTOR(struct candidate) bound = { 0 };
	struct candidate nearest = { 0 };
	bool several = false;

	for (size_t i = 0; !error && i < sets->count && (!i || nearest.uses_set); i++) {
		struct candidate candidate = { .set = sets->items[i] };

		error = try_set(resolver, found_metrics, found_metric, compiled, &candidate);
		if (!i || candidate.missing < nearest.missing)
			nearest = candidate;
		if (candidate.bound && candidate.uses_set)
			vector_push(resolver->arena, &bound, candidate);
	}
	if (!error && !bound.count && found_metric->requested && nearest.variants)
		return select_candidate(resolver, found_metrics, found_metric, &nearest, NULL);
	vector_for_each(candidate, &bound)
		several |= !text_equal(candidate->set.modifiers, bound.items[0].set.modifiers);
	for (size_t i = 0; !error && i < bound.count; i++)
		error = select_candidate(resolver, found_metrics, found_metric, &bound.items[i],
					 several ? bound.items[i].set.modifiers : NULL);
	return error;
}

static set_list find_sets(struct resolver *resolver)
{
	struct names seen = { .exact_case = true };
	set_list sets = { 0 };

	vector_for_each(event, &resolver->selection->events) {
		struct event_set set = { event->modifiers ? event->modifiers : "", event->cgroup };
		const char *label = set.cgroup ? arena_printf(resolver->arena, "%s/%s",
							      set.modifiers, set.cgroup)
					       : set.modifiers;

		if (event->source != EVENT_COUNTED || names_find(&seen, label) != NONE)
			continue;
		names_put(resolver->arena, &seen, label, 0);
		vector_push(resolver->arena, &sets, set);
	}
	if (!sets.count || (resolver->imported && names_find(&seen, "") == NONE))
		vector_push(resolver->arena, &sets, (struct event_set){ "" });
	return sets;
}

bool input_has_count(struct resolver *resolver, const struct input *input, int core_type)
{
	const int type = type_of_input(input, core_type);
	set_list sets;

	if (input->resolved.event.source != EVENT_COUNTED)
		return true;
	if (!resolver->imported && !resolver->adds_no_events)
		return event_is_supported(&input->resolved, type);
	sets = find_sets(resolver);
	vector_for_each(set, &sets)
		if (find_event(resolver, input, *set, type) != NONE)
			return true;
	return false;
}

int metric_inputs_exist(struct resolver *resolver, const struct definition *definition)
{
	set_list sets = find_sets(resolver);
	struct metric_variant variant;
	int error = compile_variant(resolver, definition, &variant);

	if (error || variant.unavailable)
		return 0;
	vector_for_each(set, &sets) {
		struct input_match binding = { resolver, definition, *set };

		error = bind_formula(&binding, variant.formula, &variant.inputs);
		if (error || !binding.missing.count)
			return error ? error : 1;
	}
	return 0;
}

int metrics_match_inputs(struct resolver *resolver, const struct found_metrics *found_metrics,
			 size_t first)
{
	set_list sets = find_sets(resolver);
	int error = 0;

	for (size_t i = first; !error && i < found_metrics->list.count; i++)
		error = bind_choice(resolver, found_metrics, &found_metrics->list.items[i], &sets);
	return error;
}

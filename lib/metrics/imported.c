/* Resolves events and metrics for counts that were taken elsewhere. */
#include "metrics/resolve.h"

#include "base/text.h"
#include "events/generic.h"
#include "metrics/metrics.h"

static const struct name_context imported_origin = { .lenient = true, .quiet = true };

/* Any fraction makes reports keep the decimals, and this one is exact. */
static const double UNKNOWN_SCALE = 0.5;

static double scale_of_unit(const struct event *known, const char *unit)
{
	if (generic_is_clock(known->key) || known->source != EVENT_COUNTED)
		return name_in_list(unit, "msec;ms", ';') ? 1e-6 : 1;
	if (!*unit)
		return 1;
	if (name_equal(unit, known->unit) && known->scale > 0)
		return known->scale;
	/* The kernel's own, for energy and for the 64-byte lines of a memory controller. */
	return name_equal(unit, "Joules") ? 0x1p-32
	       : name_equal(unit, "MiB")  ? 0x1p-14
					  : UNKNOWN_SCALE;
}

int resolve_imported_event(struct arena *arena, struct platform *platform, struct event *event,
			   int *core_type, struct pmustat_diag *diag)
{
	CLEANUP(resolver_release)
	struct resolver resolver = { arena, platform, .diag = diag, .imported = true };
	struct input input;
	int error = input_read(&resolver, &imported_origin, event->name, &input);

	if (error)
		return error;
	event->key = input.resolved.event.key;
	event->modifiers = input.resolved.event.modifiers;
	event->source = input.resolved.event.source;
	event->scale = scale_of_unit(&input.resolved.event, event->unit ? event->unit : "");
	vector_for_each(each, &input.resolved.counters) {
		errata_note_event(&resolver, each->counter.core_type, each->key, event);
		if (each->misnamed || (each->absent && input.resolved.generic_name))
			resolver_note(&resolver, &event->notes,
				      arena_printf(resolver.arena,
						   "%s; what perf counted there is not this event",
						   each->counter.unsupported));
	}
	*core_type = input.resolved.named_type;
	return 0;
}

/* One box's count must not pass for the event of which the input has other boxes too. */
static void index_bare_names(struct resolver *resolver, const struct input *inputs)
{
	const struct selection *selection = resolver->selection;
	struct names owners = { 0 };
	int count = (int)selection->events.count;

	for (int i = 0; i < count; i++) {
		int owner = inputs[i].bare_name ? names_find(&owners, inputs[i].bare_name) : count;

		if (owner == NONE ||
		    (owner < count && !text_equal(inputs[owner].name, inputs[i].name)))
			names_put(resolver->arena, &owners, inputs[i].bare_name,
				  owner == NONE ? i : count);
	}
	for (int i = 0; i < count; i++) {
		const struct event *event = &selection->events.items[i];

		if (inputs[i].bare_name && names_find(&owners, inputs[i].bare_name) != count)
			index_put(resolver, BY_BARE_NAME, inputs[i].bare_name,
				  (struct event_set){ event->modifiers ? event->modifiers : "",
						      event->cgroup },
				  NONE, i);
	}
}

/* Vendors' kernels let perf open a name on cores where its code counts something else. */
static const char *why_misnamed(const struct input *input, int core_type)
{
	const char *reason = NULL;

	vector_for_each(each, &input->resolved.counters) {
		if (core_type != NONE && each->counter.core_type != core_type)
			continue;
		if (!each->misnamed)
			return NULL;
		reason = each->counter.unsupported;
	}
	return reason;
}

static void index_event(struct resolver *resolver, int index, const struct input *input)
{
	const struct selection *selection = resolver->selection;
	const struct event *event = &selection->events.items[index];
	struct event_set set = { event->modifiers ? event->modifiers : "", event->cgroup },
			 anywhere = { "" };
	const char *key = event->key ? event->key : input->resolved.event.key;

	index_put(resolver, BY_NAME_ANYWHERE, input->name, anywhere, NONE, index);
	if (event->source != EVENT_COUNTED)
		index_put(resolver, BY_KEY, key, anywhere, NONE, index);
	for (int i = 0; i < event->counter_count; i++) {
		struct counter *counter = &selection->counters.items[event->first_counter + i];
		/* A recording's one core type may be several here, and the other way round. */
		int core_type = resolver->platform->types.count > 1 ? counter->core_type : NONE;

		if (!counter->unsupported)
			counter->unsupported = why_misnamed(input, core_type);
		if (counter->unsupported)
			continue;
		index_put(resolver, BY_NAME, input->name, set, core_type, index);
		index_put(resolver, BY_KEY, key, set, core_type, index);
	}
}

static int index_events(struct resolver *resolver)
{
	const struct selection *selection = resolver->selection;
	struct input *inputs = arena_array(resolver->arena, struct input, selection->events.count);

	for (size_t i = 0; i < selection->events.count; i++) {
		int error = input_read(resolver, &imported_origin, selection->events.items[i].name,
				       &inputs[i]);

		if (error)
			return error;
		index_event(resolver, (int)i, &inputs[i]);
	}
	index_bare_names(resolver, inputs);
	return 0;
}

static int select_possible(struct resolver *resolver, struct found_metrics *found_metrics)
{
	size_t basic;
	int error;

	metrics_find_basic(resolver, found_metrics);
	basic = found_metrics->list.count;
	error = metrics_match_inputs(resolver, found_metrics, 0);
	if (error)
		return error;
	metrics_follow_events(resolver, 0);
	error = metrics_find_all(resolver, found_metrics);
	return error ? error : metrics_match_inputs(resolver, found_metrics, basic);
}

int resolve_imported_metrics(struct arena *arena, struct platform *platform,
			     const struct request *request, struct selection *selection,
			     struct pmustat_diag *diag)
{
	CLEANUP(resolver_release)
	struct resolver resolver = { arena, platform, request, selection, diag, .imported = true };
	const core_type_list *types;
	struct found_metrics found_metrics;
	int error = platform_core_types(platform, &types, diag);

	if (!error)
		error = index_events(&resolver);
	if (error)
		return error;
	selection->metrics.count = selection->metrics.capacity = 0;
	selection->identities.count = selection->identities.capacity = 0;
	selection->catalogs = platform->options.catalogs;
	found_metrics_init(&resolver, &found_metrics);
	if (request->metrics.count || request->topdown_level) {
		error = metrics_find_requested(&resolver, &found_metrics);
		if (!error)
			error = metrics_match_inputs(&resolver, &found_metrics, 0);
	} else {
		error = select_possible(&resolver, &found_metrics);
	}
	if (!error)
		select_identities(&resolver, &found_metrics);
	return error;
}

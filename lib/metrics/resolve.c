/* Resolves a request for counting. */
#include "metrics/resolve.h"

#include <string.h>

#include "base/text.h"
#include "events/event_resolve.h"
#include "metrics/metrics.h"

#include <limits.h>

#define DEFAULT_COUNTS                                                              \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches," \
	"branch-misses"

/* What each -d adds. */
static const char *const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,"
	 "iTLB-loads,iTLB-load-misses"),
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

/* Which of -G's cgroups comes next. */
struct cgroup_cursor {
	size_t nth;
	bool out_of_reach;
};

static const char *cgroup_at(const struct request *request, size_t nth)
{
	const string_list *cgroups = &request->cgroups;
	const char *cgroup = cgroups->count == 1    ? cgroups->items[0]
			     : nth < cgroups->count ? cgroups->items[nth]
						    : "";

	return cgroup && *cgroup ? cgroup : NULL;
}

static const char *name_on_pmu(struct resolver *resolver, const struct event_spec *spec,
			       const struct resolved_event *resolved, const char *pmu)
{
	const char *tail = spec->text + strlen(spec->word);

	if (resolved->event.name != spec->text ||
	    (spec->kind == SPEC_TERMS && !resolved->word_is_pmu))
		return arena_printf(resolver->arena, "%s [%s]", resolved->event.name, pmu);
	if (spec->kind == SPEC_TERMS)
		return arena_printf(resolver->arena, "%s%s", pmu, tail);
	return arena_printf(resolver->arena, "%s/%s/%s", pmu, spec->word, tail + (*tail == ':'));
}

static bool spans_pmus(const struct resolved_event *resolved)
{
	vector_for_each(each, &resolved->counters)
		if (!text_equal(each->counter.pmu_name,
				resolved->counters.items[0].counter.pmu_name))
			return true;
	return false;
}

static int add_for_each_pmu(struct resolver *resolver, const struct event_spec *spec,
			    const struct resolved_event *resolved, const char *cgroup)
{
	for (size_t first = 0, end = 0; first < resolved->counters.count; first = end) {
		struct resolved_counter *counters = resolved->counters.items;
		const char *pmu = counters[first].counter.pmu_name;
		struct resolved_event part = *resolved;
		struct input input;
		int error;

		while (end < resolved->counters.count &&
		       text_equal(counters[end].counter.pmu_name, pmu))
			end++;
		part.counters.items = counters + first;
		part.counters.count = end - first;
		part.event.name = name_on_pmu(resolver, spec, resolved, pmu);
		error = input_read(resolver,
				   &(struct name_context){ .lenient = true, .quiet = true },
				   part.event.name, &input);
		if (error)
			return error;
		if (!resolved->on_core)
			counters[first].key = input.resolved.event.key;
		part.event.key = counters[first].key;
		error = event_add(resolver, &part, cgroup, true);
		if (error < 0)
			return error;
	}
	return 0;
}

/* Two `slots` events cannot be on a CPU together, so all pinned fractions share one, in a group. */
static int lead_with_pinned_slots(struct resolver *resolver, const struct event_spec *spec,
				  struct resolved_event *fraction, const char *cgroup)
{
	struct event_spec leader = { .kind = SPEC_WORD,
				     .text = "slots:D",
				     .source = spec->source,
				     .word = "slots",
				     .modifiers = spec->modifiers,
				     .group = INT_MAX };
	struct resolved_event slots;
	int error;

	fraction->event.user_group = leader.group;
	vector_for_each(event, &resolver->selection->events)
		if (event->user_group == leader.group)
			return 0;
	error = event_resolve(resolver, &(struct name_context){ 0 }, &leader, &slots);
	return error ? error : MIN(event_add(resolver, &slots, cgroup, true), 0);
}

static bool is_lone_pinned_fraction(const struct resolver *resolver,
				    const struct resolved_event *resolved)
{
	vector_for_each(each, &resolved->counters)
		if (resolved->event.user_group == NONE && each->counter.encoding.pinned &&
		    !each->counter.unsupported &&
		    needs_slots_leader(machine_arch(resolver->platform->machine), &each->counter))
			return true;
	return false;
}

static int add_spec(struct resolver *resolver, const struct event_spec *spec, bool optional,
		    struct cgroup_cursor *cursor)
{
	const char *cgroup =
		cursor->out_of_reach ? NULL : cgroup_at(resolver->request, cursor->nth++);
	struct resolved_event resolved;
	int result = event_resolve(resolver, &(struct name_context){ 0 }, spec, &resolved);

	if (!result && is_lone_pinned_fraction(resolver, &resolved))
		result = lead_with_pinned_slots(resolver, spec, &resolved, cgroup);
	if (result)
		return result;
	resolved.event.optional = optional;
	resolved.event.is_named = true;
	resolved.event.is_labelled = resolved.event.name != spec->text;
	if (resolver->request->no_merge && spans_pmus(&resolved))
		return add_for_each_pmu(resolver, spec, &resolved, cgroup);
	result = event_add(resolver, &resolved, cgroup, true);
	return result < 0 ? result : 0;
}

static int add_tracepoints(struct resolver *resolver, const struct event_spec *spec,
			   struct cgroup_cursor *cursor)
{
	struct event_specs matches = { 0 };
	int error = tracepoints_expand(resolver, spec, &matches);

	for (size_t i = 0; !error && i < matches.list.count; i++)
		error = add_spec(resolver, &matches.list.items[i], false, cursor);
	return error;
}

static int add_named_events(struct resolver *resolver)
{
	const struct request *request = resolver->request;
	struct event_specs specs = { 0 };
	struct cgroup_cursor cursor = { 0 };
	size_t named, reach = SIZE_MAX;
	int error = 0;

	for (size_t i = 0; !error && i < request->events.count; i++) {
		if (i && i == request->cgroup_reach && request->cgroups.count == 1)
			reach = specs.list.count;
		error = syntax_parse_events(resolver->arena, request->events.items[i], &specs,
					    resolver->diag);
	}
	named = specs.list.count;
	if (!error && request_is_empty(request) && !request->no_defaults)
		error = syntax_parse_events(resolver->arena,
					    request->counts_cpus ? "cpu-clock," DEFAULT_COUNTS
								 : "task-clock," DEFAULT_COUNTS,
					    &specs, resolver->diag);
	for (size_t i = 0; !error && i < request->detail && i < ARRAY_SIZE(detailed_events); i++)
		error = syntax_parse_events(resolver->arena, detailed_events[i], &specs,
					    resolver->diag);
	if (specs.skipped_empty)
		resolver_note(resolver, &resolver->selection->notes,
			      "skipped an empty entry in the list of events");
	for (size_t i = 0; !error && i < specs.list.count; i++) {
		const struct event_spec *spec = &specs.list.items[i];

		cursor.out_of_reach = i >= reach;
		error = spec->kind == SPEC_TRACEPOINT
				? add_tracepoints(resolver, spec, &cursor)
				: add_spec(resolver, spec, i >= named, &cursor);
	}
	if (!error && request->cgroups.count > 1 && request->cgroups.count > cursor.nth)
		return diag_fail(resolver->diag, -EINVAL,
				 "give one cgroup for each event, or one for all; "
				 "--for-each-cgroup counts every event in several",
				 "-G names %zu cgroups for %zu events", request->cgroups.count,
				 cursor.nth);
	return error;
}

static bool has_shared_event(struct resolver *resolver, const struct resolved_event *resolved,
			     const char *cgroup)
{
	struct event_set set = { resolved->event.modifiers, cgroup };

	vector_for_each(each, &resolved->counters)
		if (!each->counter.unsupported &&
		    index_find(resolver, BY_KEY, each->key, set, each->counter.core_type) == NONE)
			return false;
	return true;
}

static int add_anchor(struct resolver *resolver, const char *cgroup)
{
	const struct input *input;
	int result = input_find(resolver, &(struct name_context){ .quiet = true }, "instructions",
				&input);

	if (!result && !has_shared_event(resolver, &input->resolved, cgroup))
		result = event_add(resolver, &input->resolved, cgroup, true);
	return result < 0 ? result : 0;
}

/* Whether `slots` leads it. A weak group that it does not lead will be broken up. */
static bool leads_group(const struct resolver *resolver, int user_group)
{
	vector_for_each(event, &resolver->selection->events)
		if (event->user_group == user_group)
			return text_equal(event->key, "slots");
	return false;
}

static bool needs_slots(const struct resolver *resolver, const struct resolved_counter *each)
{
	const struct counter *counter = &each->counter;
	const struct event *event = &resolver->selection->events.items[counter->event];

	return each->needed && !counter->unsupported && counter->core_type != NONE &&
	       text_equal(resolver->platform->types.items[counter->core_type].supply.family,
			  "intel") &&
	       needs_slots_leader("x86", counter) &&
	       (event->user_group == NONE ||
		(event->weak && !leads_group(resolver, event->user_group)));
}

static int add_slots(struct resolver *resolver)
{
	for (size_t i = 0; i < resolver->counters.count; i++) {
		struct resolved_counter each = resolver->counters.items[i];
		struct event event = resolver->selection->events.items[each.counter.event];
		const struct input *input;
		int result;

		if (!needs_slots(resolver, &each))
			continue;
		result = input_find(resolver, &(struct name_context){ .quiet = true },
				    arena_printf(resolver->arena, "slots%s%s",
						 *event.modifiers ? ":" : "", event.modifiers),
				    &input);
		if (!result && event_is_supported(&input->resolved, each.counter.core_type))
			result = metric_need_event(resolver, input, each.counter.core_type,
						   event.cgroup);
		if (result < 0)
			return result;
	}
	return 0;
}

static int add_metrics(struct resolver *resolver)
{
	const struct request *request = resolver->request;
	const char *cgroup = request->cgroups.count == 1 ? cgroup_at(request, 0) : NULL;
	bool wants_types = request->metrics.count || request->topdown_level || request->anchor ||
			   request->implied_topdown;
	const core_type_list *types;
	struct found_metrics found_metrics;
	size_t requested, selected;
	int error =
		wants_types ? platform_core_types(resolver->platform, &types, resolver->diag) : 0;

	found_metrics_init(resolver, &found_metrics);
	if (!error)
		error = metrics_find_requested(resolver, &found_metrics);
	for (size_t i = 0; !error && i < found_metrics.list.count; i++)
		error = metric_add_with_events(resolver, &found_metrics,
					       &found_metrics.list.items[i], cgroup);
	if (!error)
		error = add_slots(resolver);
	if (!error && request->anchor)
		error = add_anchor(resolver, cgroup);
	if (error)
		return error;
	resolver->without_cores = !resolver->platform->types_loaded;
	for (size_t i = 0; request->implied_metrics && i < resolver->selection->metrics.count; i++)
		resolver->selection->metrics.items[i].requested = false;
	resolver->adds_no_events = true;
	requested = found_metrics.list.count;
	selected = resolver->selection->metrics.count;
	if (!resolver->request->no_basic)
		metrics_find_basic(resolver, &found_metrics);
	error = metrics_match_inputs(resolver, &found_metrics, requested);
	if (error)
		return error;
	metrics_follow_events(resolver, selected);
	select_identities(resolver, &found_metrics);
	return 0;
}

static void finish_selection(struct resolver *resolver)
{
	struct selection *selection = resolver->selection;
	struct platform *platform = resolver->platform;

	vector_for_each(each, &resolver->counters)
		if (each->needed && !each->counter.unsupported && each->counter.core_type != NONE)
			errata_note_event(resolver, each->counter.core_type, each->key,
					  &selection->events.items[each->counter.event]);
	events_finish(resolver);
	selection->catalogs = platform->options.catalogs;
	selection->arch = machine_arch(platform->machine);
	vector_for_each(type, &platform->types)
		vector_push(resolver->arena, &selection->core_types, *type);
	vector_for_each(note, &platform->notes)
		vector_push(resolver->arena, &selection->notes, *note);
}

int resolve_request(struct arena *arena, struct platform *platform, const struct request *request,
		    struct selection **out, struct pmustat_diag *diag)
{
	struct selection *selection = arena_array(arena, struct selection, 1);
	CLEANUP(resolver_release)
	struct resolver resolver = { arena, platform, request, selection, diag };
	int error = add_named_events(&resolver);

	if (!error)
		error = add_metrics(&resolver);
	if (!error)
		finish_selection(&resolver);
	if (!error)
		*out = selection;
	return error;
}

#include "eval/binding.h"

#include "base/names.h"
#include "base/text.h"

/* perf prints an event again for each group that has it. Such twins can stand in for each other. */
struct binder {
	struct arena *arena;
	const struct measured_selection *selection;
	const struct measured_plan *plan;
	struct bindings *out;
	struct names metric_names;
	int *first_twin;  /* for each counter */
	int *first_offer; /* for each first twin: a member, then on through next_offer */
	int *next_offer;
	unsigned *votes; /* for each group; all 0 between rounds */
};

struct needed_input {
	int counter;
	int *member;
};
typedef VECTOR(struct needed_input) need_list;

static int *new_indices(struct arena *arena, size_t count)
{
	int *indices = arena_array(arena, int, count);

	for (size_t i = 0; i < count; i++)
		indices[i] = NONE;
	return indices;
}

static void put_line(struct buffer *label, const char *text)
{
	buffer_puts(label, text ? text : "");
	buffer_putc(label, '\n');
}

/* Twins have one label. `cycles` in one group and `CPU_CYCLES` in another are twins too. */
static const char *twin_label(const struct binder *binder, const struct event *event)
{
	CLEANUP(buffer_release) struct buffer label = { 0 };

	put_line(&label, event->key && *event->key ? event->key : event->name);
	put_line(&label, event->modifiers);
	put_line(&label, event->cgroup);
	for (int i = event->first_counter; i < event->first_counter + event->counter_count; i++) {
		const struct measured_counter *counter = &binder->selection->counters.items[i];

		buffer_put_u64(&label, (unsigned)counter->core_type);
		put_line(&label, counter->pmu_name);
	}
	return arena_strdup(binder->arena, buffer_text(&label));
}

static bool has_run(const struct measured_plan *plan, int member)
{
	return member != NONE &&
	       plan->groups.items[plan->members.items[member].group].expected_share != 0;
}

/* A group that never ran is offered only where no twin did. */
static void list_offers(struct binder *binder, bool ran)
{
	const struct measured_plan *plan = binder->plan;

	for (int member = (int)plan->members.count - 1; member >= 0; member--) {
		int twin = binder->first_twin[plan->members.items[member].counter];

		if (ran ? has_run(plan, member) : !has_run(plan, binder->first_offer[twin])) {
			binder->next_offer[member] = binder->first_offer[twin];
			binder->first_offer[twin] = member;
		}
	}
}

static void find_twins(struct binder *binder)
{
	struct names first_counters = { .exact_case = true };

	vector_for_each(event, &binder->selection->events) {
		const char *label = twin_label(binder, event);
		int first = names_find(&first_counters, label);

		if (first == NONE)
			names_put(binder->arena, &first_counters, label,
				  first = event->first_counter);
		for (int k = 0; k < event->counter_count; k++)
			binder->first_twin[event->first_counter + k] = first + k;
	}
	list_offers(binder, true);
	list_offers(binder, false);
}

static int first_offer(const struct binder *binder, const struct needed_input *need)
{
	return *need->member == NONE ? binder->first_offer[binder->first_twin[need->counter]]
				     : NONE;
}

/* The group that meets the most of the open needs, the first on a tie; or NONE. */
static int best_group(const struct binder *binder, const need_list *needs)
{
	int best = NONE;

	vector_for_each(need, needs) {
		int previous = NONE;

		for (int member = first_offer(binder, need); member != NONE;
		     member = binder->next_offer[member]) {
			int group = binder->plan->members.items[member].group;

			binder->votes[group] += group != previous;
			previous = group;
			if (best == NONE || binder->votes[group] > binder->votes[best] ||
			    (binder->votes[group] == binder->votes[best] && group < best))
				best = group;
		}
	}
	return best;
}

static void meet_needs(const struct binder *binder, const need_list *needs)
{
	for (int best; (best = best_group(binder, needs)) != NONE;) {
		vector_for_each(need, needs) {
			for (int member = first_offer(binder, need); member != NONE;
			     member = binder->next_offer[member]) {
				const struct measured_member *offer =
					&binder->plan->members.items[member];

				binder->votes[offer->group] = 0;
				if (offer->group == best &&
				    (*need->member == NONE || offer->counter == need->counter))
					*need->member = member;
			}
		}
	}
}

static void make_room_for(struct bindings *bindings, const struct formula *formula)
{
	bindings->most_inputs = MAX(bindings->most_inputs, formula->inputs.count);
	bindings->most_nodes = MAX(bindings->most_nodes, formula->node_count);
}

/* Whether a lone count of the event goes into a formula just as it is. */
static bool is_plain(const struct binder *binder, const struct event *event)
{
	return event->counter_count == 1 && binder->plan->passes == 1 &&
	       binder->selection->core_types.count < 2 && !text_equal(event->key, "duration_time");
}

static struct bound_formula bind_formula(const struct binder *binder, const struct formula *formula,
					 const int *events)
{
	const struct event *all = binder->selection->events.items;
	struct bound_formula bound = { .formula = formula,
				       .inputs = arena_array(binder->arena, struct bound_input,
							     formula->inputs.count) };
	need_list needs = { 0 };

	make_room_for(binder->out, formula);
	for (size_t i = 0; i < formula->node_count; i++)
		bound.counts_sources |= formula->nodes[i].op == FORMULA_SOURCE_COUNT ||
					formula->nodes[i].op == FORMULA_AGGR_NR;
	for (size_t i = 0; i < formula->inputs.count; i++) {
		const struct event *event = &all[events[i]];
		int *members = new_indices(binder->arena, (size_t)event->counter_count);

		bound.inputs[i] = (struct bound_input){ .event = events[i], .members = members };
		for (int k = 0; k < event->counter_count; k++)
			vector_push(binder->arena, &needs,
				    (struct needed_input){ event->first_counter + k, &members[k] });
	}
	meet_needs(binder, &needs);
	for (size_t i = 0; i < formula->inputs.count && !bound.counts_sources; i++)
		bound.inputs[i].is_as_in_row =
			is_plain(binder, &all[events[i]]) &&
			*bound.inputs[i].members ==
				binder->out->first_members[all[events[i]].first_counter];
	return bound;
}

static void bind_metric(const struct binder *binder, const struct metric *metric,
			struct metric_binding *out)
{
	out->is_of_time = metric_is_of_time(metric);
	out->is_busy_cpus = text_equal(metric->name, "cpus_utilized");
	out->variants = arena_array(binder->arena, struct variant_binding, metric->variants.count);
	for (size_t i = 0; i < metric->variants.count; i++) {
		const struct metric_variant *variant = &metric->variants.items[i];
		const struct formula *threshold = variant->guidance.threshold;
		struct variant_binding *binding = &out->variants[i];

		if (variant->unavailable)
			continue;
		binding->formulas[OWN_REVISION] =
			bind_formula(binder, variant->formula, variant->inputs);
		if (variant->other_formula)
			binding->formulas[OTHER_REVISION] =
				bind_formula(binder, variant->other_formula, variant->other_inputs);
		if (!threshold)
			continue;
		make_room_for(binder->out, threshold);
		binding->threshold_inputs = new_indices(binder->arena, threshold->inputs.count);
		for (size_t k = 0; k < threshold->inputs.count; k++)
			binding->threshold_inputs[k] =
				names_find(&binder->metric_names, threshold->inputs.items[k]);
	}
}

void bindings_make(struct arena *arena, const struct measurement *measurement, struct bindings *out)
{
	const struct measured_selection *selection = measurement->selection;
	const struct measured_plan *plan = measurement->plan;
	struct binder binder = {
		.arena = arena,
		.selection = selection,
		.plan = plan,
		.out = out,
		.first_twin = arena_array(arena, int, selection->counters.count),
		.first_offer = new_indices(arena, selection->counters.count),
		.next_offer = new_indices(arena, plan->members.count),
		.votes = arena_array(arena, unsigned, plan->groups.count),
	};

	*out = (struct bindings){
		.first_members = new_indices(arena, selection->counters.count),
		.metrics = arena_array(arena, struct metric_binding, selection->metrics.count),
	};
	for (int member = (int)plan->members.count - 1; member >= 0; member--)
		out->first_members[plan->members.items[member].counter] = member;
	bind_event_checks(arena, selection, out);
	find_twins(&binder);
	/* The plan gives one counter to all the names of an event. */
	for (size_t i = 0; i < selection->counters.count; i++)
		if (out->first_members[i] == NONE && !selection->counters.items[i].unsupported)
			out->first_members[i] = binder.first_offer[binder.first_twin[i]];
	for (size_t i = 0; i < selection->metrics.count; i++)
		names_put(arena, &binder.metric_names, selection->metrics.items[i].name, (int)i);
	for (size_t i = 0; i < selection->metrics.count; i++)
		bind_metric(&binder, &selection->metrics.items[i], &out->metrics[i]);
}

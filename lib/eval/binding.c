#include "eval/binding.h"

#include "base/names.h"
#include "base/text.h"

/* perf prints an event again for each group that has it. Such twins can stand in for each other. */
struct binder {
	struct arena *arena;
	const struct measured_selection *selection;
	const struct measured_plan *plan;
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

static bool are_twins(const struct measured_selection *selection, const struct event *one,
		      const struct event *other)
{
	if (one->counter_count != other->counter_count || !text_equal(one->key, other->key) ||
	    !text_equal(one->modifiers, other->modifiers) ||
	    !text_equal(one->cgroup, other->cgroup))
		return false;
	for (int k = 0; k < one->counter_count; k++) {
		const struct measured_counter *left =
			&selection->counters.items[one->first_counter + k];
		const struct measured_counter *right =
			&selection->counters.items[other->first_counter + k];

		if (left->core_type != right->core_type ||
		    !text_equal(left->pmu_name, right->pmu_name))
			return false;
	}
	return true;
}

/* `cycles` in one group and `CPU_CYCLES` in another are twins too. */
static const char *twin_label(const struct binder *binder, const struct event *event)
{
	const struct measured_counter *counters = binder->selection->counters.items;
	const char *pmu = event->counter_count ? counters[event->first_counter].pmu_name : NULL;

	return arena_printf(binder->arena, "%s\n%s\n%s\n%s\n%d",
			    event->key && *event->key ? event->key : event->name,
			    event->modifiers ? event->modifiers : "",
			    event->cgroup ? event->cgroup : "", pmu ? pmu : "",
			    event->counter_count);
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
	const struct measured_selection *selection = binder->selection;
	struct names seen = { 0 };

	for (size_t i = 0; i < selection->counters.count; i++)
		binder->first_twin[i] = (int)i;
	for (size_t i = 0; i < selection->events.count; i++) {
		const struct event *event = &selection->events.items[i];
		const char *label = twin_label(binder, event);
		int first = names_find(&seen, label);

		if (first == NONE ||
		    !are_twins(selection, event, &selection->events.items[first])) {
			names_put(binder->arena, &seen, label, (int)i);
			continue;
		}
		for (int k = 0; k < event->counter_count; k++)
			binder->first_twin[event->first_counter + k] =
				selection->events.items[first].first_counter + k;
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

static void bind_formula(const struct binder *binder, const struct formula *formula,
			 const int *inputs, struct bindings *bindings, struct formula_binding *out)
{
	need_list needs = { 0 };

	make_room_for(bindings, formula);
	for (size_t i = 0; i < formula->node_count; i++)
		out->counts_sources |= formula->nodes[i].op == FORMULA_SOURCE_COUNT ||
				       formula->nodes[i].op == FORMULA_AGGR_NR;
	out->members = arena_array(binder->arena, int *, formula->inputs.count);
	for (size_t i = 0; i < formula->inputs.count; i++) {
		const struct event *event = &binder->selection->events.items[inputs[i]];

		out->members[i] = new_indices(binder->arena, (size_t)event->counter_count);
		for (int k = 0; k < event->counter_count; k++)
			vector_push(binder->arena, &needs,
				    (struct needed_input){ event->first_counter + k,
							   &out->members[i][k] });
	}
	meet_needs(binder, &needs);
}

static void bind_metric(const struct binder *binder, const struct metric *metric,
			const struct names *metric_names, struct bindings *bindings,
			struct metric_binding *out)
{
	out->variants = arena_array(binder->arena, struct variant_binding, metric->variants.count);
	for (size_t i = 0; i < metric->variants.count; i++) {
		const struct metric_variant *variant = &metric->variants.items[i];
		const struct formula *threshold = variant->guidance.threshold;
		struct variant_binding *binding = &out->variants[i];

		if (variant->unavailable)
			continue;
		bind_formula(binder, variant->formula, variant->inputs, bindings, &binding->own);
		if (variant->other_formula)
			bind_formula(binder, variant->other_formula, variant->other_inputs,
				     bindings, &binding->other);
		if (!threshold)
			continue;
		make_room_for(bindings, threshold);
		binding->threshold_inputs = new_indices(binder->arena, threshold->inputs.count);
		for (size_t k = 0; k < threshold->inputs.count; k++)
			binding->threshold_inputs[k] =
				names_find(metric_names, threshold->inputs.items[k]);
	}
}

void bindings_make(struct arena *arena, const struct measurement *measurement, struct bindings *out)
{
	const struct measured_selection *selection = measurement->selection;
	struct names metric_names = { 0 };
	const struct measured_plan *plan = measurement->plan;
	struct binder binder = {
		arena,
		selection,
		plan,
		.first_twin = new_indices(arena, selection->counters.count),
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
		names_put(arena, &metric_names, selection->metrics.items[i].name, (int)i);
	for (size_t i = 0; i < selection->metrics.count; i++) {
		bind_metric(&binder, &selection->metrics.items[i], &metric_names, out,
			    &out->metrics[i]);
		out->metrics[i].is_of_time = metric_is_of_time(&selection->metrics.items[i]);
	}
}

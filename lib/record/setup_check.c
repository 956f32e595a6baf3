#include "base/bounds.h"
#include "record/schema.h"

static bool is_range(int first, int length, size_t count)
{
	return !length || (length > 0 && is_index(first, count) && (size_t)length <= count - first);
}

static bool event_is_sound(const struct setup *setup, size_t index)
{
	const struct measured_selection *selection = &setup->selection;
	const struct event *event = &selection->events.items[index];

	if (!is_range(event->first_counter, event->counter_count, selection->counters.count))
		return false;
	for (int i = 0; i < event->counter_count; i++)
		if (selection->counters.items[event->first_counter + i].event != (int)index)
			return false;
	return true;
}

static bool counter_is_sound(const struct setup *setup, size_t index)
{
	const struct measured_selection *selection = &setup->selection;
	const struct measured_counter *counter = &selection->counters.items[index];
	const struct event *event;

	if (!is_index(counter->event, selection->events.count) ||
	    !is_index_or_none(counter->core_type, selection->core_types.count))
		return false;
	event = &selection->events.items[counter->event];
	return is_index((int)index - event->first_counter, (size_t)event->counter_count);
}

static bool inputs_are_sound(const struct formula *formula, const int *inputs, size_t events,
			     bool may_lack)
{
	for (size_t i = 0; formula && i < formula->inputs.count; i++)
		if (!is_index(inputs[i], events) && !(may_lack && inputs[i] == NONE))
			return false;
	return true;
}

static bool metric_is_sound(const struct setup *setup, size_t index)
{
	const struct measured_selection *selection = &setup->selection;
	size_t events = selection->events.count;

	vector_for_each(variant, &selection->metrics.items[index].variants)
		if (!is_index_or_none(variant->core_type, selection->core_types.count) ||
		    (!variant->formula && !variant->unavailable) ||
		    (variant->other_formula && !variant->other_revision) ||
		    !inputs_are_sound(variant->formula, variant->inputs, events,
				      variant->unavailable) ||
		    !inputs_are_sound(variant->other_formula, variant->other_inputs, events,
				      variant->unavailable))
			return false;
	return true;
}

static bool identity_is_sound(const struct setup *setup, size_t index)
{
	const struct measured_selection *selection = &setup->selection;
	const struct identity *identity = &selection->identities.items[index];

	vector_for_each(part, &identity->parts)
		if (!is_index(*part, selection->metrics.count))
			return false;
	return is_index_or_none(identity->core_type, selection->core_types.count) &&
	       is_index_or_none(identity->whole, selection->metrics.count);
}

static bool group_is_sound(const struct setup *setup, size_t index)
{
	const struct measured_plan *plan = &setup->plan;
	const struct group *group = &plan->groups.items[index];

	if (!is_range(group->first_member, group->member_count, plan->members.count))
		return false;
	for (int i = 0; i < group->member_count; i++)
		if (plan->members.items[group->first_member + i].group != (int)index)
			return false;
	return is_index_or_none(group->core_type, setup->selection.core_types.count) &&
	       is_index_or_none(group->pass, plan->passes);
}

static bool member_is_sound(const struct setup *setup, size_t index)
{
	const struct measured_member *member = &setup->plan.members.items[index];
	const struct group *group;

	if (!is_index(member->counter, setup->selection.counters.count) ||
	    !is_index(member->group, setup->plan.groups.count))
		return false;
	group = &setup->plan.groups.items[member->group];
	return is_index((int)index - group->first_member, (size_t)group->member_count);
}

int setup_check(const struct setup *setup, struct pmustat_diag *diag)
{
	const struct measured_selection *selection = &setup->selection;
	const struct measured_plan *plan = &setup->plan;
	const struct {
		const char *name;
		size_t count;
		bool (*is_sound)(const struct setup *setup, size_t index);
	} lists[] = {
		{ "event", selection->events.count, event_is_sound },
		{ "counter", selection->counters.count, counter_is_sound },
		{ "metric", selection->metrics.count, metric_is_sound },
		{ "identity", selection->identities.count, identity_is_sound },
		{ "group", plan->groups.count, group_is_sound },
		{ "slot", plan->members.count, member_is_sound },
	};

	if (selection->events.count > EVENT_LIMIT || selection->metrics.count > EVENT_LIMIT ||
	    selection->core_types.count > NESTING_LIMIT || plan->passes > EVENT_LIMIT)
		return diag_fail(diag, -E2BIG, NULL,
				 "there are too many events, metrics, core types or passes");
	if (!plan->passes || !is_index_or_none(plan->anchor, selection->events.count))
		return diag_fail(diag, -EINVAL, NULL,
				 "plan 0 refers to something that is not there");
	for (size_t list = 0; list < ARRAY_SIZE(lists); list++)
		for (size_t i = 0; i < lists[list].count; i++)
			if (!lists[list].is_sound(setup, i))
				return diag_fail(diag, -EINVAL, NULL,
						 "%s %zu refers to something that is not there",
						 lists[list].name, i);
	return 0;
}

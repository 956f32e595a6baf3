/* Copies the facts of a selection and a plan for a measurement, without their encodings. */
#include "events/generic.h"
#include "plan/plan.h"

/* Saved counts have only names to go by. A key with a colon is a tracepoint's. */
static bool is_kernel_event(const struct measured_selection *selection, const struct event *event)
{
	const char *pmu = event->counter_count && selection->counters.items
				  ? selection->counters.items[event->first_counter].pmu_name
				  : NULL;
	struct generic generic;

	if (event->source != EVENT_COUNTED)
		return true;
	if (pmu)
		return name_in_list(pmu, "software;tracepoint;breakpoint;kprobe;uprobe;tool", ';');
	return generic_find(event->key, &generic) ? generic.about.kind == PMU_SOFTWARE
						  : strchr(event->key, ':') != NULL;
}

void mark_kernel_events(struct measured_selection *selection)
{
	vector_for_each(event, &selection->events)
		if (event->origin == ORIGIN_HARDWARE && is_kernel_event(selection, event))
			event->origin = ORIGIN_KERNEL;
}

struct measured_selection *selection_measured(struct arena *arena,
					      const struct selection *selection)
{
	struct measured_selection *measured = arena_array(arena, struct measured_selection, 1);

	*measured = (struct measured_selection){
		.arch = selection->arch,
		.core_types = selection->core_types,
		.events = selection->events,
		.metrics = selection->metrics,
		.identities = selection->identities,
		.catalogs = selection->catalogs,
		.notes = selection->notes,
	};
	vector_for_each(counter, &selection->counters)
		(void)vector_push(arena, &measured->counters,
				  (struct measured_counter){ .event = counter->event,
							     .core_type = counter->core_type,
							     .pmu_name = counter->pmu_name,
							     .unsupported = counter->unsupported,
							     .definition = counter->definition,
							     .resolved = counter });
	mark_kernel_events(measured);
	return measured;
}

struct measured_plan *plan_measured(struct arena *arena, const struct plan *plan)
{
	struct measured_plan *measured = arena_array(arena, struct measured_plan, 1);

	*measured = (struct measured_plan){
		.groups = plan->groups,
		.lower_bound = plan->lower_bound,
		.passes = plan->passes,
		.anchor = plan->anchor,
		.notes = plan->notes,
	};
	vector_for_each(member, &plan->members)
		(void)vector_push(arena, &measured->members,
				  (struct measured_member){ .counter = member->counter,
							    .group = member->group,
							    .placement = member->placement,
							    .planned = member });
	return measured;
}

#include "source/source.h"

struct measured_counter *source_take_event(const struct source *source,
					   struct preparation *preparation, struct event *event)
{
	struct measured_selection *selection = preparation->selection;
	const struct measured_counter counter = {
		.event = (int)(event - selection->events.items),
		.core_type = NONE,
		.pmu_name = source->ops->name,
	};

	event->source = EVENT_COUNTED;
	event->first_counter = (int)selection->counters.count;
	event->counter_count = 1;
	vector_push(preparation->arena, &selection->counters, counter);
	return &selection->counters.items[event->first_counter];
}

uint32_t source_whole_site(struct source_run *run)
{
	struct measurement *measurement = run->measurement;

	vector_for_each(site, &measurement->sites)
		if (site->cpu == NONE && text_equal(site->scope, "task"))
			return (uint32_t)(site - measurement->sites.items);
	vector_push(run->measurement_arena, &measurement->sites,
		    (struct site){ .scope = "task", .cpu = NONE });
	return (uint32_t)measurement->sites.count - 1;
}

void source_append_count(struct source_run *run, struct frame *frame, struct count count)
{
	if (frame->counts != run->counts.items) {
		run->counts.count = 0;
		for (size_t i = 0; i < frame->length; i++)
			vector_push(run->arena, &run->counts, frame->counts[i]);
	}
	run->counts.count = frame->length;
	vector_push(run->arena, &run->counts, count);
	frame->counts = run->counts.items;
	frame->length = run->counts.count;
}

void source_add_count(const struct source *source, struct frame *frame, const char *key,
		      struct count count)
{
	struct source_run *run = source->run;
	for (int i = source->first_member; i < source->first_member + source->member_count; i++) {
		count.member = (uint32_t)i;
		if (text_equal(measurement_event_of(run->measurement, i)->key, key))
			source_append_count(run, frame, count);
	}
}

#include "events/event_index.h"

#include "base/bounds.h"
#include "base/text.h"

static const char *label(struct resolver *resolver, enum index_kind kind, const char *text,
			 struct event_set set, int core_type)
{
	struct buffer *buffer = &resolver->scratch;

	buffer->length = 0;
	buffer_putc(buffer, (char)kind);
	buffer_put_u64(buffer, (uint64_t)core_type + 1);
	buffer_puts(buffer, set.modifiers);
	buffer_putc(buffer, '\n');
	buffer_puts(buffer, text);
	buffer_putc(buffer, '\n');
	buffer_puts(buffer, set.cgroup ? set.cgroup : "");
	return buffer_text(buffer);
}

void index_put(struct resolver *resolver, enum index_kind kind, const char *text,
	       struct event_set set, int core_type, int event)
{
	const char *wanted = label(resolver, kind, text, set, core_type);

	resolver->index.exact_case = true;
	if (names_find(&resolver->index, wanted) != NONE)
		return;
	wanted = arena_strdup(resolver->arena, wanted);
	names_put(resolver->arena, &resolver->index, wanted, event);
}

int index_find(struct resolver *resolver, enum index_kind kind, const char *text,
	       struct event_set set, int core_type)
{
	int event = names_find(&resolver->index, label(resolver, kind, text, set, core_type));

	if (event == NONE && core_type != NONE)
		event = names_find(&resolver->index, label(resolver, kind, text, set, NONE));
	return event;
}

static void index_counter(struct resolver *resolver, const struct event *event,
			  const struct resolved_counter *each)
{
	const struct counter *counter = &each->counter;
	struct event_set set = { event->modifiers, event->cgroup };

	if (counter->unsupported)
		return;
	if (each->needed)
		index_put(resolver, BY_KEY, each->key, set, counter->core_type, counter->event);
	if (event->user_group == NONE && !counter->encoding.pinned && !counter->encoding.exclusive)
		index_put(resolver, BY_SHARED_KEY, each->key, set, counter->core_type,
			  counter->event);
}

int event_add(struct resolver *resolver, const struct resolved_event *resolved, const char *cgroup,
	      bool needed)
{
	struct selection *selection = resolver->selection;
	int index = (int)selection->events.count;
	struct event event = resolved->event;

	if (index >= EVENT_LIMIT && event.source == EVENT_COUNTED)
		return diag_fail(resolver->diag, -E2BIG, "count them in several runs",
				 "more than %d events were asked for", EVENT_LIMIT);
	event.cgroup = event.source == EVENT_COUNTED ? cgroup : NULL;
	event.first_counter =
		(int)(resolver->imported ? selection->counters.count : resolver->counters.count);
	event.counter_count = (int)resolved->counters.count;
	event.notes = (string_list){ 0 };
	vector_for_each(note, &resolved->event.notes)
		resolver_note(resolver, &event.notes, *note);
	vector_for_each(each, &resolved->counters) {
		struct resolved_counter copy = *each;

		copy.counter.event = index;
		copy.needed = needed;
		vector_push(resolver->arena, &resolver->counters, copy);
		index_counter(resolver, &event, &copy);
	}
	if (event.source != EVENT_COUNTED)
		index_put(resolver, BY_KEY, event.key, (struct event_set){ "" }, NONE, index);
	vector_push(resolver->arena, &selection->events, event);
	return index;
}

void event_need(struct resolver *resolver, int event, int core_type)
{
	const struct event *owner = &resolver->selection->events.items[event];

	for (int i = 0; i < owner->counter_count; i++) {
		struct resolved_counter *each = &resolver->counters.items[owner->first_counter + i];

		if (each->needed ||
		    (each->counter.core_type != core_type && each->counter.core_type != NONE))
			continue;
		each->needed = true;
		index_counter(resolver, owner, each);
	}
}

void events_finish(struct resolver *resolver)
{
	struct selection *selection = resolver->selection;

	vector_for_each(event, &selection->events) {
		int first = event->first_counter, count = event->counter_count;

		event->first_counter = (int)selection->counters.count;
		for (int i = first; i < first + count; i++) {
			const struct resolved_counter *each = &resolver->counters.items[i];

			if (!each->needed)
				continue;
			vector_push(resolver->arena, &selection->counters, each->counter);
			if (!each->counter.unsupported)
				resolver_note(resolver, &event->notes, each->note);
		}
		event->counter_count = (int)selection->counters.count - event->first_counter;
	}
}

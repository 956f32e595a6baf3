#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "fields.h"
#include "plan_report.h"

static const char *type_name(const struct selection *selection, int core_type)
{
	return core_type == NONE ? NULL : selection->core_types.items[core_type].name;
}

static void field_code(struct fields *fields, const char *key, uint64_t code)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%" PRIx64, code);
	field_text(fields, key, text);
}

static void put_member(struct fields *fields, const struct selection *selection,
		       const struct member *member)
{
	const struct counter *counter = &selection->counters.items[member->counter];
	const struct event *event = &selection->events.items[counter->event];

	fields_open(fields, NULL, '{');
	field_text(fields, "name", event->name);
	field_code(fields, "config", member->code);
	field_code(fields, "config1", member->encoding.config[1]);
	field_code(fields, "config2", member->encoding.config[2]);
	field_text(fields, "counter", member->placement);
	field_text(fields, "cgroup", event->cgroup);
	fields_close(fields, '}');
}

static void put_group(struct fields *fields, const struct selection *selection,
		      const struct plan *plan, const struct group *group)
{
	fields_open(fields, NULL, '{');
	field_text(fields, "pmu", group->pmu_name);
	field_text(fields, "core_type", type_name(selection, group->core_type));
	field_number(fields, "expected_pct", 100 * group->expected_share);
	field_number(fields, "pass", group->pass == NONE ? NAN : (double)group->pass);
	field_text(fields, "reason", group->reason);
	fields_open(fields, "events", '[');
	for (int i = 0; i < group->member_count; i++)
		put_member(fields, selection, &plan->members.items[group->first_member + i]);
	fields_close(fields, ']');
	fields_close(fields, '}');
}

static void put_absent(struct fields *fields, const char *name, const char *core_type,
		       const char *reason)
{
	fields_open(fields, NULL, '{');
	field_text(fields, "name", name);
	field_text(fields, "core_type", core_type);
	field_text(fields, "reason", reason);
	fields_close(fields, '}');
}

static void put_left_out(struct fields *fields, const struct selection *selection)
{
	fields_open(fields, "unsupported", '[');
	vector_for_each(counter, &selection->counters)
		if (counter->unsupported)
			put_absent(fields, selection->events.items[counter->event].name,
				   type_name(selection, counter->core_type), counter->unsupported);
	fields_close(fields, ']');
	fields_open(fields, "unavailable", '[');
	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			if (metric->requested && variant->unavailable)
				put_absent(fields, metric->name,
					   type_name(selection, variant->core_type),
					   variant->unavailable);
	fields_close(fields, ']');
}

void plan_put_json(struct buffer *out, const struct selection *selection, const struct plan *plan)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct fields fields = { .out = out, .json = true };
	string_list notes = { 0 };

	vector_for_each(note, &selection->notes)
		vector_push(arena, &notes, *note);
	vector_for_each(note, &plan->notes)
		vector_push(arena, &notes, *note);
	fields_begin_document(&fields);
	field_number(&fields, "lower_bound", plan->lower_bound);
	field_number(&fields, "passes", plan->passes);
	field_text(&fields, "anchor",
		   plan->anchor == NONE ? NULL : selection->events.items[plan->anchor].name);
	fields_open(&fields, "groups", '[');
	vector_for_each(group, &plan->groups)
		put_group(&fields, selection, plan, group);
	fields_close(&fields, ']');
	put_left_out(&fields, selection);
	field_sentences(&fields, "notes", &notes);
	fields_end_document(&fields);
}

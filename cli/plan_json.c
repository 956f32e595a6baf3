#include <inttypes.h>
#include <stdio.h>

#include "plan_report.h"

static void put_core_type(struct json *json, const struct selection *selection, int core_type)
{
	json_text(json, "core_type",
		  core_type == NONE ? NULL : selection->core_types.items[core_type].name);
}

static void put_code(struct json *json, const char *key, uint64_t code)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%" PRIx64, code);
	json_text(json, key, text);
}

static void put_group(struct json *json, const struct selection *selection, const struct plan *plan,
		      const struct group *group)
{
	json_open_object(json, NULL);
	json_text(json, "pmu", group->pmu_name);
	put_core_type(json, selection, group->core_type);
	json_number(json, "expected_pct", 100 * group->expected_share);
	json_count(json, "pass", group->pass != NONE, (uint64_t)group->pass);
	json_text(json, "reason", group->reason);
	json_open_array(json, "events");
	for (int i = 0; i < group->member_count; i++) {
		const struct member *member = &plan->members.items[group->first_member + i];
		const struct event *event =
			&selection->events.items[selection->counters.items[member->counter].event];

		json_open_object(json, NULL);
		json_text(json, "name", event->name);
		put_code(json, "config", member->code);
		put_code(json, "config1", member->encoding.config[1]);
		put_code(json, "config2", member->encoding.config[2]);
		json_text(json, "counter", member->placement);
		json_text(json, "cgroup", event->cgroup);
		json_close_object(json);
	}
	json_close_array(json);
	json_close_object(json);
}

static void put_absent(struct json *json, const struct selection *selection, const char *name,
		       int core_type, const char *reason)
{
	json_open_object(json, NULL);
	json_text(json, "name", name);
	put_core_type(json, selection, core_type);
	json_text(json, "reason", reason);
	json_close_object(json);
}

void plan_add_to_json(struct json *json, const struct selection *selection, const struct plan *plan)
{
	json_number(json, "lower_bound", plan->lower_bound);
	json_number(json, "passes", plan->passes);
	json_text(json, "anchor",
		  plan->anchor == NONE ? NULL : selection->events.items[plan->anchor].name);
	json_open_array(json, "groups");
	vector_for_each(group, &plan->groups)
		put_group(json, selection, plan, group);
	json_close_array(json);
	json_open_array(json, "unsupported");
	vector_for_each(counter, &selection->counters)
		if (counter->unsupported)
			put_absent(json, selection, selection->events.items[counter->event].name,
				   counter->core_type, counter->unsupported);
	json_close_array(json);
	json_open_array(json, "unavailable");
	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			if (metric->requested && variant->unavailable)
				put_absent(json, selection, metric->name, variant->core_type,
					   variant->unavailable);
	json_close_array(json);
	json_open_array(json, "notes");
	vector_for_each(note, &selection->notes)
		json_text(json, NULL, *note);
	vector_for_each(note, &plan->notes)
		json_text(json, NULL, *note);
	json_close_array(json);
}

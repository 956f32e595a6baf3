#include <inttypes.h>
#include <linux/perf_event.h>
#include <math.h>

#include "plan_report.h"

static const struct column member_columns[] = {
	{ .title = "event", .width = 24 },
	{ .title = "code", .width = 8 },
	{ .title = "counter" },
};

static void add_member(struct table *table, const struct selection *selection,
		       const struct member *member)
{
	const struct counter *counter = &selection->counters.items[member->counter];
	CLEANUP(buffer_release) struct buffer remark = { 0 };
	uint32_t type = member->encoding.type;

	if (member->encoding.config[0] != counter->encoding.config[0])
		buffer_printf(&remark, "in place of 0x%" PRIx64 ", which counts the same",
			      counter->code);
	table_add_row(table, &(struct row){ .remark = buffer_text(&remark) });
	table_add_text(table, selection->events.items[counter->event].name);
	/* A generic event's number is not the PMU's code for it, which only the driver may know. */
	if ((type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) && !counter->code_known &&
	    member->code == member->encoding.config[0])
		table_add_text(table, "generic");
	else
		table_add_textf(table, "0x%" PRIx64, member->code);
	table_add_text(table, member->placement);
}

/* On a machine with one core type, its name says nothing. */
static void put_core_type(struct buffer *text, const struct selection *selection, int core_type)
{
	if (core_type != NONE && selection->core_types.count > 1)
		buffer_printf(text, " (%s)", selection->core_types.items[core_type].name);
}

static void add_group(struct document *document, const struct selection *selection,
		      const struct plan *plan, const struct group *group)
{
	const struct member *members = &plan->members.items[group->first_member];
	const char *cgroup =
		selection->events.items[selection->counters.items[members->counter].event].cgroup;
	CLEANUP(buffer_release) struct buffer where = { 0 };
	struct table *table;

	put_core_type(&where, selection, group->core_type);
	if (cgroup)
		buffer_printf(&where, " in cgroup %s", cgroup);
	if (group->pass != NONE && plan->passes > 1)
		buffer_printf(&where, ", all of run %d", group->pass + 1);
	else if (!isnan(group->expected_share))
		buffer_printf(&where, ", %.3g%% of the time", 100 * group->expected_share);
	document_add_section(document, "Group %d on %s%s: %s", members->group, group->pmu_name,
			     buffer_text(&where), group->reason);
	table = document_add_table(document, &(struct table_options){
						     .columns = member_columns,
						     .column_count = ARRAY_SIZE(member_columns),
						     .untitled = true,
					     });
	for (int i = 0; i < group->member_count; i++)
		add_member(table, selection, &members[i]);
}

static void add_summary(struct document *document, const struct selection *selection,
			const struct plan *plan)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	size_t count = plan->groups.count;

	if (!count)
		buffer_puts(&text, "No groups: nothing here needs to be opened.");
	else if (count == plan->lower_bound)
		buffer_printf(&text, "%zu group%s, the fewest possible (lower bound %u).", count,
			      count == 1 ? "" : "s", plan->lower_bound);
	else
		buffer_printf(&text, "%zu groups; the proven lower bound is %u.", count,
			      plan->lower_bound);
	if (plan->passes > 1)
		buffer_printf(&text, " The workload runs %u times.", plan->passes);
	if (plan->passes > 1 && plan->anchor != NONE)
		buffer_printf(&text, " Each run counts %s, to show whether they were alike.",
			      selection->events.items[plan->anchor].name);
	document_add_paragraph(document, TONE_STRONG, "%s", buffer_text(&text));
}

static void add_reason(struct document *document, const struct selection *selection,
		       const char *name, int core_type, const char *reason)
{
	CLEANUP(buffer_release) struct buffer type = { 0 };

	put_core_type(&type, selection, core_type);
	document_add_note(document, TONE_PLAIN, "%s%s: %s", name, buffer_text(&type), reason);
}

void plan_add_to_document(struct document *document, const struct selection *selection,
			  const struct plan *plan)
{
	add_summary(document, selection, plan);
	vector_for_each(group, &plan->groups)
		add_group(document, selection, plan, group);
	document_add_section(document, "Not supported");
	vector_for_each(counter, &selection->counters)
		if (counter->unsupported)
			add_reason(document, selection,
				   selection->events.items[counter->event].name, counter->core_type,
				   counter->unsupported);
	document_add_section(document, "Unavailable");
	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			if (metric->requested && variant->unavailable)
				add_reason(document, selection, metric->name, variant->core_type,
					   variant->unavailable);
	document_add_section(document, "Notes");
	vector_for_each(event, &selection->events)
		vector_for_each(note, &event->notes)
			add_reason(document, selection, event->name, NONE, *note);
	vector_for_each(note, &selection->notes)
		document_add_note(document, TONE_PLAIN, "%s", *note);
	vector_for_each(note, &plan->notes)
		document_add_note(document, TONE_PLAIN, "%s", *note);
}

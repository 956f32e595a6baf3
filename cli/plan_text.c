#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "base/escape.h"
#include "plan_report.h"
#include "terminal.h"

enum {
	INDENT = 2,
	GAP = 2,
	CODE_SIZE = sizeof("0x") + 16,
	NAME_WIDTH_LIMIT = 40, /* a longer name has a line to itself */
};

struct page {
	struct buffer *out;
	const struct selection *selection;
	const struct plan *plan;
	size_t width, name_width, code_width;
	struct buffer line;
};

static const struct event *event_of(const struct page *page, int counter)
{
	return &page->selection->events.items[page->selection->counters.items[counter].event];
}

/* Writes the line that has been gathered, wrapped. */
static void flush_line(struct page *page, size_t indent, size_t later_indent)
{
	buffer_repeat(page->out, ' ', indent);
	put_wrapped(page->out, buffer_text(&page->line), indent, later_indent, page->width);
	buffer_putc(page->out, '\n');
	page->line.length = 0;
}

/* The number of a generic event is not the PMU's code for it, which only the driver may know. */
static size_t spell_code(const struct page *page, const struct member *member, char text[CODE_SIZE])
{
	const struct counter *counter = &page->selection->counters.items[member->counter];
	uint32_t type = member->encoding.type;

	if ((type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) && !counter->code_known &&
	    member->code == member->encoding.config[0])
		return (size_t)snprintf(text, CODE_SIZE, "generic");
	return (size_t)snprintf(text, CODE_SIZE, "0x%" PRIx64, member->code);
}

static void measure_columns(struct page *page)
{
	vector_for_each(member, &page->plan->members) {
		size_t name = strlen(event_of(page, member->counter)->name);
		char text[CODE_SIZE];
		size_t code = spell_code(page, member, text);

		if (name > page->name_width && name <= NAME_WIDTH_LIMIT)
			page->name_width = name;
		if (code > page->code_width)
			page->code_width = code;
	}
}

static void put_member(struct page *page, const struct member *member)
{
	const struct counter *counter = &page->selection->counters.items[member->counter];
	struct buffer *out = page->out;
	char code[CODE_SIZE];
	size_t length;

	buffer_repeat(out, ' ', INDENT);
	length = escape_terminal(out, event_of(page, member->counter)->name);
	if (length > page->name_width) {
		buffer_putc(out, '\n');
		buffer_repeat(out, ' ', INDENT);
		length = 0;
	}
	buffer_repeat(out, ' ', page->name_width - length + GAP);
	spell_code(page, member, code);
	buffer_printf(out, "%-*s", member->placement ? (int)page->code_width + GAP : 0, code);
	if (member->placement)
		buffer_puts(out, member->placement);
	buffer_putc(out, '\n');
	if (member->encoding.config[0] != counter->encoding.config[0]) {
		buffer_printf(&page->line, "in place of 0x%" PRIx64 ", which counts the same",
			      counter->code);
		flush_line(page, 2 * INDENT, 2 * INDENT);
	}
}

/* On a machine with one core type, its name says nothing. */
static void put_core_type(struct page *page, int core_type)
{
	if (core_type != NONE && page->selection->core_types.count > 1)
		buffer_printf(&page->line, " (%s)",
			      page->selection->core_types.items[core_type].name);
}

static void put_group(struct page *page, const struct group *group)
{
	const struct member *members = &page->plan->members.items[group->first_member];
	const char *cgroup = event_of(page, members->counter)->cgroup;

	buffer_printf(&page->line, "Group %d on %s", members->group, group->pmu_name);
	put_core_type(page, group->core_type);
	if (cgroup)
		buffer_printf(&page->line, " in cgroup %s", cgroup);
	if (group->pass != NONE && page->plan->passes > 1)
		buffer_printf(&page->line, ", all of run %d", group->pass + 1);
	else
		buffer_printf(&page->line, ", %.3g%% of the time", 100 * group->expected_share);
	buffer_printf(&page->line, ": %s", group->reason);
	buffer_putc(page->out, '\n');
	flush_line(page, 0, 2 * INDENT);
	for (int i = 0; i < group->member_count; i++)
		put_member(page, &members[i]);
}

static void put_summary(struct page *page)
{
	const struct plan *plan = page->plan;
	size_t count = plan->groups.count;

	if (!count)
		buffer_puts(&page->line, "No groups: nothing here needs to be opened.");
	else if (count == plan->lower_bound)
		buffer_printf(&page->line, "%zu group%s, the fewest possible (lower bound %u).",
			      count, count == 1 ? "" : "s", plan->lower_bound);
	else
		buffer_printf(&page->line, "%zu groups; the proven lower bound is %u.", count,
			      plan->lower_bound);
	if (plan->passes > 1)
		buffer_printf(&page->line, " The workload runs %u times.", plan->passes);
	if (plan->passes > 1 && plan->anchor != NONE)
		buffer_printf(&page->line, " Each run counts %s, to show whether they were alike.",
			      page->selection->events.items[plan->anchor].name);
	flush_line(page, 0, 0);
}

/* A heading is written before its first entry, and then set to NULL. */
static void put_entry(struct page *page, const char **heading)
{
	if (*heading)
		buffer_printf(page->out, "\n%s\n", *heading);
	*heading = NULL;
	flush_line(page, INDENT, 2 * INDENT);
}

static void put_absent(struct page *page, const char **heading, const char *name, int core_type,
		       const char *reason)
{
	buffer_puts(&page->line, name);
	put_core_type(page, core_type);
	buffer_printf(&page->line, ": %s", reason);
	put_entry(page, heading);
}

static void put_notes(struct page *page, const char **heading, const string_list *notes)
{
	vector_for_each(note, notes) {
		buffer_puts(&page->line, *note);
		put_entry(page, heading);
	}
}

void plan_put_text(struct buffer *out, const struct selection *selection, const struct plan *plan,
		   size_t width)
{
	struct page page = { .out = out, .selection = selection, .plan = plan, .width = width };
	const char *unsupported = "Not supported", *unavailable = "Unavailable", *notes = "Notes";

	measure_columns(&page);
	put_summary(&page);
	vector_for_each(group, &plan->groups)
		put_group(&page, group);
	vector_for_each(counter, &selection->counters)
		if (counter->unsupported)
			put_absent(&page, &unsupported,
				   selection->events.items[counter->event].name, counter->core_type,
				   counter->unsupported);
	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			if (metric->requested && variant->unavailable)
				put_absent(&page, &unavailable, metric->name, variant->core_type,
					   variant->unavailable);
	vector_for_each(event, &selection->events)
		vector_for_each(note, &event->notes)
			put_absent(&page, &notes, event->name, NONE, *note);
	put_notes(&page, &notes, &selection->notes);
	put_notes(&page, &notes, &plan->notes);
	buffer_release(&page.line);
}

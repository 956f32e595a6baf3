/* Groups of metrics that need several counter groups only because of the codes that they use. */
#include <inttypes.h>

#include "check/subject.h"

static bool offers_another_code(const struct checked_input *input)
{
	vector_for_each(code, &input->coded.alternatives)
		if (*code != input->coded.config[0])
			return true;
	return false;
}

/* The planner chooses among the codes that an event lists, so they all count as its encoding. */
static bool fits_as_encoded(struct counters *counters)
{
	struct counter *list = counters->selection.counters.items;
	bool fits;

	for (size_t i = 0; i < counters->inputs.count; i++)
		list[i].as_written = !offers_another_code(counters->inputs.items[i]);
	fits = counters_fit(counters, NULL);
	for (size_t i = 0; i < counters->inputs.count; i++)
		list[i].as_written = false;
	return fits;
}

/* Holds each counter to its own code where the rest still fit, to leave the changes that matter. */
static void keep_needed_changes(struct counters *counters, uint64_t *codes)
{
	vector_for_each(counter, &counters->selection.counters) {
		counter->as_written = true;
		counter->as_written = counters_fit(counters, NULL);
	}
	counters_fit(counters, codes);
}

/* `name` is a group's or a metric's, and `file` where that is. Gives true for a finding. */
static bool check_counters(struct counters *counters, const char *file, const char *name)
{
	struct subject *subject = counters->subject;
	const char *changes = "", *culprits = "";
	uint64_t *codes;

	if (fits_as_encoded(counters) || !counters_fit(counters, NULL))
		return false;
	codes = arena_array(subject->arena, uint64_t, counters->inputs.count);
	keep_needed_changes(counters, codes);
	for (size_t i = 0; i < counters->inputs.count; i++) {
		const struct checked_input *input = counters->inputs.items[i];
		const char *joint = *changes ? " and " : "";

		if (counters->selection.counters.items[i].as_written)
			continue;
		if (!*changes && input->has_entry && !input->is_generic &&
		    input->coded.entry.model.catalog == subject->model.catalog)
			file = input->coded.entry.file;
		culprits = subject_text(subject, "%s%s%s as 0x%" PRIX64, culprits, joint,
					input->name, input->coded.config[0]);
		changes = subject_text(subject, "%s%s%s as 0x%" PRIX64, changes, joint, input->name,
				       codes[i]);
	}
	check_flag(subject->check, "needless-multiplexing", file, name,
		   subject_text(subject, "encode %s", changes),
		   "with %s its %zu events do not fit one counter group, so they are multiplexed; "
		   "with an alternative code they would",
		   culprits, counters->inputs.count);
	return true;
}

struct checked_group {
	const char *name, *file;
	struct counters counters;
};

void check_multiplexing(struct subject *subject)
{
	VECTOR(struct checked_group) groups = { 0 };
	struct names by_name = { 0 };
	string_list flagged = { 0 };

	vector_for_each(metric, &subject->metrics) {
		struct list_reader names = { .rest = metric->entry.groups };

		while (metric->formula && list_next(&names)) {
			int index = names_find(&by_name, names.name);

			if (index == NONE) {
				const char *name = arena_strdup(subject->arena, names.name);

				index = (int)groups.count;
				names_put(subject->arena, &by_name, name, index);
				vector_push(subject->arena, &groups,
					    (struct checked_group){
						    name, metric->entry.file, { subject } });
			}
			counters_add_formula(&groups.items[index].counters, metric->formula);
		}
	}
	vector_for_each(group, &groups)
		if (check_counters(&group->counters, group->file, group->name))
			vector_push(subject->arena, &flagged, group->name);
	vector_for_each(metric, &subject->metrics) {
		struct counters counters = { subject };
		bool reported = false;

		vector_for_each(name, &flagged)
			reported |= name_in_list(*name, metric->entry.groups, ';');
		if (!metric->formula || reported)
			continue;
		counters_add_formula(&counters, metric->formula);
		check_counters(&counters, metric->entry.file, metric->entry.name);
	}
}

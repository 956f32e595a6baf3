#include "exposition.h"

#include <math.h>

#include "base/names.h"
#include "labels.h"

static const char *keep(struct arena *arena, struct buffer *text)
{
	const char *copy = arena_strdup(arena, buffer_text(text));

	text->length = 0;
	return copy;
}

static void put_family(struct buffer *out, const char *name, const char *type, const char *help)
{
	buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void put_core_labels(struct buffer *out, const struct core_type *type)
{
	put_label(out, "model", model_label(type));
	put_label(out, ",revision", type->revision);
	put_label(out, ",core_type", type->name);
}

/* `seen` has each event on each PMU and core type, with the last group that counts it. */
static void label_member(struct arena *arena, const struct measurement *measurement,
			 const struct measured_member *member, struct names *seen,
			 const char **labels)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const struct measured_counter *counter =
		&measurement->selection->counters.items[member->counter];
	const struct event *event = &measurement->selection->events.items[counter->event];
	const char *identity = arena_printf(arena, "%s\n%s\n%s\n%d", event->key, event->modifiers,
					    counter->pmu_name, counter->core_type);
	int last_group = names_find(seen, identity);

	if (last_group == member->group)
		return;
	put_event_label(&text, event);
	put_label(&text, ",name", event->name);
	put_label(&text, ",primary", last_group == NONE ? "true" : "false");
	*labels = keep(arena, &text);
	names_put(arena, seen, identity, member->group);
}

static void label_groups(struct arena *arena, const struct measurement *measurement,
			 const char **labels)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	for (size_t group = 0; group < measurement->plan->groups.count; group++) {
		vector_for_each(type, &measurement->selection->core_types) {
			put_core_labels(&text, type);
			put_label(&text, ",pmu", measurement->plan->groups.items[group].pmu_name);
			buffer_printf(&text, ",group=\"%zu\"", group);
			*labels++ = keep(arena, &text);
		}
	}
}

static const char *write_constant_series(struct arena *arena,
					 const struct measured_selection *selection)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	struct names scaled = { 0 };

	put_family(&text, "pmustat_cpus", "gauge", "The CPUs of each core type.");
	vector_for_each(type, &selection->core_types) {
		buffer_puts(&text, "pmustat_cpus{");
		put_core_labels(&text, type);
		put_label(&text, ",cpu_id", type->cpu_id);
		buffer_printf(&text, "} %zu\n", cpus_count(&type->cpus));
	}
	vector_for_each(event, &selection->events) {
		if (event->scale == 1 || names_find(&scaled, event->name) != NONE)
			continue;
		if (!scaled.count)
			put_family(&text, "pmustat_event_scale", "gauge",
				   "What one count of an event is worth in its unit.");
		names_put(arena, &scaled, event->name, 0);
		buffer_puts(&text, "pmustat_event_scale{");
		put_event_label(&text, event);
		put_label(&text, ",name", event->name);
		put_label(&text, ",unit", event->unit);
		buffer_printf(&text, "} %.17g\n", event->scale);
	}
	return keep(arena, &text);
}

int exposition_prepare(struct arena *arena, const struct collector *collector,
		       struct exposition *out, struct pmustat_diag *diag __attribute__((unused)))
{
	const struct measurement *measurement = &collector->session.measurement;
	struct names seen = { 0 };

	*out = (struct exposition){
		arena_array(arena, const char *, measurement->plan->members.count),
		arena_array(arena, const char *,
			    measurement->plan->groups.count *collector_type_count(collector)),
		write_constant_series(arena, measurement->selection),
	};

	label_groups(arena, measurement, out->group_labels);
	for (size_t i = 0; i < measurement->plan->members.count; i++)
		label_member(arena, measurement, &measurement->plan->members.items[i], &seen,
			     &out->member_labels[i]);
	return 0;
}

static void put_sample(struct buffer *out, const struct watched_target *subject,
		       const char *group_labels, double value)
{
	buffer_puts(out, group_labels);
	if (subject->cgroup)
		put_label(out, ",cgroup", subject->cgroup);
	buffer_puts(out, "} ");
	buffer_put_double(out, value);
	buffer_putc(out, '\n');
}

static void put_counts(const struct exposition *exposition, const struct watched_target *subject,
		       size_t types, struct buffer *out)
{
	const struct measured_plan *plan = subject->session.measurement.plan;

	for (size_t member = 0; member < plan->members.count; member++) {
		for (size_t type = 0; exposition->member_labels[member] && type < types; type++) {
			size_t at = (size_t)plan->members.items[member].group * types + type;
			const struct group_time *time = &subject->times[at];

			/* A group that has never run has no count, which is not a count of 0. */
			if (!subject->seen[at] || (time->enabled_ns && !time->running_ns))
				continue;
			buffer_puts(out, EVENT_SERIES "{");
			buffer_puts(out, exposition->member_labels[member]);
			buffer_putc(out, ',');
			put_sample(out, subject, exposition->group_labels[at],
				   floor(subject->totals[member * types + type]));
		}
	}
}

static void put_times(const struct exposition *exposition, const struct collector *collector,
		      bool running, struct buffer *out)
{
	size_t count =
		collector->session.measurement.plan->groups.count * collector_type_count(collector);

	for (const struct watched_target *subject = collector->subjects; subject;
	     subject = subject->next) {
		for (size_t at = 0; at < count; at++) {
			const struct group_time *time = &subject->times[at];

			if (!subject->seen[at])
				continue;
			buffer_puts(out, running ? RUNNING_SERIES "{" : ENABLED_SERIES "{");
			put_sample(out, subject, exposition->group_labels[at],
				   (double)(running ? time->running_ns : time->enabled_ns) / 1e9);
		}
	}
}

void exposition_write(const struct exposition *exposition, const struct collector *collector,
		      struct buffer *out)
{
	put_family(out, EVENT_SERIES, "counter", "Events, scaled for multiplexing on each CPU.");
	for (const struct watched_target *subject = collector->subjects; subject;
	     subject = subject->next)
		put_counts(exposition, subject, collector_type_count(collector), out);
	put_family(out, ENABLED_SERIES, "counter", "CPU time in which a group was due to count.");
	put_times(exposition, collector, false, out);
	put_family(out, RUNNING_SERIES, "counter", "CPU time in which a group did count.");
	put_times(exposition, collector, true, out);
	buffer_puts(out, exposition->constant_series);
	put_family(out, "pmustat_failures_total", "counter",
		   "Counters that could not be opened or read. The log has the causes.");
	buffer_puts(out, "pmustat_failures_total ");
	buffer_put_u64(out, collector->failures);
	buffer_putc(out, '\n');
}

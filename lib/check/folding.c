/* Compiles a formula as the subject's CPU would see it. */
#include "check/subject.h"

bool subject_find_metric(const struct subject *subject, const struct catalog_metric *from,
			 const char *name, struct catalog_metric *out)
{
	struct catalog_event event;

	vector_for_each(model, &subject->scope) {
		bool is_event = catalog_find_event(model, name, 0, &event) || generic_exists(name);

		/* Where an event and a metric share a name, letter case tells them apart. */
		for (size_t nth = 0; catalog_find_metric(model, name, nth, out); nth++)
			if ((!names_core_type(out->pmu) || subject_owns(subject, out->pmu)) &&
			    (!is_event ||
			     (text_equal(out->name, name) && !name_equal(name, from->name))))
				return true;
		if (is_event)
			break;
	}
	return false;
}

static const char *find_reference(void *context, const char *name)
{
	struct folding *folding = context;
	const struct catalog_model *own = &folding->subject->model;
	struct catalog_metric metric;

	if (folding->alone ||
	    !subject_find_metric(folding->subject, folding->metric, name, &metric))
		return NULL;
	folding->asked_the_cpu |=
		!catalog_same_model(&metric.model, own) || names_core_type(metric.pmu);
	folding->reached_itself |= name_equal(metric.name, folding->metric->name);
	return metric.formula;
}

static bool has_event(void *context, const char *name)
{
	struct folding *folding = context;

	folding->asked_the_cpu = true;
	return !subject_input(folding->subject, name)->flaw.cause;
}

static int find_literal(void *context, const char *name, double *value)
{
	static const struct literal switches[] = {
		{ "smt_on", 1 }, { "core_wide", 0 }, { "has_pmem", 0 }, { "target_cpu", 0 }
	};
	struct folding *folding = context;
	const struct subject *subject = folding->subject;
	const literal_list *given = &subject->check->options->literals;

	folding->asked_the_cpu = true;
	for (size_t i = given->count; i > 0; i--)
		if (name_equal(given->items[i - 1].name, name)) {
			*value = given->items[i - 1].value;
			return 0;
		}
	for (unsigned i = 0; i < ARRAY_SIZE(switches); i++)
		if (name_equal(switches[i].name, name)) {
			folding->switches |= 1U << i;
			*value = folding->setting >> i & 1 ? 1 - switches[i].value
							   : switches[i].value;
			return 0;
		}
	if (!name_equal(name, "slots") && machine_literal(subject->machine, name, value) == -ENOENT)
		return -ENOENT;
	/* The rest only scale a result, so any value will do. */
	*value = name_equal(name, "slots") && subject->core.slots ? subject->core.slots : 4;
	return 0;
}

int fold(struct folding *folding, const char *text, struct formula **out)
{
	struct subject *subject = folding->subject;
	const char *cpu_id = folding->cpu_id ? folding->cpu_id : subject->cpu.id;
	const struct formula_env env = { .context = folding,
					 .name = folding->metric->name,
					 .cpu_id = cpu_id ? cpu_id : "",
					 .literal = find_literal,
					 .has_event = has_event,
					 .metric = find_reference,
					 .is_one_name = generic_exists };

	return formula_compile(subject->arena, text, &env, out, &folding->diag);
}

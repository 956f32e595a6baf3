/* Puts sets of inputs to the planner's rules. */
#include <linux/perf_event.h>

#include "check/subject.h"
#include "plan/plan.h"

static void add_alternatives(struct subject *subject, const struct coded *event,
			     struct counter *counter)
{
	vector_push(subject->arena, &counter->alternatives, event->config[0]);
	vector_for_each(code, &event->alternatives)
		vector_push(subject->arena, &counter->alternatives, *code);
}

static struct counter counter_for(struct subject *subject, const struct checked_input *input,
				  int index)
{
	const struct coded *known = builtin_event_by_code(subject, input->coded.config);
	struct counter counter = {
		.event = index,
		.pmu_name = pmu_name(subject->pmu),
		.encoding.type = PERF_TYPE_RAW,
		.kind = PMU_CORE,
		.code = input->coded.config[0],
		.code_known = input->has_code,
		.allowed_counters = input->has_entry ? input->coded.entry.counters : NULL,
	};

	memcpy(counter.encoding.config, input->coded.config, sizeof(input->coded.config));
	if (input->is_generic && !input->as_written)
		counter.encoding =
			(struct encoding){ input->generic.type, { input->generic.config } };
	if (input->has_entry && !input->as_written)
		add_alternatives(subject, &input->coded, &counter);
	if (known && input->has_code)
		add_alternatives(subject, known, &counter);
	return counter;
}

void counters_add(struct counters *counters, const struct checked_input *input)
{
	struct subject *subject = counters->subject;
	struct selection *selection = &counters->selection;
	int index = (int)counters->inputs.count;

	if (!input->on_core)
		return;
	vector_for_each(other, &counters->inputs)
		if (name_equal((*other)->key, input->key) &&
		    text_equal((*other)->modifiers, input->modifiers))
			return;
	if (!index)
		vector_push(subject->arena, &selection->core_types,
			    (struct core_type){ subject->label, .supply = subject->supply });
	vector_push(subject->arena, &selection->events, (struct event){ input->name });
	vector_push(subject->arena, &selection->counters, counter_for(subject, input, index));
	vector_push(subject->arena, &counters->inputs, input);
	vector_push(subject->arena, &counters->indices, index);
}

void counters_add_formula(struct counters *counters, const struct formula *formula)
{
	vector_for_each(name, &formula->inputs)
		counters_add(counters, subject_input(counters->subject, *name));
}

bool counters_fit(const struct counters *counters, uint64_t *codes)
{
	return plan_fits(&counters->selection, counters->indices.items, counters->indices.count,
			 true, codes);
}

const char *counters_conflict(const struct counters *counters)
{
	CLEANUP(buffer_release) struct buffer why = { 0 };
	if (!plan_conflict(&counters->selection, counters->indices.items, counters->indices.count,
			   &why))
		return NULL;
	return subject_text(counters->subject, "%s", buffer_text(&why));
}

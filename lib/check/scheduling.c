/* Events that no counter takes, and metrics whose events can never be counted together. */
#include "base/notes.h"
#include "check/subject.h"
#include "plan/rules/rules.h"

static const char *conflict_alone(struct subject *subject, const struct checked_input *input)
{
	struct counters counters = { subject };

	counters_add(&counters, input);
	return counters_conflict(&counters);
}

/* The planner ignores a `Counter` that it cannot use. Intel numbers fixed counters from 32. */
static void check_counter_list(struct subject *subject, const struct catalog_event *event)
{
	unsigned count = subject->core.counters_without_smt ? subject->core.counters_without_smt
							    : subject->supply.general;
	uint64_t listed = listed_places(event->counters), number;

	if (!event->counters || !name_equal(subject->supply.family, "intel") ||
	    name_starts_with(event->counters, "fixed") ||
	    (text_to_u64(event->counters, &number) && number >= 32))
		return;
	if (!listed)
		flag_entry(subject, "bad-value", event, "write a list such as 0,1,2,3",
			   "Counter '%.80s' is not understood", event->counters);
	else if ((unsigned)__builtin_ctzll(listed) >= count)
		flag_entry(subject, "unschedulable", event, "correct its Counter",
			   "it needs counter %.80s, but %s has counters 0 to %u", event->counters,
			   subject->label, count - 1);
}

static void check_event(struct subject *subject, const struct coded *event)
{
	struct checked_input input = { .name = event->entry.name, .coded = *event };
	const char *conflict;

	input.on_core = input.has_code = input.has_entry = input.as_written = true;
	conflict = conflict_alone(subject, &input);

	check_counter_list(subject, &event->entry);
	if (conflict)
		flag_entry(subject, "unschedulable", &event->entry,
			   "correct its code or its Counter", "%s", conflict);
}

/* NULL where some setting of the literals lets it run. */
static const char *find_conflict(struct subject *subject, const struct catalog_metric *metric)
{
	struct folding folding = { subject, metric };
	const char *first = NULL;

	for (; folding.setting < SETTING_COUNT; folding.setting++) {
		struct counters counters = { subject };
		struct formula *formula;
		const char *conflict;

		if (folding.setting & ~folding.switches)
			continue;
		if (fold(&folding, metric->formula, &formula))
			return NULL;
		counters_add_formula(&counters, formula);
		conflict = counters_conflict(&counters);
		if (!conflict)
			return NULL;
		first = first ? first : conflict;
	}
	return first;
}

/* A formula over perf's generic events alone is written for no core in particular. */
static bool is_meant_for(struct subject *subject, const struct formula *formula)
{
	bool specific = false;
	struct catalog_event known;

	vector_for_each(name, &formula->inputs) {
		const struct checked_input *input = subject_input(subject, *name);

		if (!input->on_core || input->is_generic)
			continue;
		if (!input->has_entry ||
		    !catalog_find_event(&subject->builtin, input->coded.entry.name, 0, &known))
			return false;
		specific = true;
	}
	return specific;
}

static bool check_inputs(struct subject *subject, const struct examined *metric)
{
	vector_for_each(name, &metric->formula->inputs) {
		const char *conflict = conflict_alone(subject, subject_input(subject, *name));

		if (conflict) {
			flag_entry(subject, "unschedulable", &metric->entry,
				   "correct that event, or use another",
				   "it can never be scheduled: %s", conflict);
			return false;
		}
	}
	return true;
}

static void check_metric(struct subject *subject, const struct examined *metric)
{
	const char *constraint = metric->entry.constraint, *conflict;

	/* These cores have eight counters where SMT is off, which their catalogues do not say. */
	bool halved = name_equal(subject->supply.family, "intel") && subject->supply.general == 4;

	if (!metric->formula || (subject->general && !is_meant_for(subject, metric->formula)) ||
	    !check_inputs(subject, metric) ||
	    (constraint && !name_equal(constraint, "NO_THRESHOLD_AND_NMI")))
		return;
	conflict = find_conflict(subject, &metric->entry);
	if (conflict)
		flag_entry(subject, "never-together", &metric->entry,
			   "use fewer or other events, or accept an estimate with "
			   "\"MetricConstraint\": \"NO_GROUP_EVENTS\"",
			   "%sits events can never be scheduled together: %s",
			   halved ? "with SMT on, " : "", conflict);
}

void check_scheduling(struct subject *subject)
{
	struct check *check = subject->check;

	if (!subject->pmu || !subject->supply.family || !subject->supply.general) {
		if (subject->metrics.count && catalog_model_role(&subject->model) == CATALOG_CPU &&
		    !catalog_is_builtin(check->source))
			notes_add(check->arena, &check->without_rules, "%s", subject->model.name);
		return;
	}
	vector_for_each(event, &subject->events)
		check_event(subject, event);
	vector_for_each(metric, &subject->metrics)
		check_metric(subject, metric);
}

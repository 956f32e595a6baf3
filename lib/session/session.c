#include "session/session.h"

#include "metrics/resolve.h"

static bool takes_part(const struct source_ops *ops, const struct source_options *options)
{
	if (ops->joins)
		return ops->joins(options);
	return options->main_source ? text_equal(ops->name, options->main_source)
				    : ops == source_table[0];
}

static int resolve(struct session *session, struct preparation *preparation,
		   struct pmustat_diag *diag)
{
	struct source_options *options = &session->options;
	struct request request = options->request;

	for (const struct source_ops *const *ops = source_table; *ops; ops++)
		if (takes_part(*ops, options))
			vector_push(session->arena, &session->sources,
				    (struct source){ .ops = *ops, .options = options });
	vector_for_each(source, &session->sources)
		if (source->ops->offer)
			source->ops->offer(source, session->arena, &request);
	preparation->has_other_answers = request.implied_metrics;
	request.implied_topdown &= preparation->has_other_answers;
	return resolve_request(session->arena, options->platform, &request, &preparation->resolved,
			       diag);
}

/* The main source passes over a counter that has a reason not to be counted. */
static void withhold_others_counters(struct selection *selection, const struct source *main_source)
{
	vector_for_each(counter, &selection->counters)
		if (counter->offered && !text_equal(counter->pmu_name, main_source->ops->name))
			counter->unsupported = "another source counts it";
}

static void hand_over_counters(struct measured_selection *selection, const struct source *source)
{
	vector_for_each(counter, &selection->counters)
		if (text_equal(counter->pmu_name, source->ops->name))
			counter->unsupported = NULL;
}

static void form_group(struct preparation *preparation, struct source *source)
{
	struct measured_selection *selection = preparation->selection;
	struct measured_plan *plan = preparation->plan;
	struct group group = {
		.first_member = (int)plan->members.count,
		.pmu_name = source->ops->name,
		.core_type = NONE,
		.pass = NONE,
		.expected_share = 1,
		.reason = "they need no counter",
	};

	vector_for_each(counter, &selection->counters) {
		const struct measured_member member = {
			.counter = (int)(counter - selection->counters.items),
			.group = (int)plan->groups.count,
		};

		if (!text_equal(counter->pmu_name, source->ops->name))
			continue;
		counter->resolved = NULL;
		if (!counter->unsupported)
			vector_push(preparation->arena, &plan->members, member);
	}
	source->first_member = group.first_member;
	source->member_count = group.member_count = (int)plan->members.count - group.first_member;
	if (group.member_count)
		vector_push(preparation->arena, &plan->groups, group);
}

static void describe_target(struct session *session)
{
	struct measurement *measurement = &session->measurement;
	const struct target *target = &session->options.target;

	measurement->target = *target;
	measurement->title = target_title(session->arena, target);
	measurement->core_wide = session->options.request.core_wide;
	measurement->breakdown = target->breakdown == SCOPE_TOTAL && target->cgroups.count
					 ? SCOPE_CGROUP
					 : target->breakdown;
	measurement->has_intervals = measurement->interval_ns != 0;
	if (!measurement->repeats)
		measurement->repeats = 1;
	if (!measurement->rank_count)
		measurement->rank = measurement->rank_count = NONE;
}

static int prepare_sources(struct session *session, struct pmustat_diag *diag)
{
	struct preparation preparation = {
		.arena = session->arena,
		.plan = arena_array(session->arena, struct measured_plan, 1),
		.measurement = &session->measurement,
	};
	int error = resolve(session, &preparation, diag);

	if (!error && session->review)
		error = session->review(session, preparation.resolved, diag);
	if (error)
		return error;
	describe_target(session);
	withhold_others_counters(preparation.resolved, session->sources.items);
	preparation.selection = selection_measured(session->arena, preparation.resolved);
	*preparation.plan = (struct measured_plan){ .passes = 1, .anchor = NONE };
	session->measurement.selection = preparation.selection;
	session->measurement.plan = preparation.plan;
	vector_for_each(source, &session->sources) {
		if (source->ops->joins)
			hand_over_counters(preparation.selection, source);
		error = source->ops->prepare ? source->ops->prepare(source, &preparation, diag) : 0;
		if (error)
			return error;
		form_group(&preparation, source);
	}
	return 0;
}

/* A formula's small terms give way where they alone would make the groups take turns. */
int session_prepare(struct session *session, struct pmustat_diag *diag)
{
	const struct session unprepared = *session;
	int error = prepare_sources(session, diag);
	struct session full;

	if (error || !short_formulas_may_help(&session->measurement.selection->metrics,
					      &session->measurement.plan->groups))
		return error;
	full = *session;
	*session = unprepared;
	session->options.request.short_formulas = true;
	if (prepare_sources(session, diag) || groups_take_turns(&session->measurement.plan->groups))
		*session = full;
	return 0;
}

const struct source *source_find(const source_list *sources, const struct source_ops *ops)
{
	vector_for_each(source, sources)
		if (source->ops == ops)
			return source;
	return NULL;
}

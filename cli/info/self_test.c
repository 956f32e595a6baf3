/* Runs each check on each core type, counting the calling thread by the same road as `stat`. */
#include <stdio.h>

#include "base/text.h"
#include "eval/evaluator.h"
#include "info/checks.h"
#include "info/info.h"
#include "session/open_run.h"
#include "source/perf_event/perf_event.h"

/* A step that gives false has set the outcome. */
struct trial {
	struct arena *arena;
	struct platform *platform;
	struct perf_event_context perf_event;
	struct exercises exercises;
	int core_type;
	const struct self_check *check;
	struct outcome outcome;
};

static bool skip(struct trial *trial, const struct pmustat_diag *why)
{
	outcome_set(&trial->outcome, SKIPPED, "%s%s%s", why->cause, why->remedy[0] ? "; " : "",
		    why->remedy);
	return false;
}

static bool count_exercise(struct trial *trial, enum exercise exercise, struct session *session,
			   struct evaluator **evaluator)
{
	struct request request = { .all_user = true, .no_defaults = true };
	CLEANUP(open_run_cleanup) struct open_run *run = NULL;
	struct pmustat_diag why;
	struct frame frame;

	if (trial->check->event)
		vector_push(trial->arena, &request.events, trial->check->event);
	else
		request.topdown_level = 1;
	session->options = (struct source_options){ .platform = trial->platform,
						    .request = request,
						    .target.no_inherit = true,
						    .context = &trial->perf_event };
	if (session_prepare(session, &why) || open_run_counting(session, &run, &why))
		return skip(trial, &why);
	*evaluator = evaluator_new(&session->measurement);
	exercise_run(&trial->exercises, exercise);
	if (open_run_enable(run, false, &why) || open_run_read(run, &frame, &why) ||
	    evaluator_add(*evaluator, &frame, &why))
		return skip(trial, &why);
	return true;
}

static size_t own_scope(const struct trial *trial, const struct results *results)
{
	for (size_t i = 0; i < results->scope_count; i++)
		if (results->scopes[i].kind == SCOPE_CORE_TYPE &&
		    results->scopes[i].core_type == trial->core_type)
			return i;
	return 0;
}

static void append_reason(void *context, const struct note *note)
{
	struct outcome *outcome = context;
	size_t length = strlen(outcome->detail);

	snprintf(outcome->detail + length, sizeof(outcome->detail) - length, "; %s",
		 NOTE_SENTENCE(note));
}

static bool observe_event(struct trial *trial, const struct results *results,
			  struct observation *seen)
{
	size_t scope = own_scope(trial, results);
	const struct event_row *row = &results->rows[scope].events[0];
	bool missing = !row->present || row->status == STATUS_NOT_SUPPORTED;

	*seen = (struct observation){ trial->check->event, row->value };
	if (!missing && row->status == STATUS_COUNTED)
		return true;
	outcome_set(&trial->outcome, missing ? SKIPPED : FAIL, "%s %s", seen->name,
		    missing ? "is not supported" : "opened, but never ran");
	event_row_notes(&results->rows[scope], 0, append_reason, &trial->outcome);
	return false;
}

static bool is_top_level(const struct results *results, size_t scope, size_t metric)
{
	return text_equal(results->measurement->selection->metrics.items[metric].parent, "root") &&
	       results->rows[scope].metrics[metric].present;
}

static int find_candidate(const struct trial *trial, const struct results *results, size_t scope)
{
	const struct measured_selection *selection = results->measurement->selection;

	for (const char *const *name = trial->check->nodes; *name; name++)
		for (size_t i = 0; i < selection->metrics.count; i++)
			if (is_top_level(results, scope, i) &&
			    name_equal(selection->metrics.items[i].name, *name))
				return (int)i;
	return NONE;
}

static bool lacks_an_event(const struct results *results, size_t scope,
			   const struct metric_row *row)
{
	return row->variant == NONE ||
	       (row->culprit != NONE &&
		results->rows[scope].events[row->culprit].status == STATUS_NOT_SUPPORTED);
}

static bool observe_metric(struct trial *trial, const struct results *results,
			   struct observation *seen)
{
	const struct measured_selection *selection = results->measurement->selection;
	size_t scope = own_scope(trial, results);
	int index = find_candidate(trial, results, scope);
	const struct metric_row *row;

	if (index == NONE) {
		outcome_set(&trial->outcome, SKIPPED,
			    "this core's top-down tree has no node for it");
		return false;
	}
	row = &results->rows[scope].metrics[index];
	*seen = (struct observation){ selection->metrics.items[index].name, row->value, true };
	for (size_t i = 0; i < selection->metrics.count; i++)
		if (is_top_level(results, scope, i) &&
		    results->rows[scope].metrics[i].value > row->value)
			seen->is_largest = false;
	if (row->trust < TRUST_SUSPECT)
		return true;
	outcome_set(&trial->outcome,
		    row->trust == TRUST_UNAVAILABLE && lacks_an_event(results, scope, row) ? SKIPPED
											   : FAIL,
		    "%s is %s", seen->name, trust_name(row->trust));
	metric_row_notes(&results->rows[scope], (size_t)index, append_reason, &trial->outcome);
	return false;
}

static bool observe(struct trial *trial, enum exercise exercise, struct observation *seen)
{
	struct session session = { .arena = trial->arena };
	CLEANUP(evaluator_cleanup) struct evaluator *evaluator = NULL;

	return count_exercise(trial, exercise, &session, &evaluator) &&
	       (trial->check->event ? observe_event : observe_metric)(
		       trial, evaluator_results(evaluator, SPAN_ALL), seen);
}

static int run_check(void *argument)
{
	struct trial *trial = argument;
	const struct self_check *check = trial->check;
	struct observation seen, control = { 0 };

	if (!exercise_exists(check->exercise))
		outcome_set(&trial->outcome, SKIPPED,
			    "there is no counted loop for this architecture");
	else if (observe(trial, check->exercise, &seen) &&
		 (check->control == NO_EXERCISE || observe(trial, check->control, &control)))
		check->judge(&seen, &control, &trial->outcome);
	return 0;
}

static void run_on_core_type(struct trial *trial, const struct core_type *type)
{
	const struct kernel *kernel = trial->perf_event.kernel;

	if (!type->pmu_name) {
		outcome_set(&trial->outcome, SKIPPED, "there is no core PMU");
		return;
	}
	cpus_for_each(cpu, &type->cpus)
		if (kernel->run_on_cpu(kernel->context, cpu, run_check, trial) == 0)
			return;
	outcome_set(&trial->outcome, SKIPPED, "this process may run on none of these CPUs");
}

static struct table *add_table(struct document *document, const struct core_type *type)
{
	static const struct column columns[] = {
		{ .title = "result" },
		{ .title = "check" },
		{ .title = "detail", .kind = COLUMN_PROSE },
	};

	document_add_section(document, "%s", type->name);
	return document_add_table(document,
				  &(struct table_options){ .columns = columns,
							   .column_count = ARRAY_SIZE(columns),
							   .untitled = true });
}

static void put_outcome(struct fields *fields, struct table *table, const struct trial *trial,
			const struct core_type *type)
{
	static const char *const words[] = {
		[PASS] = "pass", [FAIL] = "fail", [SKIPPED] = "skipped"
	};

	if (table) {
		table_add_row(table,
			      &(struct row){ .tone = trial->outcome.result == FAIL ? TONE_BAD
										   : TONE_PLAIN });
		table_add_text(table, words[trial->outcome.result]);
		table_add_text(table, trial->check->name);
		table_add_text(table, trial->outcome.detail);
		return;
	}
	fields_open(fields, NULL, NULL);
	field_text(fields, "name", trial->check->name);
	field_text(fields, "core_type", type->name);
	field_text(fields, "result", words[trial->outcome.result]);
	field_text(fields, "detail", trial->outcome.detail);
	fields_close(fields);
}

static void put_totals(struct fields *fields, const struct trial *trial, const int *totals)
{
	struct pmustat_diag why;
	bool hindered =
		!totals[PASS] && counting_diagnose(trial->perf_event.kernel, trial->platform, &why);

	if (hindered && fields->document)
		document_add_section(fields->document, "Nothing could be confirmed");
	field_text(fields, "cause", hindered ? why.cause : NULL);
	field_command(fields, "remedy", hindered ? why.remedy : NULL);
	if (fields->document) {
		document_add_paragraph(fields->document, TONE_STRONG,
				       "Checks: %d passed; %d failed; %d skipped.", totals[PASS],
				       totals[FAIL], totals[SKIPPED]);
		return;
	}
	field_number(fields, "passed", totals[PASS]);
	field_number(fields, "failed", totals[FAIL]);
	field_number(fields, "skipped", totals[SKIPPED]);
}

int info_self_test(struct arena *arena, struct platform *platform, const struct kernel *kernel,
		   struct fields *fields, struct pmustat_diag *diag)
{
	struct trial trial = { .arena = arena, .platform = platform, .perf_event.kernel = kernel };
	int totals[SKIPPED + 1] = { 0 };
	const core_type_list *types;
	int error = platform_core_types(platform, &types, diag);

	if (error)
		return error;
	exercises_prepare(arena, &trial.exercises);
	fields_open_array(fields, "checks");
	vector_for_each(type, types) {
		struct table *table = fields->document ? add_table(fields->document, type) : NULL;

		trial.core_type = (int)(type - types->items);
		for (size_t i = 0; (trial.check = check_at(i)); i++) {
			run_on_core_type(&trial, type);
			totals[trial.outcome.result]++;
			put_outcome(fields, table, &trial, type);
		}
	}
	fields_close_array(fields);
	put_totals(fields, &trial, totals);
	return totals[FAIL];
}

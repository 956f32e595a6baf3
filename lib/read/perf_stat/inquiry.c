/* What holds whichever CPU printed the counts, and what to ask their author for. */
#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "base/notes.h"
#include "eval/evaluator.h"
#include "eval/next_step.h"
#include "eval/topdown.h"
#include "metrics/resolve.h"
#include "read/perf_stat/import.h"

/* Every version of perf takes these on every CPU, and says where one is not supported. */
#define GENERIC_EVENTS                                                                           \
	"task-clock,cycles,instructions,branches,branch-misses,stalled-cycles-frontend,stalled-" \
	"cycles-backend,cache-references,cache-misses"

struct agreement {
	const char *cause, *advice;
	double least, most;
	bool is_split;
};

/* A machine on which the counts give an impossible tree did not print them. */
static void try_machine(struct import *import, const char *machine, struct agreement *agreement)
{
	struct reader_options options = *import->options;
	CLEANUP(import_release) struct import trial = { 0 };
	CLEANUP(evaluator_cleanup) struct evaluator *evaluator = NULL;
	struct frame frame = { .end_ns = TIME_UNKNOWN,
			       .elapsed_ns = import->block->elapsed_ns,
			       .user_ns = TIME_UNKNOWN,
			       .system_ns = TIME_UNKNOWN };
	struct bottleneck bottleneck;
	const struct metric *cause;
	const char *advice;
	const struct rows *rows;
	struct tree tree;

	options.platform.machine = machine;
	options.request = (struct request){ .topdown_level = 1 };
	options.advise = false;
	if (import_build(&trial, import->block, import->catalog, &options, NULL))
		return;
	import_counts(&trial, &frame);
	evaluator = evaluator_new(&trial.measurement);
	if (evaluator_add(evaluator, &frame, NULL))
		return;
	rows = leading_rows(evaluator_results(evaluator, SPAN_ALL));
	tree = tree_build(trial.arena, rows->selection, 1);
	bottleneck = bottleneck_find(&tree, rows);
	if (bottleneck.kind != BOTTLENECK_FOUND && bottleneck.kind != BOTTLENECK_NONE &&
	    bottleneck.kind != BOTTLENECK_BUSY)
		return;
	vector_push(import->arena, &import->measurement.printed.machines, machine);
	cause = bottleneck.kind == BOTTLENECK_FOUND
			? &rows->selection->metrics.items[bottleneck.path[0]]
			: NULL;
	agreement->is_split |=
		!cause || (agreement->cause && !text_equal(agreement->cause, cause->name));
	if (agreement->is_split)
		return;
	agreement->cause = arena_strdup(import->arena, cause->name);
	advice = cause->variants.items->guidance.advice;
	agreement->advice = arena_strdup(import->arena, advice ? advice : "");
	agreement->least = fmin(agreement->least, rows->metrics[bottleneck.path[0]].value);
	agreement->most = fmax(agreement->most, rows->metrics[bottleneck.path[0]].value);
}

/* A core with errata stands for its revisions on each side of them. */
static void add_revisions(struct import *import, const char *machine, string_list *out)
{
	const size_t before = out->count;
	struct catalog_erratum erratum;
	struct catalog_model model;

	for (size_t i = 0; catalog_find_model(import->catalog, machine, 0, &model) &&
			   catalog_erratum_at(&model, i, &erratum);
	     i++) {
		notes_add(import->arena, out, "%s-%s", machine, erratum.first_revision);
		if (erratum.fixed_revision)
			notes_add(import->arena, out, "%s-%s", machine, erratum.fixed_revision);
	}
	if (out->count == before)
		vector_push(import->arena, out, machine);
}

static bool tree_lacks_values(const struct selection *resolved)
{
	vector_for_each(metric, &resolved->metrics)
		vector_for_each(variant, &metric->variants)
			if (variant->unavailable && name_equal(metric->parent, "root"))
				return true;
	return false;
}

void import_try_machines(struct import *import, const struct selection *resolved)
{
	struct printed_source *printed = &import->measurement.printed;
	struct agreement agreement = { .least = INFINITY };
	string_list candidates = { 0 };

	if (!tree_lacks_values(resolved) || import_has_printed_tree(import))
		return;
	if (import->options->platform.machine)
		add_revisions(import, import->options->platform.machine, &candidates);
	vector_for_each(machine, &import->machines)
		add_revisions(import, *machine, &candidates);
	for (size_t i = 0; candidates.count > 1 && i < candidates.count; i++)
		try_machine(import, candidates.items[i], &agreement);
	if (agreement.is_split || !agreement.cause)
		return;
	printed->cause = agreement.cause;
	printed->finding = arena_printf(
		import->arena,
		"On every CPU that fits these counts, the program is limited by %s (%s%.0f%%). %s",
		agreement.cause,
		round(agreement.least) < round(agreement.most)
			? arena_printf(import->arena, "%.0f%% to ", agreement.least)
			: "",
		agreement.most, agreement.advice);
}

/* Which names perf knows depends on its version, so most events go by their codes. */
static void put_event(struct buffer *text, const struct selection *selection,
		      const struct member *member)
{
	const struct counter *counter = &selection->counters.items[member->counter];
	const char *name = selection->events.items[counter->event].name;
	const bool is_kernels = name_is_generic(name) || text_starts_with(name, "topdown-") ||
				text_equal(name, "slots");

	if (is_kernels && selection->core_types.count < 2)
		buffer_puts(text, name);
	else if (is_kernels)
		buffer_printf(text, "%s/%s/", counter->pmu_name, name);
	else if (selection->core_types.count > 1 || strpbrk(name, "/,="))
		buffer_printf(text, "%s/config=0x%" PRIx64 ",name=%s/", counter->pmu_name,
			      member->code, name);
	else
		buffer_printf(text, "r%" PRIx64 "/name=%s/", member->code, name);
}

/* Gives false where the machine has no such metrics. */
static bool put_groups(struct import *import, const struct request *request, struct buffer *text)
{
	const struct plan_options options = { .watchdog = true };
	struct selection *selection;
	struct plan *plan;

	if (resolve_request(import->arena, import->platform, request, &selection, NULL) ||
	    plan_make(import->arena, selection, &options, &plan, NULL))
		return false;
	vector_for_each(group, &plan->groups) {
		buffer_puts(text, text->length ? ",{" : "{");
		for (int i = 0; i < group->member_count; i++) {
			buffer_puts(text, i ? "," : "");
			put_event(text, selection, &plan->members.items[group->first_member + i]);
		}
		buffer_putc(text, '}');
	}
	return text->length;
}

static bool has_level_one(const struct measured_selection *selection)
{
	size_t nodes = 0;

	vector_for_each(metric, &selection->metrics) {
		bool is_whole = false;

		vector_for_each(variant, &metric->variants)
			is_whole |= !variant->unavailable && !variant->guidance.lacks_siblings;
		if (name_equal(metric->parent, "root") && !is_whole)
			return false;
		nodes += name_equal(metric->parent, "root");
	}
	return nodes > 2;
}

/* Level 1 comes first, and then the misses that would explain it. */
void import_make_perf_command(struct import *import)
{
	CLEANUP(buffer_release) struct buffer events = { 0 }, command = { 0 };
	struct measurement *measurement = &import->measurement;
	const struct request *asked = &import->options->request;
	const char *misses = "Cache,Branch";
	const struct request level_one = { .topdown_level = 1, .no_basic = true },
			     deeper = { .metrics = { &misses, 1, 1 }, .no_basic = true };
	const bool knows_cpu =
		measurement->selection->core_types.count && import->machines.count < 2;
	const bool has_tree = has_level_one(measurement->selection);

	if (asked->metrics.count || (asked->topdown_level && has_tree))
		return;
	if (!knows_cpu || !((!has_tree && put_groups(import, &level_one, &events)) ||
			    put_groups(import, &deeper, &events)))
		buffer_puts(&events, GENERIC_EVENTS);
	buffer_puts(&command, "perf stat -e ");
	escape_shell(&command, buffer_text(&events));
	if (measurement->target.command.count)
		put_target_arguments(&command, measurement, NULL);
	else if (target_is_command(&measurement->target))
		buffer_puts(&command, " -a");
	else
		target_put_options(&measurement->target, &command);
	buffer_puts(&command, measurement->target.command.count ? "" : " -- sleep 10");
	measurement->printed.perf_command = arena_strdup(import->arena, buffer_text(&command));
}

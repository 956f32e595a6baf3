/* pmustat plan: the groups that stat would open, and why. */
#include "base/notes.h"
#include "commands.h"
#include "fields.h"
#include "plan_report.h"
#include "report/presenter.h"
#include "stat/request_options.h"
#include "terminal.h"

struct plan_command {
	struct shared_options shared;
	struct request_options what;
	struct presentation presentation;
	bool watchdog, no_watchdog;
};

static const struct option_spec specs[] = {
	OPTION(0, "watchdog", NULL, "assume that the NMI watchdog holds a counter",
	       SETS(struct plan_command, watchdog)),
	OPTION(0, "no-watchdog", NULL, "assume that it holds none",
	       SETS(struct plan_command, no_watchdog)),
	FORMAT_OPTION(struct plan_command, shared.format, "text|json"),
	/* These change no group, but let a stat command line be planned as it stands. */
	{ .letter = 'I', .name = "interval-print", .argument = "MS" },
	{ .letter = 'r', .name = "repeat", .argument = "N" },
	{ 0 },
};

static int parse(int argc, char **argv, struct plan_command *command, struct pmustat_diag *diag)
{
	const struct option_set report = presentation_option_set(&command->presentation);
	const struct option_set sets[] = {
		request_option_set(&command->what),
		option_set_only(OPTION_SET("Top-down", report.specs, report.values),
				"topdown;td-level"),
		target_option_set(&command->what),
		OPTION_SET("The plan", specs, command),
		shared_option_set(&command->shared),
		OPTION_SET(NULL, report.specs, report.values),
	};
	const struct command_line line = {
		.arena = command->shared.arena,
		.usage = "pmustat plan [OPTIONS] [[--] COMMAND…]",
		.summary = "Shows the counter groups that stat would open with these options, and "
			   "why. It opens nothing, and does not run the command.",
		.examples = "pmustat plan -M Cache,Branch\n"
			    "pmustat plan --machine power10 -M CPI_STALL_RATIO\n"
			    "pmustat plan --machine neoverse-v2 --topdown --format json\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
		.stop_at_operand = true,
	};
	int first, error = options_parse(&line, argc, argv, &first, diag);

	if (!error)
		error = presentation_validate(&command->presentation, diag);
	if (error)
		return error;
	command->what.request.topdown_level = command->presentation.topdown_level;
	command->shared.platform.assume_literals = true;
	return request_validate(&command->what, true, diag);
}

struct planned {
	struct selection *selection;
	struct plan *plan;
};

static int print_plan(const struct shared_options *options, const struct planned *planned,
		      struct pmustat_diag *diag)
{
	CLEANUP(fields_release) struct fields report;

	fields_begin(&report, options->arena, options->format);
	if (report.document)
		plan_add_to_document(report.document, planned->selection, planned->plan);
	else
		plan_add_to_json(&report.json, planned->selection, planned->plan);
	return fields_end(&report, diag);
}

static int plan_request(struct plan_command *command, struct platform *platform,
			struct planned *out, struct pmustat_diag *diag)
{
	struct arena *arena = command->shared.arena;
	int error = resolve_request(arena, platform, &command->what.request, &out->selection, diag);

	if (error)
		return error;
	vector_for_each(note, &command->what.notes)
		notes_add(arena, &out->selection->notes, "%s", *note);
	return plan_make(arena, out->selection, &command->what.plan, &out->plan, diag);
}

static int run(struct plan_command *command, struct pmustat_diag *diag)
{
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	struct arena *arena = command->shared.arena;
	struct plan_options *options = &command->what.plan;
	struct planned full = { 0 }, brief = { 0 };
	double smt;
	int error = platform_open(arena, &command->shared.platform, &platform, diag);

	if (error)
		return error;
	plan_options_from_machine(platform_machine(platform), options);
	if (platform_given_literal(platform, "smt_on", &smt))
		options->smt = smt != 0;
	if (command->watchdog || command->no_watchdog)
		options->watchdog = !command->no_watchdog;
	error = plan_request(command, platform, &full, diag);
	if (error)
		return error;
	command->what.request.short_formulas = true;
	if (short_formulas_may_help(&full.selection->metrics, &full.plan->groups) &&
	    !plan_request(command, platform, &brief, diag) &&
	    !groups_take_turns(&brief.plan->groups))
		return print_plan(&command->shared, &brief, diag);
	return print_plan(&command->shared, &full, diag);
}

int command_plan(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct plan_command command = { .shared.arena = arena, .what.arena = arena };
	struct pmustat_diag diag;
	int error = parse(argc, argv, &command, &diag);

	if (error == OPTIONS_HELP_SHOWN)
		return 0;
	if (!error)
		error = run(&command, &diag);
	if (!error)
		return 0;
	print_failure(&diag);
	return EXIT_ERROR;
}

/* pmustat plan: the groups that stat would open, and why. */
#include "base/notes.h"
#include "base/text.h"
#include "commands.h"
#include "output/presenter.h"
#include "plan_report.h"
#include "stat/request_options.h"
#include "terminal.h"

enum {
	WATCHDOG = OPTION_LONG_ONLY,
	NO_WATCHDOG,
};

struct plan_command {
	struct shared_options shared;
	struct request_options what;
	struct presentation presentation;
	bool watchdog_given, watchdog;
};

static const struct option_spec specs[] = {
	{ WATCHDOG, "watchdog", NULL, "assume that the NMI watchdog holds a counter" },
	{ NO_WATCHDOG, "no-watchdog", NULL, "assume that it holds none" },
	/* These change no group, but let a stat command line be planned as it stands. */
	{ 'I', "interval-print", "MS", NULL },
	{ 'r', "repeat", "N", NULL },
	{ 0 },
};

static int take(void *context, int id, const char *value, struct pmustat_diag *diag)
{
	struct plan_command *command = context;

	(void)value;
	(void)diag;
	if (id == WATCHDOG || id == NO_WATCHDOG) {
		command->watchdog_given = true;
		command->watchdog = id == WATCHDOG;
	}
	return 0;
}

/* Of the report's options only the top-down ones choose events, so --help shows only those. */
static void show_only_topdown(struct arena *arena, struct option_set *set)
{
	VECTOR(struct option_spec) copies = { 0 };

	for (const struct option_spec *spec = set->specs; spec->id; spec++) {
		struct option_spec copy = *spec;

		copy.help = NULL;
		if (text_equal(spec->name, "topdown"))
			copy.help = "plan the top-down tree";
		if (text_equal(spec->name, "td-level"))
			copy.help = spec->help;
		vector_push(arena, &copies, copy);
	}
	vector_push(arena, &copies, (struct option_spec){ 0 });
	set->title = "Top-down";
	set->specs = copies.items;
}

static int parse(int argc, char **argv, struct plan_command *command, struct pmustat_diag *diag)
{
	struct option_set sets[] = {
		request_option_set(&command->what),
		presentation_option_set(&command->presentation),
		target_option_set(&command->what),
		{ "What to assume", specs, take, command },
		shared_option_set(&command->shared),
	};
	const struct command_line line = {
		.usage = "pmustat plan [OPTIONS] [[--] COMMAND…]",
		.summary = "Shows the counter groups that stat would open with these options, and "
			   "why. It opens nothing, and does not run the command.",
		.examples = "  pmustat plan -M Cache,Branch\n"
			    "  pmustat plan --machine power10 -M CPI_STALL_RATIO\n"
			    "  pmustat plan --machine neoverse-v2 --topdown --format json\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
		.stop_at_operand = true,
	};
	int first, error;

	show_only_topdown(command->shared.arena, &sets[1]);
	error = options_parse(&line, argc, argv, &first, diag);
	if (!error)
		error = require_format(command->shared.format,
				       1U << FORMAT_TEXT | 1U << FORMAT_JSON, diag);
	if (!error)
		error = presentation_validate(&command->presentation, FORMAT_TEXT, diag);
	if (error)
		return error;
	command->what.request.topdown_level = command->presentation.topdown_level;
	command->shared.platform.assume_literals = true;
	return request_validate(&command->what, true, diag);
}

static int print_plan(enum format format, const struct selection *selection,
		      const struct plan *plan, struct pmustat_diag *diag)
{
	CLEANUP(sink_release) struct sink sink = sink_stdout();

	if (format == FORMAT_JSON) {
		struct json json = json_begin(&sink.text, false);

		plan_add_to_json(&json, selection, plan);
		json_end(&json);
	} else {
		CLEANUP(document_cleanup)
		struct document *document =
			document_new(&sink, &(struct document_options){ .format = format });

		plan_add_to_document(document, selection, plan);
		document_end(document);
	}
	return sink_flush(&sink, diag);
}

static int run(struct plan_command *command, struct pmustat_diag *diag)
{
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	struct arena *arena = command->shared.arena;
	struct plan_options *options = &command->what.plan;
	struct selection *selection = NULL;
	struct plan *plan;
	double smt;
	int error = platform_open(arena, &command->shared.platform, &platform, diag);

	if (!error)
		error = resolve_request(arena, platform, &command->what.request, &selection, diag);
	if (error)
		return error;
	vector_for_each(note, &command->what.notes)
		notes_add(arena, &selection->notes, "%s", *note);
	plan_options_from_machine(platform_machine(platform), options);
	if (platform_given_literal(platform, "smt_on", &smt))
		options->smt = smt != 0;
	if (command->watchdog_given)
		options->watchdog = command->watchdog;
	error = plan_make(arena, selection, options, &plan, diag);
	return error ? error : print_plan(command->shared.format, selection, plan, diag);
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

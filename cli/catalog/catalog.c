#include "base/suggest.h"
#include "base/text.h"
#include "catalog/actions.h"
#include "commands.h"
#include "terminal.h"

static const struct action {
	const char *name, *job;
	catalog_action *run;
} actions[] = {
	{ .name = "import",
	  .job = "compile Linux's, Arm's or Intel's JSON",
	  .run = catalog_import_action },
	{ .name = "check", .job = "find faults in a catalogue", .run = catalog_check_action },
	{ .name = "list", .job = "show the catalogues", .run = catalog_list_action },
	{ .name = "remove", .job = "delete an imported catalogue", .run = catalog_remove_action },
};

struct catalog_size measure_catalog(const struct catalog *catalog)
{
	struct catalog_size size = { 0 };
	struct catalog_model model;

	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++) {
		size_t events = catalog_event_count(&model), metrics = catalog_metric_count(&model);

		if (catalog_model_role(&model) == CATALOG_STANDARD || events + metrics == 0)
			continue;
		size.models++;
		size.events += events;
		size.metrics += metrics;
	}
	return size;
}

void json_catalog_size(struct json *json, bool known, struct catalog_size size)
{
	json_count(json, "models", known, size.models);
	json_count(json, "events", known, size.events);
	json_count(json, "metrics", known, size.metrics);
}

void json_catalog_defect(struct json *json, const struct catalog_defect *defect)
{
	json_text(json, "file", defect->file);
	json_text(json, "name", defect->name);
	json_text(json, "cause", defect->cause);
	json_text(json, "fix", defect->fix);
}

static int print_help(void)
{
	struct buffer text = { 0 };

	buffer_puts(&text, "Usage: pmustat catalog ACTION [OPTIONS]\n\n"
			   "Manages the catalogues of events and metrics.\n\nActions:\n");
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		put_command_help(&text, actions[i].name, actions[i].job);
	buffer_puts(&text,
		    "\nExamples:\n"
		    "  pmustat catalog import /usr/src/linux-source-6.12.tar.xz --name linux\n"
		    "  pmustat catalog check my-metrics.json --machine neoverse-n2\n"
		    "\n'pmustat catalog ACTION --help' lists an action's options.\n");
	return print_output(&text);
}

static int run_action(struct catalog_call *call, struct pmustat_diag *diag)
{
	struct suggestions near = { .typed = call->argc ? call->argv[0] : "" };

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (text_equal(actions[i].name, near.typed))
			return actions[i].run(call, diag);
		suggest_offer(&near, actions[i].name);
	}
	if (call->argc)
		diag_set(diag, NULL, "'%.64s' is not an action of 'pmustat catalog'", near.typed);
	else
		diag_set(diag, NULL, "'pmustat catalog' needs an action");
	suggest_remedy(&near, "the actions are import, list, remove and check", diag);
	return -EINVAL;
}

int command_catalog(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(sink_release) struct sink sink = sink_stdout();
	struct catalog_call call = {
		.arena = arena, .argc = argc - 1, .argv = argv + 1, .sink = &sink
	};
	struct pmustat_diag diag;

	if (argc > 1 && name_in_list(argv[1], "--help;-h;help", ';'))
		return print_help();
	if (run_action(&call, &diag) >= 0 && !sink_flush(&sink, &diag))
		return call.status;
	print_failure(&diag);
	return EXIT_ERROR;
}

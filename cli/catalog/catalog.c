#include "base/escape.h"
#include "base/suggest.h"
#include "base/text.h"
#include "catalog/actions.h"
#include "commands.h"
#include "terminal.h"

static const struct action {
	const char *name, *synopsis, *job;
	int (*run)(struct arena *arena, int argc, char **argv);
} actions[] = {
	{ "import", "import SOURCE --name NAME", "compile Linux's, Arm's or Intel's JSON",
	  catalog_import_action },
	{ "check", "check [SOURCE]", "find faults in a catalogue", catalog_check_action },
	{ "list", "list", "show the catalogues", catalog_list_action },
	{ "remove", "remove NAME", "delete an imported catalogue", catalog_remove_action },
};

int action_exit(int error, const struct pmustat_diag *diag)
{
	if (error >= 0)
		return 0;
	print_failure(diag);
	return EXIT_ERROR;
}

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

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

void put_size_text(struct buffer *out, struct catalog_size size)
{
	buffer_printf(out, "%zu model%s, %zu event%s, %zu metric%s", size.models,
		      plural(size.models), size.events, plural(size.events), size.metrics,
		      plural(size.metrics));
}

void put_size_json(struct buffer *out, struct catalog_size size)
{
	buffer_printf(out, "\"models\": %zu, \"events\": %zu, \"metrics\": %zu", size.models,
		      size.events, size.metrics);
}

void put_defect_json(struct buffer *out, const struct catalog_defect *defect)
{
	buffer_puts(out, "\"file\": ");
	escape_json(out, defect->file);
	buffer_puts(out, ", \"name\": ");
	escape_json(out, defect->name);
	buffer_puts(out, ", \"cause\": ");
	escape_json(out, defect->cause);
	buffer_puts(out, ", \"fix\": ");
	escape_json(out, defect->fix);
}

static int print_help(void)
{
	struct buffer text = { 0 };

	buffer_puts(&text, "Usage: pmustat catalog ACTION [OPTIONS]\n\n"
			   "Manages the catalogues of events and metrics.\n\nActions:\n");
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		buffer_printf(&text, "  %-27s %s\n", actions[i].synopsis, actions[i].job);
	buffer_puts(&text,
		    "\nExamples:\n"
		    "  pmustat catalog import /usr/src/linux-source-6.12.tar.xz --name linux\n"
		    "  pmustat catalog check my-metrics.json --machine neoverse-n2\n"
		    "\n'pmustat catalog ACTION --help' lists an action's options.\n");
	return print_output(&text);
}

int command_catalog(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct suggestions near = { .typed = argc > 1 ? argv[1] : "" };
	struct pmustat_diag diag;

	if (name_in_list(near.typed, "--help;-h;help", ';'))
		return print_help();
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (text_equal(actions[i].name, near.typed))
			return actions[i].run(arena, argc - 1, argv + 1);
		suggest_offer(&near, actions[i].name);
	}
	if (argc > 1)
		diag_set(&diag, NULL, "'%.64s' is not an action of 'pmustat catalog'", argv[1]);
	else
		diag_set(&diag, NULL, "'pmustat catalog' needs an action");
	suggest_remedy(&near, "the actions are import, list, remove and check", &diag);
	return action_exit(-EINVAL, &diag);
}

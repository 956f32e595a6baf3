#include <libgen.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/text.h"
#include "catalog/actions.h"
#include "check/check.h"
#include "commands.h"
#include "terminal.h"

struct inspection {
	struct arena *arena;
	struct shared_options shared;
	const char *source_name; /* NULL for the built-in catalogue */
	struct catalog *source, *folder;
	VECTOR(struct catalog *) others;
	struct check_report report;
};

static void inspection_release(struct inspection *inspection)
{
	catalog_close(inspection->source);
	catalog_close(inspection->folder);
	vector_for_each(other, &inspection->others)
		catalog_close(*other);
}

static int parse(struct inspection *inspection, int argc, char **argv, struct pmustat_diag *diag)
{
	const struct option_set sets[] = {
		text_or_json_option_set(&inspection->shared),
		option_set_only(shared_option_set(&inspection->shared),
				"machine;sysroot;catalog;literal"),
	};
	const struct command_line line = {
		.arena = inspection->arena,
		.usage = "pmustat catalog check [SOURCE]",
		.summary = "Finds faults in a catalogue, and exits 1 if it has any. SOURCE is an "
			   "imported catalogue, a file, a folder or a tarball; with none, the "
			   "built-in catalogue is checked.",
		.examples = "pmustat catalog check linux/tools/perf/pmu-events/arch\n"
			    "pmustat catalog check my-metrics.json --machine neoverse-n2\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
	};
	string_list *catalogs = &inspection->shared.platform.catalogs;
	int first, error = options_parse(&line, argc, argv, &first, diag);

	if (error)
		return error;
	if (argc - first > 1)
		return diag_fail(diag, -EINVAL, "give one file, or the folder that holds several",
				 "check takes one SOURCE, not %d", argc - first);
	if (first < argc) {
		inspection->source_name = argv[first];
	} else if (catalogs->count) {
		inspection->source_name = *catalogs->items++;
		catalogs->count--;
	}
	return 0;
}

/* One file of a vendor's model names the events of the files beside it. */
static void open_folder(struct inspection *inspection)
{
	const char *name = inspection->source_name;
	char *folder = arena_strdup(inspection->arena, name);
	const char *slash = strrchr(name, '/');
	struct catalog_model model;
	struct catalog_core core;

	if (catalog_model_at(inspection->source, 0, &model) && model.cpu_ids &&
	    text_equal(model.name, slash ? slash + 1 : name) && text_ends_with(name, ".json") &&
	    !catalog_core(&model, &core))
		catalog_open_path(dirname(folder), &inspection->folder, NULL);
}

static int open_other(struct inspection *inspection, const char *name, struct pmustat_diag *diag)
{
	struct catalog *catalog;
	int error = catalog_open(name, &catalog, diag);

	if (!error)
		vector_push(inspection->arena, &inspection->others, catalog);
	return error;
}

/* Those that `stat` would search beside the source. */
static int open_others(struct inspection *inspection, struct pmustat_diag *diag)
{
	const string_list *asked = &inspection->shared.platform.catalogs;
	string_list imported;
	int error = catalog_list_imported(inspection->arena, &imported, diag);

	for (size_t i = 0; !error && i < asked->count; i++)
		error = open_other(inspection, asked->items[i], diag);
	for (size_t i = 0; !error && i < imported.count; i++)
		error = open_other(inspection, imported.items[i], diag);
	open_folder(inspection);
	return error;
}

static int inspect(struct inspection *inspection, struct pmustat_diag *diag)
{
	const struct platform_options *platform = &inspection->shared.platform;
	struct check_options options = { platform->machine, platform->literals };
	const char *name = inspection->source_name;
	const string_list *omissions;
	bool builtin = !name || (text_equal(name, "built-in") && access(name, F_OK));
	int error = builtin ? catalog_open_builtin(&inspection->source, diag)
			    : catalog_open(name, &inspection->source, diag);

	if (!error && !builtin)
		error = open_others(inspection, diag);
	if (!error && platform->sysroot)
		error = machine_open(inspection->arena, platform->sysroot, &options.sysroot, diag);
	if (error)
		return error;
	options.folder = inspection->folder;
	vector_for_each(other, &inspection->others)
		vector_push(inspection->arena, &options.others, *other);
	error = check_catalog(inspection->arena, inspection->source, &options, &inspection->report,
			      diag);
	omissions = catalog_omissions(inspection->source);
	if (!error && !inspection->report.findings.count && omissions->count &&
	    !measure_catalog(inspection->source).models)
		return diag_fail(diag, -ENODATA, "give JSON files of events and metrics",
				 "there is nothing to check: %s", omissions->items[0]);
	return error;
}

static void put_text(struct buffer *out, const struct inspection *inspection)
{
	const struct check_report *report = &inspection->report;

	vector_for_each(finding, &report->findings) {
		escape_terminal(out, finding->file);
		if (finding->name) {
			buffer_puts(out, ": ");
			escape_terminal(out, finding->name);
		}
		buffer_puts(out, ": ");
		escape_terminal(out, finding->cause);
		buffer_puts(out, " [");
		escape_terminal(out, finding->rule);
		buffer_puts(out, "]\n  fix: ");
		escape_terminal(out, finding->fix);
		buffer_putc(out, '\n');
	}
	vector_for_each(note, &report->notes) {
		buffer_puts(out, "note: ");
		escape_terminal(out, *note);
		buffer_putc(out, '\n');
	}
	if (report->findings.count)
		buffer_printf(out, "%zu finding%s in ", report->findings.count,
			      report->findings.count == 1 ? "" : "s");
	else
		buffer_puts(out, "No findings in ");
	escape_terminal(out, catalog_name(inspection->source));
	buffer_puts(out, ".\n");
}

static void put_json(struct buffer *out, const struct inspection *inspection)
{
	const struct check_report *report = &inspection->report;

	buffer_puts(out, "{\"schema\": 1, \"source\": ");
	escape_json(out, catalog_name(inspection->source));
	buffer_puts(out, ",\n \"findings\": [");
	vector_for_each(finding, &report->findings) {
		buffer_puts(out, finding == report->findings.items ? "\n  {\"rule\": "
								   : ",\n  {\"rule\": ");
		escape_json(out, finding->rule);
		buffer_puts(out, ", ");
		put_defect_json(out, finding);
		buffer_putc(out, '}');
	}
	buffer_puts(out, "],\n \"notes\": [");
	vector_for_each(note, &report->notes) {
		buffer_puts(out, note == report->notes.items ? "" : ", ");
		escape_json(out, *note);
	}
	buffer_puts(out, "]}\n");
}

int catalog_check_action(struct arena *arena, int argc, char **argv)
{
	CLEANUP(inspection_release) struct inspection inspection = { arena, { arena } };
	struct buffer out = { 0 };
	struct pmustat_diag diag;
	int status, error = parse(&inspection, argc, argv, &diag);

	if (!error)
		error = inspect(&inspection, &diag);
	if (error)
		return action_exit(error, &diag);
	(inspection.shared.format == FORMAT_JSON ? put_json : put_text)(&out, &inspection);
	status = print_output(&out);
	return status || !inspection.report.findings.count ? status : EXIT_FINDING;
}

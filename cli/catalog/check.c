#include <libgen.h>
#include <unistd.h>

#include "base/text.h"
#include "catalog/actions.h"
#include "check/check.h"
#include "commands.h"

struct inspection {
	struct arena *arena;
	struct shared_options shared;
	const char *source_name; /* NULL for the built-in catalogue */
	struct catalog *source;
	struct check_options options;
	struct check_report report;
};

static void inspection_release(struct inspection *inspection)
{
	catalog_close(inspection->source);
	catalog_close(inspection->options.folder);
	vector_for_each(other, &inspection->options.others)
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
		catalogs->capacity--;
	}
	return 0;
}

/* One file of a vendor's model names the events of the files beside it. */
static void open_folder(struct inspection *inspection)
{
	const char *name = inspection->source_name;
	char *folder = arena_strdup(inspection->arena, name);
	struct catalog_model model;
	struct catalog_core core;

	if (catalog_model_at(inspection->source, 0, &model) && model.cpu_ids &&
	    text_equal(model.name, path_base(name)) && text_ends_with(name, ".json") &&
	    !catalog_core(&model, &core))
		catalog_open_path(dirname(folder), &inspection->options.folder, NULL);
}

/* Those that `stat` would search beside the source. */
static int open_others(struct inspection *inspection, struct pmustat_diag *diag)
{
	const string_list imported = catalog_list_imported(inspection->arena);
	string_list names = inspection->shared.platform.catalogs;

	vector_for_each(name, &imported)
		vector_push(inspection->arena, &names, *name);
	vector_for_each(name, &names) {
		struct catalog *catalog;
		int error = catalog_open(*name, &catalog, diag);

		if (error)
			return error;
		vector_push(inspection->arena, &inspection->options.others, catalog);
	}
	open_folder(inspection);
	return 0;
}

static int inspect(struct inspection *inspection, struct pmustat_diag *diag)
{
	const struct platform_options *platform = &inspection->shared.platform;
	struct check_options *options = &inspection->options;
	const char *name = inspection->source_name;
	const string_list *omissions;
	bool builtin = !name || (text_equal(name, "built-in") && access(name, F_OK));
	int error = builtin ? catalog_open_builtin(&inspection->source, diag)
			    : catalog_open(name, &inspection->source, diag);

	if (!error && !builtin)
		error = open_others(inspection, diag);
	if (!error && platform->sysroot)
		error = machine_open(inspection->arena, platform->sysroot, &options->sysroot, diag);
	if (error)
		return error;
	options->machine = platform->machine;
	options->literals = platform->literals;
	error = check_catalog(inspection->arena, inspection->source, options, &inspection->report,
			      diag);
	omissions = catalog_omissions(inspection->source);
	if (!error && !inspection->report.findings.count && omissions->count &&
	    !measure_catalog(inspection->source).models)
		return diag_fail(diag, -ENODATA, "give JSON files of events and metrics",
				 "there is nothing to check: %s", omissions->items[0]);
	return error;
}

/* A finding is one line, as a compiler's is, so that editors and grep can read it. */
static void put_text(struct sink *sink, const struct inspection *inspection)
{
	const struct check_report *report = &inspection->report;
	struct arena *arena = inspection->arena;
	size_t count = report->findings.count;

	vector_for_each(finding, &report->findings) {
		sink_put_line(sink, arena_printf(arena, "%s%s%s: %s [%s]", finding->file,
						 finding->name ? ": " : "",
						 finding->name ? finding->name : "", finding->cause,
						 finding->rule));
		sink_put_line(sink, arena_printf(arena, "  fix: %s", finding->fix));
	}
	vector_for_each(note, &report->notes)
		sink_put_line(sink, arena_printf(arena, "note: %s", *note));
	sink_put_line(sink, arena_printf(arena, "%s finding%s in %s.",
					 count ? arena_printf(arena, "%zu", count) : "No",
					 plural_s(count), catalog_name(inspection->source)));
}

static void put_json(struct sink *sink, const struct inspection *inspection)
{
	struct json json = json_begin(&sink->text, false);

	json_text(&json, "source", catalog_name(inspection->source));
	json_open_array(&json, "findings");
	vector_for_each(finding, &inspection->report.findings) {
		json_open_object(&json, NULL);
		json_text(&json, "rule", finding->rule);
		json_catalog_defect(&json, finding);
		json_close_object(&json);
	}
	json_close_array(&json);
	json_strings(&json, "notes", &inspection->report.notes);
	json_end(&json);
}

int catalog_check_action(struct catalog_call *call, struct pmustat_diag *diag)
{
	CLEANUP(inspection_release) struct inspection inspection = { .arena = call->arena };
	int error = parse(&inspection, call->argc, call->argv, diag);

	if (!error)
		error = inspect(&inspection, diag);
	if (error)
		return error;
	(inspection.shared.format == FORMAT_JSON ? put_json : put_text)(call->sink, &inspection);
	call->status = inspection.report.findings.count ? EXIT_FINDING : 0;
	return 0;
}

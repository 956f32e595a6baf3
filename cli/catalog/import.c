#include <unistd.h>

#include "catalog/actions.h"
#include "catalog/store.h"
#include "inputs.h"

struct import_request {
	const char *source, *name, *path;
	struct shared_options shared;
};

static int parse(struct import_request *import, int argc, char **argv, struct pmustat_diag *diag)
{
	static const struct option_spec specs[] = {
		OPTION(0, "name", "NAME", "what to call it; one of that name is replaced",
		       SETS(struct import_request, name)),
		OPTION('o', "output", "FILE", "write the image there, in place of --name",
		       SETS(struct import_request, path)),
		{ 0 },
	};
	const struct option_set sets[] = { OPTION_SET("Options", specs, import),
					   text_or_json_option_set(&import->shared) };
	const struct command_line line = {
		.arena = import->shared.arena,
		.usage = "pmustat catalog import SOURCE --name NAME",
		.summary = "Compiles a vendor's JSON, so that every command finds it. SOURCE is a "
			   "file, a folder or a tarball.",
		.examples =
			"pmustat catalog import /usr/src/linux-source-6.12.tar.xz --name linux\n"
			"pmustat catalog import neoverse-v3.json --name v3\n"
			"pmustat catalog import perfmon --name intel\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
	};
	int first, error = options_parse(&line, argc, argv, &first, diag);

	if (error)
		return error;
	if (argc - first != 1)
		return diag_fail(diag, -EINVAL, "give one file, or the folder that holds several",
				 "import takes one SOURCE, not %d", argc - first);
	if (!import->name && !import->path)
		return diag_fail(diag, -EINVAL, "add --name NAME", "the catalogue needs a name");
	import->source = argv[first];
	return import->name ? store_check_name(import->name, diag) : 0;
}

static void print_omissions(struct arena *arena, const struct catalog *catalog)
{
	CLEANUP(sink_release) struct sink sink = sink_open(STDERR_FILENO, "standard error");

	vector_for_each(omission, catalog_omissions(catalog))
		sink_put_line(&sink, arena_printf(arena, "pmustat: %s", *omission));
	sink_flush(&sink, NULL);
}

static void put_text(struct sink *sink, const struct import_request *import,
		     const struct catalog *catalog)
{
	struct arena *arena = import->shared.arena;
	struct catalog_size size = measure_catalog(catalog);
	size_t omitted = catalog_omissions(catalog)->count;

	sink_put_line(sink,
		      arena_printf(arena, "Imported %zu model%s, %zu event%s, %zu metric%s into %s",
				   size.models, plural_s(size.models), size.events,
				   plural_s(size.events), size.metrics, plural_s(size.metrics),
				   import->path));
	if (omitted)
		sink_put_line(sink,
			      arena_printf(arena, "%zu %s left out, as listed above.", omitted,
					   omitted == 1 ? "thing was" : "things were"));
}

static void put_json(struct sink *sink, const struct import_request *import,
		     const struct catalog *catalog)
{
	struct json json = json_begin(&sink->text, false);
	struct catalog_defect defect;
	struct catalog_model model;

	json_text(&json, "name", import->name);
	json_text(&json, "path", import->path);
	json_catalog_size(&json, true, measure_catalog(catalog));
	json_open_array(&json, "omissions");
	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		for (size_t nth = 0; catalog_defect_at(&model, nth, &defect); nth++) {
			if (!defect.left_out)
				continue;
			json_open_object(&json, NULL);
			json_catalog_defect(&json, &defect);
			json_close_object(&json);
		}
	json_close_array(&json);
	json_end(&json);
}

int catalog_import_action(struct catalog_call *call, struct pmustat_diag *diag)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct import_request import = { .shared.arena = call->arena };
	struct output_options file = { 0 };
	int error = parse(&import, call->argc, call->argv, diag);

	if (!error)
		error = catalog_open_path(import.source, &catalog, diag);
	if (!error)
		error = catalog_verify(catalog, diag);
	if (error)
		return error;
	if (import.shared.format == FORMAT_TEXT || !measure_catalog(catalog).models)
		print_omissions(call->arena, catalog);
	if (!measure_catalog(catalog).models)
		return diag_fail(diag, -ENODATA, "correct the source; nothing has changed",
				 "%s holds no usable event or metric", import.source);
	if (!import.path)
		error = store_path(call->arena, import.name, &import.path, diag);
	file.path = import.path;
	inputs_add_catalog(call->arena, &file.inputs, import.source);
	if (!error)
		error = catalog_save(catalog, file, diag);
	if (!error)
		(import.shared.format == FORMAT_JSON ? put_json : put_text)(call->sink, &import,
									    catalog);
	return error;
}

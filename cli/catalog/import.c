#include <unistd.h>

#include "base/escape.h"
#include "catalog/actions.h"
#include "catalog/store.h"
#include "inputs.h"
#include "terminal.h"

struct import {
	const char *source, *name, *path;
	struct shared_options shared;
};

static int parse(struct import *import, int argc, char **argv, struct pmustat_diag *diag)
{
	static const struct option_spec specs[] = {
		OPTION(0, "name", "NAME", "what to call it; one of that name is replaced",
		       SETS(struct import, name)),
		OPTION('o', "output", "FILE", "write the image there, in place of --name",
		       SETS(struct import, path)),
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

static void print_omissions(const struct catalog *catalog)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	vector_for_each(omission, catalog_omissions(catalog)) {
		buffer_puts(&text, "pmustat: ");
		escape_terminal(&text, *omission);
		buffer_putc(&text, '\n');
	}
	buffer_flush(&text, STDERR_FILENO);
}

static void put_text(struct buffer *out, const struct import *import, const struct catalog *catalog)
{
	size_t omitted = catalog_omissions(catalog)->count;

	buffer_puts(out, "Imported ");
	put_size_text(out, measure_catalog(catalog));
	buffer_puts(out, " into ");
	escape_terminal(out, import->path);
	buffer_putc(out, '\n');
	if (omitted)
		buffer_printf(out, "%zu %s left out, as listed above.\n", omitted,
			      omitted == 1 ? "thing was" : "things were");
}

static void put_json(struct buffer *out, const struct import *import, const struct catalog *catalog)
{
	const char *separator = "";
	struct catalog_defect defect;
	struct catalog_model model;

	buffer_puts(out, "{\"schema\": 1, \"name\": ");
	escape_json(out, import->name);
	buffer_puts(out, ", \"path\": ");
	escape_json(out, import->path);
	buffer_puts(out, ", ");
	put_size_json(out, measure_catalog(catalog));
	buffer_puts(out, ",\n \"omissions\": [");
	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		for (size_t nth = 0; catalog_defect_at(&model, nth, &defect); nth++) {
			if (!defect.left_out)
				continue;
			buffer_printf(out, "%s\n  {", separator);
			put_defect_json(out, &defect);
			buffer_putc(out, '}');
			separator = ",";
		}
	buffer_puts(out, "]}\n");
}

static int compile_and_save(struct arena *arena, struct import *import, struct buffer *out,
			    struct pmustat_diag *diag)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct output_options file = { 0 };
	int error = catalog_open_path(import->source, &catalog, diag);

	if (!error)
		error = catalog_verify(catalog, diag);
	if (error)
		return error;
	if (import->shared.format == FORMAT_TEXT || !measure_catalog(catalog).models)
		print_omissions(catalog);
	if (!measure_catalog(catalog).models)
		return diag_fail(diag, -ENODATA, "correct the source; nothing has changed",
				 "%s holds no usable event or metric", import->source);
	if (!import->path)
		error = store_path(arena, import->name, &import->path, diag);
	file.path = import->path;
	inputs_add_catalog(arena, &file.inputs, import->source);
	if (!error)
		error = catalog_save(catalog, file, diag);
	if (!error)
		(import->shared.format == FORMAT_JSON ? put_json : put_text)(out, import, catalog);
	return error;
}

int catalog_import_action(struct arena *arena, int argc, char **argv)
{
	struct import import = { .shared.arena = arena };
	struct buffer out = { 0 };
	struct pmustat_diag diag;
	int error = parse(&import, argc, argv, &diag);

	if (!error)
		error = compile_and_save(arena, &import, &out, &diag);
	return error ? action_exit(error, &diag) : print_output(&out);
}

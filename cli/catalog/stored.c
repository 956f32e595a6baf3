/* Listing and removing imported catalogues. */
#include "base/escape.h"
#include "catalog/actions.h"
#include "catalog/store.h"
#include "terminal.h"

struct stored_catalog {
	const char *name, *path;
	struct catalog_size size;
	struct pmustat_diag fault;
	bool damaged;
};

static void inspect(struct stored_catalog *listing)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	int error = listing->path ? catalog_open(listing->name, &catalog, &listing->fault)
				  : catalog_open_builtin(&catalog, &listing->fault);

	listing->damaged = error || catalog_verify(catalog, &listing->fault);
	if (!listing->damaged)
		listing->size = measure_catalog(catalog);
}

static void put_text(struct buffer *out, const struct stored_catalog *listing)
{
	buffer_printf(out, "%-12s ", listing->name);
	if (listing->damaged)
		buffer_puts(out, "damaged");
	else
		put_size_text(out, listing->size);
	if (listing->path) {
		buffer_printf(out, "\n%-12s ", "");
		escape_terminal(out, listing->path);
	}
	buffer_putc(out, '\n');
}

static void put_json(struct buffer *out, const struct stored_catalog *listing)
{
	buffer_puts(out, listing->path ? ",\n  {\"name\": " : "\n  {\"name\": ");
	escape_json(out, listing->name);
	buffer_puts(out, ", \"path\": ");
	escape_json(out, listing->path);
	buffer_puts(out, ", \"error\": ");
	escape_json(out, listing->damaged ? listing->fault.cause : NULL);
	buffer_puts(out, ", ");
	if (listing->damaged)
		buffer_puts(out, "\"models\": null, \"events\": null, \"metrics\": null");
	else
		put_size_json(out, listing->size);
	buffer_putc(out, '}');
}

int catalog_list_action(struct arena *arena, int argc, char **argv)
{
	struct shared_options shared = { 0 };
	const struct option_set set = text_or_json_option_set(&shared);
	const struct command_line line = {
		.arena = arena,
		.usage = "pmustat catalog list",
		.summary = "Shows the catalogues in the order of search, and verifies each.",
		.examples = "pmustat catalog list --format json\n",
		.sets = &set,
		.set_count = 1,
	};
	struct buffer out = { 0 };
	struct pmustat_diag diag;
	string_list names;
	int first, status = 0, error = options_parse(&line, argc, argv, &first, &diag);

	if (!error && first < argc)
		error = diag_fail(&diag, -EINVAL,
				  "'pmustat list --catalog NAME' shows what a catalogue holds",
				  "'catalog list' takes no operand");
	if (!error)
		error = catalog_list_imported(arena, &names, &diag);
	if (error)
		return action_exit(error, &diag);
	if (shared.format == FORMAT_JSON)
		buffer_puts(&out, "{\"schema\": 1, \"catalogs\": [");
	for (size_t i = 0; i <= names.count; i++) {
		struct stored_catalog listing = { .name = i ? names.items[i - 1] : "built-in" };

		listing.path = i ? store_find(arena, listing.name) : NULL;
		if (i && !listing.path)
			continue;
		inspect(&listing);
		(shared.format == FORMAT_JSON ? put_json : put_text)(&out, &listing);
		if (listing.damaged)
			status = action_exit(-EBADMSG, &listing.fault);
	}
	if (shared.format == FORMAT_JSON)
		buffer_puts(&out, "]}\n");
	error = print_output(&out);
	return error ? error : status;
}

int catalog_remove_action(struct arena *arena, int argc, char **argv)
{
	const struct command_line line = {
		.arena = arena,
		.usage = "pmustat catalog remove NAME",
		.summary = "Deletes a catalogue that you imported.",
		.examples = "pmustat catalog remove linux\n",
	};
	struct pmustat_diag diag;
	int first, error = options_parse(&line, argc, argv, &first, &diag);

	if (!error && argc - first != 1)
		error = diag_fail(&diag, -EINVAL, "'pmustat catalog list' shows the names",
				  "remove takes one NAME, not %d", argc - first);
	if (!error)
		error = store_remove(arena, argv[first], &diag);
	return action_exit(error, &diag);
}

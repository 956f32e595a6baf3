/* Listing and removing imported catalogues. */
#include <math.h>

#include "catalog/actions.h"
#include "catalog/store.h"
#include "commands.h"
#include "document/document.h"
#include "terminal.h"

struct stored_catalog {
	const char *name;
	const char *path;   /* NULL for the built-in one */
	const char *damage; /* NULL if it is whole */
	struct catalog_size size;
};
typedef VECTOR(struct stored_catalog) stored_list;

static void add_stored(struct catalog_call *call, stored_list *list, const char *name,
		       const char *path)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = NULL;
	struct stored_catalog stored = { .name = name, .path = path };
	struct pmustat_diag fault;
	int error = path ? catalog_open(name, &catalog, &fault)
			 : catalog_open_builtin(&catalog, &fault);

	if (error || catalog_verify(catalog, &fault)) {
		print_failure(&fault);
		stored.damage = arena_strdup(call->arena, fault.cause);
		call->status = EXIT_ERROR;
	} else {
		stored.size = measure_catalog(catalog);
	}
	vector_push(call->arena, list, stored);
}

static void put_document(struct sink *sink, const stored_list *list)
{
	static const struct column columns[] = {
		{ .title = "name" },
		{ .title = "models", .kind = COLUMN_NUMBER },
		{ .title = "events", .kind = COLUMN_NUMBER },
		{ .title = "metrics", .kind = COLUMN_NUMBER },
		{ .title = "file", .kind = COLUMN_CODE },
	};
	CLEANUP(document_cleanup)
	struct document *document =
		document_new(sink, &(struct document_options){ .format = FORMAT_TEXT });
	struct table *table = document_add_table(
		document,
		&(struct table_options){ .columns = columns, .column_count = ARRAY_SIZE(columns) });

	vector_for_each(stored, list) {
		const size_t counts[] = { stored->size.models, stored->size.events,
					  stored->size.metrics };

		table_add_row(table, &(struct row){ .remark = stored->damage ? "damaged" : NULL });
		table_add_text(table, stored->name);
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			table_add_number(table, stored->damage ? NAN : (double)counts[i], 0);
		table_add_text(table, stored->path);
	}
	document_end(document);
}

static void put_json(struct sink *sink, const stored_list *list)
{
	struct json json = json_begin(&sink->text, false);

	json_open_array(&json, "catalogs");
	vector_for_each(stored, list) {
		json_open_object(&json, NULL);
		json_text(&json, "name", stored->name);
		json_text(&json, "path", stored->path);
		json_text(&json, "error", stored->damage);
		json_catalog_size(&json, !stored->damage, stored->size);
		json_close_object(&json);
	}
	json_close_array(&json);
	json_end(&json);
}

int catalog_list_action(struct catalog_call *call, struct pmustat_diag *diag)
{
	struct shared_options shared = { 0 };
	const struct option_set set = text_or_json_option_set(&shared);
	const struct command_line line = {
		.arena = call->arena,
		.usage = "pmustat catalog list",
		.summary = "Shows the catalogues in the order of search, and verifies each.",
		.examples = "pmustat catalog list --format json\n",
		.sets = &set,
		.set_count = 1,
	};
	stored_list list = { 0 };
	string_list names;
	int first, error = options_parse(&line, call->argc, call->argv, &first, diag);

	if (!error && first < call->argc)
		error = diag_fail(diag, -EINVAL,
				  "'pmustat list --catalog NAME' shows what a catalogue holds",
				  "'catalog list' takes no operand");
	if (error)
		return error;
	names = catalog_list_imported(call->arena);
	add_stored(call, &list, "built-in", NULL);
	vector_for_each(name, &names) {
		const char *path = store_find(call->arena, *name);

		if (path)
			add_stored(call, &list, *name, path);
	}
	(shared.format == FORMAT_JSON ? put_json : put_document)(call->sink, &list);
	return 0;
}

int catalog_remove_action(struct catalog_call *call, struct pmustat_diag *diag)
{
	const struct command_line line = {
		.arena = call->arena,
		.usage = "pmustat catalog remove NAME",
		.summary = "Deletes a catalogue that you imported.",
		.examples = "pmustat catalog remove linux\n",
	};
	int first, error = options_parse(&line, call->argc, call->argv, &first, diag);

	if (!error && call->argc - first != 1)
		error = diag_fail(diag, -EINVAL, "'pmustat catalog list' shows the names",
				  "remove takes one NAME, not %d", call->argc - first);
	return error ? error : store_remove(call->arena, call->argv[first], diag);
}

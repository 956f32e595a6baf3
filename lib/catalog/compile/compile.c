#include "catalog/compile/compile.h"

#include "catalog/import/import.h"

static bool has_contents(const struct catalog_builder *builder)
{
	vector_for_each(model, &builder->models) {
		if (!(*model)->hidden && !model_builder_is_empty(*model))
			return true;
	}
	return false;
}

static void note_defect(struct arena *arena, const struct catalog_row *defect,
			struct compilation *out)
{
	const char *const *field = defect->field;
	const char *text;

	out->defect_count++;
	if (!field[DEFECT_LEFT_OUT])
		return;
	text = arena_printf(arena, "%s: %s%s%s (%s)", field[ROW_FILE],
			    field[ROW_NAME] ? field[ROW_NAME] : "", field[ROW_NAME] ? ": " : "",
			    field[ROW_DESCRIPTION], field[DEFECT_FIX]);
	vector_push(arena, &out->omissions, text);
}

static void describe_compilation(struct arena *arena, const struct catalog_builder *builder,
				 struct compilation *out)
{
	vector_for_each(model, &builder->models)
		vector_for_each(defect, &(*model)->tables[TABLE_DEFECTS])
			if (!(*model)->hidden)
				note_defect(arena, *defect, out);
	vector_for_each(input, &builder->inputs) {
		const char *path = arena_strdup(arena, *input);

		vector_push(arena, &out->inputs, path);
	}
}

static int finish(struct arena *arena, struct catalog_builder *builder, const char *source,
		  struct compilation *out, struct pmustat_diag *diag)
{
	struct compilation result = { 0 };
	int error;

	assign_arm_revision_ranges(builder);
	link_models(builder);
	if (!has_contents(builder))
		return diag_fail(diag, -ENODATA,
				 "give JSON files of events and metrics, or Linux's source tree",
				 "%s holds no events and no metrics", source);
	error = write_image(builder, &result.image, diag);
	if (!error)
		describe_compilation(arena, builder, &result);
	if (error)
		buffer_release(&result.image);
	else
		*out = result;
	return error;
}

int catalog_compile(struct arena *arena, const char *path, const struct catalog *base,
		    struct compilation *out, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct catalog_builder builder = { .arena = scratch, .base = base };
	int error = read_source(&builder, path, diag);

	return error ? error : finish(arena, &builder, path, out, diag);
}

int catalog_compile_text(struct arena *arena, const char *file, const char *text, size_t length,
			 const struct catalog *base, struct compilation *out,
			 struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct catalog_builder builder = { .arena = scratch, .base = base };
	struct entry_origin origin = { &builder, .file = file };
	json_t *document;

	origin.model = builder_add_model(&builder, file, NULL, ROLE_SHARED);
	document = json_parse(&origin, text, length, diag);
	if (!document) {
		diag_prefix(diag, "%s", file);
		return -EINVAL;
	}
	add_document(&origin, document);
	json_decref(document);
	return finish(arena, &builder, file, out, diag);
}

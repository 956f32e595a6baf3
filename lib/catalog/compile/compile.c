#include "catalog/compile/compile.h"

#include "catalog/import/import.h"

static void note_defect(struct arena *arena, const char *const *field, struct compilation *out)
{
	const char *name = field[ROW_NAME];

	out->defect_count++;
	if (field[DEFECT_LEFT_OUT])
		vector_push(arena, &out->omissions,
			    arena_printf(arena, "%s: %s%s%s (%s)", field[ROW_FILE],
					 name ? name : "", name ? ": " : "", field[ROW_DESCRIPTION],
					 field[DEFECT_FIX]));
}

static int finish(struct arena *arena, struct catalog_builder *builder, const char *source,
		  struct compilation *out, struct pmustat_diag *diag)
{
	struct compilation result = { 0 };
	int error;

	assign_arm_revision_ranges(builder);
	link_models(builder);
	if (!builder->models.count)
		return diag_fail(diag, -ENODATA,
				 "give JSON files of events and metrics, or Linux's source tree",
				 "%s holds no events and no metrics", source);
	error = write_image(builder, &result.image, diag);
	if (error) {
		buffer_release(&result.image);
		return error;
	}
	vector_for_each(model, &builder->models)
		vector_for_each(defect, &(*model)->tables[TABLE_DEFECTS])
			note_defect(arena, (*defect)->field, &result);
	vector_for_each(input, &builder->inputs)
		vector_push(arena, &result.inputs, arena_strdup(arena, *input));
	*out = result;
	return 0;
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
	struct entry_origin origin = { &builder,
				       builder_add_model(&builder, file, NULL, ROLE_SHARED), file };
	int error = add_text(&origin, text, length, diag);

	if (error)
		diag_prefix(diag, "%s", file);
	return error ? error : finish(arena, &builder, file, out, diag);
}

#include "catalog/compile/builder.h"

#include "base/text.h"
#include "catalog/catalog.h"

const char *builder_take(struct catalog_builder *builder, struct buffer *text)
{
	const char *copy = text->length ? arena_strdup(builder->arena, buffer_text(text)) : NULL;

	buffer_release(text);
	return copy;
}

string_list builder_split(struct catalog_builder *builder, const char *list, const char *separators)
{
	char *rest = arena_strdup(builder->arena, list);
	string_list entries = { 0 };

	while (rest) {
		const char *entry = text_trim(strsep(&rest, separators));

		if (*entry)
			vector_push(builder->arena, &entries, entry);
	}
	return entries;
}

const char *builder_join(struct catalog_builder *builder, const char *list, const char *entry)
{
	if (!list)
		return arena_strdup(builder->arena, entry);
	return name_in_list(entry, list, ';') ? list
					      : builder_printf(builder, "%s;%s", list, entry);
}

struct model_builder *builder_add_model(struct catalog_builder *builder, const char *name,
					const char *arch, const char *role)
{
	struct model_builder *model = arena_array(builder->arena, struct model_builder, 1);

	vector_push(builder->arena, &builder->models, model);
	model->about.order = SIZE_MAX; /* after those that a mapfile lists */
	model->about.field[ROW_NAME] = name;
	model->about.field[MODEL_ARCH] = arch;
	model->about.field[MODEL_ROLE] = role;
	return model;
}

struct catalog_row *builder_add_row(struct catalog_builder *builder, struct model_builder *model,
				    enum table_kind kind, const struct catalog_row *contents)
{
	struct catalog_row *row = arena_array(builder->arena, struct catalog_row, 1);

	vector_push(builder->arena, &model->tables[kind], row);
	*row = *contents;
	row->order = builder->rows_made++;
	if (kind == TABLE_METRICS && !row->field[METRIC_PLACE])
		row->field[METRIC_PLACE] =
			builder_printf(builder, "%zu", model->tables[kind].count);
	return row;
}

struct model_builder *builder_adopt(struct catalog_builder *builder,
				    const struct catalog_model *model)
{
	struct model_builder *copy = builder_add_model(builder, model->name, model->arch, NULL);
	struct catalog_row row;

	copy->hidden = copy->linked = true;
	image_row(model->catalog, model->catalog->models, model->index, copy->about.field);
	for (enum table_kind kind = 0; kind < TABLE_COUNT; kind++) {
		struct catalog_table table = image_table(model->catalog, model->index, kind);

		for (size_t i = 0; image_row(model->catalog, table, i, row.field); i++)
			builder_add_row(builder, copy, kind, &row);
	}
	return copy;
}

struct catalog_row *builder_find(struct catalog_builder *builder, struct model_builder *model,
				 enum table_kind kind, const char *name)
{
	struct names *index = kind == TABLE_EVENTS ? &model->events : &model->metrics;
	const row_list *rows = &model->tables[kind];
	int found;

	for (size_t *next = &model->indexed[kind]; *next < rows->count; ++*next)
		if (names_find(index, rows->items[*next]->field[ROW_NAME]) == NONE)
			names_put(builder->arena, index, rows->items[*next]->field[ROW_NAME],
				  (int)*next);
	found = names_find(index, name);
	return found == NONE ? NULL : rows->items[found];
}

void builder_defect(const struct entry_origin *origin, bool left_out, const char *rule,
		    const char *fix, const char *format, ...)
{
	struct catalog_builder *builder = origin->builder;
	struct catalog_row row = { 0 };
	va_list arguments;

	va_start(arguments, format);
	row.field[ROW_DESCRIPTION] = arena_vprintf(builder->arena, format, arguments);
	va_end(arguments);

	row.field[ROW_NAME] = arena_strdup(builder->arena, origin->name);
	row.field[ROW_FILE] = origin->file;
	row.field[DEFECT_RULE] = rule;
	row.field[DEFECT_FIX] = arena_strdup(builder->arena, fix);
	row.field[DEFECT_LEFT_OUT] = left_out ? "1" : NULL;
	builder_add_row(builder, origin->model, TABLE_DEFECTS, &row);
}

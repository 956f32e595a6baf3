#include "catalog/compile/draft.h"

#include "base/text.h"
#include "catalog/catalog.h"

static const char *or_fail(struct draft *draft, const char *text)
{
	draft->failed |= !text;
	return text ? text : "";
}

const char *draft_copy(struct draft *draft, const char *text)
{
	return text ? or_fail(draft, arena_strdup(draft->arena, text)) : NULL;
}

const char *draft_printf(struct draft *draft, const char *format, ...)
{
	va_list arguments;
	const char *text;

	va_start(arguments, format);
	text = arena_vprintf(draft->arena, format, arguments);
	va_end(arguments);
	return or_fail(draft, text);
}

const char *draft_take(struct draft *draft, struct buffer *text)
{
	const char *copy = text->length ? draft_copy(draft, buffer_text(text)) : NULL;

	draft->failed |= text->failed;
	buffer_release(text);
	return copy;
}

string_list draft_split(struct draft *draft, const char *list, const char *separators)
{
	char *rest = list ? arena_strdup(draft->arena, list) : NULL;
	string_list entries = { 0 };

	draft->failed |= list && !rest;
	while (rest) {
		const char *entry = text_trim(strsep(&rest, separators));

		if (*entry)
			draft_push(draft, &entries, entry);
	}
	return entries;
}

const char *draft_join(struct draft *draft, const char *list, const char *entry)
{
	if (!list)
		return draft_copy(draft, entry);
	return name_in_list(entry, list, ';') ? list : draft_printf(draft, "%s;%s", list, entry);
}

void draft_index(struct draft *draft, struct names *names, const char *name, size_t index)
{
	draft->failed |= !names_put(draft->arena, names, name, (int)index);
}

struct draft_model *draft_add_model(struct draft *draft, const char *name, const char *arch,
				    const char *role)
{
	struct draft_model *model = arena_array(draft->arena, struct draft_model, 1);

	if (!model || !vector_push(draft->arena, &draft->models, model)) {
		draft->failed = true;
		model = &draft->spare_model;
	}
	model->about.order = SIZE_MAX; /* after those that a mapfile lists */
	model->about.field[ROW_NAME] = name;
	model->about.field[MODEL_ARCH] = arch;
	model->about.field[MODEL_ROLE] = role;
	return model;
}

struct row *draft_add_row(struct draft *draft, struct draft_model *model, enum table_kind kind,
			  const struct row *contents)
{
	struct row *row = arena_array(draft->arena, struct row, 1);

	if (!row || !vector_push(draft->arena, &model->tables[kind], row)) {
		draft->failed = true;
		row = &draft->spare_row;
	}
	*row = *contents;
	row->order = draft->rows_made++;
	if (kind == TABLE_METRICS && !row->field[METRIC_PLACE])
		row->field[METRIC_PLACE] = draft_printf(draft, "%zu", model->tables[kind].count);
	return row;
}

bool draft_model_is_empty(const struct draft_model *model)
{
	for (enum table_kind kind = 0; kind < TABLE_COUNT; kind++)
		if (model->tables[kind].count)
			return false;
	return !model->about.field[MODEL_CORE_NAME];
}

struct draft_model *draft_adopt(struct draft *draft, const struct catalog_model *model)
{
	struct draft_model *copy = draft_add_model(draft, model->name, model->arch, NULL);
	struct row row;

	copy->hidden = copy->linked = true;
	image_row(model->catalog, model->catalog->models, model->index, copy->about.field);
	for (enum table_kind kind = 0; kind < TABLE_COUNT; kind++) {
		struct table table = image_table(model->catalog, model->index, kind);

		for (size_t i = 0; image_row(model->catalog, table, i, row.field); i++)
			draft_add_row(draft, copy, kind, &row);
	}
	return copy;
}

struct row *draft_find(struct draft *draft, struct draft_model *model, enum table_kind kind,
		       const char *name)
{
	struct names *index = kind == TABLE_EVENTS ? &model->events : &model->metrics;
	const row_list *rows = &model->tables[kind];
	int found;

	for (size_t *next = &model->indexed[kind]; *next < rows->count; ++*next)
		if (names_find(index, rows->items[*next]->field[ROW_NAME]) == NONE)
			draft_index(draft, index, rows->items[*next]->field[ROW_NAME], *next);
	found = names_find(index, name);
	return found == NONE ? NULL : rows->items[found];
}

static void add_defect(const struct origin *origin, const char *rule, const char *fix,
		       const char *cause, bool left_out)
{
	struct draft *draft = origin->draft;
	struct row row = { 0 };

	row.field[ROW_NAME] = draft_copy(draft, origin->name);
	row.field[ROW_FILE] = origin->file;
	row.field[ROW_DESCRIPTION] = or_fail(draft, cause);
	row.field[DEFECT_RULE] = rule;
	row.field[DEFECT_FIX] = draft_copy(draft, fix);
	row.field[DEFECT_LEFT_OUT] = left_out ? "1" : NULL;
	draft_add_row(draft, origin->model, TABLE_DEFECTS, &row);
}

void draft_flag(const struct origin *origin, const char *rule, const char *fix, const char *format,
		...)
{
	va_list arguments;

	va_start(arguments, format);
	add_defect(origin, rule, fix, arena_vprintf(origin->draft->arena, format, arguments),
		   false);
	va_end(arguments);
}

void draft_omit(const struct origin *origin, const char *rule, const char *fix, const char *format,
		...)
{
	va_list arguments;

	va_start(arguments, format);
	add_defect(origin, rule, fix, arena_vprintf(origin->draft->arena, format, arguments), true);
	va_end(arguments);
}

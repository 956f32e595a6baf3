/* What can be done only once everything is read: duplicates, `Extends`, `Includes` and aliases. */
#include <stdlib.h>

#include "base/bounds.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/compile/builder.h"

static int compare_texts(const char *left, const char *right)
{
	return name_compare(left ? left : "", right ? right : "");
}

/* Entries with one name are distinct where they are for different PMUs or chips. */
static int compare_identity(enum table_kind kind, const struct catalog_row *left,
			    const struct catalog_row *right)
{
	int order = compare_texts(left->field[ROW_NAME], right->field[ROW_NAME]);

	if (!order)
		order = compare_texts(left->field[ROW_PMU], right->field[ROW_PMU]);
	if (!order && (kind == TABLE_EVENTS || kind == TABLE_METRICS))
		order = compare_texts(left->field[EVENT_COMPAT], right->field[EVENT_COMPAT]);
	return order;
}

static int by_identity(const void *left_item, const void *right_item, void *kind)
{
	const struct catalog_row *left = *(struct catalog_row *const *)left_item;
	const struct catalog_row *right = *(struct catalog_row *const *)right_item;
	int order = compare_identity(*(enum table_kind *)kind, left, right);

	return order ? order : (left->order > right->order) - (left->order < right->order);
}

static void sort_rows(row_list *rows, enum table_kind kind)
{
	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(*rows->items), by_identity, &kind);
}

static bool keeps_duplicate(const struct entry_origin *origin, enum table_kind kind,
			    const struct catalog_row *first, const struct catalog_row *second)
{
	const char *fix = "remove or rename one of the two";

	if (kind == TABLE_METRICS &&
	    !text_equal(first->field[METRIC_FORMULA], second->field[METRIC_FORMULA])) {
		builder_flag(origin, "duplicate", fix,
			     "%s already defines this metric, with another formula",
			     first->field[ROW_FILE]);
		return true;
	}
	builder_omit(origin, "duplicate", fix, "%s already defines it: this copy is left out",
		     first->field[ROW_FILE]);
	return false;
}

static void drop_duplicates(struct catalog_builder *builder, struct model_builder *model,
			    enum table_kind kind)
{
	row_list *rows = &model->tables[kind];
	size_t kept = 0;

	sort_rows(rows, kind);
	for (size_t i = 0; i < rows->count; i++) {
		struct catalog_row *row = rows->items[i],
				   *last = kept ? rows->items[kept - 1] : NULL;
		struct entry_origin origin = { builder, model, row->field[ROW_FILE],
					       row->field[ROW_NAME] };

		if (!last || compare_identity(kind, last, row) ||
		    keeps_duplicate(&origin, kind, last, row)) {
			rows->items[kept++] = row;
		} else if (kind == TABLE_METRICS) {
			string_list groups = builder_split(builder, row->field[METRIC_GROUPS], ";");

			vector_for_each(group, &groups)
				last->field[METRIC_GROUPS] =
					builder_join(builder, last->field[METRIC_GROUPS], *group);
		}
	}
	rows->count = kept;
}

static void link_model(struct catalog_builder *builder, struct model_builder *model, int depth);

/* A core of the source, or else of the base catalogue, with its own links followed. */
static struct model_builder *linked_core(struct catalog_builder *builder,
					 struct model_builder *from, const char *name, int depth)
{
	const char **about = from->about.field;
	struct entry_origin origin = { builder, from, about[ROW_FILE], about[ROW_NAME] };
	struct catalog_model known;

	for (size_t i = 0; i < builder->models.count; i++) {
		struct model_builder *model = builder->models.items[i];

		if (model == from || !name_equal(model->about.field[MODEL_CORE_NAME], name))
			continue;
		if (model->linking || depth > NESTING_LIMIT) {
			builder_omit(&origin, "cycle", "remove one of the links",
				     "it and %s draw on each other: the link is left out", name);
			return NULL;
		}
		link_model(builder, model, depth + 1);
		return model;
	}
	if (builder->base && catalog_find_model(builder->base, name, 0, &known))
		return builder_adopt(builder, &known);
	builder_omit(&origin, "unknown-name", "name a core as its CoreName does",
		     "there is no core %.80s: the link to it is left out", name);
	return NULL;
}

static void extend(struct model_builder *model, const struct model_builder *parent)
{
	const char **own = model->about.field;

	/* Stand-ins belong to the generic events that they qualify. */
	if (!own[MODEL_GENERIC_EVENTS] && !own[MODEL_GENERIC_STAND_INS])
		own[MODEL_GENERIC_STAND_INS] = parent->about.field[MODEL_GENERIC_STAND_INS];
	for (unsigned column = MODEL_FAMILY; column <= MODEL_GENERIC_EVENTS; column++)
		if (!own[column])
			own[column] = parent->about.field[column];
	for (unsigned column = MODEL_COUNTERS_WITHOUT_SMT; column <= MODEL_COUNTER_LIMITS; column++)
		if (!own[column])
			own[column] = parent->about.field[column];
	if (!own[MODEL_ARCH])
		own[MODEL_ARCH] = parent->about.field[MODEL_ARCH];
}

/* Both lists are sorted. */
static void include_rows(struct catalog_builder *builder, struct model_builder *model,
			 enum table_kind kind, const row_list *others)
{
	row_list *rows = &model->tables[kind];
	size_t own_count = rows->count, next = 0;

	vector_for_each(other, others) {
		while (next < own_count && compare_identity(kind, rows->items[next], *other) < 0)
			next++;
		if (next == own_count || compare_identity(kind, rows->items[next], *other))
			builder_add_row(builder, model, kind, *other);
	}
	sort_rows(rows, kind);
}

static void index_aliases(struct catalog_builder *builder, struct model_builder *model,
			  enum table_kind kind, unsigned column, enum table_kind alias_kind)
{
	vector_for_each(entry, &model->tables[kind]) {
		string_list aliases = builder_split(builder, (*entry)->field[column], ";");
		struct catalog_row row = { .field[ROW_PMU] = (*entry)->field[ROW_PMU],
					   .field[ALIAS_TARGET] = (*entry)->field[ROW_NAME] };

		vector_for_each(alias, &aliases) {
			row.field[ROW_NAME] = *alias;
			builder_add_row(builder, model, alias_kind, &row);
		}
	}
	sort_rows(&model->tables[alias_kind], alias_kind);
}

/* Every run asks for these. In the directory, they cost no checksum over the whole model. */
static void lift_counters(struct model_builder *model)
{
	const char **about = model->about.field;

	vector_for_each(row, &model->tables[TABLE_COUNTERS])
		if (!about[MODEL_CORE_NAME] && !(*row)->field[ROW_PMU]) {
			about[MODEL_COUNTERS] = (*row)->field[COUNTERS_GENERAL];
			about[MODEL_FIXED_COUNTERS] = (*row)->field[COUNTERS_FIXED];
		}
}

static bool is_included(enum table_kind kind)
{
	return kind != TABLE_ALIASES && kind != TABLE_METRIC_ALIASES && kind != TABLE_DEFECTS;
}

static void link_model(struct catalog_builder *builder, struct model_builder *model, int depth)
{
	string_list includes = builder_split(builder, model->includes, ";,");
	struct model_builder *other;

	if (model->linked)
		return;
	model->linking = true;
	for (enum table_kind kind = 0; kind < TABLE_COUNT; kind++)
		if (is_included(kind))
			drop_duplicates(builder, model, kind);
	prepare_formulas(builder, model);
	other = model->extends ? linked_core(builder, model, model->extends, depth) : NULL;
	if (other)
		extend(model, other);
	vector_for_each(name, &includes) {
		other = linked_core(builder, model, *name, depth);
		for (enum table_kind kind = 0; other && kind < TABLE_COUNT; kind++)
			if (is_included(kind))
				include_rows(builder, model, kind, &other->tables[kind]);
	}
	index_aliases(builder, model, TABLE_EVENTS, EVENT_ALIASES, TABLE_ALIASES);
	index_aliases(builder, model, TABLE_METRICS, METRIC_ALIASES, TABLE_METRIC_ALIASES);
	derive_topdown(builder, model);
	lift_counters(model);
	model->linking = false;
	model->linked = true;
}

static bool is_empty(const struct model_builder *model)
{
	for (enum table_kind kind = 0; kind < TABLE_COUNT; kind++)
		if (model->tables[kind].count)
			return false;
	return !model->about.field[MODEL_CORE_NAME];
}

void link_models(struct catalog_builder *builder)
{
	size_t kept = 0;

	for (size_t i = 0; i < builder->models.count; i++)
		link_model(builder, builder->models.items[i], 0);
	vector_for_each(model, &builder->models)
		if (!(*model)->hidden && !is_empty(*model))
			builder->models.items[kept++] = *model;
	builder->models.count = kept;
}

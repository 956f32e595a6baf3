/* A catalogue while it is being compiled. */
#pragma once

#include <jansson.h>

#include "base/names.h"
#include "catalog/image.h"

struct catalog_row {
	size_t order; /* of reading, which breaks ties */
	const char *field[WIDEST_ROW];
};
typedef VECTOR(struct catalog_row *) row_list;

struct model_builder {
	struct catalog_row about; /* its row in the list of models */
	row_list tables[TABLE_COUNT];
	const char *extends, *includes;
	struct model_builder *standard; /* where `ArchStdEvent` looks first */
	struct names events, metrics;	/* filled once another model draws on this one */
	size_t indexed[TABLE_COUNT];	/* how many rows those two cover */
	uint32_t specified_midr;	/* of one of Arm's specifications; else 0 */
	const char *perfmon_files;	/* of one of Intel's models; else NULL */
	bool hidden;			/* only there for others to draw on */
	bool linking, linked;
};

struct catalog_builder {
	struct arena *arena;
	const struct catalog *base;
	VECTOR(struct model_builder *) models;
	string_list inputs;
	struct names keys;
	size_t rows_made;
};

/* Where an entry comes from. */
struct entry_origin {
	struct catalog_builder *builder;
	struct model_builder *model;
	const char *file, *name;
	const char *unit; /* of one of Intel's files for a hybrid, the PMU of its core type */
};

#define builder_printf(builder, ...) arena_printf((builder)->arena, __VA_ARGS__)

/* A copy of the text, which it releases; NULL where that is empty. */
const char *builder_take(struct catalog_builder *builder, struct buffer *text);

/* Splits a list at any of `separators`, without blanks and empty entries. `list` may be NULL. */
string_list builder_split(struct catalog_builder *builder, const char *list,
			  const char *separators);

/* Adds an entry to a list joined by ';', which may be NULL, unless it is there. */
const char *builder_join(struct catalog_builder *builder, const char *list, const char *entry);

struct model_builder *builder_add_model(struct catalog_builder *builder, const char *name,
					const char *arch, const char *role);
struct catalog_row *builder_add_row(struct catalog_builder *builder, struct model_builder *model,
				    enum table_kind kind, const struct catalog_row *contents);

/* A hidden copy of a model of the base catalogue. */
struct model_builder *builder_adopt(struct catalog_builder *builder,
				    const struct catalog_model *model);

/* The first event or metric of this name, or NULL. */
struct catalog_row *builder_find(struct catalog_builder *builder, struct model_builder *model,
				 enum table_kind kind, const char *name);

/* Records a defect under one of the rules of `catalog check`, or under none if it is no fault. */
void builder_defect(const struct entry_origin *origin, bool left_out, const char *rule,
		    const char *fix, const char *format, ...) PRINTF_LIKE(5, 6);
#define builder_flag(origin, ...) builder_defect(origin, false, __VA_ARGS__)
#define builder_omit(origin, ...) builder_defect(origin, true, __VA_ARGS__)

/* The steps, in order. */
int read_source(struct catalog_builder *builder, const char *path, struct pmustat_diag *diag);
void link_models(struct catalog_builder *builder); /* and drops those that are hidden or empty */
void prepare_formulas(struct catalog_builder *builder, struct model_builder *model);
void derive_topdown(struct catalog_builder *builder, struct model_builder *model);
int write_image(struct catalog_builder *builder, struct buffer *image, struct pmustat_diag *diag);

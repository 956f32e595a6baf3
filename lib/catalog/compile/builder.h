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
	struct model_builder spare_model;
	struct catalog_row spare_row;
};

/* Where an entry comes from. */
struct entry_origin {
	struct catalog_builder *builder;
	struct model_builder *model;
	const char *file, *name;
};

const char *builder_copy(struct catalog_builder *builder, const char *text); /* NULL gives NULL */
const char *builder_printf(struct catalog_builder *builder, const char *format, ...)
	PRINTF_LIKE(2, 3);
const char *builder_take(struct catalog_builder *builder,
			 struct buffer *text); /* and releases it; "" is NULL */

/* Splits a list at any of `separators`, without blanks and empty entries. `list` may be NULL. */
string_list builder_split(struct catalog_builder *builder, const char *list,
			  const char *separators);

/* Adds an entry to a list joined by ';', which may be NULL, unless it is there. */
const char *builder_join(struct catalog_builder *builder, const char *list, const char *entry);

void builder_index(struct catalog_builder *builder, struct names *names, const char *name,
		   size_t index);

struct model_builder *builder_add_model(struct catalog_builder *builder, const char *name,
					const char *arch, const char *role);
struct catalog_row *builder_add_row(struct catalog_builder *builder, struct model_builder *model,
				    enum table_kind kind, const struct catalog_row *contents);

bool model_builder_is_empty(const struct model_builder *model);

/* A hidden copy of a model of the base catalogue. */
struct model_builder *builder_adopt(struct catalog_builder *builder,
				    const struct catalog_model *model);

/* The first event or metric of this name, or NULL. */
struct catalog_row *builder_find(struct catalog_builder *builder, struct model_builder *model,
				 enum table_kind kind, const char *name);

/* Both record a defect under one of the rules of `catalog check`. The second cost us something. */
void builder_flag(const struct entry_origin *origin, const char *rule, const char *fix,
		  const char *format, ...) PRINTF_LIKE(4, 5);
void builder_omit(const struct entry_origin *origin, const char *rule, const char *fix,
		  const char *format, ...) PRINTF_LIKE(4, 5);

/* The steps, in order. */
int read_source(struct catalog_builder *builder, const char *path, struct pmustat_diag *diag);
void link_models(struct catalog_builder *builder);
void prepare_formulas(struct catalog_builder *builder, struct model_builder *model);
void derive_topdown(struct catalog_builder *builder, struct model_builder *model);
int write_image(struct catalog_builder *builder, struct buffer *image, struct pmustat_diag *diag);

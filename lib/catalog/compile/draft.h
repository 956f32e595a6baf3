/*
 * A catalogue while it is being compiled. Running out of memory sets `failed`, and the helpers here
 * then give harmless stand-ins, so one check at the end is enough.
 */
#pragma once

#include <jansson.h>

#include "base/names.h"
#include "catalog/image.h"

struct row {
	size_t order; /* of reading, which settles ties */
	const char *field[WIDEST_ROW];
};
typedef VECTOR(struct row *) row_list;

struct draft_model {
	struct row about; /* its row in the list of models */
	row_list tables[TABLE_COUNT];
	const char *extends, *includes;
	struct draft_model *standard; /* where `ArchStdEvent` looks first */
	struct names events, metrics; /* filled once another model draws on this one */
	size_t indexed[TABLE_COUNT];  /* how many rows those two cover */
	uint32_t specified_midr;      /* of one of Arm's specifications; else 0 */
	const char *perfmon_files;    /* of one of Intel's models; else NULL */
	bool hidden;		      /* only there for others to draw on */
	bool linking, linked;
};

struct draft {
	struct arena *arena;
	const struct catalog *base;
	VECTOR(struct draft_model *) models;
	string_list inputs;
	struct names keys;
	size_t rows_made;
	bool failed;
	struct draft_model spare_model;
	struct row spare_row;
};

/* Where an entry comes from. */
struct origin {
	struct draft *draft;
	struct draft_model *model;
	const char *file, *name;
};

const char *draft_copy(struct draft *draft, const char *text); /* NULL gives NULL */
const char *draft_printf(struct draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
const char *draft_take(struct draft *draft, struct buffer *text); /* and releases it; "" is NULL */

/* Splits a list at any of `separators`, without blanks and empty entries. `list` may be NULL. */
string_list draft_split(struct draft *draft, const char *list, const char *separators);

/* Adds an entry to a list joined by ';', which may be NULL, unless it is there. */
const char *draft_join(struct draft *draft, const char *list, const char *entry);

#define draft_push(draft, vector, ...) \
	((draft)->failed |= !vector_push((draft)->arena, vector, __VA_ARGS__))
void draft_index(struct draft *draft, struct names *names, const char *name, size_t index);

struct draft_model *draft_add_model(struct draft *draft, const char *name, const char *arch,
				    const char *role);
struct row *draft_add_row(struct draft *draft, struct draft_model *model, enum table_kind kind,
			  const struct row *contents);

bool draft_model_is_empty(const struct draft_model *model);

/* A hidden copy of a model of the base catalogue. */
struct draft_model *draft_adopt(struct draft *draft, const struct catalog_model *model);

/* The first event or metric of this name, or NULL. */
struct row *draft_find(struct draft *draft, struct draft_model *model, enum table_kind kind,
		       const char *name);

/* Both record a defect under one of the rules of `catalog check`. The second cost us something. */
void draft_flag(const struct origin *origin, const char *rule, const char *fix, const char *format,
		...) PRINTF_LIKE(4, 5);
void draft_omit(const struct origin *origin, const char *rule, const char *fix, const char *format,
		...) PRINTF_LIKE(4, 5);

/* The steps, in order. */
int read_source(struct draft *draft, const char *path, struct pmustat_diag *diag);
void link_models(struct draft *draft);
void derive_topdown(struct draft *draft, struct draft_model *model);
int write_image(struct draft *draft, struct buffer *image, struct pmustat_diag *diag);

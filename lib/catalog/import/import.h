/* The vendors' own formats. Each is rewritten to objects of our schema, which are then compiled. */
#pragma once

#include "catalog/compile/keys.h"
#include "catalog/compile/sources.h"

bool is_arm_specification(json_t *document);
void add_arm_specification(const struct entry_origin *file, json_t *document);

/* Shares a part's revisions out among its specifications, once all are read. */
void assign_arm_revision_ranges(struct catalog_builder *builder);

bool is_perfmon_document(json_t *document);
void add_perfmon_document(const struct entry_origin *file, json_t *document);

void add_perfmon_metrics(const struct entry_origin *origin, json_t *metrics);

/* Intel's mapfile names files, where Linux's names folders. */
bool is_perfmon_mapfile(const csv_rows *map);
bool perfmon_row_is_within(const string_list *row, const char *only);

/* Reads the files that the mapfile in `root` lists at or below the relative path `only`. */
void read_perfmon_tree(struct catalog_builder *builder, const char *root, const csv_rows *map,
		       const char *only);

/* A member as text, be it a string or a number. NULL where absent or empty. */
const char *member_text(struct catalog_builder *builder, json_t *object, const char *key);

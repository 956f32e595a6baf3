/* Reading files and folders into a builder. */
#pragma once

#include "catalog/compile/builder.h"

enum {
	SOURCE_FILE_LIMIT = 64 << 20
};

/* Both add one JSON file, in any of the formats that we know, to origin->model. */
int add_text(const struct entry_origin *origin, const char *text, size_t length,
	     struct pmustat_diag *diag);
int add_lone_file(const struct entry_origin *origin, const char *path, struct pmustat_diag *diag);

/* The same for a file among many, where one that cannot be read is only an omission. */
void add_file(const struct entry_origin *origin, const char *path);

/* The rows of a CSV file without quoting. The first field of a row is never empty. */
typedef VECTOR(string_list) csv_rows;
csv_rows read_mapfile(const struct entry_origin *origin, const char *path);

/* The architecture that a mapfile's pattern belongs to, or NULL. */
const char *pattern_arch(const char *pattern);

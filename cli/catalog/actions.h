/* The actions of `pmustat catalog`. Each takes its own name as argv[0], and gives the exit status.
 */
#pragma once

#include "catalog/catalog.h"
#include "shared_options.h"

int catalog_import_action(struct arena *arena, int argc, char **argv);
int catalog_list_action(struct arena *arena, int argc, char **argv);
int catalog_remove_action(struct arena *arena, int argc, char **argv);
int catalog_check_action(struct arena *arena, int argc, char **argv);

/* Prints a failure and gives 2; or gives 0, where `error` only says that help was shown. */
int action_exit(int error, const struct pmustat_diag *diag);

struct catalog_size {
	size_t models, events, metrics;
};
struct catalog_size measure_catalog(const struct catalog *catalog);
void put_size_text(struct buffer *out, struct catalog_size size);
void put_size_json(struct buffer *out, struct catalog_size size);

/* The members "file", "name", "cause" and "fix", without braces. */
void put_defect_json(struct buffer *out, const struct catalog_defect *defect);

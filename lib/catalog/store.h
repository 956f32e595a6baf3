/* Imported catalogues: NAME.catalog in $XDG_DATA_HOME/pmustat, then in the system's folder. */
#pragma once

#include "base/arena.h"
#include "base/diag.h"

#define STORE_SUFFIX ".catalog"

/* Returns 0, or -EINVAL for a name that could not safely be a file's. */
int store_check_name(const char *name, struct pmustat_diag *diag);

/* The file of an imported catalogue, or NULL. */
const char *store_find(struct arena *arena, const char *name);

/* Where an import of this name goes. It makes the folder. */
int store_path(struct arena *arena, const char *name, const char **path, struct pmustat_diag *diag);

int store_remove(struct arena *arena, const char *name, struct pmustat_diag *diag);

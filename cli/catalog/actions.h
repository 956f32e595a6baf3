/* The actions of `pmustat catalog`. */
#pragma once

#include "catalog/catalog.h"
#include "document/json.h"
#include "document/sink.h"
#include "shared_options.h"

/* What an action is given. Its own name is argv[0]. */
struct catalog_call {
	struct arena *arena;
	int argc;
	char **argv;
	struct sink *sink;
	int status; /* the exit status, unless the action fails */
};

/* Gives 0, OPTIONS_HELP_SHOWN or -errno. */
typedef int catalog_action(struct catalog_call *call, struct pmustat_diag *diag);
catalog_action catalog_import_action, catalog_list_action, catalog_remove_action,
	catalog_check_action;

struct catalog_size {
	size_t models, events, metrics;
};
struct catalog_size measure_catalog(const struct catalog *catalog);

/* These add members to the open object. A size that is not `known` is null. */
void json_catalog_size(struct json *json, bool known, struct catalog_size size);
void json_catalog_defect(struct json *json, const struct catalog_defect *defect);

static inline const char *plural_s(size_t count)
{
	return count == 1 ? "" : "s";
}

/* What the names in perf's output say of themselves. */
#pragma once

#include "base/bounds.h"
#include "catalog/catalog.h"

/* "cpu_core/cycles/u" and "cycles:u [cpu_core]" both give cpu_core, cycles and u. */
struct name_parts {
	char pmu[NAME_LIMIT + 1]; /* empty for none, as for `modifiers` */
	char base[NAME_LIMIT + 1];
	char modifiers[NAME_LIMIT + 1];
	bool has_terms; /* the base is a list such as "event=0x3c,umask=1" */
	bool pmu_in_brackets;
};
void name_split(const char *name, struct name_parts *parts);

bool name_is_generic(const char *base);
bool name_is_core_pmu(const char *pmu);
bool name_is_core_type_pmu(const char *pmu); /* one that machines with mixed cores have */

/* Whether perf or some built-in core has an event of this name, or only an event would have it. */
bool name_is_event(const struct catalog *catalog, const char *name);

/* What the names in perf's output say of themselves. */
#pragma once

#include "base/bounds.h"
#include "catalog/catalog.h"
#include "read/lines.h"

/* "cpu_core/cycles/u" and "cycles:u [cpu_core]" both give cpu_core, cycles and u. */
struct name_parts {
	const char *pmu, *base, *modifiers; /* the PMU may be NULL */
	bool has_terms;			    /* the base is a list such as "event=0x3c,umask=1" */
	bool pmu_in_brackets;
};

/* Cuts the name up in place. */
struct name_parts name_split(char *name);

bool name_is_generic(const char *base);
bool name_is_core_pmu(const char *pmu);	     /* accepts NULL */
bool name_is_core_type_pmu(const char *pmu); /* one that machines with mixed cores have */

/* Whether perf or some built-in core has an event of this name, or only an event would have it. */
bool name_is_event(const struct catalog *catalog, const struct name_parts *name);

/* Asking every core about a name is slow, and the same few names keep coming. */
struct known_events {
	struct catalog *catalog;
	struct judged_name {
		char name[63];
		bool is_event;
	} judged[256];
};
bool is_known_event(struct known_events *known, struct slice name);

/* What names and codes mean on one core type. */
#pragma once

#include "events/generic.h"
#include "events/resolver.h"

enum meaning_kind {
	MEANING_NONE,
	MEANING_GENERIC,
	MEANING_CATALOG,
	MEANING_SYSFS,
	MEANING_LACKING, /* a real name, of an event that this core does not have */
};

struct meaning {
	enum meaning_kind kind;
	struct generic generic;
	bool has_entry, stand_in; /* a generic event has an entry where the catalogue maps it */
	struct catalog_event entry;
	const struct pmu_event *sysfs;
	const char *reason; /* why it is lacking, or why sysfs is not to be believed */
};

/* `after_pmu` is true of PMU/name/, where sysfs goes before perf's generic names. */
int core_meaning(struct resolver *resolver, const struct name_context *origin, int core_type,
		 const char *name, bool after_pmu, struct meaning *out);

/* The built-in core's event with this code, or with it as an alternative; or NULL. */
const struct coded_event *core_event_by_code(struct resolver *resolver, int core_type,
					     const uint64_t config[CONFIG_WORDS]);

/* The key of the built-in core's event of this name. */
const char *core_event_key(struct resolver *resolver, int core_type, const char *name);

/* The key of the event that is a generic one on this core, and no stand-in for it; or NULL. */
const char *core_key_behind_generic(struct resolver *resolver, int core_type, const char *name);

/* Whether `PMU/…/` reaches this type, where no PMU of the machine has that name. */
bool core_answers_to(struct resolver *resolver, int core_type, const char *pmu);

/* The inside of a platform, for the files of this folder alone. */
#pragma once

#include "platform/platform.h"

/* An event of the built-in core, encoded for its PMU. */
struct coded_event {
	struct catalog_event entry;
	uint64_t config[CONFIG_WORDS];
};

/* The core's own event for one of perf's generic names. */
struct generic_mapping {
	const char *generic, *event;
	bool stand_in;
	const char *key; /* the generic name, where the two are sure to be one event; or NULL */
	const char *alternative_codes; /* of `event`, where they too count the generic one */
};

/* What is known of a core type, beyond struct core_type. */
struct core_facts {
	struct pmu *pmu;	/* or NULL */
	const char *formula_id; /* the id that formulas and imported catalogues see, or NULL */
	const char *unit;	/* the PMU by which a hybrid model tells its entries apart */

	/* The MIDRs that it may have, at r0p0. Empty once part and revision are both known. */
	string_list parts;

	bool hides_slots; /* the core has Intel's slots counter, and the kernel does not offer it */
	bool has_core, has_directory;
	struct catalog_model model; /* the built-in one */
	struct catalog_core core;
	struct catalog_model directory; /* the imported model that --machine named */

	VECTOR(struct catalog_model) models; /* in search order, from the first `catalogs_seen` */
	size_t catalogs_seen;
	size_t first_model_count; /* of those from --catalog and the built-in catalogue */

	VECTOR(struct coded_event) codes;
	VECTOR(struct generic_mapping) mappings;
	bool codes_loaded, mappings_loaded;
};

struct platform {
	struct arena *arena;
	struct platform_options options;
	struct machine *machine;
	struct catalog *builtin;

	VECTOR(struct catalog *) catalogs; /* in search order */
	size_t first_catalog_count;	   /* up to the built-in one */
	string_list imported;
	size_t imported_seen;
	bool imported_listed;

	bool types_loaded;
	core_type_list types;
	VECTOR(struct core_facts) facts; /* parallel to `types` */
	struct core_facts any_core;	 /* for the core type NONE */
	string_list notes;
};

static inline struct core_facts *platform_facts(struct platform *platform, int core_type)
{
	return core_type == NONE ? &platform->any_core : &platform->facts.items[core_type];
}

bool platform_has_several_pmus(const struct platform *platform); /* among its core types */

/* Lists a core type's models in the --catalog ones and the built-in one. Call it once. */
int platform_load_first_models(struct platform *platform, int core_type, struct pmustat_diag *diag);

/* The model that another catalogue has for the core. Its entries are not read, or yet verified. */
bool platform_vendor_model(struct platform *platform, int core_type, struct catalog_model *out);

/* As platform_model_at, but it stops before the imported catalogues that were not asked for. */
bool platform_first_model_at(struct platform *platform, int core_type, size_t nth,
			     struct catalog_model *out);

/* Finds the built-in core of a CPU, which may be a generic one. */
void core_facts_identify(struct platform *platform, const char *arch, const char *cpu_id,
			 struct core_facts *facts);

/* `name` and `cpus` may be NULL. `cpu_id` is the chip's own. */
int platform_add_type(struct platform *platform, const char *name, const char *cpu_id,
		      const struct cpus *cpus, struct core_facts *facts, struct pmustat_diag *diag);

/* How to get the events and metrics of a CPU that no catalogue has. */
const char *platform_import_advice(struct platform *platform);

/* Builds the offline machine and the core types that --machine names. */
int platform_build_offline(struct platform *platform, struct pmustat_diag *diag);

/* "arm/cortex-a53" gives "cortex-a53". */
const char *model_short_name(const struct catalog_model *model);

/* Whether this name can only be that of a core PMU, on whatever machine. */
bool is_core_pmu_name(const char *name);

/* Whether a catalogue entry with this `pmu` and `compat` is for a PMU other than the core's. */
bool entry_fits_pmu(const char *entry_pmu, const char *compat, struct pmu *pmu);

/* Whether a catalogue entry with this `pmu` is for the core PMU of this type. */
bool entry_fits_core(struct platform *platform, int core_type, const char *entry_pmu);

bool erratum_covers(const struct catalog_erratum *erratum, unsigned revision);

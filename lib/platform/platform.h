/* A machine together with the catalogues that describe it. It loads what is asked for, on demand.
 */
#pragma once

#include "catalog/catalog.h"
#include "machine/machine.h"
#include "model/selection.h"

struct platform;

struct platform_options {
	const char *machine;  /* --machine; core types are joined by '+' */
	const char *sysroot;  /* --sysroot */
	string_list catalogs; /* --catalog, in order */
	literal_list literals;

	/* With no `machine`: work offline for an unknown CPU, not for the one that we run on. */
	bool offline;

	/* Offline, take usual values for literals that were not given, and note it. For planning.
	 */
	bool assume_literals;
	const char *only_unit; /* of a hybrid `machine`, the PMU of the one core type to keep */
};

/* The platform's memory is the arena's, but its catalogues need platform_close. */
int platform_open(struct arena *arena, const struct platform_options *options,
		  struct platform **out, struct pmustat_diag *diag);
void platform_close(struct platform *platform); /* accepts NULL */
void platform_cleanup(struct platform **platform);

struct machine *platform_machine(struct platform *platform);
int platform_core_types(struct platform *platform, const core_type_list **out,
			struct pmustat_diag *diag);

/* The built-in catalogue's core for a type, which may be a generic one. */
bool platform_core(struct platform *platform, int core_type, struct catalog_model *model,
		   struct catalog_core *core);

/* Whether only a generic core matches the type, and no imported catalogue has it either. */
bool platform_lacks_model(struct platform *platform, int core_type);

/* What to run where platform_lacks_model; NULL once that has been run. */
const char *platform_import_command(struct platform *platform);

/* The nth erratum that this type's revision has. */
bool platform_erratum_at(struct platform *platform, int core_type, size_t nth,
			 struct catalog_erratum *out);

/* The nth catalogue in search order. Gives 1, 0 past the last, or -errno. */
int platform_catalog_at(struct platform *platform, size_t nth, struct catalog **out,
			struct pmustat_diag *diag);

/*
 * The nth model that describes a core type, in search order: --catalog, the built-in one, then the
 * other imported ones, which are not opened before a search gets that far. Gives 1, 0 past the
 * last, or -errno.
 */
int platform_model_at(struct platform *platform, int core_type, size_t nth,
		      struct catalog_model *out, struct pmustat_diag *diag);

/* Whether an entry with this `pmu` and `compat` is for this core type, or for a PMU that is here.
 */
bool platform_offers(struct platform *platform, int core_type, const char *pmu, const char *compat);

/* As formula_env's `literal`: --literal first, then #slots and the machine's. */
int platform_literal(struct platform *platform, int core_type, const char *name, double *value);

/* Whether --literal has set it. */
bool platform_given_literal(const struct platform *platform, const char *name, double *value);

/* Every literal that is known here, for a recording. */
literal_list platform_literals(struct platform *platform);

/* Things to tell the user: what a --catalog file lost, or which literal was assumed. */
const string_list *platform_notes(const struct platform *platform);

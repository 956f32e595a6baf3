/* Finds faults in a catalogue. Unless it is given a machine, they are the same everywhere. */
#pragma once

#include "catalog/catalog.h"
#include "events/selection.h"
#include "machine/machine.h"

struct check_options {
	const char *machine; /* the CPUs to check for, joined by '+'; NULL for the source's own */
	literal_list literals;
	struct machine *sysroot; /* has the fields of the uncore PMUs; or NULL */

	struct catalog *folder; /* the rest of the model that a lone file is from, or NULL */

	/* Where a source that is not complete in itself may get names, besides the built-in one. */
	VECTOR(struct catalog *) others;
};

/* The strings belong to the arena. */
struct check_report {
	VECTOR(struct catalog_defect) findings; /* by file and name */
	string_list notes;			/* what could not be checked */
};

int check_catalog(struct arena *arena, const struct catalog *source,
		  const struct check_options *options, struct check_report *out,
		  struct pmustat_diag *diag);

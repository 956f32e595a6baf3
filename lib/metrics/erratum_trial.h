/* Tells by arithmetic what a formula does about an erratum, however the formula is written. */
#pragma once

#include "catalog/entries.h"
#include "expr/formula.h"

struct erratum_trial {
	const struct catalog_erratum *erratum;

	/* One metric, folded for a revision that has the erratum and for one that has not. */
	const struct formula *affected, *sound;

	/* Gives one name to all the spellings of an event. NULL compares them in any letter case.
	 */
	const char *(*event_key)(void *context, const char *name);
	void *context;
};

struct erratum_findings {
	bool matters;	 /* the distortion changes the value of one of the two */
	bool agrees;	 /* `affected` over distorted counts equals `sound` over the true ones */
	bool corrected;	 /* `affected` takes the distortion out */
	bool misapplied; /* `sound` takes out a distortion that is not there */
};

/* Returns 0, -ENOMEM, or -EINVAL for a malformed `Distorts`. */
int erratum_try(const struct erratum_trial *trial, struct erratum_findings *out,
		struct pmustat_diag *diag);

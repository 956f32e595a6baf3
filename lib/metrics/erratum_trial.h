/*
 * Tells by arithmetic what a formula does about errata, however it is written: it is evaluated over
 * made-up true counts, distorted as the errata's `Distorts` say.
 */
#pragma once

#include "catalog/entries.h"
#include "expr/formula.h"

enum {
	ERRATUM_LIMIT = 64 /* a set of errata is a mask of their indices */
};

struct distortion {
	const char *key;
	struct formula *formula;
};

struct tried_erratum {
	struct catalog_erratum entry;
	VECTOR(struct distortion) distortions;
};

/* Set the first four, and zero the rest. */
struct erratum_trial {
	struct arena *arena;
	const char *(*event_key)(void *context, const char *name); /* one for all its spellings */
	void *context;
	unsigned rounds; /* more get past a min or a max that hides a difference in most */
	VECTOR(struct tried_erratum) errata;
};

/* Gives -EINVAL for a malformed `Distorts`. */
int trial_add_erratum(struct erratum_trial *trial, const struct catalog_erratum *erratum,
		      struct pmustat_diag *diag);

/* Whether the formula reads an event that the erratum distorts. */
bool trial_touches(const struct erratum_trial *trial, size_t erratum,
		   const struct formula *formula);

/* Whether two formulas ever differ, each over counts that its set of errata has distorted. */
bool trial_differs(const struct erratum_trial *trial, const struct formula *left,
		   uint64_t left_errata, const struct formula *right, uint64_t right_errata);

struct erratum_findings {
	bool matters;	 /* the distortion changes the value of one of the two */
	bool agrees;	 /* `affected` over distorted counts equals `sound` over the true ones */
	bool corrected;	 /* `affected` takes the distortion out */
	bool misapplied; /* `sound` takes out a distortion that is not there */
};

/* For one metric, folded for a revision that has the erratum and for one that has not. */
struct erratum_findings trial_judge(const struct erratum_trial *trial, size_t erratum,
				    const struct formula *affected, const struct formula *sound);

/* Our place in a parallel job, and the name of our own recording. */
#pragma once

#include "model/measurement.h"

/* Fills the measurement's host, rank and rank_count. */
int job_describe(struct arena *arena, struct measurement *measurement, struct pmustat_diag *diag);

/* Replaces %r, %h, %p and %% in the name that --record gave. */
int job_expand_path(struct arena *arena, const struct measurement *measurement, const char *pattern,
		    const char **path, struct pmustat_diag *diag);

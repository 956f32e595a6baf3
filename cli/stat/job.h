/* Our place in a parallel job, which the launcher's environment gives, and our recording's name. */
#pragma once

#include "model/measurement.h"

/* Fills the measurement's host, rank and rank_count. */
void job_describe(struct arena *arena, struct measurement *measurement);

/* Replaces %r, %h, %p and %% in the name that --record gave. Refuses one that ranks would share. */
int job_expand_path(struct arena *arena, const struct measurement *measurement, const char *pattern,
		    const char **path, struct pmustat_diag *diag);

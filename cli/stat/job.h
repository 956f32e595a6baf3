/* Our place in a parallel job, and the name of our own recording. */
#pragma once

#include "eval/readings.h"

/* Fills the layout's host, rank and rank_count. */
int job_describe(struct arena *arena, struct layout *layout, struct pmustat_diag *diag);

/* Replaces %r, %h, %p and %% in the name that --record gave. */
int job_expand_path(struct arena *arena, const struct layout *layout, const char *pattern,
		    const char **path, struct pmustat_diag *diag);

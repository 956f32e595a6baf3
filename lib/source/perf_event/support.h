/* Asks the kernel about each counter alone. */
#pragma once

#include "source/perf_event/counting.h"

/* Marks what is unsupported, and adapts each encoding to what the kernel and the user may count. */
int check_support(struct arena *arena, const struct counting_options *options,
		  struct selection *selection, struct pmustat_diag *diag);

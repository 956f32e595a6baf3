/* The two reports of `pmustat info`. Each gives -errno on failure. */
#pragma once

#include "fields.h"
#include "platform/platform.h"
#include "source/perf_event/kernel.h"

int info_describe(struct platform *platform, struct fields *fields, struct pmustat_diag *diag);

/* Otherwise gives the number of checks that failed. */
int info_self_test(struct arena *arena, struct platform *platform, const struct kernel *kernel,
		   struct fields *fields, struct pmustat_diag *diag);

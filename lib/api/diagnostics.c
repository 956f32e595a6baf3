#include <pmustat.h>
#include <stdlib.h>

#include "base/diag.h"

int pmustat_diag_new(struct pmustat_diag **out)
{
	if (!out)
		return -EINVAL;
	*out = calloc(1, sizeof(**out));
	return *out ? 0 : -ENOMEM;
}

void pmustat_diag_free(struct pmustat_diag *diag)
{
	free(diag);
}

const char *pmustat_diag_cause(const struct pmustat_diag *diag)
{
	return diag ? diag->cause : "";
}

const char *pmustat_diag_remedy(const struct pmustat_diag *diag)
{
	return diag ? diag->remedy : "";
}

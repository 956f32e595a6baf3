/* Saves what a sysroot needs, and nothing that tells one host from another of its kind. */
#pragma once

#include "machine/machine.h"

/* `folder` must be new or empty, so that two machines never mix. */
int machine_capture(struct machine *machine, const char *folder, struct pmustat_diag *diag);

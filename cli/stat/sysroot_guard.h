#pragma once

#include "events/selection.h"
#include "platform/platform.h"

/*
 * With --sysroot the events are encoded for one machine and counted on another. This marks each
 * counter whose code would mean something else here as unsupported, and notes the rest.
 */
int guard_against_sysroot(struct arena *arena, struct platform *platform,
			  struct selection *selection, struct pmustat_diag *diag);

/* Turns -e and -M text into a selection. */
#pragma once

#include "events/request.h"
#include "events/selection.h"
#include "platform/platform.h"

/*
 * Also selects each metric of the group Basic that the events allow. An unknown name is an error
 * that gives the nearest ones; an event that this machine cannot count is `unsupported`.
 */
int resolve_request(struct arena *arena, struct platform *platform, const struct request *request,
		    struct selection **out, struct pmustat_diag *diag);

/*
 * For counts that were taken elsewhere. Fills the key, modifiers and source of an event from its
 * printed name, and its scale from its printed unit. Any name is accepted. Gives the core type that
 * a PMU prefix names, or NONE.
 */
int resolve_imported_event(struct arena *arena, struct platform *platform, struct event *event,
			   int *core_type, struct pmustat_diag *diag);

/*
 * Replaces the metrics and identities of a selection whose events are already counted. Only
 * `metrics`, `topdown_level` and `core_wide` of the request apply. A requested metric that lacks
 * events is `unavailable` and names them; with no request, every metric that the events allow is
 * selected. An input matches an event by name first, then by key, and all the inputs of one metric
 * have the same modifiers and cgroup.
 */
int resolve_imported_metrics(struct arena *arena, struct platform *platform,
			     const struct request *request, struct selection *selection,
			     struct pmustat_diag *diag);

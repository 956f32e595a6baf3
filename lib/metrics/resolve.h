/* Turns -e and -M text into a selection. */
#pragma once

#include "model/selection.h"
#include "platform/platform.h"

struct request {
	string_list events;  /* each -e */
	string_list metrics; /* each -M: metrics and groups, joined by commas */
	string_list
		cgroups; /* -G: one for each event in order, "" for none; a lone one serves all */
	size_t cgroup_reach;	/* a lone cgroup serves only this many of `events`; 0 for all */
	unsigned detail;	/* the number of -d */
	unsigned topdown_level; /* the depth of the top-down tree to select, or 0 */
	bool no_defaults;	/* -n: an empty request selects nothing, not the default set */
	bool counts_cpus;	/* the default set has cpu-clock in place of task-clock */
	bool no_merge;		/* an event on several PMUs becomes an event for each */
	bool no_basic;		/* leave out the Basic metrics that were not asked for */
	bool all_user, all_kernel;
	bool core_wide; /* #core_wide: every thread of each core is counted */
	bool anchor;	/* for --rerun: have `instructions` among the events, where it can count */
};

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

/* perf's generic hardware, cache, software and tool events, by their first names. */
struct generic_event {
	const char *name, *alias, *description;
	enum pmu_kind kind;
};
bool generic_event_at(size_t index, struct generic_event *out);
bool generic_is_cache(const char *name);

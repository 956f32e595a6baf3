/* What the user asked to count: -e, -M and the options that shape them, as text. */
#pragma once

#include "model/selection.h"

/* An event that a source counts without perf_event_open. It hides any other of its name. */
struct offered_event {
	const char *name; /* as a generic event of that name has it, and also its key */
	const char *source;
	enum origin origin;
	const char *unit; /* NULL for none */
	double scale;	  /* 0 for 1 */
	bool hidden;
};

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
	bool short_formulas; /* leave out the terms that a formula can do without, to save counters
			      */
	bool explains_time;  /* with no -e or -M, a source may add the group Time */

	/* Selected as if by -M and --topdown, but shown like metrics that nobody asked for. */
	const char *implied_metrics;
	bool implied_topdown; /* level 1; it holds only beside implied metrics */

	VECTOR(struct offered_event) offers;
};

static inline const struct offered_event *request_find_offer(const struct request *request,
							     const char *name)
{
	vector_for_each(offer, &request->offers)
		if (name_equal(offer->name, name))
			return offer;
	return NULL;
}

static inline bool request_is_empty(const struct request *request)
{
	return !request->events.count && !request->metrics.count && !request->topdown_level;
}

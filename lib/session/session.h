/*
 * Joins a request to the sources that can count it. session_prepare makes the measurement, once.
 * Then run_once (run.h) counts a command or a target, with signals, intervals and delays; a caller
 * that keeps its own time opens a run itself (open_run.h).
 */
#pragma once

#include "source/source.h"

typedef VECTOR(struct source) source_list;

/* Set the first two, and zero the rest. A prepared one may be copied, to count another cgroup. */
struct session {
	struct arena *arena;
	struct source_options options;

	/* A caller may fill in the intervals, repeats and rank before session_prepare. */
	struct measurement measurement;

	/*
	 * May be NULL. It sees what -e and -M came to, before any source does, and may change that
	 * and the target. A request can be resolved twice.
	 */
	int (*review)(struct session *session, struct selection *resolved,
		      struct pmustat_diag *diag);
	void *context;

	source_list sources; /* the main one first */
};

/* Gives each source its say on what can be counted. After it the measurement is constant. */
int session_prepare(struct session *session, struct pmustat_diag *diag);

/* NULL where that source takes no part. */
const struct source *source_find(const source_list *sources, const struct source_ops *ops);

/* The options that say what to count and where. Every command that plans or counts shares them. */
#pragma once

#include "metrics/resolve.h"
#include "session/session.h"
#include "shared_options.h"
#include "source/valgrind/valgrind.h"

/* Set `arena` and zero the rest; parse with either set or both; then call request_validate. */
struct request_options {
	struct arena *arena;
	struct request request;
	struct plan_options plan;
	struct target target;
	enum simulation_depth simulate;
	bool awaits_events;	      /* the caller will call request_complete_target too */
	const char *breakdown_option; /* the option that chose target.breakdown, for messages */
	string_list notes;	      /* what request_validate set aside */
};

/* What to count: -e, -M, -d and the like. */
struct option_set request_option_set(struct request_options *options);

struct option_set simulate_option_set(struct request_options *options);

/* Where to count, and by what to break it down: -a, -p, --per-core and the like. */
struct option_set target_option_set(struct request_options *options);

/*
 * Refuses what conflicts, and fills in what follows from the options. Where `has_command` is false
 * and no target was named, the target is every CPU.
 */
int request_validate(struct request_options *options, bool has_command, struct pmustat_diag *diag);

/* As in perf, uncore events alone make the target every CPU, where none was named. */
int request_complete_target(struct request_options *options, const struct selection *selection,
			    struct pmustat_diag *diag);

/* A session, not yet prepared, that counts what these validated options ask for. */
struct session request_session(struct request_options *options, struct platform *platform);

/* Fills the sides of a comparison, from files or by running commands. Their labels name either. */
#pragma once

#include "compare/comparison.h"
#include "read/reader.h"
#include "stat/request_options.h"

int gather_file(const struct reader_options *options, bool ignore_failure, struct side *side,
		struct pmustat_diag *diag);

enum {
	ROUND_LIMIT = 1000000
};

struct race {
	struct request_options *what;
	const struct platform_options *platform;
	uint64_t warmups;
	uint64_t rounds;    /* 0 to let the rules and the budget decide */
	uint64_t budget_ns; /* 0 for none */
	bool ignore_failure;
	int stop_signal; /* afterwards: the signal that ended it early, or 0 */
};

/* A command that fails is an error where there are no rules. Else it only ends the race. */
int gather_runs(struct arena *arena, struct race *race, struct comparison_request *comparing,
		struct pmustat_diag *diag);

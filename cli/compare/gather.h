/* Fills the sides of a comparison, from files or by running commands. Their labels name either. */
#pragma once

#include "compare/gate.h"
#include "read/reader.h"
#include "stat/request_options.h"

int gather_file(const struct reader_options *options, struct side *side, struct pmustat_diag *diag);

struct race {
	struct request_options *what;
	const struct platform_options *platform;
	const gate_list *gates; /* their names are checked after the first round */
	uint64_t warmups;
	uint64_t rounds;    /* 0 to let the budget decide */
	uint64_t budget_ns; /* 0 for none */
	bool ignore_failure;
	int stop_signal; /* afterwards: the signal that ended it early, or 0 */
};

int gather_runs(struct arena *arena, struct race *race, struct side *sides, size_t count,
		struct pmustat_diag *diag);

/* Fills the sides of a comparison, from files or by running commands. */
#pragma once

#include <sched.h>

#include "base/output_file.h"
#include "compare/comparison.h"
#include "hotspots/hotspots.h"
#include "read/reader.h"
#include "stat/request_options.h"

struct race;
typedef VECTOR(struct side) side_list;

/* Appends the file's side, or each of the sides that `compare --record` put in it. */
int gather_file(struct arena *arena, const char *path, const struct reader_options *options,
		const struct race *race, side_list *sides, struct pmustat_diag *diag);

enum {
	ROUND_LIMIT = 1000000
};

struct race {
	struct request_options *what;
	const struct platform_options *platform;
	uint64_t warmups;
	uint64_t rounds;    /* 0 to let the rules and the budget decide */
	uint64_t budget_ns; /* 0 for none */
	string_list pre;    /* one for all the sides, or one for each */
	const cpu_set_t *affinity;
	const char *record;
	struct hotspot_options hotspots; /* for files too */
	input_file_list inputs;		 /* that no output may replace */
	struct output_file *report;	 /* which no recording may share */
	bool ignore_failure;
	int stop_signal; /* afterwards: the signal that ended it early, or 0 */
};

/* A command that fails is an error where there are no rules. Else it only ends the race. */
int gather_runs(struct arena *arena, struct race *race, struct comparison_request *comparing,
		struct pmustat_diag *diag);

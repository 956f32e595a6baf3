/* Runs a workload of known counts on a simulated board, through the real library. */
#pragma once

#include "eval/evaluator.h"
#include "metrics/resolve.h"
#include "sim/kernel.h"
#include "source/perf_event/counting.h"

enum {
	PHASE_LIMIT = 24
};

struct phase {
	int cpu;
	unsigned ticks;
	uint64_t seed; /* decides its rates */
};

struct workload {
	struct phase phases[PHASE_LIMIT];
	size_t phase_count;
};

/* From 1 to `phase_limit` phases, each on any of the board's CPUs for 1 to `tick_limit` ticks. */
struct workload random_workload(unsigned short seed[3], const struct sim_board *board,
				size_t phase_limit, unsigned tick_limit);

/* Set the first six, and zero the rest. */
struct trial {
	struct sim_board board;
	struct platform *platform;
	struct request request;
	struct plan_options plan;
	struct workload workload;
	const struct workload *later; /* what the later passes of --rerun do instead; may be NULL */

	struct arena *arena;
	struct sim *sim;
	struct kernel kernel;
	struct counting_options counting;
	struct selection *selection;
	struct measurement measurement;
	struct evaluator *evaluator;
	const struct results *results;
};

/* The board of that captured machine. */
struct sim_board board_named(const char *sysroot);
int open_board(struct arena *arena, const struct sim_board *board, struct platform **out,
	       struct pmustat_diag *diag);

/* Between these two, the layout's plan may be replaced. */
int trial_prepare(struct trial *trial, struct pmustat_diag *diag);
int trial_measure(struct trial *trial, struct pmustat_diag *diag);
void trial_release(struct trial *trial);

/* What really happened on one core type, or on all for NONE. NaN where that cannot be counted. */
double true_count(const struct trial *trial, size_t event, int core_type);
double true_metric(const struct trial *trial, size_t metric, int variant, int core_type);

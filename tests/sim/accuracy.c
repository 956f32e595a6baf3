/* Prints the table of docs/accuracy.md: our plan and perf's grouping rule against known counts. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/hardware.h"
#include "sim/trial.h"

enum {
	WORKLOADS = 200,
	TICK_LIMIT = 40,
	SET_LIMIT = 64,
	METRIC_LIMIT = 256
};

/* The hardware counters of one metric. */
struct counter_set {
	int counters[SET_LIMIT];
	size_t count;
	int order; /* of its metric, to break ties */
};

static bool set_has(const struct counter_set *set, int counter)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->counters[i] == counter)
			return true;
	return false;
}

static bool is_subset(const struct counter_set *part, const struct counter_set *whole)
{
	for (size_t i = 0; i < part->count; i++)
		if (!set_has(whole, part->counters[i]))
			return false;
	return true;
}

static struct counter_set set_of(const struct selection *selection,
				 const struct metric_variant *variant)
{
	struct counter_set set = { 0 };

	for (size_t i = 0; !variant->unavailable && i < variant->formula->inputs.count; i++) {
		const struct event *event = &selection->events.items[variant->inputs[i]];

		if (event->counter_count && !set_has(&set, event->first_counter))
			set.counters[set.count++] = event->first_counter;
	}
	return set;
}

static void add_group(const struct trial *trial, struct plan *plan, const int *counters,
		      size_t count)
{
	const struct counter *all = trial->selection->counters.items;
	struct group group = { (int)plan->members.count, (int)count, all[*counters].pmu_name,
			       all[*counters].core_type, NONE,	     .expected_share = 1 };

	for (size_t i = 0; i < count; i++)
		vector_push(trial->arena, &plan->members,
			    (struct member){ counters[i], (int)plan->groups.count,
					     .encoding = all[counters[i]].encoding });
	vector_push(trial->arena, &plan->groups, group);
}

/* A weak group that the kernel refuses falls apart into single events. */
static void add_weak_group(const struct trial *trial, struct plan *plan,
			   const struct counter_set *set)
{
	uint64_t codes[SET_LIMIT];

	for (size_t i = 0; i < set->count; i++) {
		const struct encoding *encoding =
			&trial->selection->counters.items[set->counters[i]].encoding;

		codes[i] = hardware_code(trial->board.family, encoding->type, encoding->config[0]);
	}
	if (hardware_fits(&trial->board, codes, set->count))
		add_group(trial, plan, set->counters, set->count);
	else
		for (size_t i = 0; i < set->count; i++)
			add_group(trial, plan, &set->counters[i], 1);
}

static int larger_first(const void *left, const void *right)
{
	const struct counter_set *a = left, *b = right;

	return a->count != b->count ? (int)b->count - (int)a->count : a->order - b->order;
}

/* perf gives each metric a weak group, unless a larger metric's group has all of its events. */
static const struct plan *plan_as_perf(const struct trial *trial)
{
	const struct selection *selection = trial->selection;
	struct counter_set *sets =
		arena_array(trial->arena, struct counter_set, selection->metrics.count);
	struct plan *plan = arena_array(trial->arena, struct plan, 1);
	size_t count = 0;

	*plan = (struct plan){ .passes = 1, .anchor = NONE };
	vector_for_each(metric, &selection->metrics) {
		if (!metric->requested)
			continue;
		sets[count] = set_of(selection, metric->variants.items);
		sets[count].order = (int)count;
		count++;
	}
	qsort(sets, count, sizeof(*sets), larger_first);
	for (size_t i = 0; i < count; i++) {
		size_t host = 0;

		while (!is_subset(&sets[i], &sets[host]))
			host++;
		if (host == i && sets[i].count)
			add_weak_group(trial, plan, &sets[i]);
	}
	return plan;
}

struct score {
	size_t groups;
	double errors[WORKLOADS * METRIC_LIMIT];
	unsigned values, lost;
};

static void score_trial(const struct trial *trial, struct score *score)
{
	score->groups = 0;
	vector_for_each(group, &trial->measurement.plan->groups)
		score->groups += group->core_type != NONE;
	for (size_t i = 0; i < trial->selection->metrics.count; i++) {
		const struct metric *metric = &trial->selection->metrics.items[i];
		const struct metric_row *row = &trial->results->rows->metrics[i];
		double truth;

		if (!metric->requested || metric->variants.items[0].unavailable)
			continue;
		truth = true_metric(trial, i, 0, NONE);
		if (isnan(row->value))
			score->lost++;
		else
			score->errors[score->values++] = fabs(row->value / truth - 1);
	}
}

static int ascending(const void *left, const void *right)
{
	return *(const double *)left < *(const double *)right ? -1 : 1;
}

static void print_score(struct trial blank, bool as_perf)
{
	unsigned short seed[3] = { 1, 2, 3 };
	struct score *score = calloc(1, sizeof(*score));
	struct pmustat_diag diag;

	for (int i = 0; i < WORKLOADS; i++) {
		struct trial trial = blank;

		trial.workload = random_workload(seed, &trial.board, PHASE_LIMIT, TICK_LIMIT);
		if (trial_prepare(&trial, &diag))
			errx(1, "%s", diag.cause);
		if (as_perf)
			trial.measurement.plan = plan_measured(trial.arena, plan_as_perf(&trial));
		if (trial_measure(&trial, &diag))
			errx(1, "%s", diag.cause);
		score_trial(&trial, score);
		trial_release(&trial);
	}
	qsort(score->errors, score->values, sizeof(double), ascending);
	printf(" %zu |", score->groups);
	if (score->values)
		printf(" %.1f%% | %.1f%% |", 100 * score->errors[score->values / 2],
		       100 * score->errors[score->values * 95 / 100]);
	else
		printf(" none | none |");
	printf(" %.0f%% |\n", 100.0 * score->lost / (score->lost + score->values));
	free(score);
}

int main(void)
{
	static const struct {
		const char *board, *title, *metrics;
		bool watchdog;
	} cases[] = {
		{ "n2-r0p0", "N2", "TopdownL1" },
		{ "n2-r0p0", "N2", "TopdownL1,IPC,Cache,Branch,TLB" },
		{ "n2-r0p0", "N2, watchdog on", "TopdownL1_adjusted,Cache", true },
		{ "a55", "A55", "Stalls" },
		{ "a53", "A53", "IPC,Cache,Branch,TLB" },
		{ "power10", "POWER10", "CPI_STALL_RATIO" },
		{ "power10", "POWER10", "CPI" },
	};
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct pmustat_diag diag;

	printf("| core | `-M` | plan | groups | median error | 95th percentile | no value |\n"
	       "| --- | --- | --- | ---: | ---: | ---: | ---: |\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *metrics = cases[i].metrics;
		struct trial blank = { board_named(cases[i].board),
				       .request.metrics = { &metrics, 1, 1 } };

		blank.board.watchdog = cases[i].watchdog;
		if (open_board(arena, &blank.board, &blank.platform, &diag))
			errx(1, "%s", diag.cause);
		printf("| %s | `%s` | pmustat |", cases[i].title, metrics);
		print_score(blank, false);
		printf("| | | perf's rule |");
		print_score(blank, true);
		platform_close(blank.platform);
	}
	return 0;
}

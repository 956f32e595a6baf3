/* Packs a selection's counters into the fewest groups, so that each metric's inputs share one. */
#pragma once

#include "events/selection.h"
#include "machine/machine.h"
#include "model/measurement.h"

/* One member of one group. A counter has a member in each group that needs it. */
struct member {
	int counter, group;
	struct encoding encoding; /* with the code that the planner chose */
	const char *placement;	  /* "PMC5", "cycle counter"; NULL where it needs no counter */
	uint64_t code; /* what `encoding` opens: the PMU's own code where known, else config[0] */
};

struct plan {
	group_list groups;
	VECTOR(struct member) members;
	unsigned lower_bound; /* no plan has fewer groups */
	unsigned passes;      /* 1, or the runs that --rerun needs */
	int anchor;	      /* the event that every pass counts, to compare the runs; or NONE */
	string_list notes;    /* split metrics, groups that cannot run, what the watchdog costs */
};

/* What the kernel turned out to allow on one PMU and core type. */
struct plan_limit {
	const char *pmu_name;
	int core_type;
	unsigned general;	 /* general counters that are free */
	bool cycle_counter_held; /* cycles needs a general counter too */
};

/* Counters that the kernel will not run together, whatever the rules say. */
struct plan_veto {
	VECTOR(int) counters;
};

struct plan_options {
	bool no_group; /* --metric-no-group: a metric's inputs need not share a group */
	bool no_merge; /* --metric-no-merge: metrics do not share members */
	bool rerun;
	bool watchdog; /* assume that the NMI watchdog holds a counter */
	bool smt;
	VECTOR(struct plan_limit) limits;
	VECTOR(struct plan_veto) vetoes;
};

/*
 * Opens nothing, and gives the same plan for the same input. A user's {group} that cannot fit is
 * -ENOSPC, with the conflict. Software events share groups, so that one read serves many.
 */
int plan_make(struct arena *arena, const struct selection *selection,
	      const struct plan_options *options, struct plan **out, struct pmustat_diag *diag);

/*
 * What a measurement keeps of a selection and of its plan, once both are final. The copies share
 * their events, metrics and groups with the originals.
 */
struct measured_selection *selection_measured(struct arena *arena,
					      const struct selection *selection);
struct measured_plan *plan_measured(struct arena *arena, const struct plan *plan);

/* Marks the events that the kernel counts itself, among those whose origin is still hardware. */
void mark_kernel_events(struct measured_selection *selection);

/* Sets `watchdog` and `smt` as the machine has them. Offline, both are false. */
void plan_options_from_machine(struct machine *machine, struct plan_options *options);

/*
 * Whether these counters of one PMU and core type fit one group of an idle PMU, as they are encoded
 * or with `alternatives`. Gives 1 (also where the rules are not known), 0. Where they
 * fit, `codes` (which may be NULL) gets the code chosen for each.
 */
int plan_fits(const struct selection *selection, const int *counters, size_t count,
	      bool alternatives, uint64_t *codes);

/*
 * Whether they can never share a group, whatever codes we or the driver choose. Gives 1 and says
 * why, or 0.
 */
int plan_conflict(const struct selection *selection, const int *counters, size_t count,
		  struct buffer *why);

/* Whether some group is expected to run for only a part of the time. */
static inline bool groups_take_turns(const group_list *groups)
{
	vector_for_each(group, groups)
		if (group->expected_share < 1)
			return true;
	return false;
}

/* Whether it might not, with request->short_formulas. */
static inline bool short_formulas_may_help(const metric_list *metrics, const group_list *groups)
{
	vector_for_each(metric, metrics)
		vector_for_each(variant, &metric->variants)
			if (variant->formula && variant->formula->has_optional_terms)
				return groups_take_turns(groups);
	return false;
}

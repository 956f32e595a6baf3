/*
 * What a request means on one machine: its events, the counters behind them, and its metrics. The
 * fields that are not marked "live" are what a recording keeps and evaluation needs.
 */
#pragma once

#include "base/cpus.h"
#include "base/text.h"
#include "expr/formula.h"
#include "machine/pmu.h"

/* What the planner needs to know of a core PMU. */
struct counter_supply {
	const char *family; /* the catalogue's `Family`, or NULL where the rules are not known */
	unsigned general, fixed;
	unsigned listed;    /* where `Counter` lists know of fewer general ones, how many; else 0 */
	const char *limits; /* the catalogue's `CounterLimits` */
};

struct core_type {
	const char *name;	      /* "cortex-a53"; unique in a selection */
	const char *model;	      /* the catalogue's name for the core, or NULL */
	const char *cpu_id;	      /* the chip's own, or NULL where it is not known */
	const char *revision;	      /* "r0p3", or NULL */
	const char *pmu_name;	      /* NULL where it has no PMU */
	struct cpus cpus;	      /* empty offline */
	struct counter_supply supply; /* live */
};
typedef VECTOR(struct core_type) core_type_list;

/* The fields of perf_event_attr that an event string decides. */
struct encoding {
	uint32_t type;
	uint64_t config[CONFIG_WORDS]; /* a breakpoint has its address in [1] and its length in [2]
					*/
	uint32_t bp_type;
	uint8_t precise_ip;
	bool exclude_user, exclude_kernel, exclude_hv, exclude_idle, exclude_host, exclude_guest;
	bool pinned, exclusive;
};

/* A reason in `unsupported` and `unavailable`, which counting replaces with its diagnosis. */
#define NO_CORE_PMU "this machine has no hardware PMU, as is usual in a virtual machine"

/* One event on one PMU and core type. */
struct counter {
	int event;
	int core_type;	      /* NONE for what is not a core PMU's event */
	const char *pmu_name; /* "software", "armv8_pmuv3", "uncore_imc_0" */
	const char
		*unsupported; /* why it cannot count here, or NULL. Such a counter is in no group */
	const char *definition; /* the catalogue's `Definition` */
	struct encoding encoding;

	/* Live. */
	struct pmu *pmu; /* may be NULL for PMU_SOFTWARE, and offline */
	enum pmu_kind kind;
	uint64_t code; /* the PMU's own config for a generic event, where known; else config[0] */
	bool code_known;
	bool as_written; /* raw, given by terms or in a user's group: its code must not change */
	VECTOR(uint64_t) alternatives; /* other codes for the same count; they open with pmu_type */
	const char *allowed_counters;  /* the catalogue's `Counter` */
	bool per_package;
};

enum event_source {
	EVENT_COUNTED,
	EVENT_DURATION_TIME, /* these three have no counters, and are in nanoseconds */
	EVENT_USER_TIME,
	EVENT_SYSTEM_TIME,
};

/* One row of a report: the sum of its counters. */
struct event {
	const char *name; /* as the user or the formula wrote it, or its `name=` term */

	/*
	 * What it counts, apart from spelling and modifiers, in lower case: `cycles`, `r11` and
	 * `armv8_pmuv3/cpu_cycles/` have one key on Arm. Software events have perf's first name.
	 */
	const char *key;
	const char *modifiers; /* those that narrow the count, in a fixed order: "", "u", "kH" */
	const char *cgroup;    /* from -G, or NULL */
	const char *unit;      /* "" for none */
	double scale;	       /* the value in `unit` is the count times this */
	bool snapshot;	       /* a level, never to be subtracted or summed over time */
	bool hidden;	       /* a time event that only a formula asked for: outputs skip it */
	enum event_source source;
	int first_counter, counter_count;
	string_list notes; /* a stand-in, a caveat, a fall back to user-only counting */

	/* Live. */
	int user_group; /* events of one {group} share this number; else NONE */
	bool weak;	/* the group's :W: it may be broken up */
	bool optional;	/* from the default set or -d: the user did not name it */
};

/* A metric's part in one core type's top-down tree. */
struct guidance {
	const char *parent; /* a metric, "root", or NULL outside the tree */

	/* True where the metric deserves attention. Its inputs name metrics, before scaling. */
	const struct formula *threshold;
	const char *advice, *next_groups;
	const char *locate; /* an event as `perf record -e` takes it */
};

/* A metric as one core type computes it. */
struct metric_variant {
	int core_type;		       /* NONE where it holds on all of them */
	const char *unavailable;       /* why it has no value, with the remedy; else NULL */
	const struct formula *formula; /* may be NULL where unavailable */

	/* Parallel to formula->inputs: the events. Of several with one key, the best group's is
	 * used. */
	int *inputs;
	string_list notes; /* errata that it corrects, stand-ins and assumptions */
	const char *doubt; /* why any value is suspect, such as an uncorrected erratum; or NULL */

	/* The formula of a revision across an erratum's boundary, where the inputs allow; or NULL.
	 */
	const struct formula *other_formula;
	int *other_inputs;
	const char *other_revision; /* "r0p0 to r0p2, where STALL_SLOT counts one slot too many" */

	struct guidance guidance;

	string_list missing; /* live: the events that saved counts lack, for a requested metric */
	const char *constraint; /* live: the catalogue's `MetricConstraint` */
};

struct metric {
	const char *name, *description, *groups;
	const char *unit; /* "" for none */
	double scale;
	double low, high; /* after scaling; infinite at an open end */
	bool requested;	  /* false where it is shown only because the counts allow it */
	VECTOR(struct metric_variant) variants;
	const char *parent; /* that of the first variant's guidance */
	bool useful;
};

/* The index of the variant that holds on a core type, or NONE. */
static inline int metric_variant_for(const struct metric *metric, int core_type)
{
	int found = NONE;

	for (size_t i = 0; i < metric->variants.count; i++) {
		int own = metric->variants.items[i].core_type;

		if (own == core_type || (own == NONE && found == NONE))
			found = (int)i;
	}
	return found;
}

/* Vendors write "%", "%slots" and "percent of cycles". */
static inline bool metric_is_percentage(const struct metric *metric)
{
	return *metric->unit == '%' || name_starts_with(metric->unit, "percent");
}

struct identity {
	const char *name;
	int core_type; /* NONE for all */
	VECTOR(int) parts;
	int whole; /* a metric, or NONE for `constant` */
	double constant, tolerance;
	bool at_most;
};

struct literal {
	const char *name; /* without the '#' */
	double value;
};
typedef VECTOR(struct literal) literal_list;

struct selection {
	const char *arch;	   /* NULL where not known */
	core_type_list core_types; /* more than one on a machine with mixed cores; may be empty */
	VECTOR(struct event) events;
	VECTOR(struct counter) counters; /* those of one event are neighbours */
	VECTOR(struct metric) metrics;
	VECTOR(struct identity) identities;
	string_list catalogs; /* as --catalog named them */
	string_list notes;
};

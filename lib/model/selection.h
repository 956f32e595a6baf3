/* What a measurement counted and computes: its core types, events and metrics. */
#pragma once

#include "base/cpus.h"
#include "base/text.h"
#include "expr/formula.h"
#include "model/time_parts.h"

/* The counters that a core has. */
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
	struct counter_supply supply; /* zero in saved counts */
};
typedef VECTOR(struct core_type) core_type_list;

enum event_source {
	EVENT_COUNTED,
	EVENT_DURATION_TIME, /* these three have no counters, and are in nanoseconds */
	EVENT_USER_TIME,
	EVENT_SYSTEM_TIME,
};

/* Where an event's counts come from. The last three are never exact. */
enum origin {
	ORIGIN_HARDWARE,
	ORIGIN_KERNEL, /* software events, tracepoints and the kernel's accounts */
	ORIGIN_SAMPLED,
	ORIGIN_SIMULATED,
	ORIGIN_PRINTED, /* a figure that perf printed without its counts */
};

extern const char *const origin_names[]; /* ends with NULL */

static inline const char *origin_name(enum origin origin)
{
	return origin_names[origin];
}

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
	enum origin origin;
	int first_counter, counter_count;
	string_list notes; /* a stand-in, a caveat, a fall back to user-only counting */

	bool optional; /* from the default set or -d: the user did not name it */

	/* How the user asked for it. Recordings do not keep these. */
	int user_group;	  /* events of one {group} share this number; else NONE */
	bool weak;	  /* the group's :W: it may be broken up */
	bool is_named;	  /* by -e */
	bool is_labelled; /* by a `name=` term */
};
typedef VECTOR(struct event) event_list;

/* A metric's part in one core type's top-down tree. */
struct guidance {
	const char *parent; /* a metric, "root", or NULL outside the tree */

	/* True where the metric deserves attention. Its inputs name metrics, before scaling. */
	const struct formula *threshold;
	const char *advice, *next_groups;
	const char *locate;  /* an event as `perf record -e` takes it */
	bool lacks_siblings; /* its parent has other losses, which are not selected */
};

/* A metric as one core type computes it. */
struct metric_variant {
	int core_type;		       /* NONE where it holds on all of them */
	const char *unavailable;       /* why it has no value, with the remedy; else NULL */
	const struct formula *formula; /* may be NULL where unavailable */

	/* The events of formula->inputs. Of several with one key, the best group's is used. */
	int *inputs;
	string_list notes; /* errata that it corrects, stand-ins and assumptions */
	const char *doubt; /* why any value is suspect, such as an uncorrected erratum; or NULL */

	/* That of a revision across an erratum's boundary, where the inputs allow; or NULL. */
	const struct formula *other_formula;
	int *other_inputs;
	const char *other_revision; /* "r0p0 to r0p2, where STALL_SLOT counts one slot too many" */

	struct guidance guidance;

	/* Recordings do not keep these. */
	string_list missing;	/* the events that saved counts lack, for a requested metric */
	string_list errata;	/* all that is said of errata, in `notes` or as `doubt` */
	bool needs_core_pmu;	/* it is unavailable because the machine has none */
	bool needs_revision;	/* it is unavailable because the CPU's id is not wholly known */
	const char *constraint; /* the catalogue's `MetricConstraint` */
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
typedef VECTOR(struct metric) metric_list;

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

static inline bool metric_is_of_time(const struct metric *metric)
{
	return name_in_list(TIME_GROUP, metric->groups, ';');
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
typedef VECTOR(struct identity) identity_list;

struct literal {
	const char *name; /* without the '#' */
	double value;
};
typedef VECTOR(struct literal) literal_list;

/* One event on one PMU and core type. */
struct measured_counter {
	int event;
	int core_type;		 /* NONE for what is not a core PMU's event */
	const char *pmu_name;	 /* "software", "armv8_pmuv3", "uncore_imc_0" */
	const char *unsupported; /* why it could not count, or NULL */
	const char *definition;	 /* the catalogue's `Definition` */

	/* Opaque here: how perf_event_open was asked for it. NULL for any other counts. */
	const struct counter *resolved;
};

struct measured_selection {
	const char *arch;	   /* NULL where not known */
	core_type_list core_types; /* more than one on a machine with mixed cores; may be empty */
	event_list events;
	VECTOR(struct measured_counter) counters; /* those of one event are neighbours */
	metric_list metrics;
	identity_list identities;
	string_list catalogs; /* as --catalog named them */
	string_list notes;
};

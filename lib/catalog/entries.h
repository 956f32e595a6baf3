/*
 * What a catalogue holds (docs/catalogue-format.md). Strings point into the image, and are NULL
 * where the key is absent. Lists are joined by ';'.
 */
#pragma once

#include <stdbool.h>

struct catalog;

/* A core of ours, or a model directory of a vendor's. */
struct catalog_model {
	const struct catalog *catalog;
	unsigned index;
	const char *name;
	const char *arch;    /* NULL where it serves every architecture */
	const char *cpu_ids; /* NULL where no id selects it: standard, common and `sys` entries */
};

static inline bool catalog_same_model(const struct catalog_model *left,
				      const struct catalog_model *right)
{
	return left->catalog == right->catalog && left->index == right->index;
}

enum catalog_role {
	CATALOG_CPU,	  /* for the CPUs that its ids select */
	CATALOG_STANDARD, /* what `ArchStdEvent` draws on */
	CATALOG_SHARED,	  /* for every CPU of its architecture */
};

/* `Extends` is already applied. */
struct catalog_core {
	const char *name, *aliases, *description, *file;
	const char *cpu_id_aliases, *example_cpu_id, *unit;
	const char *family;
	unsigned counters, counters_without_smt, fixed_counters, slots; /* 0 where not known */
	const char *counter_limits; /* "0x2e=0-7;0x01-0x8f=0-3" */
	const char *pmu_name, *pmu_names;
	const char *pmu_formats;    /* "event=config:0-7,32-35;umask=config:8-15" */
	const char *generic_events; /* "cycles=CPU_CYCLES;instructions=INST_RETIRED" */
	const char *generic_stand_ins;
	const char *ids_in_linux; /* of a generic core: those that Linux's catalogue knows better */
	bool generic, complete_events;
};

struct catalog_event {
	struct catalog_model model;
	const char *name, *aliases, *file, *topic;
	const char *pmu;   /* as perf derives it from `Unit`; NULL for the core PMU */
	const char *terms; /* as perf renders them: "event=0xe6,period=100003,umask=1" */
	const char *description, *long_description, *definition, *caveat;
	const char *scale_unit, *compat;
	const char *counters; /* Intel's `Counter`: "0,1,2,3" or "Fixed counter 1" */
	const char *alternative_codes;
	bool per_package, deprecated;
};

struct catalog_metric {
	struct catalog_model model;
	const char *name, *file;
	const char *pmu; /* `Unit`, as for events */
	const char *formula, *threshold, *groups, *constraint;
	const char *description, *long_description;
	const char *scale_unit, *compat;
	double low, high; /* `Range`; infinite at an open end */
	const char *parent, *advice, *next_groups, *locate, *caveat;
	bool useful;
	unsigned long place; /* in the order in which the model's source has its metrics */
};

struct catalog_erratum {
	const char *name, *description, *file;
	const char *first_revision, *fixed_revision;
	const char *distorts; /* "STALL_SLOT=STALL_SLOT + CPU_CYCLES;…" */
};

struct catalog_identity {
	const char *name, *parts, *file;
	const char *whole; /* a metric, or a number as text */
	bool at_most;
	double tolerance;
};

struct catalog_group {
	const char *name, *description;
};

/* Something wrong in the source, seen while compiling it. */
struct catalog_defect {
	const char *rule; /* NULL for an omission that is nobody's fault */
	const char *file, *name, *cause, *fix;
	bool left_out;
};

/*
 * What -e and -M mean on one machine: the events, how perf_event_open encodes each on every PMU and
 * core type, and the metrics. The resolver makes it, and the planner and the sources work on it.
 */
#pragma once

#include "machine/pmu.h"
#include "model/selection.h"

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

/* A reason in `unsupported`, which counting replaces with its diagnosis. */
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

	struct pmu *pmu; /* may be NULL for PMU_SOFTWARE, and offline */
	enum pmu_kind kind;
	uint64_t code; /* the PMU's own config for a generic event, where known; else config[0] */
	bool code_known;
	bool as_written; /* raw, given by terms or in a user's group: its code must not change */
	VECTOR(uint64_t) alternatives; /* other codes for the same count; they open with pmu_type */
	const char *allowed_counters;  /* the catalogue's `Counter` */
	const struct cpus *only_cpus;  /* from the term `cpu`, or NULL */
	uint64_t
		register_value; /* the config1 that the driver gives a generic event, where known */
	bool per_package;
	bool offered; /* by the source that `pmu_name` names; it has no encoding */
};

/* Intel's top-down fractions, event 0 with a umask of 0x80 to 0x87, open only behind `slots`. */
enum {
	INTEL_SLOTS = 0x0400,
	INTEL_FIRST_FRACTION = 0x8000,
	INTEL_FRACTION_BITS = 0x0700,
};

static inline bool is_intel_fraction(uint64_t code)
{
	return (code & ~(uint64_t)INTEL_FRACTION_BITS) == INTEL_FIRST_FRACTION;
}

static inline bool needs_slots_leader(const char *arch, const struct counter *counter)
{
	return counter->kind == PMU_CORE && text_equal(arch, "x86") &&
	       is_intel_fraction(counter->encoding.config[0]);
}

struct selection {
	const char *arch;	   /* NULL where not known */
	core_type_list core_types; /* more than one on a machine with mixed cores; may be empty */
	event_list events;
	VECTOR(struct counter) counters; /* those of one event are neighbours */
	metric_list metrics;
	identity_list identities;
	string_list catalogs; /* as --catalog named them */
	string_list notes;
};

/* One folder of /sys/bus/event_source/devices. Its files are read on first use. */
#pragma once

#include <stdint.h>

#include "base/cpus.h"

enum {
	CONFIG_WORDS = 4
};

enum pmu_kind {
	PMU_SOFTWARE, /* software, tracepoint, breakpoint and probes: they need no counter */
	PMU_CORE,
	PMU_UNCORE, /* it has a cpumask, and counts only machine-wide */
	PMU_OTHER,  /* such as msr: it counts for a task or a CPU, but is not the core PMU */
};

struct pmu_format {
	const char *name;
	unsigned word; /* 0 for config, 1 for config1 … */
	uint64_t mask;
};

struct pmu_event {
	const char *name, *terms;
	const char *unit; /* "" for none */
	double scale;
	bool per_package, snapshot;
};

struct pmu;
typedef VECTOR(struct pmu *) pmu_list;

const char *pmu_name(const struct pmu *pmu);
uint32_t pmu_type(struct pmu *pmu);
enum pmu_kind pmu_kind(struct pmu *pmu);
const struct cpus *pmu_cpus(struct pmu *pmu); /* its `cpus` or `cpumask`; NULL for every CPU */
const char *pmu_identifier(struct pmu *pmu);  /* what `Compat` matches, or NULL */
const char *pmu_cap(struct pmu *pmu, const char *name); /* NULL where absent */

/* Names match in any letter case. NULL where absent. */
const struct pmu_format *pmu_find_format(struct pmu *pmu, const char *name);
const struct pmu_event *pmu_find_event(struct pmu *pmu, const char *name);

const string_list *pmu_format_names(struct pmu *pmu);
const string_list *pmu_event_names(struct pmu *pmu);
const string_list *pmu_cap_names(struct pmu *pmu);

/* For an offline PMU. `bits` is the text of a format file, such as "config:0-7,32-35". */
int pmu_add_format(struct pmu *pmu, const char *name, const char *bits, struct pmustat_diag *diag);

/* Replaces the field's bits in `config`. Gives false where the value is too wide. */
bool pmu_format_store(const struct pmu_format *format, uint64_t value,
		      uint64_t config[CONFIG_WORDS]);

/* Whether a core PMU of this name takes the Arm architecture's event codes. Apple's do not. */
bool pmu_takes_arm_codes(const char *name);

/* perf's rule: a glob, or a name that may leave out "uncore_" and a numeric suffix. */
bool pmu_name_matches(const char *pattern, const char *name);

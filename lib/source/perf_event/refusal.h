/* Finds the one real cause behind an errno. Each call fills the diagnostic and gives -errno. */
#pragma once

#include "source/perf_event/attempt.h"

/* The highest perf_event_paranoid that allows each kind of counting. */
enum access {
	ACCESS_CPUS = 0,
	ACCESS_KERNEL_MODE = 1,
	ACCESS_USER_MODE = 2,
};

/* Tests whether the kernel allows `access`, with `cpu` for ACCESS_CPUS. Gives 0 where it does. */
int test_access(const struct counting_options *options, enum access access, int cpu,
		struct pmustat_diag *diag);

/* For an open that failed although the kernel allows that kind of counting. */
int explain_failed_open(struct machine *machine, const struct attempt *attempt, int error,
			struct pmustat_diag *diag);

/* What the paranoid level alone keeps from a task without privileges; 0 where nothing. */
int explain_paranoid_level(struct machine *machine, struct pmustat_diag *diag);

/* Whether that level refuses every perf event to this process. */
bool paranoid_refuses_all(struct machine *machine);

int explain_no_pmu(struct machine *machine, struct pmustat_diag *diag);
int explain_offline_cpu(struct machine *machine, int cpu, struct pmustat_diag *diag);
int explain_no_task(pid_t pid, struct pmustat_diag *diag);

/* For a run that wanted `missing` more descriptors than the limit allows. */
int explain_descriptor_limit(size_t missing, struct pmustat_diag *diag);

/* Who keeps a group that opens from running. */
int explain_held_counters(struct machine *machine, bool may_be_watchdog, struct pmustat_diag *diag);

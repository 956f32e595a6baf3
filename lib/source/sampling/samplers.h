/*
 * The open events. One that new threads inherit can be mapped only for one CPU, so each task has
 * the groups on each CPU, behind a tracker: a dummy event that reports maps, names and forks.
 * A task may exec or wake on a CPU that -C leaves out, so those have trackers too.
 */
#pragma once

#include "source/perf_event/attempt.h"
#include "source/sampling/collector.h"
#include "source/sampling/ring.h"
#include "source/source.h"

struct sampler {
	int fd;
	int cpu;    /* NONE for a tracker whose CPU is not sampled */
	int member; /* NONE for a tracker */
	bool leads;
};

/* Set the first three, and zero the rest. */
struct samplers {
	struct source *source;
	struct counting_options options;
	struct collector *collector;

	VECTOR(struct sampler) open;
	ring_list rings;
	bool lacks_build_ids, lacks_lost_counts; /* older kernels */
};

/* It adds a descriptor for each ring to the source's. Close them even where this fails. */
int samplers_open(struct samplers *samplers, struct pmustat_diag *diag);
void samplers_switch(const struct samplers *samplers, bool on);
void samplers_close(const struct samplers *samplers);

/*
 * Adds each member's totals to `counts`, and each core type's time to `type_ns`. Gives the number
 * of samples that the kernel says were lost.
 */
uint64_t samplers_read(const struct samplers *samplers, struct count *counts, uint64_t *type_ns);

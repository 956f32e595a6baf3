/* Counts all the time, for the machine and for the cgroups that match, into totals that only rise.
 */
#pragma once

#include "session/open_run.h"

enum {
	CGROUP_LIMIT = 1024
};

struct group_time {
	uint64_t enabled_ns, running_ns;
};

/* The machine, or one cgroup. Its arrays have an entry for each core type of each member or group.
 */
struct watched_target {
	struct watched_target *next;
	struct arena *arena;
	const char *cgroup; /* NULL for the machine */
	ino_t inode;	    /* a cgroup made again under its old name is a new one */
	struct session session;
	struct open_run *run;
	double *totals;
	struct group_time *times;
	bool *seen;

	uint64_t
		*owed_ns; /* for each member and site: enabled time that no count has covered yet */
	bool listed;
	uint64_t gone_ns; /* when the cgroup was found to be gone, or 0 */
};

/* Set the first three and zero the rest. */
struct collector {
	struct session session; /* each subject has a copy */
	string_list cgroup_patterns;
	void (*warn)(const struct pmustat_diag *diag);

	const char *cgroup_root;
	struct watched_target *subjects; /* the machine is first */
	size_t cgroup_count;
	uint64_t failures;
	struct pmustat_diag last_failure;
};

int collector_start(struct collector *collector, struct pmustat_diag *diag);
void collector_stop(struct collector *collector);

void collector_read(struct collector *collector);

/* Opens the cgroups that have come, and closes those that have gone. */
void collector_rescan(struct collector *collector, uint64_t now_ns);

/* A cgroup that has gone stays until its last counts were served, or could have been. */
void collector_drop_gone(struct collector *collector, uint64_t gone_before_ns);

size_t collector_type_count(const struct collector *collector);

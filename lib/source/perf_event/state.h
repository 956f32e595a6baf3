/* What an open count holds. Private to this folder. */
#pragma once

#include "source/perf_event/attempt.h"
#include "source/perf_event/places.h"

/* One group as the kernel has it open: on a task, a CPU, or a task while it is on a CPU. */
struct open_group {
	int cpu;
	int *fds; /* the leader first; each is NONE while the group is closed */
	struct group_values *last;
	uint64_t enabled_ns; /* since the last frame */
};

/*
 * What gives one count for each of its members: a group at a site. With no members it is a task's
 * clock: for a core type, or beside groups that could stop unseen.
 */
struct reading {
	int first_member, member_count;
	int descriptors; /* its members, and one more where it needs a clock or a witness */
	int site;
	int core_type;
	pid_t pid;
	pid_t asked_for; /* the entry of -p or -t that it belongs to; else 0 */
	int cpu;
	const struct cpus *cpus; /* unless NULL, a task is counted on each of these alone */
	const struct cgroup *cgroup;
	bool on_exec;
	bool repeats_package; /* another CPU speaks for the events of this one's package */
	bool keeps_to_cpus;   /* a task's time on other CPUs is not to be counted, and is no gap */

	/* These follow from the above, by reading_set_up. */
	bool in_user_space; /* it may be read there */
	bool needs_counter; /* some of its events are not software's */
	bool is_pinned_to_task;
	bool has_levels;    /* some of its events are snapshots */
	bool has_fractions; /* Intel's top-down fractions: see fractions.c */
	VECTOR(struct open_group) open_groups;

	/* What the next frame gets, over all the open groups. Publishing clears it. */
	uint64_t *raw;
	uint64_t enabled_ns, running_ns;
	bool lost, has_lagged;
	bool incomplete; /* there was work that neither its counts nor its times show */

	bool paused;		   /* it may still count in the kernel */
	uint64_t total_enabled_ns; /* since it opened */
	/* In running time: its fractions' last fresh start, the last look, and the long gaps. */
	uint64_t fresh_at_ns, polled_ns, lagged_ns;
	uint64_t longest_run_ns; /* a clock's: the most that a group ran on its core type */
	uint64_t lead_ns;	 /* a group's: what it ran after its clock was read */
	uint64_t stray_ns; /* a task's first clock's: the time on CPUs without a clock, so far */
};
typedef VECTOR(struct reading) reading_list;

enum {
	LIVE_NOTE_LIMIT = 10,
	LIVE_NOTE_SIZE = 200,
	CPU_LIST_SIZE = 1024,
};

struct cpu_watch {
	const char *path; /* of the list of online CPUs; NULL where a new one does not matter */
	int fd;		  /* gives the kernel's uevents; or NONE */
	struct cpus known;
	time_t last_look;
	char last_list[CPU_LIST_SIZE];
};

struct watched_cgroup {
	const struct cgroup *cgroup;
	ino_t inode;
	int parent_watch;
	int unfollowed;	    /* how many more times it was made than we have opened it again */
	uint64_t missed_ns; /* its CPU time before we did */
};

struct cgroup_watch {
	const char *root;
	int fd; /* of inotify; or NONE */
	VECTOR(struct watched_cgroup) list;
};

struct counting {
	struct arena *arena; /* its own, so that repeated runs do not pile up */
	struct counting_options options;
	struct counting_run run;
	const struct kernel *kernel;
	struct machine *machine;
	struct measurement *measurement;
	struct arena *measurement_arena;
	const core_type_list *types;

	reading_list readings; /* those of one site are neighbours, and its clocks come first */
	struct arrangement *arrangement;
	struct target tasks; /* the target, and the children that it forked during the attach */
	unsigned attach_try; /* from 0 */
	thread_list threads;
	bool awaits_exec, enabled;
	bool was_enabled;	 /* at some time since the last read */
	bool misses_work;	 /* some CPU or thread of the target is not counted, from now on */
	bool misses_core_events; /* the same, for those of the core PMU alone */
	bool missed_work;	 /* since the last read */
	uint64_t switches;	 /* of the target's tasks in the whole run, or UINT64_MAX */
	int polling_cpu; /* from which the fractions were last caught running, or are to be tried */

	struct cpu_watch cpu_watch;
	struct cgroup_watch cgroup_watch;

	struct group_values *scratch;
	struct count *counts;
	size_t length;
	uint64_t *core_type_ns; /* NULL unless they are mixed */

	/* Notes wait here for the next frame, so that a read allocates nothing. */
	size_t note_count;
	const char *notes[LIVE_NOTE_LIMIT];
	char note_texts[LIVE_NOTE_LIMIT][LIVE_NOTE_SIZE];
};

static inline bool is_clock(const struct reading *reading)
{
	return reading->member_count == 0;
}

static inline bool follows_task(const struct reading *reading)
{
	return reading->pid != EVERY_TASK;
}

static inline bool is_open(const struct open_group *open_group)
{
	return open_group->fds[0] != NONE;
}

static inline size_t values_size(const struct reading *reading)
{
	return group_values_size((size_t)reading->descriptors);
}

static inline const struct counter *member_counter(const struct counting *counting, int member)
{
	const struct measurement *measurement = counting->measurement;
	int counter = measurement->plan->members.items[member].counter;

	return measurement->selection->counters.items[counter].resolved;
}

/* Lists the readings of a run, and adds their sites to the measurement. */
int arrange_readings(struct counting *counting, struct pmustat_diag *diag);

/* Appends the readings of a CPU that was offline then. */
void arrange_late_cpu(struct counting *counting, int cpu);

/* Arranges the readings, and opens them all. */
int open_readings(struct counting *counting, struct pmustat_diag *diag);
void close_readings(struct counting *counting);

/* The same on threads that already run, again and again where they fork meanwhile. */
int attach_to_tasks(struct counting *counting, struct pmustat_diag *diag);

/* Studies its members, and gives it memory of its own, with every group closed. */
void reading_set_up(const struct counting *counting, struct reading *reading);

/* On failure nothing is left open, and `failed` is the attempt that the kernel refused. */
int group_open(const struct counting *counting, const struct reading *reading,
	       struct open_group *open_group, struct attempt *failed);
void group_close(const struct counting *counting, const struct reading *reading,
		 struct open_group *open_group);
int group_switch(const struct counting *counting, const struct open_group *open_group, bool on);

/* Reads into `scratch`. Gives the length, or -errno. */
ssize_t group_read(const struct counting *counting, const struct reading *reading,
		   const struct open_group *open_group);

/* Adds to the reading what `scratch` shows beyond the group's last values. */
void group_add_gains(const struct counting *counting, struct reading *reading,
		     struct open_group *open_group);

/* These are for a reading on one CPU. It opens anew and keeps what it has counted, or fails. */
bool reading_reopen(struct counting *counting, struct reading *reading);

/* Only where it is closed, or its CPU's going offline has broken it up. */
bool reading_revive(struct counting *counting, struct reading *reading);

int start_pausable_groups(struct counting *counting, struct pmustat_diag *diag);

void live_note(struct counting *counting, const char *format, ...) PRINTF_LIKE(2, 3);

/* Without `at_once`, the list of CPUs is looked at only now and then. */
void watch_cpus(struct counting *counting);
void follow_cpus(struct counting *counting, bool at_once);

void watch_cgroups(struct counting *counting);
void follow_cgroups(struct counting *counting);

/* Before a read: marks the counts of a cgroup that did much before we had opened it again. */
void check_remade_cgroups(struct counting *counting);

/* When fractions_poll is next to be called, or UINT64_MAX for never. */
uint64_t fractions_due_ns(const struct counting *counting);
void fractions_poll(struct counting *counting);

/* Whether a reading's fractions, as just read, are too old for the switches that it has seen. */
bool fractions_lag(const struct counting *counting, const struct reading *reading);

/* Makes room in a frame for the counts of every reading. */
void frame_make_room(struct counting *counting);

/* A frame is built by beginning it, and then adding to each reading and publishing that. */
void frame_begin(struct counting *counting);
void reading_publish(struct counting *counting, struct reading *reading);

/* The CPU time for which the target's tasks had our events, paused or not. */
uint64_t counted_task_ns(const struct counting *counting);

/* Skew between a group and a clock that must be inferred is believed up to this fraction. */
enum {
	SKEW_DIVISOR = 200,
	STRAY_SLACK_NS = 20 * 1000, /* a task's time that no clock need account for */
};

static inline uint64_t distance(uint64_t left, uint64_t right)
{
	return left > right ? left - right : right - left;
}

/*
 * Replaces the times of one site's readings by the time spent on their own core types. It marks
 * them where a task has been on a CPU that has no clock.
 */
void split_time_by_core_type(struct counting *counting, const reading_list *site);

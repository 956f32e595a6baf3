/* What an open count holds. Private to this folder. */
#pragma once

#include "source/perf_event/attempt.h"
#include "source/perf_event/places.h"

/* One group as the kernel has it open: on a task, a CPU, or a task while it is on a CPU. */
struct open_group {
	int cpu;
	int *fds; /* the leader first; NULL until it opens, and NONE in it while it is closed */
	struct group_values *last;
	struct group_values *at_pause; /* stands in for the kernel's values while paused */
	struct group_values
		*carried; /* what it counted, and was not read, before it opened again */
};

/*
 * What gives one count for each of its members: a group at a site. It has several open groups where
 * a task is counted on the CPUs of one core type only. With no members it is a task's clock: for a
 * type, or beside groups that are all pinned.
 */
struct reading {
	int first_member, member_count;
	int descriptors; /* its members, and one more where it needs a clock or a witness */
	int site;
	int core_type;
	pid_t pid;
	const struct cgroup *cgroup;
	bool on_exec;
	bool paused;	      /* it may still count in the kernel */
	bool in_user_space;   /* it may be read there */
	bool has_levels;      /* some of its events are snapshots */
	bool repeats_package; /* another CPU speaks for the events of this one's package */
	bool keeps_to_cpus;   /* a task's time on other CPUs is not to be counted, and is no gap */
	bool has_fractions;   /* Intel's top-down fractions: see fractions.c */
	struct open_group *open_groups;
	size_t open_group_count;

	/* The last read, summed over the open groups. */
	struct count *counts;
	uint64_t enabled_ns, running_ns;
	uint64_t total_enabled_ns; /* since it opened */
	/* In running time: its fractions' last fresh start, the last look, and the long gaps so
	 * far. */
	uint64_t fresh_at_ns, polled_ns, lagged_ns;
	bool has_lagged;
	uint64_t longest_run_ns; /* a clock's: the most that a group ran on its core type */
	uint64_t lead_ns;	 /* a group's: what it ran after its clock was read */
	uint64_t stray_ns; /* a task's first clock's: the time on CPUs without a clock, so far */
	bool lost;
	bool incomplete; /* there was work that neither its counts nor its times show */
};

enum {
	LIVE_NOTE_LIMIT = 8,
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
	const struct measurement *measurement;
	struct counting_run run;

	/* Those of one site are neighbours, and its clocks come first. */
	VECTOR(struct reading) readings;
	struct arrangement *arrangement;
	struct target tasks; /* the target, and the children that it forked during the attach */
	unsigned attach_try; /* from 0 */
	thread_list threads;
	bool awaits_exec, enabled;
	bool was_enabled;	 /* at some time since the last read */
	bool misses_work;	 /* some CPU or thread of the target is not counted, from now on */
	bool misses_core_events; /* the same, for those of the core PMU alone */
	bool missed_work;	 /* since the last read */
	bool is_seldom_switched;
	int polling_cpu; /* from which the fractions were last caught running, or are to be tried */

	struct cpu_watch cpu_watch;
	struct cgroup_watch cgroup_watch;

	struct group_values *scratch;
	struct count *counts;
	size_t length;
	uint64_t *core_type_ns; /* NULL unless they are mixed */

	/* Notes wait here for the next frame. Those that reading adds have room set aside. */
	string_list notes;
	bool notes_delivered;
	size_t live_note_count;
	char live_notes[LIVE_NOTE_LIMIT][LIVE_NOTE_SIZE];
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
	return open_group->fds && open_group->fds[0] != NONE;
}

static inline const struct counter *counter_in_member(const struct measurement *measurement,
						      int member)
{
	return measurement->selection->counters
		.items[measurement->plan->members.items[member].counter]
		.resolved;
}

static inline const struct event *event_in_member(const struct measurement *measurement, int member)
{
	return &measurement->selection->events.items[counter_in_member(measurement, member)->event];
}

static inline bool needs_no_counter(const struct counting *counting, const struct reading *reading)
{
	for (int i = 0; i < reading->member_count; i++)
		if (counter_in_member(counting->measurement, reading->first_member + i)->kind !=
		    PMU_SOFTWARE)
			return false;
	return true;
}

/* Lists the readings of a run, and adds their sites to the measurement, whose memory is `arena`'s.
 */
int arrange_readings(struct counting *counting, struct arena *arena,
		     struct measurement *measurement, struct pmustat_diag *diag);

/* Appends the readings of a CPU that was offline then. */
void arrange_late_cpu(struct counting *counting, int cpu);

/* Opens all that was arranged. */
int open_readings(struct counting *counting, struct pmustat_diag *diag);
void close_readings(struct counting *counting);

/* Gives the readings from `first` on their memory, and a frame the room for their counts. */
void allocate_readings(struct counting *counting, size_t first);

/* Arranges and opens on threads that already run, again and again where they fork meanwhile. */
int attach_to_tasks(struct counting *counting, struct arena *arena, struct measurement *measurement,
		    struct pmustat_diag *diag);

/* On failure nothing is left open, and `failed` is the attempt that the kernel refused. */
int group_open(const struct counting *counting, const struct reading *reading,
	       struct open_group *open_group, struct attempt *failed);
void group_close(const struct counting *counting, const struct reading *reading,
		 struct open_group *open_group);

/* Opens a group anew, and keeps what it has counted. Gives whether it is open. */
bool group_reopen(struct counting *counting, struct reading *reading,
		  struct open_group *open_group);

/* The same for a group that is closed, or that its CPU's going offline has broken up. */
bool group_revive(struct counting *counting, struct reading *reading,
		  struct open_group *open_group);

int start_pausable_groups(struct counting *counting, struct pmustat_diag *diag);

ssize_t read_group(const struct counting *counting, int fd, void *into, int descriptors);
void live_note(struct counting *counting, const char *format, ...) PRINTF_LIKE(2, 3);

/* Without `at_once`, the list of CPUs is looked at only now and then. */
void watch_cpus(struct counting *counting);
void follow_cpus(struct counting *counting, bool at_once);

void watch_cgroups(struct counting *counting);
void follow_cgroups(struct counting *counting);

/* Before a read: marks the counts of a cgroup that did much before we had opened it again. */
void check_remade_cgroups(struct counting *counting);

/* Whether a reading's fractions, as just read, are too old for the switches that it has seen. */
bool fractions_lag(const struct counting *counting, const struct reading *reading);

/* A frame is built by clearing each reading, adding to it, and publishing it. */
void frame_begin(struct counting *counting);
void reading_clear(struct reading *reading, struct count *counts);
void reading_publish(struct counting *counting, const struct reading *reading);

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
 * Replaces the times of one site's readings by the time spent on their own core types. It gives
 * false, and marks them, where a task has been on a CPU that has no clock.
 */
bool split_time_by_core_type(struct counting *counting, struct reading *readings,
			     size_t reading_count);

/* What an open count holds. Private to lib/count. */
#pragma once

#include "source/perf_event/attempt.h"
#include "source/perf_event/places.h"

/* One group as the kernel has it open: on a task, a CPU, or a task while it is on a CPU. */
struct open_group {
	int cpu;
	int *fds; /* the leader first; NULL until it opens, and NONE in it while it is closed */
	struct group_values *last;
	struct group_values *at_pause; /* stands in for the kernel's values while paused */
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
	bool paused;	      /* it still counts in the kernel */
	bool in_user_space;   /* it may be read there */
	bool has_levels;      /* some of its events are snapshots */
	bool repeats_package; /* another CPU speaks for the events of this one's package */
	struct open_group *open_groups;
	size_t open_group_count;

	/* The last read, summed over the open groups. */
	struct count *counts;
	uint64_t enabled_ns, running_ns;
	uint64_t total_enabled_ns; /* since it opened */
	uint64_t longest_run_ns;   /* a clock's: the most that a group ran on its core type */
	uint64_t lead_ns;	   /* a group's: what it ran after its clock was read */
	uint64_t stray_ns; /* a task's first clock's: the time on CPUs without a clock, so far */
	bool lost;
	bool incomplete; /* there was work that neither its counts nor its times show */
};

enum {
	LIVE_NOTE_LIMIT = 8,
	LIVE_NOTE_SIZE = 200,
	CPU_LIST_SIZE = 1024,
};

/* With -a, a CPU that comes online later has none of the groups. */
struct cpu_watch {
	const char *path; /* NULL where that does not matter */
	const struct cpus *known;
	time_t last_look;
	char last_list[CPU_LIST_SIZE];
};

struct counting {
	struct arena *arena; /* its own, so that repeated runs do not pile up */
	struct counting_options options;
	const struct measurement *measurement;
	struct counting_run run;

	/* Those of one site are neighbours, and its clocks come first. */
	VECTOR(struct reading) readings;
	thread_list threads;
	bool awaits_exec, enabled;
	bool was_enabled; /* at some time since the last read */
	bool misses_work; /* some CPU or thread of the target is not counted, from now on */
	struct cpu_watch cpu_watch;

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

/* Lists the readings of a run, and adds their sites to the measurement, whose memory is `arena`'s.
 */
int arrange_readings(struct counting *counting, struct arena *arena,
		     struct measurement *measurement, const struct counting_run *run,
		     struct pmustat_diag *diag);

/* On failure nothing is left open, and `failed` is the attempt that the kernel refused. */
int group_open(const struct counting *counting, const struct reading *reading,
	       struct open_group *open_group, struct attempt *failed);
void group_close(const struct counting *counting, const struct reading *reading,
		 struct open_group *open_group);

int start_pausable_groups(struct counting *counting, struct pmustat_diag *diag);

ssize_t read_group(const struct counting *counting, int fd, void *into, int descriptors);
void live_note(struct counting *counting, const char *format, ...) PRINTF_LIKE(2, 3);

/* The second gives a CPU that has come online since the machine was first read, or NONE. */
void watch_for_new_cpus(struct counting *counting);
int find_new_cpu(struct counting *counting);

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

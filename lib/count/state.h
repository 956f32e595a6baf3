/* What an open count holds. Private to lib/count. */
#pragma once

#include "count/attempt.h"
#include "count/places.h"

/* One group as the kernel has it open: on a task, a CPU, or a task while it is on a CPU. */
struct binding {
	int cpu;
	int *fds; /* the leader first; NULL until it opens, and NONE in it while it is closed */
	struct group_values *last;
	struct group_values *at_pause; /* stands in for the kernel's values while paused */
};

/*
 * What gives one sample for each of its slots: a group at a site. It has several bindings where a
 * task is counted on the CPUs of one core type only. With no slots it is a task's clock: for a
 * type, or beside groups that are all pinned.
 */
struct reading {
	int first_slot, slot_count;
	int members; /* its slots, and one more where it needs a clock or a witness */
	int site;
	int core_type;
	pid_t pid;
	const struct cgroup *cgroup;
	bool on_exec;
	bool paused;	      /* it still counts in the kernel */
	bool in_user_space;   /* it may be read there */
	bool has_levels;      /* some of its events are snapshots */
	bool repeats_package; /* another CPU speaks for the events of this one's package */
	struct binding *bindings;
	size_t binding_count;

	/* The last read, summed over the bindings. */
	struct sample *samples;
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

struct count {
	struct arena *arena; /* its own, so that repeated runs do not pile up */
	struct count_options options;
	const struct layout *layout;
	struct count_run run;

	/* Those of one site are neighbours, and its clocks come first. */
	VECTOR(struct reading) readings;
	thread_list threads;
	bool awaits_exec, enabled;
	bool was_enabled; /* at some time since the last read */
	bool misses_work; /* some CPU or thread of the target is not counted, from now on */
	struct cpu_watch cpu_watch;

	struct group_values *scratch;
	struct sample *samples;
	size_t sample_count;
	uint64_t *core_type_ns; /* NULL unless they are mixed */

	/* Notes wait here for the next frame. Those that reading adds have room set aside. */
	string_list notes;
	bool notes_delivered;
	size_t live_note_count;
	char live_notes[LIVE_NOTE_LIMIT][LIVE_NOTE_SIZE];
};

static inline bool is_clock(const struct reading *reading)
{
	return reading->slot_count == 0;
}

static inline bool is_open(const struct binding *binding)
{
	return binding->fds && binding->fds[0] != NONE;
}

static inline const struct counter *counter_in_slot(const struct layout *layout, int slot)
{
	return &layout->selection->counters.items[layout->plan->slots.items[slot].counter];
}

static inline const struct event *event_in_slot(const struct layout *layout, int slot)
{
	return &layout->selection->events.items[counter_in_slot(layout, slot)->event];
}

/* Lists the readings of a run, and adds their sites to the layout, whose memory is `arena`'s. */
int arrange_readings(struct count *count, struct arena *arena, struct layout *layout,
		     const struct count_run *run, struct pmustat_diag *diag);

/* On failure nothing is left open, and `failed` is the attempt that the kernel refused. */
int binding_open(const struct count *count, const struct reading *reading, struct binding *binding,
		 struct attempt *failed);
void binding_close(const struct count *count, const struct reading *reading,
		   struct binding *binding);

int start_pausable_groups(struct count *count, struct pmustat_diag *diag);

ssize_t read_group(const struct count *count, int fd, void *into, int members);
void live_note(struct count *count, const char *format, ...) PRINTF_LIKE(2, 3);

/* The second gives a CPU that has come online since the machine was first read, or NONE. */
void watch_for_new_cpus(struct count *count);
int find_new_cpu(struct count *count);

/* A frame is built by clearing each reading, adding to it, and publishing it. */
void frame_begin(struct count *count);
void reading_clear(struct reading *reading, struct sample *samples);
void reading_publish(struct count *count, const struct reading *reading);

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
bool settle_core_times(struct count *count, struct reading *readings, size_t reading_count);

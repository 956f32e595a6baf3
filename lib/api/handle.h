/* What a struct pmustat holds. Private to lib/api. */
#pragma once

#include <locale.h>
#include <pmustat.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/names.h"
#include "session/open_run.h"
#include "source/perf_event/snapshot.h"

/* A region's totals are these words, and then the differences between its snapshots. */
enum {
	WORD_CALLS,
	WORD_MISSED_CALLS, /* those that could not be counted */
	WORD_WALL_NS,
	WORD_SNAPSHOT,
};

/* A path of nested names. All threads share it. */
struct region {
	const char *name, *path;
	int parent; /* NONE for an outermost one */
	struct names children;
	uint64_t *ended_totals; /* of the threads that have ended */
	unsigned thread_count;	/* that have begun it */
};

/* One thread's part in one region. Only that thread writes to it. */
struct node {
	const char *name;
	int region;
	struct node *parent, *last_child;
	struct names children; /* indices of the thread's nodes */
	uint64_t *start;       /* laid out like the totals */
	bool started;	       /* the counters could be read when it began */

	/* A sequence lock: odd while the totals change, so that other threads can read them. */
	atomic_uint version;
	_Atomic uint64_t totals[];
};

struct thread_state {
	struct thread_state *next;
	struct arena *arena;
	pid_t tid;
	struct open_run *run;
	struct snapshots *snapshots; /* NULL where this thread cannot count */
	uint64_t *now;

	VECTOR(struct node *) nodes; /* it grows under the handle's lock */
	struct node *current;	     /* the innermost open region, or a nameless root */
	unsigned refused_begins;     /* whose ends are still to come */
	atomic_uint depth;	     /* its last write in each call */
};

struct pmustat {
	/* These do not change once it is open. */
	pthread_key_t key;
	bool has_key;
	volatile bool *is_own_process; /* on a page that a fork wipes */
	size_t thread_descriptors;     /* for each thread that counts */
	size_t word_count;	       /* of a region's totals */
	size_t mixed_types;	       /* how many core types there are; 0 unless they are mixed */
	const struct source *clock;    /* its group has the members of duration_time */
	locale_t c_locale;
	bool covers_process; /* PMUSTAT_WHOLE_PROCESS: no thread has counters of its own */

	/* The lock guards the rest. */
	pthread_mutex_t lock;
	struct arena *arena;
	struct session session;
	literal_list literals; /* read for the first recording */
	uint64_t opened_ns, opened_cpu_ns;
	struct open_run *process_run; /* where regions cover the process */
	uint64_t *process_words;      /* what it has counted so far, as a snapshot */

	VECTOR(struct region) regions; /* a parent comes before its children */
	struct names outermost;
	struct thread_state *threads;
	struct thread_state *opener; /* kept to the end, for it turns totals into frames */
	size_t thread_count, counting_threads, next_reaping;
	unsigned abandoned_regions; /* their threads ended inside them */
	bool has_ignored_end;
	/* What a call left behind when memory ran out, and what it must then close. */
	struct heap_ring abandoned;
	struct thread_state *joining;
	struct recorder *recorder;
	string_list notes;
};

/* The caller's own settings, which the library's slow paths set aside. */
struct visit {
	struct pmustat *stat;
	locale_t locale;
	int cancel_state, saved_errno;
};

struct visit handle_enter(struct pmustat *stat);
void handle_leave(const struct visit *visit);

/* Closes what a call had open when memory ran out. Gives -ENOMEM. */
int handle_recover(struct pmustat *stat, struct pmustat_diag *diag);

/*
 * Holds the lock, in the C locale and safe from cancellation, to the end of the block. Where memory
 * runs out meanwhile, the function returns -ENOMEM.
 */
#define HOLD_HANDLE(stat, diag)                                                                \
	CLEANUP(handle_leave) __attribute__((unused)) struct visit visit = handle_enter(stat); \
	ON_OUT_OF_MEMORY(&(stat)->abandoned)                                                   \
	return handle_recover(stat, diag)

/* Needs the lock. However often a note comes, it is kept once. */
void handle_note(struct pmustat *stat, const char *note);

/* These need the lock. A thread that cannot count still gets a state, and `why` says why not. */
struct thread_state *thread_add(struct pmustat *stat, int *error, struct pmustat_diag *why);
void thread_free(const struct pmustat *stat, struct thread_state *thread);

/* Closes the counters of the threads that have ended, and keeps their totals. */
void threads_reap(struct pmustat *stat, bool counting_only);

/* Adds a consistent copy of a node's totals to `sums`. `scratch` is as long as they are. */
void node_add_totals(const struct pmustat *stat, const struct node *node, uint64_t *scratch,
		     uint64_t *sums);

/* For regions that cover the process. The first needs the lock, and the second takes it. */
int process_open(struct pmustat *stat, struct pmustat_diag *diag);
int process_snapshot(struct pmustat *stat, uint64_t *words);
/* Turns a difference of two snapshots into counts, in `arena`. */
struct frame process_frame(struct arena *arena, const struct pmustat *stat, const uint64_t *words);

uint64_t process_cpu_ns(void);

/* Everything counted so far, as lib/eval and lib/record take it. */
struct region_summary {
	struct measurement measurement;
	struct frame frame;
};

/* Needs the lock. The summary is in `arena`, but refers to the handle's selection and names. */
void summarise_regions(struct arena *arena, struct pmustat *stat, struct region_summary *out);

/* Gives -EBADF for a NULL handle, -ECHILD in a child of a fork, and otherwise 0. */
int handle_check(const struct pmustat *stat, struct pmustat_diag *diag);

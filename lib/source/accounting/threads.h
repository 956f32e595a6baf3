/*
 * Polls the threads of some processes and their new descendants. schedstat gives each thread's time
 * on a CPU and its wait for one, the rest of its life was blocked, and the states that the polls
 * found divide that rest. A thread's figures vanish when it ends, so young ones are polled often.
 */
#pragma once

#include "base/processes.h"
#include "model/time_parts.h"
#include "source/accounting/waits.h"

struct schedstat {
	uint64_t run_ns, wait_ns, slices;
};

struct polled_thread {
	pid_t id, process;
	enum wait wait;
	uint64_t born_ns, seen_ns, ran_ns, due_ns; /* on the monotonic clock */
	struct schedstat first, last;
	bool has_exact_life;

	/* In nanoseconds: how long it seemed to be in each state, and held the program up by it. */
	double seemed[WAIT_COUNT], held_up[WAIT_COUNT];

	/* Of the waits on a condition, those that real work followed; and the one in hand. */
	double turns, open_turn;
	uint64_t run_before_turn_ns;

	/* Its last wait that may be for a lock, and its slices when it was first seen there. */
	struct futex_wait maybe_lock;
	uint64_t slices_at_lock;
};

/* Set the first three, and zero the others. */
struct thread_poller {
	struct arena *arena;
	bool is_attached;    /* the target is not our own command */
	bool adopts_orphans; /* new children of our own belong to it */

	bool is_throttled; /* the caller sets it when it learns so */

	struct birth_watch births;
	VECTOR(struct polled_thread) threads;
	uint64_t polled_ns;
	double credit_ns; /* of CPU time, that polling may still use */
	double busiest_ns;
	pid_t active; /* a thread that ran lately, or 0 */

	/* Of the threads that have ended. */
	double parts[PART_COUNT];
	uint64_t run_ns, slices, thread_count;
	double unexplained_ns; /* neither running nor seen to wait, as while throttled */
};

/* Takes in a child that has not started its work, at no cost. */
void poller_add_command(struct thread_poller *poller, pid_t command, uint64_t now_ns);

/* Takes in each thread of running processes, from this moment. */
void poller_add_processes(struct thread_poller *poller, const pid_list *processes);

/* Polls the threads that are due, and gives the time of the next poll. */
uint64_t poller_poll(struct thread_poller *poller);

/* For a process that has just ended, and is still in /proc. */
void poller_see_end(struct thread_poller *poller, pid_t process);

/* Polls every thread for the last time, and completes the sums. */
void poller_finish(struct thread_poller *poller);

#define FIRST_POLL_NS (5 * NS_PER_MS)

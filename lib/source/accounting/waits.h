/* What a thread is waiting for just now, as /proc shows it to an ordinary user. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

enum wait {
	WAIT_NONE, /* it is running, or ready to */
	WAIT_DISK,
	WAIT_MUTEX, /* a lock for certain */
	WAIT_SLEEP,
	WAIT_STREAM, /* reading or writing a pipe, a socket or a terminal */
	WAIT_POLL,   /* for any of several descriptors, or a connection */
	WAIT_TIMED,  /* a condition or semaphore, with a time limit */
	WAIT_SIGNAL, /* the same without one: a turn at a lock, or work that may never come */
	WAIT_CHILD,  /* for a child, a thread or a signal */
	WAIT_UNKNOWN,
	WAIT_ENDED, /* for its parent to reap it */
	WAIT_COUNT
};

/* A wait until the word at `address` no longer has `value`. */
struct futex_wait {
	uint64_t address, value;
};

/* Sets `maybe_lock` where a WAIT_SIGNAL looks as one for a lock does, and leaves it otherwise. */
enum wait thread_wait(pid_t thread, struct futex_wait *maybe_lock);

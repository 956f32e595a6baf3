/* What a thread is waiting for just now, as /proc shows it to an ordinary user. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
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

/* Reads a small file of the thread's folder in /proc into `text`. Gives false where it cannot. */
bool thread_file_read(pid_t thread, const char *name, char *text, size_t size);

enum wait thread_wait(pid_t thread);

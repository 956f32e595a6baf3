#include "source/accounting/waits.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "source/accounting/small_file.h"

/* The system call that a thread is blocked in; its number is NONE where we may not see it. */
struct blocked_call {
	long number;
	unsigned long long arguments[4];
};

static struct blocked_call read_call(pid_t thread)
{
	struct blocked_call call = { .number = NONE };
	char text[256], *cursor;

	if (!thread_file_read(thread, "syscall", text, sizeof(text)) || text[0] == 'r')
		return call;
	call.number = strtol(text, &cursor, 10);
	for (size_t i = 0; i < ARRAY_SIZE(call.arguments); i++)
		call.arguments[i] = strtoull(cursor, &cursor, 16);
	return call;
}

/* By parts of the names of kernel functions, which differ a little from release to release. */
static enum wait wait_of_function(const char *function)
{
	static const struct {
		const char *part;
		enum wait wait;
	} kinds[] = {
		{ "futex", WAIT_SIGNAL },
		{ "rt_mutex", WAIT_MUTEX },
		{ "nanosleep", WAIT_SLEEP },
		{ "nsleep", WAIT_SLEEP },
		{ "pipe", WAIT_STREAM },
		{ "unix_", WAIT_STREAM },
		{ "sk_", WAIT_STREAM },
		{ "skb_", WAIT_STREAM },
		{ "sock_", WAIT_STREAM },
		{ "wait_woken", WAIT_STREAM },
		{ "wait_for_partner", WAIT_STREAM },
		{ "poll", WAIT_POLL },
		{ "select", WAIT_POLL },
		{ "inet_csk_accept", WAIT_POLL },
		{ "do_wait", WAIT_CHILD },
		{ "kernel_clone", WAIT_CHILD },
		{ "sigsuspend", WAIT_CHILD },
		{ "sigtimedwait", WAIT_CHILD },
		{ "pause", WAIT_CHILD },
		{ "locks_", WAIT_MUTEX },
		{ "flock", WAIT_MUTEX },
		{ "setlk", WAIT_MUTEX },
		{ "semtimedop", WAIT_SIGNAL },
		{ "msgrcv", WAIT_STREAM },
		{ "read_events", WAIT_DISK },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (strstr(function, kinds[i].part))
			return kinds[i].wait;
	return WAIT_UNKNOWN;
}

static bool is_futex_call(long number)
{
#ifdef SYS_futex_time64
	if (number == SYS_futex_time64)
		return true;
#endif
	return number == SYS_futex;
}

/* For a kernel that names no function. With 32 bits, each call that takes a time has a twin. */
static enum wait wait_of_call(long number)
{
	if (is_futex_call(number))
		return WAIT_SIGNAL;
	switch (number) {
#ifdef SYS_clock_nanosleep_time64
	case SYS_ppoll_time64:
	case SYS_pselect6_time64:
		return WAIT_POLL;
	case SYS_clock_nanosleep_time64:
		return WAIT_SLEEP;
#endif
#ifdef SYS_clock_nanosleep
	case SYS_clock_nanosleep:
#endif
	case SYS_nanosleep:
		return WAIT_SLEEP;
	case SYS_read:
	case SYS_readv:
	case SYS_write:
	case SYS_writev:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_connect:
		return WAIT_STREAM;
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_epoll_pwait:
	case SYS_accept4:
		return WAIT_POLL;
	case SYS_wait4:
	case SYS_waitid:
	case SYS_rt_sigsuspend:
		return WAIT_CHILD;
	case SYS_flock:
		return WAIT_MUTEX;
	case SYS_fsync:
	case SYS_fdatasync:
		return WAIT_DISK;
	default:
		return WAIT_UNKNOWN;
	}
}

/* glibc gives every thread a list of robust mutexes. musl and Go do not. */
static bool uses_glibc(pid_t thread)
{
	void *head = NULL;
	size_t size;

	return syscall(SYS_get_robust_list, thread, &head, &size) || head;
}

/*
 * glibc's mutex waits on a private 2, and its join on the other thread's id, shared. musl waits on
 * 2 for a condition or a join, and for a mutex on its owner with the top bit set. Rust's mutex and
 * glibc's read-write lock wait on 2 or 3 with a bit set, but so may a condition that counts
 * signals.
 */
static enum wait wait_of_futex(pid_t thread, const struct blocked_call *call,
			       struct futex_wait *maybe_lock)
{
	int operation = (int)call->arguments[1], command = operation & FUTEX_CMD_MASK;
	unsigned value = (unsigned)call->arguments[2];

	if (command == FUTEX_LOCK_PI || (command == FUTEX_WAIT && value == 2 && uses_glibc(thread)))
		return WAIT_MUTEX;
	if (command == FUTEX_WAIT && value > FUTEX_WAITERS && value != UINT_MAX &&
	    !uses_glibc(thread))
		return WAIT_MUTEX;
	if (!(operation & FUTEX_PRIVATE_FLAG) && value > 2 && value < FUTEX_WAITERS)
		return WAIT_CHILD;
	if (call->arguments[3])
		return WAIT_TIMED;
	if (command == FUTEX_WAIT_BITSET && (value == 2 || value == 3))
		*maybe_lock = (struct futex_wait){ .address = call->arguments[0], .value = value };
	return WAIT_SIGNAL;
}

/* With no descriptor to watch, these only sleep. */
static bool polls_nothing(const struct blocked_call *call)
{
#ifdef SYS_poll
	if (call->number == SYS_poll)
		return !call->arguments[1];
#endif
#ifdef SYS_select
	if (call->number == SYS_select)
		return !call->arguments[0];
#endif
	return (call->number == SYS_ppoll && !call->arguments[1]) ||
	       (call->number == SYS_pselect6 && !call->arguments[0]);
}

enum wait thread_wait(pid_t thread, struct futex_wait *maybe_lock)
{
	char status[128], function[128];
	const char *state;
	struct blocked_call call;
	enum wait wait = WAIT_UNKNOWN;

	if (!thread_file_read(thread, "stat", status, sizeof(status)) ||
	    !(state = strrchr(status, ')')) || state[2] == 'R')
		return WAIT_NONE;
	if (state[2] == 'Z' || state[2] == 'X')
		return WAIT_ENDED;
	if (thread_file_read(thread, "wchan", function, sizeof(function)))
		wait = wait_of_function(function);
	/* The parent of a vfork is in that state too. */
	if (state[2] == 'D')
		return wait == WAIT_CHILD ? wait : WAIT_DISK;
	if (wait != WAIT_UNKNOWN && wait != WAIT_SIGNAL && wait != WAIT_POLL)
		return wait;
	call = read_call(thread);
	if (wait == WAIT_UNKNOWN && state[2] == 'S')
		wait = wait_of_call(call.number);
	if (wait == WAIT_SIGNAL && is_futex_call(call.number))
		return wait_of_futex(thread, &call, maybe_lock);
	return wait == WAIT_POLL && polls_nothing(&call) ? WAIT_SLEEP : wait;
}

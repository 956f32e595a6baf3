#include "session/supervisor.h"

#include <string.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

bool signal_is_ignored(int signal)
{
	struct sigaction action;

	return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool signal_is_message(int signal)
{
	return signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGALRM;
}

void supervisor_prepare(struct supervisor *supervisor)
{
	sigset_t muted;

	*supervisor = (struct supervisor){ .signal_fd = NONE, .timer_fd = NONE };
	sigemptyset(&muted);
	sigaddset(&muted, SIGPIPE);
	sigaddset(&muted, SIGXFSZ);
	sigaddset(&muted, EXEC_FAILURE_SIGNAL);
	sigprocmask(SIG_BLOCK, &muted, &supervisor->mask);
	getrlimit(RLIMIT_NOFILE, &supervisor->descriptor_limit);
}

int supervisor_open(struct supervisor *supervisor, struct pmustat_diag *diag)
{
	static const int watched[] = { SIGINT,	SIGTERM, SIGHUP,  SIGQUIT,
				       SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD };
	sigset_t signals;

	/* While SIGCHLD is ignored, the kernel throws exit statuses away. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &supervisor->child_action);
	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		sigaddset(&signals, watched[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	supervisor->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (supervisor->signal_fd >= 0)
		supervisor->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (supervisor->timer_fd < 0)
		return diag_fail(diag, -EMFILE, "raise the descriptor limit with 'ulimit -n'",
				 "cannot wait for signals: %s", strerror(errno));
	return 0;
}

void supervisor_close(struct supervisor *supervisor)
{
	if (supervisor->signal_fd >= 0)
		close(supervisor->signal_fd);
	if (supervisor->timer_fd >= 0)
		close(supervisor->timer_fd);
	supervisor->signal_fd = supervisor->timer_fd = NONE;
}

void supervisor_restore(const struct supervisor *supervisor)
{
	setrlimit(RLIMIT_NOFILE, &supervisor->descriptor_limit);
	if (supervisor->child_action.sa_handler == SIG_IGN)
		sigaction(SIGCHLD, &supervisor->child_action, NULL);
	sigprocmask(SIG_SETMASK, &supervisor->mask, NULL);
}

static void take_signal(struct supervisor *supervisor, struct wakeup *wakeup)
{
	struct signalfd_siginfo info;
	int signal;

	if (read(supervisor->signal_fd, &info, sizeof(info)) != sizeof(info))
		return;
	signal = (int)info.ssi_signo;
	wakeup->from_terminal = info.ssi_code == SI_KERNEL;
	/*
	 * A script's background jobs start with SIGINT ignored, and scripts still stop perf with
	 * 'kill -INT'. Any other signal that our parent ignored, as nohup does, stays ignored.
	 */
	if (signal != SIGCHLD && signal_is_ignored(signal) &&
	    (signal != SIGINT || wakeup->from_terminal))
		return;
	wakeup->signal = signal;
	supervisor->interrupted |= signal == SIGINT && wakeup->from_terminal;
	if (signal != SIGCHLD && !signal_is_message(signal) && !supervisor->stop_signal)
		supervisor->stop_signal = signal;
}

struct wakeup supervisor_wait(struct supervisor *supervisor, uint64_t deadline_ns,
			      struct pollfd *polled, size_t count)
{
	struct pollfd own[SUPERVISOR_FD_COUNT];
	struct wakeup wakeup = { 0 };

	if (!polled) {
		polled = own;
		count = ARRAY_SIZE(own);
	}
	polled[0] = (struct pollfd){ .fd = supervisor->signal_fd, .events = POLLIN };
	polled[1] = (struct pollfd){ .fd = deadline_ns == NO_DEADLINE ? NONE : supervisor->timer_fd,
				     .events = POLLIN };
	if (deadline_ns != NO_DEADLINE) {
		/* A time of zero would stop the timer. */
		struct itimerspec due = {
			.it_value.tv_sec = (time_t)(deadline_ns / NS_PER_SECOND),
			.it_value.tv_nsec = deadline_ns ? (long)(deadline_ns % NS_PER_SECOND) : 1,
		};

		timerfd_settime(supervisor->timer_fd, TFD_TIMER_ABSTIME, &due, NULL);
	}
	if (poll(polled, count, -1) > 0 && polled[0].revents)
		take_signal(supervisor, &wakeup);
	return wakeup;
}

bool supervisor_should_stop(struct supervisor *supervisor)
{
	struct pollfd polled = { .fd = supervisor->signal_fd, .events = POLLIN };
	bool child_ended = false;

	while (!supervisor->stop_signal && poll(&polled, 1, 0) > 0) {
		struct wakeup wakeup = { 0 };

		take_signal(supervisor, &wakeup);
		child_ended |= wakeup.signal == SIGCHLD;
	}
	if (child_ended)
		raise(SIGCHLD); /* for the next wait */
	return supervisor->stop_signal;
}

void supervisor_die_if_interrupted(const struct supervisor *supervisor, int status)
{
	sigset_t signals;

	/* Above a session's leader there is no shell that the terminal could have interrupted. */
	if (!supervisor->interrupted || status != 128 + SIGINT || getsid(0) == getpid())
		return;
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	raise(SIGINT);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

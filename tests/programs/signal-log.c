/*
 * signal-log
 * Prints "ready", then the number of each SIGHUP, SIGINT and SIGTERM that it gets. It exits with
 * status 3 once the first has been followed by a short silence.
 */
#include <signal.h>
#include <stdio.h>

int main(void)
{
	struct timespec patience = { .tv_sec = 60 };
	sigset_t signals;
	int signal;

	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	setlinebuf(stdout);
	puts("ready");
	while ((signal = sigtimedwait(&signals, NULL, &patience)) > 0) {
		printf("signal %d\n", signal);
		patience = (struct timespec){ .tv_nsec = 200000000 };
	}
	return 3;
}

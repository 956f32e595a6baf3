#include "stat/workload.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands.h"
#include "stat/processes.h"

#define GRACE_NS (2 * NS_PER_SECOND)

static void discard_output(void)
{
	int null = open("/dev/null", O_WRONLY);

	if (null < 0 || null == STDOUT_FILENO)
		return;
	dup2(null, STDOUT_FILENO);
	close(null);
}

/*
 * A failed exec is told by a signal. With the usual close-on-exec pipe, a good exec would release
 * the pipe just after counting starts, and add that work to the workload's count.
 */
static _Noreturn void run_child(const struct workload *workload, const int gate[2])
{
	char go;
	int error;

	close(gate[1]);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	supervisor_restore(workload->supervisor);
	if (workload->discard_output)
		discard_output();
	if (read(gate[0], &go, 1) != 1)
		_exit(EXIT_STAT_FAILED);
	close(gate[0]);
	execvp(workload->command[0], (char *const *)workload->command);
	error = errno;
	sigqueue(getppid(), EXEC_FAILURE_SIGNAL, (union sigval){ .sival_int = error });
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int workload_start(struct workload *workload, struct pmustat_diag *diag)
{
	int gate[2], error;
	pid_t child;

	if (pipe(gate))
		return diag_fail(diag, -EMFILE, "raise the descriptor limit with 'ulimit -n'",
				 "cannot start '%.256s': %s", workload->command[0],
				 strerror(errno));
	child = fork();
	if (child == 0)
		run_child(workload, gate);
	error = errno;
	close(gate[0]);
	if (child < 0) {
		close(gate[1]);
		return diag_fail(diag, -EAGAIN, "check the process limit with 'ulimit -u'",
				 "cannot start '%.256s': %s", workload->command[0],
				 strerror(error));
	}
	workload->pid = child;
	workload->gate = gate[1];
	return 0;
}

static void close_gate(struct workload *workload)
{
	if (workload->gate != NONE)
		close(workload->gate);
	workload->gate = NONE;
}

void workload_release(struct workload *workload)
{
	/* This fails only where the child has died, which the next wait reports. */
	if (write(workload->gate, "", 1) != 1)
		kill(workload->pid, SIGKILL);
	close_gate(workload);
}

static uint64_t timeval_ns(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

static int take_exec_error(pid_t child)
{
	sigset_t signals;
	siginfo_t info;

	sigemptyset(&signals);
	sigaddset(&signals, EXEC_FAILURE_SIGNAL);
	while (sigtimedwait(&signals, &info, &(struct timespec){ 0 }) > 0)
		if (info.si_pid == child && info.si_code == SI_QUEUE)
			return info.si_value.sival_int;
	return 0;
}

static void reap(struct workload *workload, int flags)
{
	struct rusage usage;
	int status;

	if (wait4(workload->pid, &status, flags, &usage) != workload->pid)
		return;
	workload->killed_by = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	workload->exit_status =
		workload->killed_by ? 128 + workload->killed_by : WEXITSTATUS(status);
	if (workload->exit_status == EXIT_NOT_FOUND || workload->exit_status == EXIT_CANNOT_RUN)
		workload->exec_error = take_exec_error(workload->pid);
	workload->user_ns = timeval_ns(usage.ru_utime);
	workload->system_ns = timeval_ns(usage.ru_stime);
	workload->pid = 0;
}

/* Adopting starts only now, so a daemon that an undisturbed workload starts is left alone. */
static void begin_ending(struct workload *workload)
{
	if (workload->first_signal_ns)
		return;
	workload->first_signal_ns = monotonic_ns();
	workload->adopts_orphans = list_children(workload->arena, &workload->strangers) &&
				   prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

/* A terminal signals its whole foreground group, but tells only a session's leader of a hang-up. */
static bool has_reached_workload(const struct workload *workload, const struct wakeup *wakeup)
{
	return wakeup->from_terminal && getpgid(workload->pid) == getpgrp() &&
	       !(wakeup->signal == SIGHUP && getsid(0) == getpid());
}

static void pass_on(struct workload *workload, const struct wakeup *wakeup)
{
	int signal = wakeup->signal;

	begin_ending(workload);
	if (has_reached_workload(workload, wakeup))
		return;
	/* The next step of whoever insists would be to kill us, and lose the counts. */
	if (signal == SIGTERM && monotonic_ns() - workload->first_signal_ns > GRACE_NS)
		signal = SIGKILL;
	/* In a script's background job, the workload ignores SIGINT through no choice of its own.
	 */
	if (signal == SIGINT && signal_is_ignored(SIGINT) && task_ignores(workload->pid, SIGINT))
		signal = SIGTERM;
	kill(workload->pid, signal);
	kill(workload->pid, SIGCONT);
}

bool workload_handle(struct workload *workload, const struct wakeup *wakeup)
{
	if (workload->pid && wakeup->signal == SIGCHLD)
		reap(workload, WNOHANG);
	else if (workload->pid && wakeup->signal)
		pass_on(workload, wakeup);
	return !workload->pid;
}

static void wait_until(struct workload *workload, uint64_t deadline_ns)
{
	while (workload->pid && monotonic_ns() < deadline_ns) {
		struct wakeup wakeup = supervisor_wait(workload->supervisor, deadline_ns, NULL);

		workload_handle(workload, &wakeup);
	}
}

void workload_wait(struct workload *workload)
{
	wait_until(workload, NO_DEADLINE);
}

void workload_stop(struct workload *workload)
{
	if (!workload->pid)
		return;
	if (workload->gate == NONE) {
		begin_ending(workload);
		kill(workload->pid, SIGTERM);
		kill(workload->pid, SIGCONT);
		wait_until(workload, monotonic_ns() + GRACE_NS);
	}
	close_gate(workload);
	if (workload->pid) {
		kill(workload->pid, SIGKILL);
		reap(workload, 0);
	}
}

/* Gives whether any orphan was still there. Each one that ends may leave us more. */
static bool signal_orphans(struct workload *workload, pid_list *told, bool by_force)
{
	pid_list children = { 0 };
	bool found = false;

	list_children(workload->arena, &children);
	vector_for_each(child, &children) {
		if (pid_list_has(&workload->strangers, *child))
			continue;
		if (by_force) {
			/* One that has gained privileges is beyond us. */
			found |= kill(*child, SIGKILL) == 0 && waitpid(*child, NULL, 0) > 0;
			continue;
		}
		found = true;
		if (waitpid(*child, NULL, WNOHANG) == 0 && !pid_list_has(told, *child) &&
		    vector_push(workload->arena, told, *child))
			kill(*child, SIGTERM);
	}
	return found;
}

void workload_end_orphans(struct workload *workload)
{
	uint64_t deadline_ns, now_ns;
	pid_list told = { 0 };

	if (!workload->adopts_orphans)
		return;
	deadline_ns = monotonic_ns() + GRACE_NS;
	while (now_ns = monotonic_ns(), signal_orphans(workload, &told, now_ns >= deadline_ns))
		supervisor_wait(workload->supervisor, now_ns + 20 * NS_PER_MS, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	workload->adopts_orphans = false;
}

int workload_check_exec(const struct workload *workload, struct pmustat_diag *diag)
{
	if (!workload->exec_error)
		return 0;
	return diag_fail(diag, -workload->exec_error,
			 workload->exec_error == ENOENT
				 ? "check its spelling and PATH; a program in this folder needs ./"
				 : "check that it is a program, and that you may run it",
			 "cannot run '%.256s': %s", workload->command[0],
			 strerror(workload->exec_error));
}

#include "session/workload.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/processes.h"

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
 *
 * Signals stay blocked behind the gate, or Ctrl-C could end the child while its counters open.
 */
static _Noreturn void run_child(const struct workload *workload, const int gate[2])
{
	char go;
	int error;

	close(gate[1]);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (workload->discard_output)
		discard_output();
	if (workload->affinity)
		sched_setaffinity(0, sizeof(*workload->affinity), workload->affinity);
	if (workload->replaces_environment)
		clearenv();
	vector_for_each(setting, &workload->environment)
		putenv((char *)*setting);
	if (read(gate[0], &go, 1) != 1)
		_exit(EXIT_STAT_FAILED);
	close(gate[0]);
	supervisor_restore(workload->supervisor);
	execvp(workload->command[0], (char *const *)workload->command);
	error = errno;
	sigqueue(getppid(), EXEC_FAILURE_SIGNAL, (union sigval){ .sival_int = error });
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static void close_pipe_end(int *fd)
{
	if (*fd != NONE)
		close(*fd);
	*fd = NONE;
}

/* From the start, since Ctrl-C may end the workload before we hear of it. */
static void adopt_orphans(struct workload *workload)
{
	siginfo_t info;
	bool has_children = waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;

	workload->adopts_orphans =
		(!has_children || list_children(workload->arena, &workload->strangers)) &&
		prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

int workload_start(struct workload *workload, struct pmustat_diag *diag)
{
	int gate[2] = { NONE, NONE }, error;
	bool has_pipe = pipe(gate) == 0;
	pid_t child = -1;

	if (has_pipe) {
		adopt_orphans(workload);
		child = fork();
	}
	if (child == 0)
		run_child(workload, gate);
	error = errno;
	close_pipe_end(&gate[0]);
	workload->gate = gate[1];
	if (child < 0) {
		close_pipe_end(&workload->gate);
		return diag_fail(diag, -EAGAIN,
				 has_pipe ? "check the process limit with 'ulimit -u'"
					  : "raise the descriptor limit with 'ulimit -n'",
				 "cannot start '%.256s': %s", workload->command[0],
				 strerror(error));
	}
	workload->pid = child;
	return 0;
}

void workload_release(struct workload *workload)
{
	/* This fails only where the child has died, which the next wait reports. */
	if (write(workload->gate, "", 1) != 1)
		kill(workload->pid, SIGKILL);
	close_pipe_end(&workload->gate);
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

static void add_usage(struct rusage *sum, const struct rusage *usage)
{
	timeradd(&sum->ru_utime, &usage->ru_utime, &sum->ru_utime);
	timeradd(&sum->ru_stime, &usage->ru_stime, &sum->ru_stime);
	sum->ru_maxrss = MAX(sum->ru_maxrss, usage->ru_maxrss);
	sum->ru_minflt += usage->ru_minflt;
	sum->ru_majflt += usage->ru_majflt;
	sum->ru_inblock += usage->ru_inblock;
	sum->ru_oublock += usage->ru_oublock;
	sum->ru_nvcsw += usage->ru_nvcsw;
	sum->ru_nivcsw += usage->ru_nivcsw;
}

static pid_t reap_any(struct workload *workload, int flags, int *status, struct rusage *usage)
{
	siginfo_t info = { 0 };

	if (!workload->before_reaping)
		return wait4(-1, status, flags, usage);
	if (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | flags) || !info.si_pid)
		return 0;
	if (!pid_list_has(&workload->strangers, info.si_pid))
		workload->before_reaping(workload->context, info.si_pid);
	return wait4(info.si_pid, status, 0, usage);
}

/* One with a session of its own is a daemon, whose work is done unless it is running just now. */
static bool has_living_orphan(struct workload *workload)
{
	pid_list children = { 0 };
	siginfo_t info;

	if (!workload->adopts_orphans || waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT))
		return false;
	list_children(workload->arena, &children);
	vector_for_each(child, &children)
		if (!pid_list_has(&workload->strangers, *child) &&
		    (getsid(*child) == getsid(0) ? task_is_running(*child, true)
						 : task_is_busy(*child)))
			return true;
	return false;
}

/* Orphans too: the workload may be waiting for one of them to vanish. */
static void reap(struct workload *workload, int flags)
{
	struct command_end *end = &workload->end;
	struct rusage usage;
	int status;

	for (pid_t child; (child = reap_any(workload, flags, &status, &usage)) != workload->pid;) {
		if (child <= 0)
			return;
		if (!pid_list_has(&workload->strangers, child))
			add_usage(&end->usage, &usage);
	}
	end->killed_by = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	end->exit_status = end->killed_by ? 128 + end->killed_by : WEXITSTATUS(status);
	add_usage(&end->usage, &usage);
	end->was_outlived = !workload->first_signal_ns && has_living_orphan(workload);
	if (end->exit_status == EXIT_NOT_FOUND || end->exit_status == EXIT_CANNOT_RUN)
		workload->exec_error = take_exec_error(workload->pid);
	workload->pid = 0;
}

/* An orphan that has a session of its own by now is a daemon, and is meant to stay. */
static void begin_ending(struct workload *workload)
{
	pid_list children = { 0 };

	if (workload->first_signal_ns)
		return;
	workload->first_signal_ns = monotonic_ns();
	list_children(workload->arena, &children);
	vector_for_each(child, &children)
		if (getsid(*child) != getsid(0))
			vector_push(workload->arena, &workload->strangers, *child);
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
	/* A script's background job ignores SIGINT through no choice of its own. */
	if (signal == SIGINT && signal_is_ignored(SIGINT) && task_ignores(workload->pid, SIGINT))
		signal = SIGTERM;
	kill(workload->pid, signal);
	kill(workload->pid, SIGCONT);
}

bool workload_handle(struct workload *workload, const struct wakeup *wakeup)
{
	if (workload->pid && wakeup->signal == SIGCHLD)
		reap(workload, WNOHANG);
	else if (workload->pid && signal_is_message(wakeup->signal))
		kill(workload->pid, wakeup->signal);
	else if (workload->pid && wakeup->signal)
		pass_on(workload, wakeup);
	return !workload->pid;
}

static void wait_until(struct workload *workload, uint64_t deadline_ns)
{
	while (workload->pid && monotonic_ns() < deadline_ns) {
		struct wakeup wakeup = supervisor_wait(workload->supervisor, deadline_ns, NULL, 0);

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
	close_pipe_end(&workload->gate);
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
		if (waitpid(*child, NULL, WNOHANG) == 0 && !pid_list_has(told, *child)) {
			vector_push(workload->arena, told, *child);
			kill(*child, SIGTERM);
		}
	}
	return found;
}

void workload_end_orphans(struct workload *workload)
{
	uint64_t now_ns = monotonic_ns(), deadline_ns = now_ns + GRACE_NS;
	pid_list told = { 0 };

	while (workload->adopts_orphans && workload->first_signal_ns &&
	       signal_orphans(workload, &told, now_ns >= deadline_ns)) {
		supervisor_wait(workload->supervisor, now_ns + 20 * NS_PER_MS, NULL, 0);
		now_ns = monotonic_ns();
	}
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	workload->adopts_orphans = false;
}

static const char *exec_remedy(const char *program, int error)
{
	if (error != ENOENT)
		return "check that it is a program, and that you may run it";
	if (strpbrk(program, " |;&<>") && access(program, F_OK))
		return "leave out the quotes around the command; where it needs a shell, write: sh "
		       "-c 'COMMAND'";
	return strchr(program, '/') && access(program, F_OK) == 0
		       ? "it exists, so its interpreter is missing: check its #! line, or its "
			 "loader with 'file'"
		       : "check its spelling and PATH; a program in this folder needs ./";
}

int workload_check_exec(const struct workload *workload, struct pmustat_diag *diag)
{
	if (!workload->exec_error)
		return 0;
	return diag_fail(diag, -workload->exec_error,
			 exec_remedy(workload->command[0], workload->exec_error),
			 "cannot run '%.256s': %s", workload->command[0],
			 strerror(workload->exec_error));
}

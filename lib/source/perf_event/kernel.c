#include "source/perf_event/kernel.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/bounds.h"

static int linux_open(void *context, struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
		      unsigned long flags)
{
	long fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, flags);

	(void)context;
	return fd < 0 ? -errno : (int)fd;
}

/* Not read(3), which is a cancellation point and costs more in a program with threads. */
static ssize_t linux_read(void *context, int fd, void *buffer, size_t size)
{
	ssize_t got = syscall(SYS_read, fd, buffer, size);

	(void)context;
	return got < 0 ? -errno : got;
}

static int linux_ioctl(void *context, int fd, unsigned long request, unsigned long argument)
{
	int result = ioctl(fd, request, argument);

	(void)context;
	return result < 0 ? -errno : result;
}

static void linux_close(void *context, int fd)
{
	(void)context;
	close(fd);
}

static int linux_run_on_cpu(void *context, int cpu, int (*work)(void *argument), void *argument)
{
	cpu_set_t before[CPU_LIMIT / CPU_SETSIZE], only[CPU_LIMIT / CPU_SETSIZE];
	int result;

	(void)context;
	CPU_ZERO_S(sizeof(only), only);
	CPU_SET_S(cpu, sizeof(only), only);
	if (sched_getaffinity(0, sizeof(before), before) ||
	    sched_setaffinity(0, sizeof(only), only))
		return -errno;
	result = work(argument);
	return sched_setaffinity(0, sizeof(before), before) ? -errno : result;
}

const struct kernel linux_kernel = {
	.open = linux_open,
	.read = linux_read,
	.ioctl = linux_ioctl,
	.close = linux_close,
	.run_on_cpu = linux_run_on_cpu,
};

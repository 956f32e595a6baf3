/* Finds the kernel's list of tracepoints. */
#include <fcntl.h>
#include <linux/mount.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine/internal.h"

/* Where /proc/mounts has tracefs, or NULL. */
static const char *mounted_tracefs(struct machine *machine)
{
	const char *mounts = machine_read(machine, "/proc/mounts");
	const char *end = mounts ? strstr(mounts, " tracefs ") : NULL;
	const char *start = end ? memrchr(mounts, ' ', (size_t)(end - mounts)) : NULL;

	return start ? arena_strndup(machine->arena, start + 1, (size_t)(end - start - 1)) : NULL;
}

static int try_tracefs(struct machine *machine, const char *mount, const char **path)
{
	const char *events = arena_printf(machine->arena, "%s%s/events", machine->root, mount);

	if (faccessat(AT_FDCWD, events, R_OK | X_OK, AT_EACCESS))
		return -errno;
	*path = events;
	return 0;
}

/*
 * Where nobody has mounted tracefs, perf mounts it for good. We make a mount that is attached
 * nowhere, and goes with its descriptor. It needs CAP_SYS_ADMIN and Linux 5.2.
 */
static bool mount_own_tracefs(struct machine *machine, const char **path)
{
	int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
	char mount[sizeof("/proc/self/fd/-2147483648")];

	if (context < 0)
		return false;
	if (machine->tracefs_fd == NONE &&
	    syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
		machine->tracefs_fd =
			(int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context);
	snprintf(mount, sizeof(mount), "/proc/self/fd/%d", machine->tracefs_fd);
	return machine->tracefs_fd != NONE && try_tracefs(machine, mount, path) == 0;
}

static int find_tracepoints(struct machine *machine, const char **path, struct pmustat_diag *diag)
{
	const char *mount = "/sys/kernel/tracing";
	int error;

	if (machine_is_offline(machine))
		return diag_fail(diag, -ENOENT, "leave out --machine",
				 "only a running kernel knows its tracepoints");
	error = try_tracefs(machine, mount, path);
	if (error == -ENOENT && try_tracefs(machine, "/sys/kernel/debug/tracing", path) == 0)
		return 0;
	if (error == -ENOENT && (mount = mounted_tracefs(machine)))
		error = try_tracefs(machine, mount, path);
	if (!error)
		return 0;
	if (error == -EACCES || error == -EPERM) {
		diag_set(diag, NULL, "no permission to read the tracepoints in %s/events", mount);
		diag_remedy(diag, "run as root, or: sudo mount -o remount,mode=755,gid=$(id -g) %s",
			    mount);
		return -EACCES;
	}
	if (!machine_is_live(machine))
		return diag_fail(diag, -ENOENT, "leave out --sysroot",
				 "the sysroot holds no tracepoints");
	if (mount_own_tracefs(machine, path))
		return 0;
	return diag_fail(diag, -ENOENT, "sudo mount -t tracefs nodev /sys/kernel/tracing",
			 "tracepoints need tracefs, which is not mounted");
}

int machine_tracepoint_dir(struct machine *machine, const char **path, struct pmustat_diag *diag)
{
	int error = machine->tracepoint_dir
			    ? 0
			    : find_tracepoints(machine, &machine->tracepoint_dir, diag);

	if (!error)
		*path = machine->tracepoint_dir;
	return error;
}

void machine_close(struct machine *machine)
{
	if (!machine || machine->tracefs_fd == NONE)
		return;
	close(machine->tracefs_fd);
	machine->tracefs_fd = NONE;
	machine->tracepoint_dir = NULL;
}

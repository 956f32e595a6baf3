/* Opening a machine, and reading files under its sysroot. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/internal.h"

static int check_sysroot(const char *sysroot, struct pmustat_diag *diag)
{
	static const char remedy[] = "name a folder that pmustat info --capture has written";
	int fd = open(sysroot, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int error = -errno;
	struct stat status;
	bool captured;

	if (fd < 0)
		return diag_fail(diag, error, remedy, "cannot open the sysroot '%s': %s", sysroot,
				 strerror(-error));
	captured = fstatat(fd, "sys/devices", &status, 0) == 0 ||
		   fstatat(fd, "sys/bus", &status, 0) == 0 ||
		   fstatat(fd, "proc/cpuinfo", &status, 0) == 0;
	close(fd);
	if (!captured)
		return diag_fail(diag, -ENOENT, remedy,
				 "'%s' is not a sysroot: it holds no sys/devices, sys/bus or "
				 "proc/cpuinfo",
				 sysroot);
	return 0;
}

int machine_open(struct arena *arena, const char *sysroot, struct machine **out,
		 struct pmustat_diag *diag)
{
	struct machine *machine = arena_array(arena, struct machine, 1);
	const char *root = arena_strdup(arena, sysroot ? sysroot : "");
	int error = sysroot ? check_sysroot(sysroot, diag) : 0;

	if (error)
		return error;
	*machine = (struct machine){ .arena = arena, .root = root, .tracefs_fd = NONE };
	*out = machine;
	return 0;
}

struct machine *machine_new_offline(struct arena *arena, const char *arch)
{
	struct machine *machine = arena_array(arena, struct machine, 1);
	const char *copy = arena_strdup(arena, arch ? arch : "unknown");

	*machine = (struct machine){ .arena = arena, .arch = copy, .tracefs_fd = NONE };
	return machine;
}

bool machine_is_offline(const struct machine *machine)
{
	return !machine->root;
}

bool machine_is_live(const struct machine *machine)
{
	return machine->root && !machine->root[0];
}

const char *machine_root(const struct machine *machine)
{
	return machine->root;
}

const char *machine_path(struct machine *machine, const char *path)
{
	return machine->root ? arena_printf(machine->arena, "%s%s", machine->root, path) : NULL;
}

const char *machine_read(struct machine *machine, const char *path)
{
	char full[PATH_MAX];
	const char *text;

	if (!machine->root ||
	    (size_t)snprintf(full, sizeof(full), "%s%s", machine->root, path) >= sizeof(full))
		return NULL;
	return file_read_attribute(machine->arena, full, &text) ? NULL : text;
}

bool machine_read_long(struct machine *machine, const char *path, long *value)
{
	const char *text = machine_read(machine, path);
	long number;
	char *end;

	if (!text)
		return false;
	errno = 0;
	number = strtol(text, &end, 10);
	if (errno || end == text || *end)
		return false;
	*value = number;
	return true;
}

bool machine_read_cpus(struct machine *machine, const char *path, struct cpus *out)
{
	const char *text = machine_read(machine, path);

	return text && cpus_parse(machine->arena, text, out, NULL) == 0 && cpus_count(out);
}

bool machine_is_virtual(struct machine *machine)
{
	CLEANUP(buffer_release) struct buffer first_cpu = { 0 };
	const char *path = machine_path(machine, "/proc/cpuinfo");

	/* Too long a file is an error, but its start is all that is needed. */
	if (path)
		(void)file_read(path, 2048, &first_cpu);
	return strstr(buffer_text(&first_cpu), " hypervisor") ||
	       machine_read(machine, "/sys/hypervisor/type");
}

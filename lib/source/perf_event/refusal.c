#include "source/perf_event/refusal.h"

#include <inttypes.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"

enum {
	PERFMON_CAPABILITY = 38, /* CAP_PERFMON, which headers before Linux 5.8 lack */
	FIRST_CLOSED_LEVEL = 3,	 /* Debian's kernels refuse everything here, Ubuntu's from 4 */
	SPARE_DESCRIPTORS = 8,
};

struct privileges {
	bool has_paranoid;
	long paranoid;
	bool perfmon, sys_admin;
	bool in_user_namespace;
	bool filtered;
};

static uint64_t status_field(const char *status, const char *label, int base)
{
	const char *line = status ? strstr(status, label) : NULL;

	return line ? strtoull(line + strlen(label), NULL, base) : 0;
}

static struct privileges read_privileges(struct machine *machine)
{
	const char *status = machine_read(machine, "/proc/self/status");
	const char *user_map = machine_read(machine, "/proc/self/uid_map");
	uint64_t capabilities = status_field(status, "CapEff:", 16);
	struct privileges have = {
		.perfmon = capabilities >> PERFMON_CAPABILITY & 1,
		.sys_admin = capabilities >> CAP_SYS_ADMIN & 1,
		/* Only the initial namespace maps every user. */
		.in_user_namespace = user_map && !strstr(user_map, "4294967295"),
		.filtered = status_field(status, "Seccomp:", 10) == SECCOMP_MODE_FILTER,
	};

	have.has_paranoid =
		machine_read_long(machine, "/proc/sys/kernel/perf_event_paranoid", &have.paranoid);
	return have;
}

static int explain_seccomp(int error, struct pmustat_diag *diag)
{
	return diag_fail(
		diag, error,
		"start the container with `--cap-add PERFMON`, or allow perf_event_open in "
		"its seccomp profile (a systemd unit: SystemCallFilter=perf_event_open)",
		"a seccomp filter, such as a container's, blocks perf_event_open");
}

static int explain_missing_call(const struct privileges *have, struct pmustat_diag *diag)
{
	/* An emulator passes on its host's status file, but refuses this request. */
	if (have->filtered && prctl(PR_GET_SECCOMP, 0, 0, 0, 0) >= 0)
		return explain_seccomp(-ENOSYS, diag);
	if (!have->has_paranoid)
		return diag_fail(diag, -ENOSYS, "boot a kernel built with CONFIG_PERF_EVENTS=y",
				 "this kernel has no perf_event_open");
	return diag_fail(
		diag, -ENOSYS,
		"run a build for the host's own architecture, or use a whole virtual "
		"machine (qemu-system)",
		"user-mode emulation, such as qemu-user, does not pass on perf_event_open");
}

static int explain_paranoid(const struct privileges *have, enum access access, bool closed,
			    struct pmustat_diag *diag)
{
	static const char *const activities[] = {
		[ACCESS_CPUS] = "counting whole CPUs",
		[ACCESS_KERNEL_MODE] = "counting kernel mode",
		[ACCESS_USER_MODE] = "counting user mode",
	};
	const char *capability = closed ? "CAP_SYS_ADMIN" : "CAP_PERFMON";
	bool confined = have->in_user_namespace && (have->perfmon || have->sys_admin);
	const char *aside = "";

	if (confined)
		aside = " (root in a user namespace does not have it)";
	else if (closed && have->perfmon)
		aside = " (CAP_PERFMON is not enough at this level)";
	diag_set(diag, NULL, "kernel.perf_event_paranoid is %ld, and %s needs %d or lower, or %s%s",
		 have->paranoid, activities[access], access, capability, aside);
	diag_remedy(diag, "run `sudo sysctl kernel.perf_event_paranoid=%d`%s", access,
		    have->in_user_namespace ? " on the host" : "");
	return -EACCES;
}

bool paranoid_refuses_all(struct machine *machine)
{
	return geteuid() && read_privileges(machine).paranoid >= FIRST_CLOSED_LEVEL;
}

int explain_paranoid_level(struct machine *machine, struct pmustat_diag *diag)
{
	struct privileges have = { .paranoid = read_privileges(machine).paranoid };
	bool closed = have.paranoid >= FIRST_CLOSED_LEVEL;

	if (have.paranoid <= ACCESS_KERNEL_MODE)
		return 0;
	return explain_paranoid(&have, closed ? ACCESS_USER_MODE : ACCESS_KERNEL_MODE, closed,
				diag);
}

/* `closed` says that the kernel refuses even the least that can be asked. */
static int explain_access(struct machine *machine, enum access access, bool closed, int error,
			  struct pmustat_diag *diag)
{
	struct privileges have = read_privileges(machine);
	bool exempt = !have.in_user_namespace && (have.sys_admin || (have.perfmon && !closed));
	long highest = closed ? FIRST_CLOSED_LEVEL - 1 : (long)access;

	if (error == -ENOSYS)
		return explain_missing_call(&have, diag);
	if (error == -EACCES && have.has_paranoid && have.paranoid > highest && !exempt)
		return explain_paranoid(&have, access, closed, diag);
	if (closed && have.filtered)
		return explain_seccomp(error, diag);
	return diag_fail(
		diag, error, "`sudo dmesg` or `sudo ausearch -m avc` shows the rule",
		"a security module (SELinux, AppArmor or lockdown) refuses perf_event_open");
}

int test_access(const struct counting_options *options, enum access access, int cpu,
		struct pmustat_diag *diag)
{
	struct machine *machine = platform_machine(options->platform);
	struct attempt least = { .encoding = user_clock_encoding(),
				 .cpu = ANY_CPU,
				 .leader_fd = NONE };
	struct attempt wanted = least;
	int error, least_error;

	if (access == ACCESS_CPUS) {
		wanted.pid = EVERY_TASK;
		wanted.cpu = cpu;
	} else if (access == ACCESS_KERNEL_MODE) {
		wanted.encoding.exclude_kernel = wanted.encoding.exclude_hv = false;
	}
	error = attempt_test(options, &wanted);
	if (!error)
		return 0;
	if (!is_refusal(error) && error != -ENOSYS)
		return explain_failed_open(machine, &wanted, error, diag);
	least_error = access == ACCESS_USER_MODE ? error : attempt_test(options, &least);
	return explain_access(machine, access, least_error != 0, error, diag);
}

static int explain_refused_event(struct machine *machine, const struct attempt *attempt,
				 const char *name, int error, struct pmustat_diag *diag)
{
	struct privileges have = read_privileges(machine);

	if (error == -EACCES && attempt->pid > 0 && !attempt->in_cgroup)
		return diag_fail(diag, error, "run pmustat as that process's user, or with sudo",
				 "no ptrace access to process %d: it is another user's, or it is "
				 "privileged or not dumpable",
				 (int)attempt->pid);
	if (have.sys_admin && !have.in_user_namespace)
		return diag_fail(
			diag, error,
			"leave it out; `sudo dmesg` may name a lockdown or a security module",
			"the kernel refuses %s even to a privileged user", name);
	return diag_fail(diag, error, "run pmustat with sudo",
			 "the kernel keeps %s for privileged users", name);
}

int explain_failed_open(struct machine *machine, const struct attempt *attempt, int error,
			struct pmustat_diag *diag)
{
	const char *name = attempt->name ? attempt->name : "a software clock";

	if (is_refusal(error))
		return explain_refused_event(machine, attempt, name, error, diag);
	if (error == -ESRCH || (error == -ENODEV && attempt->pid > 0 && !attempt->in_cgroup))
		return explain_no_task(attempt->pid, diag);
	if (error == -ENODEV && attempt->cpu != ANY_CPU)
		return explain_offline_cpu(machine, attempt->cpu, diag);
	if (error == -EMFILE)
		return explain_descriptor_limit(1, diag);
	if (error == -ENFILE)
		return diag_fail(diag, error, "raise it with `sudo sysctl fs.file-max=NUMBER`",
				 "the whole system has reached its limit of open files");
	if (error == -ENOSPC && attempt->encoding.type == PERF_TYPE_BREAKPOINT)
		return diag_fail(diag, error,
				 "count fewer breakpoints at once, and detach any debugger",
				 "no breakpoint slot is left for %s: most CPUs have four", name);
	if (error == -E2BIG && attempt->member)
		return diag_fail(diag, error, "split the group, or leave out its braces",
				 "the group of %s has more events than the kernel can read at once",
				 name);
	if (error == -EBUSY)
		return diag_fail(diag, error, "stop the other profiler or tracer",
				 "another user has reserved the PMU that counts %s", name);
	if (error == -ENOENT && attempt->in_cgroup)
		return diag_fail(diag, error, "check that the cgroup still exists",
				 "the cgroup to count %s in is gone, or lacks the perf_event "
				 "controller",
				 name);
	if (error == -ENOMEM)
		return diag_no_memory(diag);
	return diag_fail(diag, error, "-v shows what was asked for, and `sudo dmesg` may say why",
			 "the kernel will not open %s: %s", name, strerror(-error));
}

int explain_no_pmu(struct machine *machine, struct pmustat_diag *diag)
{
	if (machine_is_virtual(machine))
		return diag_fail(
			diag, -ENOENT,
			"--simulate estimates them, and QEMU gives a PMU with -cpu host,pmu=on",
			"this virtual machine has no hardware PMU to count cycles or cache misses");
	return diag_fail(diag, -ENOENT,
			 "a virtual machine needs it passed on (QEMU: `-cpu host,pmu=on`); on real "
			 "hardware, `sudo dmesg | grep -i -e pmu -e perf` says why",
			 "the kernel has found no hardware PMU");
}

int explain_offline_cpu(struct machine *machine, int cpu, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const char *path = arena_printf(scratch, "/sys/devices/system/cpu/cpu%d/online", cpu);

	if (!machine_read(machine, path))
		return diag_fail(diag, -ENODEV, "`lscpu` lists the CPUs that are online",
				 "this machine has no CPU %d online", cpu);
	diag_set(diag, NULL, "CPU %d is offline", cpu);
	diag_remedy(diag, "leave it out, or run `echo 1 | sudo tee %s`", path);
	return -ENODEV;
}

int explain_no_task(pid_t pid, struct pmustat_diag *diag)
{
	return diag_fail(diag, -ESRCH, "`ps -eLo pid,tid,comm` lists those that are running",
			 "no such process or thread: %d", (int)pid);
}

int explain_descriptor_limit(size_t missing, struct pmustat_diag *diag)
{
	struct rlimit limit = { 0 };
	uint64_t needed;

	getrlimit(RLIMIT_NOFILE, &limit);
	needed = (uint64_t)limit.rlim_cur + missing + SPARE_DESCRIPTORS;
	diag_set(diag, NULL,
		 "this needs %" PRIu64 " file descriptors, one for each event on each CPU or "
		 "thread, and the %slimit on open files is %" PRIu64,
		 needed, limit.rlim_cur == limit.rlim_max ? "hard " : "", (uint64_t)limit.rlim_cur);
	diag_remedy(diag, "count fewer events, or raise it (as root: `ulimit -n %" PRIu64 "`)",
		    needed);
	return -EMFILE;
}

static bool has_perf_events(struct arena *arena, const char *process)
{
	const char *folder = arena_printf(arena, "/proc/%s/fd", process);
	string_list descriptors = { 0 };

	file_list(arena, folder, &descriptors);
	vector_for_each(descriptor, &descriptors) {
		char target[64] = "";

		if (readlink(arena_printf(arena, "%s/%s", folder, *descriptor), target,
			     sizeof(target) - 1) > 0 &&
		    text_equal(target, "anon_inode:[perf_event]"))
			return true;
	}
	return false;
}

/* The first other process that has perf events open, as "perf (1234)"; or NULL. */
static const char *find_other_user(struct arena *arena, struct machine *machine)
{
	string_list processes = { 0 };
	uint64_t id;

	if (machine_is_live(machine))
		file_list(arena, "/proc", &processes);
	vector_for_each(process, &processes) {
		const char *name;

		if (text_to_u64(*process, &id) && id != (uint64_t)getpid() &&
		    has_perf_events(arena, *process) &&
		    !file_read_attribute(arena, arena_printf(arena, "/proc/%s/comm", *process),
					 &name))
			return arena_printf(arena, "%s (%s)", name, *process);
	}
	return NULL;
}

int explain_held_counters(struct machine *machine, bool may_be_watchdog, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const char *other;
	long watchdog;

	if (may_be_watchdog &&
	    machine_read_long(machine, "/proc/sys/kernel/nmi_watchdog", &watchdog) && watchdog)
		return diag_fail(diag, -EBUSY, "`sudo sysctl kernel.nmi_watchdog=0` frees it",
				 "the NMI watchdog holds a counter");
	other = find_other_user(scratch, machine);
	return diag_fail(diag, -EBUSY, "stop other profilers and monitoring agents",
			 "another user of the PMU holds counters%s%s",
			 other ? ", probably the process " : "", other ? other : "");
}

#include "machine/capture.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "machine/internal.h"

/* After the first failure, which is in `error`, nothing more is written. */
struct capture {
	struct machine *machine;
	const char *folder;
	int error;
	struct pmustat_diag *diag;
};

static const char *joined(struct capture *capture, const char *folder, const char *name)
{
	return arena_printf(capture->machine->arena, "%s/%s", folder, name);
}

static void save(struct capture *capture, const char *path, const char *text)
{
	CLEANUP(buffer_release) struct buffer contents = { 0 };
	char *target;

	if (!text || capture->error)
		return;
	target = arena_printf(capture->machine->arena, "%s%s", capture->folder, path);
	buffer_printf(&contents, "%s\n", text);
	file_make_parents(target);
	capture->error = output_file_save(&(struct output_options){ .path = target },
					  contents.bytes, contents.length, capture->diag);
}

static void copy_files(struct capture *capture, const char *folder, const char *const *names)
{
	for (; *names; names++) {
		const char *path = joined(capture, folder, *names);

		save(capture, path, machine_read(capture->machine, path));
	}
}
#define COPY(capture, folder, ...) \
	copy_files(capture, folder, (const char *[]){ __VA_ARGS__, NULL })

static string_list names_in(struct capture *capture, const char *folder)
{
	const char *path = machine_path(capture->machine, folder);
	string_list names = { 0 };

	file_list(capture->machine->arena, path, &names);
	return names;
}

static void copy_pmus(struct capture *capture)
{
	static const char *const folders[] = { "format", "events", "caps" };
	string_list pmus = names_in(capture, PMU_DIR);

	vector_for_each(name, &pmus) {
		const char *pmu = joined(capture, PMU_DIR, *name);

		COPY(capture, pmu, "type", "cpus", "cpumask", "identifier");
		for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
			const char *folder = joined(capture, pmu, folders[i]);
			string_list files = names_in(capture, folder);

			vector_for_each(file, &files)
				COPY(capture, folder, *file);
		}
	}
}

static bool is_numbered(const char *name, const char *prefix)
{
	uint64_t number;

	return text_starts_with(name, prefix) && text_to_u64(name + strlen(prefix), &number);
}

static void copy_topology(struct capture *capture)
{
	string_list cpus = names_in(capture, CPU_DIR), nodes = names_in(capture, NODE_DIR);
	double has_pmem;

	COPY(capture, CPU_DIR, "online", "present", "smt/active", "smt/control");
	vector_for_each(cpu, &cpus)
		if (is_numbered(*cpu, "cpu"))
			COPY(capture, joined(capture, CPU_DIR, *cpu), "online",
			     "regs/identification/midr_el1", "topology/core_id", "topology/die_id",
			     "topology/physical_package_id", "topology/core_cpus_list",
			     "topology/thread_siblings_list", "topology/die_cpus_list",
			     "topology/package_cpus_list", "topology/core_siblings_list");
	vector_for_each(node, &nodes)
		if (is_numbered(*node, "node"))
			COPY(capture, joined(capture, NODE_DIR, *node), "cpulist");
	/* Only its presence counts. The table itself holds serial numbers. */
	if (machine_literal(capture->machine, "has_pmem", &has_pmem) == 0 && has_pmem > 0)
		save(capture, PMEM_TABLE, "");
}

/* Appends what may be kept of a line. */
typedef void line_filter(const char *line, struct buffer *kept);

static void copy_lines(struct capture *capture, const char *path, line_filter *filter)
{
	CLEANUP(buffer_release) struct buffer all = { 0 };
	CLEANUP(buffer_release) struct buffer kept = { 0 };
	const char *source = machine_path(capture->machine, path);
	char *rest;

	if (!source || file_read(source, CPUINFO_LIMIT, &all))
		return;
	buffer_putc(&all, '\0');
	rest = all.bytes;
	while (rest)
		filter(strsep(&rest, "\n"), &kept);
	save(capture, path, kept.length ? buffer_text(&kept) : NULL);
}

static void filter_s390(const char *line, struct buffer *kept)
{
	if (text_starts_with(line, "Manufacturer:") || text_starts_with(line, "Type:") ||
	    text_starts_with(line, "Model:") || text_starts_with(line, "CPU-MF: Counter facility:"))
		buffer_printf(kept, "%s\n", line);
}

static void copy_kernel(struct capture *capture)
{
	struct machine *machine = capture->machine;
	const char *release = machine_read(machine, "/proc/sys/kernel/osrelease");
	const char *arch = machine_read(machine, "/proc/sys/kernel/arch");
	struct utsname system;

	if (!arch && machine_is_live(machine) && uname(&system) == 0)
		arch = system.machine;
	save(capture, "/proc/sys/kernel/arch", arch);
	/* What follows the version number may name the builder or the site. */
	if (release)
		save(capture, "/proc/sys/kernel/osrelease",
		     arena_strndup(machine->arena, release, strspn(release, "0123456789.")));
	COPY(capture, "/proc/sys/kernel", "perf_event_paranoid", "nmi_watchdog",
	     "perf_user_access");
	COPY(capture, "/sys/hypervisor", "type");
}

int machine_capture(struct machine *machine, const char *folder, struct pmustat_diag *diag)
{
	struct capture capture = { machine, folder, 0, diag };
	string_list present = { 0 };
	int error = *folder ? file_list(machine->arena, folder, &present) : -EINVAL;

	if (machine_is_offline(machine))
		return diag_fail(diag, -EINVAL, "leave out --machine",
				 "only a real machine has files to capture");
	if (error && error != -ENOENT)
		return diag_fail(diag, error, "name a new or empty folder",
				 "cannot capture into '%s': %s", folder, strerror(-error));
	if (present.count)
		return diag_fail(diag, -ENOTEMPTY, "name a new or empty folder",
				 "cannot capture into '%s': it is not empty", folder);
	copy_kernel(&capture);
	copy_lines(&capture, "/proc/cpuinfo", cpuinfo_filter_line);
	copy_lines(&capture, "/proc/sysinfo", filter_s390);
	copy_lines(&capture, "/proc/service_levels", filter_s390);
	copy_topology(&capture);
	copy_pmus(&capture);
	/* Half a capture would pass for a machine with fewer PMUs. */
	if (capture.error) {
		file_remove_tree(joined(&capture, folder, "proc"));
		file_remove_tree(joined(&capture, folder, "sys"));
	}
	return capture.error;
}

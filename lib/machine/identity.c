/* Which architecture a machine has, and which id each of its CPUs. */
#include <stdio.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "machine/cpu_id.h"
#include "machine/internal.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#define OWN_ARCH "x86"

/* Each cpuid traps to the hypervisor in a virtual machine, so this asks for two leaves only. */
static const char *own_cpu_id(struct arena *arena)
{
	unsigned vendor[3], signature, family, model, unused[3];

	__cpuid(0, unused[0], vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused[0], unused[1], unused[2]);
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	return arena_printf(arena, "%.12s-%u-%X-%X", (const char *)vendor, family, model,
			    signature & 0xf);
}

static double own_tsc_hz(void)
{
	unsigned denominator, numerator, crystal_hz, unused;

	if (!__get_cpuid(0x15, &denominator, &numerator, &crystal_hz, &unused) || !denominator)
		return 0;
	return (double)crystal_hz * numerator / denominator;
}
#else
#if defined(__aarch64__) || defined(__arm__)
#define OWN_ARCH "arm64"
#elif defined(__powerpc__)
#define OWN_ARCH "powerpc"
#elif defined(__s390__)
#define OWN_ARCH "s390"
#elif defined(__riscv)
#define OWN_ARCH "riscv"
#else
#define OWN_ARCH "unknown"
#endif

static const char *own_cpu_id(struct arena *arena)
{
#ifdef __powerpc__
	unsigned long pvr;

	__asm__ volatile("mfpvr %0" : "=r"(pvr)); /* the kernel emulates it */
	return arena_printf(arena, "0x%08lx", pvr);
#else
	(void)arena;
	return NULL;
#endif
}

static double own_tsc_hz(void)
{
	return 0;
}
#endif

/* By the start of `uname -m`. The first match wins. */
static const struct kernel_arch {
	const char *prefix, *arch;
	bool is_32_bit;
} kernel_archs[] = {
	{ "aarch64", "arm64", false }, { "arm64", "arm64", false }, { "armv8", "arm64", false },
	{ "arm", "arm64", true },      { "x86_64", "x86", false },  { "i386", "x86", true },
	{ "i486", "x86", true },       { "i586", "x86", true },	    { "i686", "x86", true },
	{ "ppc64", "powerpc", false }, { "ppc", "powerpc", true },  { "s390", "s390", false },
	{ "riscv32", "riscv", true },  { "riscv", "riscv", false },
};

static const struct kernel_arch *kernel_arch(struct machine *machine)
{
	const char *name = machine_read(machine, "/proc/sys/kernel/arch");
	struct utsname system;

	if (!name && machine_is_live(machine) && uname(&system) == 0)
		name = system.machine;
	for (size_t i = 0; name && i < ARRAY_SIZE(kernel_archs); i++)
		if (text_starts_with(name, kernel_archs[i].prefix))
			return &kernel_archs[i];
	return NULL;
}

static const char *sysfs_midr(struct machine *machine, int cpu)
{
	const char *text;
	char path[96];
	uint32_t midr;

	snprintf(path, sizeof(path), CPU_DIR "/cpu%d/regs/identification/midr_el1", cpu);
	text = machine_read(machine, path);
	return midr_parse(text, &midr) ? arena_printf(machine->arena, "0x%08x", midr) : NULL;
}

/* Kernels before 6.1 have no file that names the architecture, so a capture may lack it. */
static const char *captured_arch(struct machine *machine)
{
	const struct kernel_arch *kernel = kernel_arch(machine);

	if (kernel)
		return kernel->arch;
	vector_for_each(entry, machine_cpuinfo(machine))
		if (entry->arch)
			return entry->arch;
	if (sysfs_midr(machine, cpus_next(machine_online_cpus(machine), NONE)))
		return "arm64";
	return "unknown";
}

const char *machine_arch(struct machine *machine)
{
	if (!machine->arch)
		machine->arch = machine_is_live(machine) ? OWN_ARCH : captured_arch(machine);
	return machine->arch;
}

bool machine_is_32_bit(struct machine *machine)
{
	const struct kernel_arch *kernel;

	if (machine_is_offline(machine) || (machine_is_live(machine) && sizeof(void *) == 8))
		return false;
	kernel = kernel_arch(machine);
	return kernel ? kernel->is_32_bit
		      : text_equal(machine_arch(machine), "arm64") && !sysfs_midr(machine, 0);
}

/* Appends the words that follow `key`, each after a comma. */
static bool append_words(struct buffer *id, const char *text, const char *key, size_t most)
{
	const char *at = text ? strstr(text, key) : NULL;

	if (!at)
		return false;
	at += strlen(key);
	for (size_t length; most--; at += length) {
		at += strspn(at, " \t");
		length = strcspn(at, " \t\n");
		if (length && id->length)
			buffer_putc(id, ',');
		buffer_append(id, at, length);
	}
	return true;
}

/* Such as IBM,3931,704,A01,3.7,002f; a z/VM guest lacks the last two. */
static const char *s390_id(struct machine *machine)
{
	const char *system = machine_read(machine, "/proc/sysinfo");
	const char *levels = machine_read(machine, "/proc/service_levels");
	const char *facility = levels ? strstr(levels, "CPU-MF: Counter facility:") : NULL;
	CLEANUP(buffer_release) struct buffer id = { 0 };

	if (!append_words(&id, system, "Manufacturer:", 1) ||
	    !append_words(&id, system, "\nType:", 1) || !append_words(&id, system, "\nModel:", 2))
		return NULL;
	append_words(&id, facility, "version=", 1);
	append_words(&id, facility, "authorization=", 1);
	return arena_strdup(machine->arena, buffer_text(&id));
}

/* Old Arm kernels print one id, after the last processor, so a lone id stands for every CPU. */
static const char *cpuinfo_midr(struct machine *machine, int cpu)
{
	const char *last = NULL;
	size_t count = 0;

	vector_for_each(entry, machine_cpuinfo(machine)) {
		if (!entry->cpu_id || !text_equal(entry->arch, "arm64"))
			continue;
		if (entry->cpu == cpu)
			return entry->cpu_id;
		last = entry->cpu_id;
		count++;
	}
	return count == 1 ? last : NULL;
}

const char *machine_cpu_id(struct machine *machine, int cpu)
{
	const char *arch = machine_arch(machine);
	const char *id;

	if (text_equal(arch, "arm64")) {
		id = sysfs_midr(machine, cpu);
		return id ? id : cpuinfo_midr(machine, cpu);
	}
	if (text_equal(arch, "s390"))
		return s390_id(machine);
	if (machine_is_live(machine) && (id = own_cpu_id(machine->arena)))
		return id;
	/* Under user-mode emulation the file describes the host's CPU. */
	vector_for_each(entry, machine_cpuinfo(machine))
		if (entry->cpu_id && text_equal(entry->arch, arch))
			return entry->cpu_id;
	return NULL;
}

double machine_tsc_hz(struct machine *machine)
{
	double hz = machine_is_live(machine) ? own_tsc_hz() : 0;

	if (hz > 0 || !text_equal(machine_arch(machine), "x86"))
		return hz;
	vector_for_each(entry, machine_cpuinfo(machine))
		if (entry->nominal_hz > 0)
			return entry->nominal_hz;
	return 0;
}

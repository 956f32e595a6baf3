/* /proc/cpuinfo, whose fields differ on each architecture. */
#include <stdio.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/text.h"
#include "machine/internal.h"

enum field {
	IMPLEMENTER,
	VARIANT,
	PART,
	ARM_REVISION,
	VENDOR,
	FAMILY,
	MODEL,
	STEPPING,
	MODEL_NAME,
	POWER_REVISION,
	MVENDORID,
	MARCHID,
	MIMPID,
	FIELD_COUNT
};

static const char *const field_names[FIELD_COUNT] = {
	[IMPLEMENTER] = "CPU implementer",
	[VARIANT] = "CPU variant",
	[PART] = "CPU part",
	[ARM_REVISION] = "CPU revision",
	[VENDOR] = "vendor_id",
	[FAMILY] = "cpu family",
	[MODEL] = "model",
	[STEPPING] = "stepping",
	[MODEL_NAME] = "model name",
	[POWER_REVISION] = "revision",
	[MVENDORID] = "mvendorid",
	[MARCHID] = "marchid",
	[MIMPID] = "mimpid",
};

struct cpuinfo_block {
	int cpu;
	const char *fields[FIELD_COUNT];
};

static bool field_number(const struct cpuinfo_block *block, enum field field, unsigned most,
			 unsigned *value)
{
	uint64_t number;

	if (!block->fields[field] || !text_to_u64(block->fields[field], &number) || number > most)
		return false;
	*value = (unsigned)number;
	return true;
}

/* `CPU architecture` says 7 under a 32-bit kernel; the MIDR's own field is 0xf since Armv7. */
static const char *arm_id(struct arena *arena, const struct cpuinfo_block *block)
{
	unsigned implementer, variant, part, revision;

	if (!field_number(block, IMPLEMENTER, 0xff, &implementer) ||
	    !field_number(block, VARIANT, 0xf, &variant) ||
	    !field_number(block, PART, 0xfff, &part) ||
	    !field_number(block, ARM_REVISION, 0xf, &revision))
		return NULL;
	return arena_printf(arena, "0x%02x%xf%03x%x", implementer, variant, part, revision);
}

static const char *x86_id(struct arena *arena, const struct cpuinfo_block *block)
{
	unsigned family, model, stepping = 0;

	if (!field_number(block, FAMILY, 0xfff, &family) ||
	    !field_number(block, MODEL, 0xff, &model))
		return NULL;
	field_number(block, STEPPING, 0xf, &stepping); /* some hypervisors say "unknown" */
	return arena_printf(arena, "%s-%u-%X-%X", block->fields[VENDOR], family, model, stepping);
}

/* From "2.0 (pvr 0080 0200)". */
static const char *power_id(struct arena *arena, const char *revision)
{
	const char *pvr = strstr(revision, "pvr ");
	unsigned long version, release;
	char *end;

	if (!pvr)
		return NULL;
	version = strtoul(pvr + strlen("pvr "), &end, 16);
	release = strtoul(end, &end, 16);
	return *end == ')' ? arena_printf(arena, "0x%04lx%04lx", version, release) : NULL;
}

/* From "... CPU @ 2.10GHz". */
static double nominal_hz(const char *model_name)
{
	const char *at = model_name ? strstr(model_name, " @ ") : NULL;
	double ghz = at ? text_scan_double(at + strlen(" @ "), &at) : 0;

	return at && text_starts_with(at, "GHz") ? ghz * 1e9 : 0;
}

static struct cpuinfo_entry identify(struct arena *arena, const struct cpuinfo_block *block)
{
	struct cpuinfo_entry entry = { .cpu = block->cpu };
	const char *const *fields = block->fields;

	if (fields[IMPLEMENTER]) {
		entry.arch = "arm64";
		entry.cpu_id = arm_id(arena, block);
	} else if (fields[VENDOR] && fields[FAMILY]) {
		entry.arch = "x86";
		entry.cpu_id = x86_id(arena, block);
		entry.nominal_hz = nominal_hz(fields[MODEL_NAME]);
	} else if (text_equal(fields[VENDOR], "IBM/S390")) {
		entry.arch = "s390";
	} else if (fields[MVENDORID] && fields[MARCHID] && fields[MIMPID]) {
		entry.arch = "riscv";
		entry.cpu_id = arena_printf(arena, "%s-%s-%s", fields[MVENDORID], fields[MARCHID],
					    fields[MIMPID]);
	} else if (fields[POWER_REVISION]) {
		entry.cpu_id = power_id(arena, fields[POWER_REVISION]);
		entry.arch = entry.cpu_id ? "powerpc" : NULL;
	}
	return entry;
}

static void finish_block(struct machine *machine, const struct cpuinfo_block *block)
{
	struct cpuinfo_entry entry = identify(machine->arena, block);

	if (entry.cpu != NONE || entry.arch)
		vector_push(machine->arena, &machine->cpuinfo, entry);
}

static void parse(struct machine *machine, char *text)
{
	struct cpuinfo_block block = { .cpu = NONE };

	for (char *line; (line = strsep(&text, "\n"));) {
		const char *key = text_trim(strsep(&line, ":"));
		const char *value = line ? text_trim(line) : "";
		uint64_t cpu;

		if (text_equal(key, "processor") && text_to_u64(value, &cpu) && cpu < CPU_LIMIT) {
			finish_block(machine, &block);
			block = (struct cpuinfo_block){ .cpu = (int)cpu };
		}
		for (size_t field = 0; field < FIELD_COUNT; field++)
			if (!block.fields[field] && text_equal(key, field_names[field]))
				block.fields[field] = value;
	}
	finish_block(machine, &block);
}

const cpuinfo_list *machine_cpuinfo(struct machine *machine)
{
	CLEANUP(buffer_release) struct buffer contents = { 0 };
	const char *path;

	if (machine->cpuinfo_read)
		return &machine->cpuinfo;
	machine->cpuinfo_read = true;
	path = machine_path(machine, "/proc/cpuinfo");
	if (path && file_read(path, CPUINFO_LIMIT, &contents) == 0 && contents.length) {
		buffer_putc(&contents, '\0');
		parse(machine, contents.bytes);
	}
	return &machine->cpuinfo;
}

/* Other lines may hold a serial number. So may `model`, where it names a board, not an x86 CPU. */
void cpuinfo_filter_line(const char *line, struct buffer *kept)
{
	const char *colon = strchr(line, ':');
	char key[32], *name;
	bool wanted;

	if (!colon)
		return;
	snprintf(key, sizeof(key), "%.*s", (int)(colon - line), line);
	name = text_trim(key);
	wanted = text_equal(name, "processor");
	for (size_t field = 0; field < FIELD_COUNT; field++)
		wanted |= text_equal(name, field_names[field]);
	if (text_equal(name, "model"))
		wanted = !colon[strspn(colon, ": \t\r0123456789")];
	if (wanted)
		buffer_printf(kept, "%s\n", line);
	else if (text_equal(name, "flags") && strstr(colon, " hypervisor"))
		buffer_puts(kept, "flags\t\t: hypervisor\n");
}

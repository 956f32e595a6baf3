#include "stat/trace.h"

#include <inttypes.h>

#include "terminal.h"

void trace_open(const char *event, const union wide_attr *wide, pid_t pid, int cpu, int result)
{
	const struct perf_event_attr *attr = &wide->attr;
	const struct {
		const char *name;
		uint64_t value;
		bool is_bits;
	} fields[] = {
		{ "config1", attr->config1, true },
		{ "config2", attr->config2, true },
		{ "config3", wide->words[CONFIG3_WORD], true },
		{ "bp_type", attr->bp_type },
		{ "read_format", attr->read_format, true },
		{ "disabled", attr->disabled },
		{ "inherit", attr->inherit },
		{ "pinned", attr->pinned },
		{ "exclusive", attr->exclusive },
		{ "exclude_user", attr->exclude_user },
		{ "exclude_kernel", attr->exclude_kernel },
		{ "exclude_hv", attr->exclude_hv },
		{ "exclude_idle", attr->exclude_idle },
		{ "exclude_host", attr->exclude_host },
		{ "exclude_guest", attr->exclude_guest },
		{ "enable_on_exec", attr->enable_on_exec },
		{ "precise_ip", attr->precise_ip },
	};
	CLEANUP(buffer_release) struct buffer line = { 0 };

	buffer_printf(&line, "open %s: type=%" PRIu32 " config=0x%" PRIx64, event, attr->type,
		      (uint64_t)attr->config);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (fields[i].value)
			buffer_printf(&line, fields[i].is_bits ? " %s=0x%" PRIx64 : " %s=%" PRIu64,
				      fields[i].name, fields[i].value);
	buffer_printf(&line, " pid=%d cpu=%d -> ", pid, cpu);
	if (result < 0)
		buffer_puts(&line, strerror(-result));
	else
		buffer_printf(&line, "fd %d", result);
	print_line(buffer_text(&line));
}

#include "eval/next_step.h"

#include <string.h>

#include "base/escape.h"

enum perf_access {
	PERF_REFUSED,
	PERF_USER_MODE,
	PERF_KERNEL_MODE,
};

void put_target_arguments(struct buffer *text, const struct measurement *measurement,
			  const struct cpus *only)
{
	bool attached = !target_is_command(&measurement->target);

	target_put_options(&measurement->target, text);
	if (only && measurement->target.all_cpus) {
		buffer_puts(text, " -C ");
		cpus_print(only, text);
	}
	if (measurement->target.command.count || !attached)
		buffer_puts(text, " --");
	if (only && !attached) {
		buffer_puts(text, " taskset -c ");
		cpus_print(only, text);
	}
	if (!measurement->target.command.count && !attached)
		buffer_puts(text, " COMMAND");
	vector_for_each(word, &measurement->target.command) {
		buffer_putc(text, ' ');
		escape_shell(text, *word);
	}
}

/* The default events show it: none counts, or all have fallen back to user mode. */
static enum perf_access access_of(const struct rows *rows)
{
	for (size_t i = 0; i < rows->selection->events.count; i++) {
		const struct event *event = &rows->selection->events.items[i];

		if (text_equal(event->key, "page-faults"))
			return rows->events[i].status == STATUS_NOT_SUPPORTED ? PERF_REFUSED
			       : text_equal(event->modifiers, "u")	      ? PERF_USER_MODE
									      : PERF_KERNEL_MODE;
	}
	return PERF_KERNEL_MODE;
}

const char *next_step(struct arena *arena, const struct results *results, enum time_cause cause)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const struct measurement *measurement = results->measurement;
	bool is_blocked = cause >= CAUSE_DISK && cause <= CAUSE_IO;
	enum perf_access has = access_of(results->rows),
			 needs = is_blocked ? PERF_KERNEL_MODE : PERF_USER_MODE;
	const char *options = is_blocked ? " --waiting" : cause == CAUSE_KERNEL ? " -g" : "";

	if (cause == CAUSE_NONE || cause == CAUSE_IDLE || cause == CAUSE_STOLEN ||
	    measurement->merged_ranks)
		return NULL;
	if (cause == CAUSE_KERNEL)
		needs = PERF_KERNEL_MODE;
	if (has < needs && (needs == PERF_USER_MODE || measurement->is_sandboxed) &&
	    target_is_command(&measurement->target))
		options = " --simulate";
	else if (measurement->is_sandboxed)
		return NULL;
	else if (has < needs)
		buffer_printf(&text, "sudo sysctl kernel.perf_event_paranoid=%d && ",
			      needs == PERF_KERNEL_MODE ? 1 : 2);
	buffer_printf(&text, "pmustat profile%s", options);
	put_target_arguments(&text, measurement, NULL);
	return arena_strdup(arena, buffer_text(&text));
}

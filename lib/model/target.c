#include "model/target.h"

static void put_tasks(struct buffer *out, const char *prefix, const pid_list *tasks)
{
	vector_for_each(task, tasks)
		buffer_printf(out, "%s%d", task == tasks->items ? prefix : ",", *task);
}

const char *target_title(struct arena *arena, const struct target *target)
{
	CLEANUP(buffer_release) struct buffer title = { 0 };

	if (target->all_cpus)
		return "system wide";
	if (target_has_cpus(target)) {
		buffer_puts(&title, "CPU(s) ");
		cpus_print(&target->cpus, &title);
	} else if (target_has_tasks(target)) {
		put_tasks(&title, "process id ", &target->processes);
		put_tasks(&title, title.length ? ", thread id " : "thread id ", &target->threads);
	} else {
		vector_for_each(word, &target->command)
			buffer_printf(&title, word == target->command.items ? "%s" : " %s", *word);
	}
	return arena_strdup(arena, buffer_text(&title));
}

void target_put_options(const struct target *target, struct buffer *out)
{
	if (target_has_cpus(target))
		buffer_puts(out, target->all_cpus ? " -a" : " -C ");
	cpus_print(&target->cpus, out);
	put_tasks(out, " -p ", &target->processes);
	put_tasks(out, " -t ", &target->threads);
}

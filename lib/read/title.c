#include "read/title.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"

static bool skip(const char **text, const char *prefix)
{
	if (!text_starts_with(*text, prefix))
		return false;
	*text += strlen(prefix);
	return true;
}

/* perf quotes the list, and we do not. */
static void scan_tasks(struct arena *arena, const char **text, pid_list *tasks)
{
	skip(text, "'");
	while (isdigit((unsigned char)**text)) {
		char *end;
		unsigned long task = strtoul(*text, &end, 10);

		if (task > INT_MAX)
			return;
		(void)vector_push(arena, tasks, (pid_t)task);
		*text = end + (*end == ',');
	}
	skip(text, "'");
	skip(text, " ");
}

struct target target_from_title(struct arena *arena, const char *title)
{
	struct target target = { .all_cpus = text_equal(title, "system wide") };

	if (!title || target.all_cpus)
		return target;
	if (skip(&title, "CPU(s) "))
		return cpus_parse(arena, title, &target.cpus, NULL) ? (struct target){ 0 } : target;
	if (skip(&title, "process id "))
		scan_tasks(arena, &title, &target.processes);
	if (skip(&title, "thread id "))
		scan_tasks(arena, &title, &target.threads);
	return *title ? (struct target){ 0 } : target;
}

string_list command_from_title(struct arena *arena, const char *title)
{
	char *rest = arena_strdup(arena, title);
	string_list words = { 0 };

	while (rest && *rest) {
		bool is_script = words.count > 1 &&
				 text_equal(words.items[words.count - 1], "-c") &&
				 text_ends_with(words.items[words.count - 2], "sh");
		const char *word = strsep(&rest, is_script ? "" : " ");

		if (*word)
			vector_push(arena, &words, word);
	}
	return words;
}

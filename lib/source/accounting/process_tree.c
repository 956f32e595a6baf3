#include "source/accounting/process_tree.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/file.h"
#include "source/accounting/small_file.h"

/* The numbers of /proc/PID/stat, as proc(5) counts them. */
enum {
	FIRST_NUMBER = 4,
	OWN_FAULTS = 10,
	CHILD_FAULTS,
	OWN_USER = 14,
	OWN_SYSTEM,
	CHILD_USER,
	CHILD_SYSTEM,
	FIELD_COUNT
};

static int64_t number_after_label(const char *text, const char *label)
{
	const char *field = strstr(text, label);

	return field ? strtoll(field + strlen(label), NULL, 10) : 0;
}

size_t io_bytes_read(const char *path, struct io_bytes *out)
{
	char text[256];
	size_t length = small_file_read(text, sizeof(text), "%s", path);

	*out = (struct io_bytes){ .read = number_after_label(text, "rchar:"),
				  .written = number_after_label(text, "wchar:") };
	return length;
}

static void add_details(pid_t process, struct account *sum)
{
	CLEANUP(buffer_release) struct buffer status = { 0 };
	struct io_bytes bytes;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/io", (int)process);
	io_bytes_read(path, &bytes);
	sum->bytes.read += bytes.read;
	sum->bytes.written += bytes.written;
	snprintf(path, sizeof(path), "/proc/%d/status", (int)process);
	if (!file_read(path, LINE_LIMIT, &status))
		sum->peak_kb =
			MAX(sum->peak_kb, (long)number_after_label(buffer_text(&status), "VmHWM:"));
}

/* Gives false where the process has gone. */
static bool add_account(pid_t process, bool with_children, bool in_detail, struct account *sum)
{
	int64_t fields[FIELD_COUNT];
	char line[512], *cursor;

	small_file_read(line, sizeof(line), "/proc/%d/stat", (int)process);
	cursor = strrchr(line, ')');
	if (!cursor || strlen(cursor) < sizeof(") S"))
		return false;
	cursor += strlen(") S");
	for (int i = FIRST_NUMBER; i < FIELD_COUNT; i++)
		fields[i] = strtoll(cursor, &cursor, 10);
	sum->user += fields[OWN_USER] + with_children * fields[CHILD_USER];
	sum->system += fields[OWN_SYSTEM] + with_children * fields[CHILD_SYSTEM];
	sum->faults += fields[OWN_FAULTS] + with_children * fields[CHILD_FAULTS];
	if (in_detail)
		add_details(process, sum);
	return true;
}

void process_tree_begin(struct process_tree *tree, struct arena *arena, const pid_list *roots,
			bool in_detail)
{
	pid_list children = { 0 };

	*tree = (struct process_tree){ .arena = arena,
				       .births = birth_watch_begin(),
				       .in_detail = in_detail };
	vector_for_each(root, roots) {
		if (pid_list_has(&tree->processes, *root))
			continue;
		vector_push(arena, &tree->processes, *root);
		tree->strangers_mixed_in |= !list_children_of(arena, *root, &children);
		add_account(*root, true, in_detail, &tree->start);
		add_account(*root, false, in_detail, &tree->own_start);
	}
	vector_for_each(child, &children)
		if (!pid_list_has(roots, *child))
			vector_push(arena, &tree->strangers, *child);
	tree->root_count = tree->processes.count;
}

static struct timeval timeval_of_ticks(int64_t ticks)
{
	long rate = sysconf(_SC_CLK_TCK);

	return (struct timeval){ .tv_sec = ticks / rate, .tv_usec = ticks % rate * 1000000 / rate };
}

/* A parent is read before its child, so a child that it reaps meanwhile is never added twice. */
void process_tree_update(struct process_tree *tree)
{
	const birth_list *births = birth_watch_next(tree->arena, &tree->births);
	struct account now = { 0 }, start;
	int64_t ticks;
	size_t kept = 0;

	vector_for_each(birth, births)
		if (birth->tid == birth->process && pid_list_has(&tree->processes, birth->parent))
			vector_push(tree->arena, &tree->processes, birth->tid);
	for (size_t i = 0; i < tree->processes.count; i++) {
		bool is_root = i < tree->root_count;

		if (add_account(tree->processes.items[i], !is_root || !tree->strangers_mixed_in,
				tree->in_detail, &now) ||
		    is_root)
			tree->processes.items[kept++] = tree->processes.items[i];
	}
	tree->processes.count = kept;
	start = tree->strangers_mixed_in ? tree->own_start : tree->start;
	vector_for_each(stranger, &tree->strangers) {
		if (!tree->strangers_mixed_in && kill(*stranger, 0) && errno == ESRCH) {
			tree->strangers_mixed_in = true;
			process_tree_update(tree);
			return;
		}
	}
	tree->usage.ru_maxrss = MAX(tree->usage.ru_maxrss, now.peak_kb);
	tree->bytes.read = MAX(tree->bytes.read, now.bytes.read - start.bytes.read);
	tree->bytes.written = MAX(tree->bytes.written, now.bytes.written - start.bytes.written);
	ticks = now.user + now.system - start.user - start.system;
	if (ticks <= tree->most_ticks)
		return;
	tree->most_ticks = ticks;
	tree->usage.ru_utime = timeval_of_ticks(MAX(now.user - start.user, 0));
	tree->usage.ru_stime = timeval_of_ticks(MAX(now.system - start.system, 0));
	tree->usage.ru_minflt = (long)MAX(now.faults - start.faults, 0);
}

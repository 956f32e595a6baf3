#include "symbols/symbol_list.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* The list is long and our addresses are few, so each line is looked up among those. */
struct wanted {
	struct profile *profile;
	int *locations; /* by address */
	size_t count;
	struct nearest {
		uint64_t start;
		char name[128];
	} * nearest; /* the last kernel symbol that starts after the address before */
};

static uint64_t address_at(const struct wanted *wanted, size_t index)
{
	return wanted->profile->locations.items[wanted->locations[index]].address;
}

static int by_address(const void *left, const void *right, void *context)
{
	const struct location *locations = context;
	uint64_t first = locations[*(const int *)left].address,
		 second = locations[*(const int *)right].address;

	return (first > second) - (first < second);
}

static size_t first_from(const struct wanted *wanted, uint64_t address)
{
	size_t low = 0, high = wanted->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (address_at(wanted, middle) < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void name_location(const struct wanted *wanted, size_t index, const char *name)
{
	int place = profile_place(wanted->profile,
				  (struct place){ .function = name, .inlined_into = NONE });

	wanted->profile->locations.items[wanted->locations[index]].place = place;
}

/* "ffffffff81000000 T name\t[module]" */
static void take_kernel_line(const struct wanted *wanted, char *line)
{
	uint64_t start = strtoull(line, &line, 16);
	size_t index = first_from(wanted, start);

	if (index == wanted->count || strlen(line) < 4 || !strchr("tTwW", line[1]) ||
	    start <= wanted->nearest[index].start)
		return;
	wanted->nearest[index].start = start;
	snprintf(wanted->nearest[index].name, sizeof(wanted->nearest->name), "%.*s",
		 (int)strcspn(line + 3, "\t\n"), line + 3);
}

/* "7f12 1a0 name with spaces". A later line replaces the code of an earlier one. */
static void take_jit_line(const struct wanted *wanted, char *line)
{
	uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);
	const char *name = text_trim(line);

	for (size_t i = first_from(wanted, start);
	     *name && i < wanted->count && address_at(wanted, i) - start < size; i++)
		name_location(wanted, i, name);
}

/* Anyone may put a file of that name in /tmp. */
static FILE *open_list(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	struct stat status;
	FILE *file = NULL;

	if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    (!status.st_uid || !geteuid() || status.st_uid == geteuid()))
		file = fdopen(fd, "r");
	if (!file && fd >= 0)
		close(fd);
	return file;
}

void name_from_list(struct profile *profile, int object, int *locations, size_t count)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct object *owner = &profile->objects.items[object];
	bool is_kernel = owner->kind == OBJECT_KERNEL;
	const struct wanted wanted = { .profile = profile,
				       .locations = locations,
				       .count = count,
				       .nearest = arena_array(scratch, struct nearest,
							      is_kernel ? count : 0) };
	FILE *file = open_list(is_kernel ? "/proc/kallsyms" : owner->path);
	const char *name = NULL;
	char *line = NULL;
	size_t room = 0;

	qsort_r(locations, count, sizeof(*locations), by_address, profile->locations.items);
	owner->naming = file ? NAMING_FUNCTIONS : NAMING_MISSING;
	while (file && getline(&line, &room, file) > 0)
		(is_kernel ? take_kernel_line : take_jit_line)(&wanted, line);
	free(line);
	if (file)
		fclose(file);
	for (size_t i = 0; is_kernel && i < count; i++) {
		name = wanted.nearest[i].start ? wanted.nearest[i].name : name;
		if (name)
			name_location(&wanted, i, name);
	}
	if (is_kernel && !name)
		owner->naming = NAMING_HIDDEN;
}

#include "source/sampling/address_space.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "profile/labels.h"

enum {
	HELD_FILE_LIMIT = 200,
	MAPS_SIZE_LIMIT = 64 << 20,
};

void space_clear(struct address_space *space)
{
	heap_free(space->mappings);
	space->mappings = NULL;
	space->count = 0;
}

void spaces_release(struct address_spaces *spaces)
{
	vector_for_each(space, &spaces->processes)
		space_clear(space);
}

const char *task_name(struct profile *profile, pid_t task)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const char *name = task ? "" : "idle";

	file_read_attribute(scratch, arena_printf(scratch, "/proc/%d/comm", (int)task), &name);
	return profile_text(profile, name);
}

/* The first that ends after the address. */
static size_t find_mapping(const struct address_space *space, uint64_t address)
{
	size_t low = 0, high = space->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->mappings[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void space_map(struct address_spaces *spaces, struct address_space *space, struct mapping mapping,
	       struct mapped_file file)
{
	size_t first = find_mapping(space, mapping.start), end = first, count = 0;
	struct mapping pieces[3];

	file.path = profile_text(spaces->profile, file.path);
	file.build_id = profile_text(spaces->profile, file.build_id);
	file.object = NONE;
	mapping.file = intern(spaces->profile->arena, &spaces->files,
			      KEY_THROUGH(struct mapped_file, inode), &file);
	while (end < space->count && space->mappings[end].start < mapping.end)
		end++;
	if (first < end && space->mappings[first].start < mapping.start) {
		pieces[count] = space->mappings[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (first < end && space->mappings[end - 1].end > mapping.end) {
		pieces[count] = space->mappings[end - 1];
		pieces[count].offset += mapping.end - pieces[count].start;
		pieces[count++].start = mapping.end;
	}
	space->mappings = heap_resize(space->mappings, space->count + count, sizeof(mapping));
	memmove(space->mappings + first + count, space->mappings + end,
		(space->count - end) * sizeof(mapping));
	memcpy(space->mappings + first, pieces, count * sizeof(mapping));
	space->count += count - (end - first);
}

/* "55d0-55e0 r-xp 00002000 fe:00 1234   /usr/bin/cat" */
static void take_maps_line(struct address_spaces *spaces, struct address_space *space, char *line)
{
	struct mapping mapping = { .start = strtoull(line, &line, 16) };
	struct mapped_file file = { 0 };

	if (*line != '-')
		return;
	mapping.end = strtoull(line + 1, &line, 16);
	if (strlen(line) < sizeof(" r-xp") || line[3] != 'x')
		return;
	mapping.offset = strtoull(line + strlen(" r-xp"), &line, 16);
	line += *line ? 1 + strcspn(line + 1, " ") : 0;
	file.inode = strtoull(line, &line, 10);
	file.path = text_trim(line);
	space_map(spaces, space, mapping, file);
}

static void read_running(struct address_spaces *spaces, struct address_space *space)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	char path[32], *rest;

	space->program = task_name(spaces->profile, space->pid);
	snprintf(path, sizeof(path), "/proc/%d/maps", (int)space->pid);
	if (file_read(path, MAPS_SIZE_LIMIT, &text))
		return;
	rest = (char *)buffer_text(&text);
	for (char *line; (line = strsep(&rest, "\n"));)
		take_maps_line(spaces, space, line);
}

static struct address_space *intern_space(struct address_spaces *spaces, pid_t pid)
{
	int index = intern(spaces->profile->arena, &spaces->processes, sizeof(pid),
			   &(struct address_space){ .pid = pid });

	return &spaces->processes.items[index];
}

struct address_space *space_of(struct address_spaces *spaces, pid_t pid)
{
	struct address_space *space = intern_space(spaces, pid);

	if (!space->program)
		read_running(spaces, space);
	return space;
}

void space_fork(struct address_spaces *spaces, pid_t parent, pid_t child)
{
	const struct address_space original = *space_of(spaces, parent);
	struct address_space *copy = intern_space(spaces, child);

	space_clear(copy);
	*copy = (struct address_space){ .pid = child,
					.thread_count = 1,
					.program = original.program,
					.count = original.count,
					.mappings = heap_alloc(original.count + 1,
							       sizeof(struct mapping)) };
	if (original.count)
		memcpy(copy->mappings, original.mappings, original.count * sizeof(struct mapping));
}

static bool is_same_file(const struct mapped_file *file, const struct elf_file *elf)
{
	return *file->build_id ? text_equal(file->build_id, elf->build_id)
			       : file->inode == elf->inode;
}

/* The process may see other folders than we do, or its program may have been deleted. */
static int open_mapped(const struct mapped_file *file, pid_t pid, struct elf_file *elf)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const char *const paths[] = {
		file->path, arena_printf(scratch, "/proc/%d/root%s", (int)pid, file->path),
		arena_printf(scratch, "/proc/%d/exe", (int)pid)
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		int fd = elf_file_open(paths[i], elf);

		if (fd != NONE && is_same_file(file, elf))
			return fd;
		if (fd != NONE)
			close(fd);
	}
	return NONE;
}

static void open_file(struct address_spaces *spaces, struct mapped_file *file, pid_t pid)
{
	struct profile *profile = spaces->profile;
	struct elf_file *elf = arena_array(profile->arena, struct elf_file, 1);
	int fd = open_mapped(file, pid, elf), *held_fd;

	if (fd == NONE) {
		file->object = profile_object(profile, (struct object){ .path = file->path,
									.build_id = file->build_id,
									.by_offset = true });
		return;
	}
	file->elf = elf;
	file->object = profile_object(profile, elf_file_object(file->path, elf));
	held_fd = &profile->objects.items[file->object].held_fd;
	if (fd && !*held_fd && spaces->held_files++ < HELD_FILE_LIMIT)
		*held_fd = fd;
	else
		close(fd);
}

static bool is_generated(const char *path)
{
	return *path != '/' || text_starts_with(path, "//anon") ||
	       text_starts_with(path, "/memfd:") || text_starts_with(path, "/dev/zero") ||
	       text_starts_with(path, "/anon_hugepage");
}

int space_locate(struct address_spaces *spaces, const struct address_space *space, uint64_t address)
{
	struct profile *profile = spaces->profile;
	size_t index = find_mapping(space, address);
	const struct mapping *mapping = index < space->count ? &space->mappings[index] : NULL;
	struct mapped_file *file;
	char path[32];

	if (!mapping || mapping->start > address)
		return profile_location(profile, profile_object(profile, UNKNOWN_OBJECT), 0);
	file = &spaces->files.items[mapping->file];
	if (file->object == NONE && text_equal(file->path, "[vdso]"))
		file->object = profile_object(profile, (struct object){ .path = file->path,
									.kind = OBJECT_VDSO,
									.by_offset = true });
	if (file->object == NONE && is_generated(file->path)) {
		const struct object jit = { .path = path, .kind = OBJECT_JIT };

		snprintf(path, sizeof(path), "/tmp/perf-%d.map", (int)space->pid);
		return profile_location(profile, profile_object(profile, jit), address);
	}
	if (file->object == NONE)
		open_file(spaces, file, space->pid);
	address += mapping->offset - mapping->start;
	if (file->elf && !elf_file_address(file->elf, address, &address))
		address = 0;
	return profile_location(profile, file->object, address);
}

bool location_is_unmapped(const struct profile *profile, int location)
{
	return object_at(profile, location)->kind == OBJECT_UNKNOWN;
}

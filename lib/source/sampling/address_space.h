/* What each process has mapped, so that an address becomes a place in a file. */
#pragma once

#include <sys/types.h>

#include "symbols/elf_file.h"

/* A file as the kernel names it. It is opened when a sample first falls in it. */
struct mapped_file {
	const char *path;
	const char *build_id; /* "" where the kernel gave only the inode */
	uint64_t inode;
	int object;	      /* NONE until then */
	struct elf_file *elf; /* NULL where it could not be read */
};

struct mapping {
	uint64_t start, end, offset;
	int file;
};

struct address_space {
	pid_t pid;
	unsigned thread_count; /* that we know of */
	const char *program;
	struct mapping *mappings; /* sorted, on the heap */
	size_t count;
};

/* Set `profile`, and zero the rest. */
struct address_spaces {
	struct profile *profile;
	INTERNED(struct address_space) processes;
	INTERNED(struct mapped_file) files;
	unsigned held_files;
};

void spaces_release(struct address_spaces *spaces);

/* A process that is new to us is read from /proc. The result lasts until the next call. */
struct address_space *space_of(struct address_spaces *spaces, pid_t pid);

void space_fork(struct address_spaces *spaces, pid_t parent, pid_t child);
void space_clear(struct address_space *space);

/* Sets the mapping's file. It replaces whatever lay there. */
void space_map(struct address_spaces *spaces, struct address_space *space, struct mapping mapping,
	       struct mapped_file file);

/* The profile's location for an address in user space. */
int space_locate(struct address_spaces *spaces, const struct address_space *space,
		 uint64_t address);

/* Whether a location lies in no mapping, as where a walk of the stack has gone astray. */
bool location_is_unmapped(const struct profile *profile, int location);

/* As /proc has it now, from profile_text; "" where the thread has gone. */
const char *task_name(struct profile *profile, pid_t task);

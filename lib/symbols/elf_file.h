/* The little that pmustat itself reads of an ELF file: which build it is, and how it is loaded. */
#pragma once

#include "model/profile.h"

struct code_segment {
	uint64_t offset, size, address;
};

struct elf_file {
	char build_id[2 * 64 + 1]; /* in hexadecimal; empty for none */
	uint64_t size, modified_ns, inode;
	struct code_segment segments[8];
	size_t segment_count;
};

/* Gives a descriptor, or NONE for anything but an ELF file in this machine's byte order. */
int elf_file_open(const char *path, struct elf_file *out);

/* The same, for a caller that needs no descriptor. */
bool elf_file_describe(const char *path, struct elf_file *out);

/* The same for a file that is open already, as it is now. */
int elf_file_reopen(int fd, struct elf_file *out);

/* The address that the file's own symbols give to an offset. Gives false outside its code. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* The object that stands for the file in a profile. It refers to `path` and `file`. */
struct object elf_file_object(const char *path, const struct elf_file *file);

/* For code in no known file. Its path tells it from the kernel, whose object has none. */
#define UNKNOWN_OBJECT ((struct object){ .path = "[unknown]", .kind = OBJECT_UNKNOWN })

void build_id_spell(const unsigned char *bytes, size_t length, char *text);

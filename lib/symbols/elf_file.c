#include "symbols/elf_file.h"

#include <elf.h>
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

enum {
	SEGMENT_LIMIT = 128,
	NOTES_LIMIT = 2048,
};

void build_id_spell(const unsigned char *bytes, size_t length, char *text)
{
	*text = '\0';
	for (size_t i = 0; i < length; i++)
		snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

static bool read_at(int fd, void *out, size_t size, uint64_t offset)
{
	return offset <= INT64_MAX && pread(fd, out, size, (off_t)offset) == (ssize_t)size;
}

static void find_build_id(int fd, const Elf64_Phdr *segment, struct elf_file *file)
{
	unsigned char notes[NOTES_LIMIT];
	size_t size = (size_t)MIN(segment->p_filesz, sizeof(notes)),
	       mask = segment->p_align == 8 ? 7 : 3;
	Elf32_Nhdr note;

	if (!read_at(fd, notes, size, segment->p_offset))
		return;
	for (size_t at = 0; at + sizeof(note) <= size;) {
		size_t name = at + sizeof(note), value;

		memcpy(&note, notes + at, sizeof(note));
		if (note.n_namesz > size || note.n_descsz > size)
			return;
		value = (name + note.n_namesz + mask) & ~mask;
		if (value + note.n_descsz > size)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    !memcmp(notes + name, "GNU", 4) &&
		    2 * (size_t)note.n_descsz < sizeof(file->build_id))
			build_id_spell(notes + value, note.n_descsz, file->build_id);
		at = (value + note.n_descsz + mask) & ~mask;
	}
}

static bool read_segment(int fd, bool is_wide, uint64_t table, size_t index, Elf64_Phdr *out)
{
	Elf32_Phdr narrow;

	if (is_wide)
		return read_at(fd, out, sizeof(*out), table + index * sizeof(*out));
	if (!read_at(fd, &narrow, sizeof(narrow), table + index * sizeof(narrow)))
		return false;
	*out = (Elf64_Phdr){ .p_type = narrow.p_type,
			     .p_flags = narrow.p_flags,
			     .p_offset = narrow.p_offset,
			     .p_vaddr = narrow.p_vaddr,
			     .p_filesz = narrow.p_filesz,
			     .p_align = narrow.p_align };
	return true;
}

static bool describe(int fd, struct elf_file *file)
{
	union {
		Elf64_Ehdr wide;
		Elf32_Ehdr narrow;
	} header;
	struct stat status;
	Elf64_Phdr segment;
	uint64_t table;
	size_t count;
	bool is_wide;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    !read_at(fd, &header, sizeof(header), 0) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.wide.e_ident[EI_DATA] !=
		    (BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB))
		return false;
	file->size = (uint64_t)status.st_size;
	file->inode = status.st_ino;
	file->modified_ns =
		(uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec;
	is_wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	count = is_wide ? header.wide.e_phnum : header.narrow.e_phnum;
	table = is_wide ? header.wide.e_phoff : header.narrow.e_phoff;
	for (size_t i = 0;
	     i < MIN(count, SEGMENT_LIMIT) && read_segment(fd, is_wide, table, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			find_build_id(fd, &segment, file);
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    file->segment_count < ARRAY_SIZE(file->segments))
			file->segments[file->segment_count++] =
				(struct code_segment){ .offset = segment.p_offset,
						       .size = segment.p_filesz,
						       .address = segment.p_vaddr };
	}
	return true;
}

static int keep_if_elf(int fd, struct elf_file *out)
{
	*out = (struct elf_file){ 0 };
	if (fd >= 0 && describe(fd, out))
		return fd;
	if (fd >= 0)
		close(fd);
	return NONE;
}

int elf_file_open(const char *path, struct elf_file *out)
{
	/* A recording may name anything, and opening a FIFO would wait for ever. */
	return keep_if_elf(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), out);
}

bool elf_file_describe(const char *path, struct elf_file *out)
{
	int fd = elf_file_open(path, out);

	if (fd != NONE)
		close(fd);
	return fd != NONE;
}

int elf_file_reopen(int fd, struct elf_file *out)
{
	return keep_if_elf(fcntl(fd, F_DUPFD_CLOEXEC, 0), out);
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	for (const struct code_segment *each = file->segments;
	     each < file->segments + file->segment_count; each++) {
		*address = offset - each->offset + each->address;
		if (offset - each->offset < each->size)
			return true;
	}
	return false;
}

struct object elf_file_object(const char *path, const struct elf_file *file)
{
	bool has_id = *file->build_id;

	return (struct object){ .path = path,
				.build_id = file->build_id,
				.size = has_id ? 0 : file->size,
				.modified_ns = has_id ? 0 : file->modified_ns };
}

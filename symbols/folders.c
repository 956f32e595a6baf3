/* --symbols DIR: finds programs and debug files by build id, whatever they are called. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "module.h"

struct found_file {
	const char *path, *build_id;
	bool has_debug_information, has_symbols, has_code;
};

static struct {
	char *const *folders;
	struct arena *arena; /* NULL until they have been searched */
	VECTOR(struct found_file) files;
} search;

void folders_set(char *const *folders)
{
	search.folders = folders;
}

static void survey_sections(Elf *elf, struct found_file *file)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name;

		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
			continue;
		name = elf_strptr(elf, names, header.sh_name);
		file->has_symbols |= header.sh_type == SHT_SYMTAB;
		file->has_code |= (header.sh_flags & SHF_EXECINSTR) != 0;
		file->has_debug_information |= name && strstr(name, "debug_info");
	}
}

static void consider(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	const void *id;
	ssize_t length = elf && elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &id) : 0;

	if (length > 0) {
		CLEANUP(buffer_release) struct buffer text = { 0 };
		struct found_file file = { .path = arena_strdup(search.arena, path) };

		for (ssize_t i = 0; i < length; i++)
			buffer_printf(&text, "%02x", ((const unsigned char *)id)[i]);
		file.build_id = arena_strdup(search.arena, buffer_text(&text));
		survey_sections(elf, &file);
		vector_push(search.arena, &search.files, file);
	}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
}

static void search_folders(void)
{
	/* A large tree may take longer than any one answer should. */
	unsigned seconds_left = alarm(0);
	FTS *walk = fts_open(search.folders, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);

	search.arena = arena_new();
	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		struct stat status;

		/* Links to files count, as in a .build-id folder. Links to folders could loop. */
		if (entry->fts_info == FTS_F ||
		    (entry->fts_info == FTS_SL && !stat(entry->fts_path, &status) &&
		     S_ISREG(status.st_mode)))
			consider(entry->fts_path);
	}
	if (walk)
		fts_close(walk);
	alarm(seconds_left);
}

const char *folders_find(const char *build_id, bool with_debug_information)
{
	const char *best = NULL;
	int best_score = -1;

	if (!*build_id || !*search.folders)
		return NULL;
	if (!search.arena)
		search_folders();
	vector_for_each(file, &search.files) {
		int score = file->has_symbols + 2 * file->has_debug_information;

		if (strcmp(file->build_id, build_id) != 0 || (with_debug_information && !score))
			continue;
		if (!with_debug_information)
			score += 4 * file->has_code;
		if (score > best_score) {
			best = file->path;
			best_score = score;
		}
	}
	return best;
}

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

static int read_all(int fd, size_t limit, struct buffer *contents)
{
	for (size_t total = 0; total <= limit;) {
		ssize_t got;

		buffer_grow(contents, 128);
		got = read(fd, contents->bytes + contents->length,
			   contents->capacity - contents->length - 1);
		if (got == 0)
			return 0;
		if (got < 0 && errno != EINTR)
			return -errno;
		if (got > 0) {
			contents->length += (size_t)got;
			total += (size_t)got;
		}
	}
	return -EFBIG;
}

static void close_file(void *fd)
{
	close(*(int *)fd);
}

static void close_folder(void *folder)
{
	closedir(folder);
}

int file_read(const char *path, size_t limit, struct buffer *contents)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int error;

	if (fd < 0)
		return -errno;
	recovery_hold(close_file, &fd);
	error = read_all(fd, limit, contents);
	recovery_hold(NULL, NULL);
	close(fd);
	return error;
}

int file_read_attribute(struct arena *arena, const char *path, const char **text)
{
	CLEANUP(buffer_release) struct buffer contents = { 0 };
	int error = file_read(path, 1 << 20, &contents);

	if (error)
		return error;
	*text = text_trim(arena_strdup(arena, buffer_text(&contents)));
	return 0;
}

static int by_version(const void *left, const void *right)
{
	const unsigned char *one = *(const unsigned char *const *)left;
	const unsigned char *other = *(const unsigned char *const *)right;
	size_t at = 0;

	while (one[at] && one[at] == other[at])
		at++;
	/* strverscmp is slow, and matters only where the names part at a digit. */
	if (one[at] > '9' && other[at] > '9')
		return one[at] - other[at];
	return strverscmp((const char *)one, (const char *)other);
}

int file_list(struct arena *arena, const char *path, string_list *names)
{
	DIR *directory = opendir(path);
	string_list found = { 0 };
	struct dirent *entry;

	if (!directory)
		return -errno;
	recovery_hold(close_folder, directory);
	while ((entry = readdir(directory)))
		if (entry->d_name[0] != '.')
			vector_push(arena, &found, arena_strdup(arena, entry->d_name));
	recovery_hold(NULL, NULL);
	closedir(directory);
	if (found.count)
		qsort(found.items, found.count, sizeof(*found.items), by_version);
	*names = found;
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	remove(path);
	return 0;
}

void file_remove_tree(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool is_program(const char *path)
{
	struct stat status;

	return !access(path, X_OK) && !stat(path, &status) && S_ISREG(status.st_mode);
}

const char *file_find_program(struct arena *arena, const char *name)
{
	const char *folders = getenv("PATH");

	if (strchr(name, '/'))
		return is_program(name) ? name : NULL;
	for (const char *folder = folders ? folders : "/bin:/usr/bin"; folder;) {
		int length = (int)strcspn(folder, ":");
		const char *path =
			length ? arena_printf(arena, "%.*s/%s", length, folder, name) : name;

		if (is_program(path))
			return path;
		folder = folder[length] ? folder + length + 1 : NULL;
	}
	return NULL;
}

void file_make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0777);
	}
}

int file_make_scratch(struct arena *arena, const char **path)
{
	const char *temporary = secure_getenv("TMPDIR");
	char *name = arena_printf(arena, "%s/pmustat-XXXXXX",
				  temporary && *temporary ? temporary : "/tmp");

	*path = name;
	return mkdtemp(name) ? 0 : -errno;
}

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/text.h"
#include "catalog/archive.h"
#include "catalog/catalog.h"
#include "catalog/compile/compile.h"
#include "catalog/image.h"
#include "catalog/store.h"

/* Generated from data/. */
extern const char catalog_builtin_image[];
extern const size_t catalog_builtin_size;

static struct catalog *catalog_new(const char *name)
{
	struct arena *arena = arena_new();
	struct catalog *catalog = arena_array(arena, struct catalog, 1);

	*catalog = (struct catalog){ .arena = arena, .name = arena_strdup(arena, name) };
	return catalog;
}

void catalog_close(struct catalog *catalog)
{
	if (!catalog)
		return;
	if (catalog->path && catalog->bytes)
		munmap((void *)catalog->bytes, catalog->size);
	buffer_release(&catalog->compiled);
	arena_free(catalog->arena);
}

void catalog_cleanup(struct catalog **catalog)
{
	catalog_close(*catalog);
}

static int hand_over(struct catalog *catalog, int error, struct catalog **out)
{
	if (error)
		catalog_close(catalog);
	else
		*out = catalog;
	return error;
}

int catalog_open_builtin(struct catalog **out, struct pmustat_diag *diag)
{
	struct catalog *catalog = catalog_new("built-in");

	catalog->builtin = true;
	catalog->bytes = (const unsigned char *)catalog_builtin_image;
	catalog->size = catalog_builtin_size;
	return hand_over(catalog, image_attach(catalog, false, diag), out);
}

static int map_file(struct catalog *catalog, int fd)
{
	struct stat status;
	void *bytes;

	if (fstat(fd, &status))
		return -errno;
	if (status.st_size > IMAGE_SIZE_LIMIT)
		return -EFBIG;
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return 0;
	bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return -errno;
	catalog->bytes = bytes;
	catalog->size = (size_t)status.st_size;
	return 0;
}

static int open_image(struct catalog *catalog, const char *path, struct pmustat_diag *diag)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	int error = fd < 0 ? -errno : map_file(catalog, fd);

	catalog->path = path;
	if (fd >= 0)
		close(fd);
	if (error)
		return diag_fail(diag, error, "check the file, or import the catalogue again",
				 "cannot read %s: %s", path, strerror(-error));
	return image_attach(catalog, true, diag);
}

/* Gives 0 for anything but an ordinary file: a pipe can be read only once. */
static size_t read_start(const char *path, char *start, size_t size)
{
	struct stat status;
	ssize_t length;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	length = read(fd, start, size);
	close(fd);
	return length > 0 ? (size_t)length : 0;
}

static int compile_source(struct catalog *catalog, const char *path, struct pmustat_diag *diag)
{
	CLEANUP(catalog_cleanup) struct catalog *builtin = NULL;
	struct compilation result = { 0 };
	int error = catalog_open_builtin(&builtin, diag);

	if (!error)
		error = catalog_compile(catalog->arena, path, builtin, &result, diag);
	if (error)
		return error;
	catalog->compiled = result.image;
	catalog->omissions = result.omissions;
	catalog->bytes = (const unsigned char *)result.image.bytes;
	catalog->size = result.image.length;
	return image_attach(catalog, false, diag);
}

static int fail_as_unknown(struct catalog *catalog, struct pmustat_diag *diag)
{
	struct suggestions near = { .typed = catalog->name };
	const string_list names = catalog_list_imported(catalog->arena);
	vector_for_each(name, &names)
		suggest_offer(&near, *name);
	diag_set(diag, NULL, "'%.200s' is neither an imported catalogue nor a file", catalog->name);
	suggest_remedy(&near, "'pmustat catalog list' shows the imported ones", diag);
	return -ENOENT;
}

static int open_path(struct catalog *catalog, struct pmustat_diag *diag)
{
	CLEANUP(archive_remove) struct unpacked unpacked = { 0 };
	const char *path = catalog->name;
	char start[ARCHIVE_MAGIC_SPAN];
	size_t length = read_start(path, start, sizeof(start));
	int error;

	if (image_has_magic(start, length) || (length && text_ends_with(path, STORE_SUFFIX)))
		return open_image(catalog, path, diag);
	if (!archive_has_magic(start, length))
		return compile_source(catalog, path, diag);
	error = archive_unpack(catalog->arena, path, &unpacked, diag);
	return error ? error : compile_source(catalog, unpacked.folder, diag);
}

int catalog_open_path(const char *path, struct catalog **out, struct pmustat_diag *diag)
{
	struct catalog *catalog = catalog_new(path);

	return hand_over(catalog, open_path(catalog, diag), out);
}

int catalog_open(const char *source, struct catalog **out, struct pmustat_diag *diag)
{
	struct catalog *catalog = catalog_new(source);
	const char *imported;

	imported = store_find(catalog->arena, source);
	if (imported)
		return hand_over(catalog, open_image(catalog, imported, diag), out);
	if (!strchr(source, '/') && access(source, F_OK))
		return hand_over(catalog, fail_as_unknown(catalog, diag), out);
	return hand_over(catalog, open_path(catalog, diag), out);
}

int catalog_save(const struct catalog *catalog, struct output_options file,
		 struct pmustat_diag *diag)
{
	int error = catalog_verify(catalog, diag);

	file.atomic = true;
	return error ? error : output_file_save(&file, catalog->bytes, catalog->size, diag);
}

const char *catalog_name(const struct catalog *catalog)
{
	return catalog->name;
}

bool catalog_is_builtin(const struct catalog *catalog)
{
	return catalog->builtin;
}

const string_list *catalog_omissions(const struct catalog *catalog)
{
	return &catalog->omissions;
}

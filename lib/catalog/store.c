#include "catalog/store.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/notes.h"
#include "base/suggest.h"
#include "base/text.h"
#include "catalog/catalog.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum {
	STORE_NAME_LIMIT = 64
};

int store_check_name(const char *name, struct pmustat_diag *diag)
{
	size_t length = strlen(name);

	if (text_equal(name, "built-in"))
		return diag_fail(diag, -EINVAL, "choose another name",
				 "'built-in' is the catalogue inside pmustat");
	if (length <= STORE_NAME_LIMIT && strspn(name, LETTERS_AND_DIGITS) &&
	    strspn(name, LETTERS_AND_DIGITS "._+-") == length)
		return 0;
	return diag_fail(diag, -EINVAL,
			 "use up to 64 letters, digits and . _ + -, with a letter or digit first",
			 "'%.80s' cannot name a catalogue", name);
}

static char *user_folder(struct arena *arena)
{
	const char *data = secure_getenv("XDG_DATA_HOME"), *home = secure_getenv("HOME");

	if (data && *data)
		return arena_printf(arena, "%s/pmustat", data);
	return home && *home ? arena_printf(arena, "%s/.local/share/pmustat", home) : NULL;
}

static const char *file_in(struct arena *arena, const char *folder, const char *name)
{
	const char *path = folder ? arena_printf(arena, "%s/%s" STORE_SUFFIX, folder, name) : NULL;

	return path && access(path, F_OK) == 0 ? path : NULL;
}

const char *store_find(struct arena *arena, const char *name)
{
	const char *path;

	if (store_check_name(name, NULL))
		return NULL;
	path = file_in(arena, user_folder(arena), name);
	return path ? path : file_in(arena, PMUSTAT_DATA_DIR, name);
}

static void list_folder(struct arena *arena, const char *folder, string_list *names)
{
	string_list files = { 0 };

	/* A folder that is absent or closed to this user holds nothing for them. */
	if (folder)
		file_list(arena, folder, &files);
	vector_for_each(file, &files) {
		char *name;

		if (!text_ends_with(*file, STORE_SUFFIX))
			continue;
		name = arena_strndup(arena, *file, strlen(*file) - strlen(STORE_SUFFIX));
		if (!store_check_name(name, NULL))
			notes_add(arena, names, "%s", name);
	}
}

string_list catalog_list_imported(struct arena *arena)
{
	string_list names = { 0 };

	list_folder(arena, user_folder(arena), &names);
	list_folder(arena, PMUSTAT_DATA_DIR, &names);
	return names;
}

int store_path(struct arena *arena, const char *name, const char **path, struct pmustat_diag *diag)
{
	char *folder = user_folder(arena);
	int error = store_check_name(name, diag);

	if (error)
		return error;
	if (!folder)
		return diag_fail(diag, -ENOENT, "set XDG_DATA_HOME or HOME, or use --output",
				 "there is no folder to keep catalogues in");
	file_make_parents(folder);
	error = mkdir(folder, 0777) && errno != EEXIST ? -errno : 0;
	if (error)
		return diag_fail(diag, error, "set XDG_DATA_HOME to a folder that you can write to",
				 "cannot make %s: %s", folder, strerror(-error));
	*path = arena_printf(arena, "%s/%s" STORE_SUFFIX, folder, name);
	return 0;
}

static int fail_as_unknown(struct arena *arena, const char *name, struct pmustat_diag *diag)
{
	struct suggestions near = { .typed = name };
	const string_list names = catalog_list_imported(arena);
	vector_for_each(known, &names)
		suggest_offer(&near, *known);
	diag_set(diag, NULL, "no imported catalogue is called '%s'", name);
	suggest_remedy(&near, "'pmustat catalog list' shows them", diag);
	return -ENOENT;
}

int store_remove(struct arena *arena, const char *name, struct pmustat_diag *diag)
{
	int error = store_check_name(name, diag);
	const char *path;

	if (error)
		return error;
	path = file_in(arena, user_folder(arena), name);
	if (!path && store_find(arena, name))
		return diag_fail(diag, -EPERM, "remove the package that installed it",
				 "catalogue '%s' is the system's, in " PMUSTAT_DATA_DIR, name);
	if (!path)
		return fail_as_unknown(arena, name, diag);
	error = unlink(path) ? -errno : 0;
	if (error)
		return diag_fail(diag, error, "check that you can write to the folder",
				 "cannot remove %s: %s", path, strerror(-error));
	return 0;
}

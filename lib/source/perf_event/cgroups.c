#include <limits.h>
#include <mntent.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "source/perf_event/places.h"

static bool is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A controller that is mounted as version 1 is absent from version 2, so that one wins. */
static const char *find_mount(struct arena *arena, const char *table_path)
{
	FILE *table = table_path ? setmntent(table_path, "re") : NULL;
	const char *found = NULL;
	struct mntent mount;
	char line[2 * PATH_MAX];

	while (table && getmntent_r(table, &mount, line, sizeof(line))) {
		if (text_equal(mount.mnt_type, "cgroup") && hasmntopt(&mount, "perf_event")) {
			found = arena_strdup(arena, mount.mnt_dir);
			break;
		}
		if (!found && text_equal(mount.mnt_type, "cgroup2"))
			found = arena_strdup(arena, mount.mnt_dir);
	}
	if (table)
		endmntent(table);
	return found;
}

int cgroup_root(struct arena *arena, struct machine *machine, const char **root,
		struct pmustat_diag *diag)
{
	const char *mount = find_mount(arena, path_under_root(arena, machine, "/proc/mounts"));
	const char *path = mount ? path_under_root(arena, machine, mount) : NULL;
	char resolved[PATH_MAX];

	if (!path || !realpath(path, resolved))
		return diag_fail(diag, -ENOENT, "run `sudo mount -t cgroup2 none /sys/fs/cgroup`",
				 "no cgroup hierarchy with the perf_event controller is mounted");
	*root = arena_strdup(arena, resolved);
	return 0;
}

static bool is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return text_starts_with(path, folder) && (path[length] == '/' || !path[length]);
}

int cgroup_find(struct arena *arena, const char *root, const char *name, struct cgroup *out,
		struct pmustat_diag *diag)
{
	const char *path = is_within(name, root) ? name : arena_printf(arena, "%s/%s", root, name);
	char resolved[PATH_MAX];

	if (!realpath(path, resolved) || !is_within(resolved, root) || !is_folder(resolved)) {
		diag_set(diag, NULL, "there is no cgroup '%s'", name);
		diag_remedy(diag, "give its path under %s; `systemd-cgls` lists them", root);
		return -ENOENT;
	}
	*out = (struct cgroup){ .name = name, .path = arena_strdup(arena, resolved) };
	return 0;
}

struct expansion {
	struct arena *arena;
	const char *root;
	cgroup_list found;
	struct names paths;
	string_list every_path; /* listed for the first pattern */
};

static void add_once(struct expansion *expansion, struct cgroup cgroup)
{
	if (names_find(&expansion->paths, cgroup.path) != NONE)
		return;
	names_put(expansion->arena, &expansion->paths, cgroup.path, 0);
	vector_push(expansion->arena, &expansion->found, cgroup);
}

static void list_tree(struct expansion *expansion, const char *path)
{
	string_list names = { 0 };

	vector_push(expansion->arena, &expansion->every_path, path);
	file_list(expansion->arena, path, &names);
	vector_for_each(name, &names) {
		const char *child = arena_printf(expansion->arena, "%s/%s", path, *name);

		if (is_folder(child))
			list_tree(expansion, child);
	}
}

static int add_matches(struct expansion *expansion, const char *pattern, struct pmustat_diag *diag)
{
	bool matched = false;
	regex_t compiled;

	if (!expansion->every_path.count)
		list_tree(expansion, expansion->root);
	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB))
		return diag_fail(diag, -EINVAL, "write a pattern such as '^system.slice/.*'",
				 "'%s' is neither a cgroup nor a regular expression", pattern);
	vector_for_each(path, &expansion->every_path) {
		const char *below_root = *path + strlen(expansion->root);
		struct cgroup cgroup = { *below_root ? below_root + 1 : "/", *path,
					 .matched = true };

		if (regexec(&compiled, cgroup.name, 0, NULL, 0) == 0) {
			matched = true;
			add_once(expansion, cgroup);
		}
	}
	regfree(&compiled);
	if (!matched)
		return diag_fail(diag, -ENOENT, "`systemd-cgls` lists them",
				 "no cgroup under %s matches '%s'", expansion->root, pattern);
	return 0;
}

static bool has_listed_ancestor(const struct expansion *expansion, const char *path)
{
	char ancestor[PATH_MAX];
	char *slash;

	snprintf(ancestor, sizeof(ancestor), "%s", path);
	while ((slash = strrchr(ancestor, '/'))) {
		*slash = '\0';
		if (names_find(&expansion->paths, ancestor) != NONE)
			return true;
	}
	return false;
}

int cgroups_expand(struct arena *arena, const char *root, const string_list *entries,
		   cgroup_list *out, struct pmustat_diag *diag)
{
	struct expansion expansion = { arena, root, .paths.exact_case = true };

	vector_for_each(entry, entries) {
		struct cgroup cgroup;
		int error = cgroup_find(arena, root, *entry, &cgroup, diag);

		if (error == -ENOENT && strpbrk(*entry, "{}[]()|*+?^$"))
			error = add_matches(&expansion, *entry, diag);
		else if (!error)
			add_once(&expansion, cgroup);
		if (error)
			return error;
	}
	vector_for_each(cgroup, &expansion.found)
		cgroup->nested = has_listed_ancestor(&expansion, cgroup->path);
	*out = expansion.found;
	return 0;
}

/* Works out what a path is, from a lone file to a whole source tree, and reads it. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/import/import.h"

#define ARCHITECTURES "arm64;x86;powerpc;s390;riscv;nds32"

enum {
	FOLDER_DEPTH_LIMIT = 4
};

/* The folder of one architecture, or one that belongs to none. */
struct arch_folder {
	struct catalog_builder *builder;
	const char *path;
	const char *arch;
	struct model_builder *standard; /* NULL where it belongs to none */
	csv_rows map;
};

static bool is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *join(struct catalog_builder *builder, const char *folder, const char *name)
{
	if (!*folder || !*name)
		return *name ? name : folder;
	return builder_printf(builder, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/",
			      name);
}

static string_list entries_of(struct catalog_builder *builder, const char *path)
{
	string_list names = { 0 };

	file_list(builder->arena, path, &names);
	return names;
}

static bool describes_core(const char *path)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	return is_file(path) && file_read(path, SOURCE_FILE_LIMIT, &text) == 0 &&
	       strstr(buffer_text(&text), "\"CoreName\"");
}

static bool has_mapfile(struct catalog_builder *builder, const char *path)
{
	return is_file(join(builder, path, "mapfile.csv"));
}

static bool is_arch_folder(struct catalog_builder *builder, const char *path)
{
	string_list names;

	if (has_mapfile(builder, path))
		return true;
	names = entries_of(builder, path);
	vector_for_each(name, &names)
		if (describes_core(builder_printf(builder, "%s/%s/core.json", path, *name)))
			return true;
	return false;
}

static bool holds_arch_folders(struct catalog_builder *builder, const char *path)
{
	string_list names = entries_of(builder, path);

	vector_for_each(name, &names)
		if (is_arch_folder(builder, join(builder, path, *name)))
			return true;
	return false;
}

/* Gives the number of JSON files. */
static size_t read_files(struct catalog_builder *builder, struct model_builder *model,
			 const char *path, const char *shown)
{
	struct entry_origin origin = { builder, model, *shown ? shown : "." };
	string_list names = { 0 };
	size_t count = 0;
	int error = file_list(builder->arena, path, &names);

	vector_push(builder->arena, &builder->inputs, path);
	if (error) {
		builder_omit(&origin, "syntax", "check its permissions",
			     "cannot read it: %s: the folder is left out", strerror(-error));
		return 1;
	}
	/* The core comes first, since its ids say whose standard events the others mean. */
	for (int pass = 0; pass < 2; pass++)
		vector_for_each(name, &names) {
			const char *file = join(builder, path, *name);

			if (text_equal(*name, "core.json") != (pass == 0) ||
			    !name_equal(strrchr(*name, '.'), ".json") || is_folder(file))
				continue;
			origin.file = join(builder, shown, *name);
			if (is_file(file))
				add_file(&origin, file);
			else
				builder_omit(&origin, "syntax", "replace it with the file itself",
					     "it is a broken link or a device, and is left out");
			count++;
		}
	return count;
}

static void apply_map(const struct arch_folder *folder, struct model_builder *model,
		      const char *name)
{
	for (size_t i = 0; i < folder->map.count; i++) {
		const string_list *row = &folder->map.items[i];

		if (!text_equal(row->items[2], name))
			continue;
		if (model->about.order == SIZE_MAX)
			model->about.order = i;
		model->about.field[MODEL_CPU_IDS] = builder_join(
			folder->builder, model->about.field[MODEL_CPU_IDS], row->items[0]);
	}
}

/* A folder that was copied out of its tree is still for the CPU that it is named after. */
static void identify_by_name(struct catalog_builder *builder, struct model_builder *model)
{
	struct catalog_model known;

	if (!builder->base ||
	    !catalog_find_model(builder->base, path_base(model->about.field[ROW_NAME]), 0,
				&known) ||
	    !known.cpu_ids)
		return;
	model->about.field[MODEL_ROLE] = ROLE_CPU;
	model->about.field[MODEL_ARCH] = known.arch;
	model->about.field[MODEL_CPU_IDS] = known.cpu_ids;
}

static void read_models(const struct arch_folder *folder, const char *path, const char *shown,
			const char *name, int depth)
{
	struct catalog_builder *builder = folder->builder;
	bool shared = !folder->standard || text_equal(path_base(name), "sys");
	struct model_builder *model =
		builder_add_model(builder, name, folder->arch, shared ? ROLE_SHARED : ROLE_CPU);
	struct entry_origin origin = { builder, model, *shown ? shown : ".", name };
	string_list names = entries_of(builder, path);
	const char **about = model->about.field;

	model->standard = folder->standard;
	apply_map(folder, model, name);
	if (!folder->standard)
		identify_by_name(builder, model);
	model->hidden = !read_files(builder, model, path, shown);
	if (!model->hidden && text_equal(about[MODEL_ROLE], ROLE_CPU) && !about[MODEL_CPU_IDS] &&
	    !about[MODEL_CORE_NAME])
		builder_flag(&origin, "mapfile", "add a row for it to mapfile.csv",
			     "no CPU id selects this folder");
	vector_for_each(child, &names) {
		if (!is_folder(join(builder, path, *child)))
			continue;
		origin = (struct entry_origin){ builder, model, join(builder, shown, *child) };
		if (depth < FOLDER_DEPTH_LIMIT) {
			read_models(folder, join(builder, path, *child), origin.file,
				    join(builder, name, *child), depth + 1);
			continue;
		}
		builder_omit(&origin, NULL, "give a folder nearer to it",
			     "it lies %d folders down, and is left out", depth);
		model->hidden = false;
	}
}

/* Reads the mapfile and the standard entries. The folder may have been given any name. */
static struct arch_folder open_arch_folder(struct catalog_builder *builder, const char *path,
					   const char *shown, const char *name,
					   struct model_builder *common)
{
	struct arch_folder folder = { builder, path };
	struct entry_origin origin = { builder, .file = join(builder, shown, "mapfile.csv") };

	folder.standard = origin.model = builder_add_model(builder, name, NULL, ROLE_STANDARD);
	folder.standard->standard = common;
	if (has_mapfile(builder, path))
		folder.map = read_mapfile(&origin, join(builder, path, "mapfile.csv"));
	if (is_perfmon_mapfile(&folder.map))
		return folder;
	if (name_in_list(name, ARCHITECTURES, ';'))
		folder.arch = name;
	vector_for_each(row, &folder.map)
		if (!folder.arch)
			folder.arch = pattern_arch(row->items[0]);
	folder.standard->about.field[MODEL_ARCH] = folder.arch;
	read_files(builder, folder.standard, path, shown);
	return folder;
}

static void read_arch_folder(struct catalog_builder *builder, const char *path, const char *shown,
			     const char *name, struct model_builder *common)
{
	struct arch_folder folder = open_arch_folder(builder, path, shown, name, common);
	struct entry_origin origin = { builder, folder.standard,
				       join(builder, shown, "mapfile.csv") };
	string_list names = entries_of(builder, path);

	if (is_perfmon_mapfile(&folder.map)) {
		read_perfmon_tree(builder, path, &folder.map, "");
		return;
	}
	vector_for_each(child, &names)
		if (is_folder(join(builder, path, *child)))
			read_models(&folder, join(builder, path, *child),
				    join(builder, shown, *child), *child, 1);
	vector_for_each(row, &folder.map) {
		origin.name = row->items[0];
		if (!is_folder(join(builder, path, row->items[2])))
			builder_omit(&origin, "mapfile", "add the folder, or remove the row",
				     "there is no folder %.200s: the row is left out",
				     row->items[2]);
	}
}

static void read_all_architectures(struct catalog_builder *builder, const char *path)
{
	struct model_builder *common = builder_add_model(builder, "common", NULL, ROLE_SHARED);
	const char *common_path = join(builder, path, "common");
	string_list names = entries_of(builder, path);

	vector_push(builder->arena, &builder->inputs, path);
	/* Beside its metrics, Linux's own `common` describes events that perf has built in. */
	if (is_file(join(builder, common_path, "common/metrics.json")))
		add_file(&(struct entry_origin){ builder, common, "common/common/metrics.json" },
			 join(builder, common_path, "common/metrics.json"));
	else if (is_folder(common_path) && !is_folder(join(builder, common_path, "common")))
		read_files(builder, common, common_path, "common");
	vector_for_each(name, &names) {
		const char *child = join(builder, path, *name);
		const struct entry_origin origin = { builder, common, *name };

		if (!is_folder(child) || text_equal(*name, "common"))
			continue;
		if (is_arch_folder(builder, child))
			read_arch_folder(builder, child, *name, *name, common);
		else
			builder_omit(&origin, NULL, "give it a mapfile.csv, if it is for real CPUs",
				     "no CPU id selects this folder: it is left out");
	}
}

static const char *real_path(struct catalog_builder *builder, const char *path)
{
	char *resolved = realpath(path, NULL);
	const char *copy = arena_strdup(builder->arena, resolved ? resolved : path);

	free(resolved);
	return copy;
}

/* A user's own file may lie in such a tree by chance, and is then no part of it. */
static bool is_listed(const struct arch_folder *folder, const char *name)
{
	if (!is_perfmon_mapfile(&folder->map))
		return true;
	vector_for_each(row, &folder->map)
		if (perfmon_row_is_within(row, name))
			return true;
	return false;
}

/*
 * A file or folder inside an architecture's folder gets its standard entries and its ids from
 * there. `*name` becomes the path below that folder.
 */
static struct arch_folder surroundings(struct catalog_builder *builder, const char *path,
				       const char **name)
{
	char *above = arena_strdup(builder->arena, path);

	*name = path_base(path);
	for (int depth = 0; depth < FOLDER_DEPTH_LIMIT; depth++) {
		char *slash = strrchr(above, '/');
		struct arch_folder folder;
		if (!slash || slash == above)
			break;
		*slash = '\0';
		if (!has_mapfile(builder, above) &&
		    !(name_in_list(path_base(above), ARCHITECTURES, ';') &&
		      is_arch_folder(builder, above)))
			continue;
		folder = open_arch_folder(builder, above, above, path_base(above), NULL);
		folder.standard->hidden = true;
		if (!is_listed(&folder, path + strlen(above) + 1))
			break;
		*name = path + strlen(above) + 1;
		return folder;
	}
	return (struct arch_folder){ .builder = builder };
}

static int read_lone_file(const struct arch_folder *folder, const char *path, const char *name,
			  struct pmustat_diag *diag)
{
	struct catalog_builder *builder = folder->builder;
	const char *base = path_base(name);
	struct model_builder *model = builder_add_model(builder, base, folder->arch, ROLE_SHARED);
	int error;

	model->standard = folder->standard;
	if (base != name)
		apply_map(folder, model,
			  arena_strndup(builder->arena, name, (size_t)(base - name - 1)));
	if (model->about.field[MODEL_CPU_IDS])
		model->about.field[MODEL_ROLE] = ROLE_CPU;
	error = add_lone_file(&(struct entry_origin){ builder, model, path }, path, diag);
	if (error)
		diag_prefix(diag, "%s", path);
	return error;
}

/* Where Linux's tree, the upper part of it, or Arm's repository keeps the events. */
static const char *events_folder(struct catalog_builder *builder, const char *path)
{
	static const char place[] = "/tools/perf/pmu-events/arch";
	const char *arm = join(builder, path, "data/pmu/cpu");

	for (const char *tail = place; tail; tail = strchr(tail + 1, '/')) {
		const char *inside = join(builder, path, tail + 1);

		if (is_folder(inside) && holds_arch_folders(builder, inside))
			return inside;
	}
	return is_folder(arm) ? arm : path;
}

int read_source(struct catalog_builder *builder, const char *path, struct pmustat_diag *diag)
{
	bool is_lone_file = !is_folder(path);
	struct arch_folder folder;
	const char *name;

	if (!is_lone_file)
		path = events_folder(builder, path);
	if (!is_lone_file && is_arch_folder(builder, path)) {
		read_arch_folder(builder, path, "", path_base(real_path(builder, path)), NULL);
	} else if (!is_lone_file && holds_arch_folders(builder, path)) {
		read_all_architectures(builder, path);
	} else {
		folder = surroundings(builder, real_path(builder, path), &name);
		if (is_perfmon_mapfile(&folder.map))
			read_perfmon_tree(builder, folder.path, &folder.map, name);
		else if (is_lone_file)
			return read_lone_file(&folder, path, name, diag);
		else
			read_models(&folder, path, "", name, 1);
	}
	return 0;
}

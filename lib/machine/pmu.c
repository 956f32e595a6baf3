#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "machine/internal.h"

/* A sub-folder: its names are listed once, and each file is parsed when first asked for. */
struct folder {
	string_list names;
	VECTOR(const void *) parsed; /* beside `names` */
	struct names index;	     /* a companion such as NAME.unit has the index COMPANION */
	bool listed;
};

enum {
	COMPANION = INT_MAX
};

struct pmu {
	struct arena *arena;
	const char *name;
	const char *parent; /* the folder of all PMUs, or NULL where offline */
	uint32_t type;
	enum pmu_kind kind;
	struct cpus cpus;
	bool type_read, core_read, kind_read, has_cpus;
	struct folder formats, events, caps;
};

struct pmu *pmu_new(struct arena *arena, const char *name, const char *directory)
{
	struct pmu *pmu = arena_array(arena, struct pmu, 1);

	*pmu = (struct pmu){ .arena = arena, .name = name, .parent = directory };
	return pmu;
}

struct pmu *pmu_new_offline(struct arena *arena, const char *name, enum pmu_kind kind,
			    uint32_t type)
{
	struct pmu *pmu = pmu_new(arena, arena_strdup(arena, name), NULL);

	pmu->type = type;
	pmu->kind = kind;
	pmu->type_read = pmu->core_read = pmu->kind_read = true;
	return pmu;
}

static bool path_of(const struct pmu *pmu, const char *folder, const char *file,
		    char path[PATH_MAX])
{
	return pmu->parent && (size_t)snprintf(path, PATH_MAX, "%s/%s/%s%s", pmu->parent, pmu->name,
					       folder, file) < PATH_MAX;
}

/* `folder` is "" or ends in a slash. */
static const char *read_file(struct pmu *pmu, const char *folder, const char *file)
{
	char path[PATH_MAX];
	const char *text;

	if (!path_of(pmu, folder, file, path) || file_read_attribute(pmu->arena, path, &text))
		return NULL;
	return text;
}

const char *pmu_name(const struct pmu *pmu)
{
	return pmu->name;
}

uint32_t pmu_type(struct pmu *pmu)
{
	if (!pmu->type_read) {
		const char *text = read_file(pmu, "", "type");
		uint64_t type;

		pmu->type = text && text_to_u64(text, &type) && type < UINT32_MAX ? (uint32_t)type
										  : UINT32_MAX;
		pmu->type_read = true;
	}
	return pmu->type;
}

/* An empty list is a PMU whose CPUs are all offline, not one for every CPU. */
static bool read_cpus(struct pmu *pmu, const char *file)
{
	const char *text = read_file(pmu, "", file);

	if (text && cpus_parse(pmu->arena, text, &pmu->cpus, NULL))
		pmu->cpus = (struct cpus){ 0 };
	pmu->has_cpus = text != NULL;
	return pmu->has_cpus;
}

static bool is_software(const struct pmu *pmu)
{
	return name_in_list(pmu->name, "software,tracepoint,breakpoint,kprobe,uprobe", ',');
}

bool pmu_is_core(struct pmu *pmu)
{
	/* Arm's PMUs have had a `cpus` file only since Linux 4.9. */
	if (!pmu->core_read && !is_software(pmu) && !text_starts_with(pmu->name, "uncore_") &&
	    (read_cpus(pmu, "cpus") || name_in_list(pmu->name, "cpu,cpum_cf", ',') ||
	     name_starts_with(pmu->name, "armv"))) {
		pmu->kind = PMU_CORE;
		pmu->kind_read = true;
	}
	pmu->core_read = true;
	return pmu->kind_read && pmu->kind == PMU_CORE;
}

enum pmu_kind pmu_kind(struct pmu *pmu)
{
	if (pmu_is_core(pmu) || pmu->kind_read)
		return pmu->kind;
	if (is_software(pmu))
		pmu->kind = PMU_SOFTWARE;
	else
		pmu->kind = read_cpus(pmu, "cpumask") ? PMU_UNCORE : PMU_OTHER;
	pmu->kind_read = true;
	return pmu->kind;
}

const struct cpus *pmu_cpus(struct pmu *pmu)
{
	pmu_kind(pmu);
	return pmu->has_cpus ? &pmu->cpus : NULL;
}

const char *pmu_identifier(struct pmu *pmu)
{
	return read_file(pmu, "", "identifier");
}

static bool is_companion(const char *name)
{
	return text_ends_with(name, ".scale") || text_ends_with(name, ".unit") ||
	       text_ends_with(name, ".per-pkg") || text_ends_with(name, ".snapshot");
}

static void folder_add(struct arena *arena, struct folder *folder, const char *name,
		       const void *parsed)
{
	vector_push(arena, &folder->parsed, parsed);
	vector_push(arena, &folder->names, name);
	names_put(arena, &folder->index, name, (int)folder->names.count - 1);
}

static struct folder *listed(struct pmu *pmu, struct folder *folder, const char *name)
{
	string_list files = { 0 };
	char path[PATH_MAX];

	if (folder->listed)
		return folder;
	folder->listed = true;
	if (!path_of(pmu, name, "", path) || file_list(pmu->arena, path, &files))
		return folder;
	vector_for_each(file, &files)
		if (is_companion(*file))
			names_put(pmu->arena, &folder->index, *file, COMPANION);
		else
			folder_add(pmu->arena, folder, *file, NULL);
	return folder;
}

typedef const void *file_parser(struct pmu *pmu, const char *name, const char *text);

static const void *find(struct pmu *pmu, struct folder *folder, const char *folder_name,
			const char *name, file_parser *parse)
{
	int index = names_find(&listed(pmu, folder, folder_name)->index, name);

	if (index == NONE || index == COMPANION)
		return NULL;
	if (!folder->parsed.items[index]) {
		const char *file = folder->names.items[index];
		const char *text = read_file(pmu, folder_name, file);

		folder->parsed.items[index] = text ? parse(pmu, file, text) : NULL;
	}
	return folder->parsed.items[index];
}

static bool scan_bit(const char **cursor, unsigned *bit)
{
	const char *start = *cursor;

	for (*bit = 0; **cursor >= '0' && **cursor <= '9' && *bit < 64; ++*cursor)
		*bit = *bit * 10 + (unsigned)(**cursor - '0');
	return *cursor != start && *bit < 64;
}

static bool scan_format(const char *text, struct pmu_format *format)
{
	if (!text_starts_with(text, "config"))
		return false;
	text += strlen("config");
	if (*text != ':' && (!scan_bit(&text, &format->word) || format->word >= CONFIG_WORDS))
		return false;
	for (char separator = ':'; *text; separator = ',') {
		unsigned first, last;

		if (*text++ != separator || !scan_bit(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!scan_bit(&text, &last) || last < first)
				return false;
		}
		format->mask |= UINT64_MAX >> (63 - last) & UINT64_MAX << first;
	}
	return format->mask != 0;
}

static const void *parse_format(struct pmu *pmu, const char *name, const char *text)
{
	struct pmu_format *format = arena_array(pmu->arena, struct pmu_format, 1);

	if (!scan_format(text, format))
		return NULL;
	format->name = name;
	return format;
}

static const char *read_companion(struct pmu *pmu, const char *event, const char *suffix)
{
	char file[NAME_MAX + sizeof(".snapshot")];

	snprintf(file, sizeof(file), "%s%s", event, suffix);
	return names_find(&pmu->events.index, file) == NONE ? NULL
							    : read_file(pmu, "events/", file);
}

static bool companion_is_set(struct pmu *pmu, const char *event, const char *suffix)
{
	const char *text = read_companion(pmu, event, suffix);

	return text && !text_equal(text, "0");
}

static const void *parse_event(struct pmu *pmu, const char *name, const char *text)
{
	struct pmu_event *event = arena_array(pmu->arena, struct pmu_event, 1);
	const char *unit = read_companion(pmu, name, ".unit");
	const char *scale = read_companion(pmu, name, ".scale");

	*event = (struct pmu_event){
		.name = name,
		.terms = text,
		.unit = unit ? unit : "",
		.scale = 1,
		.per_package = companion_is_set(pmu, name, ".per-pkg"),
		.snapshot = companion_is_set(pmu, name, ".snapshot"),
	};
	/* With its scale unknown, the event would give a wrong number under the right unit. */
	return scale && !text_to_double(scale, &event->scale) ? NULL : event;
}

static const void *parse_cap(struct pmu *pmu, const char *name, const char *text)
{
	(void)pmu;
	(void)name;
	return text;
}

const struct pmu_format *pmu_find_format(struct pmu *pmu, const char *name)
{
	return find(pmu, &pmu->formats, "format/", name, parse_format);
}

const struct pmu_event *pmu_find_event(struct pmu *pmu, const char *name)
{
	return find(pmu, &pmu->events, "events/", name, parse_event);
}

const char *pmu_cap(struct pmu *pmu, const char *name)
{
	return find(pmu, &pmu->caps, "caps/", name, parse_cap);
}

const string_list *pmu_format_names(struct pmu *pmu)
{
	return &listed(pmu, &pmu->formats, "format/")->names;
}

const string_list *pmu_event_names(struct pmu *pmu)
{
	return &listed(pmu, &pmu->events, "events/")->names;
}

const string_list *pmu_cap_names(struct pmu *pmu)
{
	return &listed(pmu, &pmu->caps, "caps/")->names;
}

int pmu_add_format(struct pmu *pmu, const char *name, const char *bits, struct pmustat_diag *diag)
{
	struct pmu_format *format = arena_array(pmu->arena, struct pmu_format, 1);
	struct folder *formats = listed(pmu, &pmu->formats, "format/");
	int index = names_find(&formats->index, name);

	format->name = arena_strdup(pmu->arena, name);
	if (!scan_format(bits, format))
		return diag_fail(diag, -EINVAL, "write a word and its bits, as in config:0-7,32-35",
				 "'%s' is not a format for the term '%s'", bits, name);
	if (index != NONE && index != COMPANION)
		formats->parsed.items[index] = format;
	else
		folder_add(pmu->arena, formats, format->name, format);
	return 0;
}

bool pmu_format_store(const struct pmu_format *format, uint64_t value,
		      uint64_t config[CONFIG_WORDS])
{
	uint64_t bits = 0;

	for (uint64_t rest = format->mask; rest; rest &= rest - 1, value >>= 1)
		if (value & 1)
			bits |= rest & -rest;
	if (value)
		return false;
	config[format->word] = (config[format->word] & ~format->mask) | bits;
	return true;
}

/* A decimal number, or an address: so "cpum" does not match cpum_cf. */
static bool is_instance_suffix(const char *suffix)
{
	size_t length;

	suffix += *suffix == '_';
	length = strlen(suffix);
	return length && (strspn(suffix, "0123456789") == length ||
			  (length > 2 && strspn(suffix, "0123456789abcdefABCDEF") == length));
}

static bool ends_in_digit(const char *text)
{
	return *text && strchr("0123456789", text[strlen(text) - 1]);
}

static const char *without_uncore(const char *name)
{
	return name_starts_with(name, "uncore_") ? name + strlen("uncore_") : name;
}

bool pmu_name_matches(const char *pattern, const char *name)
{
	const char *short_pattern = without_uncore(pattern), *short_name = without_uncore(name);
	const char *suffix;

	if (strpbrk(pattern, "*?["))
		return fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
		       (short_name != name &&
			fnmatch(short_pattern, short_name, FNM_CASEFOLD) == 0);
	if (!name_starts_with(short_name, short_pattern))
		return false;
	suffix = short_name + strlen(short_pattern);
	if (!*suffix)
		return true;
	/* Unlike perf, do not take imc_1 for the start of imc_10: that would add up the wrong
	 * boxes. */
	return is_instance_suffix(suffix) && (*suffix == '_' || !ends_in_digit(short_pattern));
}

bool pmu_takes_arm_codes(const char *name)
{
	return text_starts_with(name, "armv") && name[strlen("armv")] >= '7';
}

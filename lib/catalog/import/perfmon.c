/* Intel's perfmon repository: its mapfile, and its files of events. */
#include <inttypes.h>

#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/compile/keys.h"
#include "catalog/import/import.h"

enum map_column {
	MAP_ID,
	MAP_FILE = 2,
	MAP_CORE_ROLE = 6,
};

bool is_perfmon_document(json_t *document)
{
	json_t *first = json_array_get(document, 0);

	/* Older files are bare arrays, like Linux's, but have keys that Linux drops. */
	return json_object_get(first, "Offcore") || json_object_get(first, "TakenAlone") ||
	       json_object_get(first, "FILTER_VALUE") ||
	       json_is_array(json_object_get(document, "Events")) ||
	       json_is_array(json_object_get(document, "Metrics"));
}

bool is_perfmon_mapfile(const csv_rows *map)
{
	return map->count && text_ends_with(map->items[0].items[MAP_FILE], ".json");
}

/* Intel spells an absent value in several ways. */
static const char *value_of(struct catalog_builder *builder, json_t *event, const char *key)
{
	const char *text = member_text(builder, event, key);

	return text && name_in_list(text, "na;null;none", ';') ? NULL : text;
}

static bool is_set(struct catalog_builder *builder, json_t *event, const char *key)
{
	const char *text = value_of(builder, event, key);
	uint64_t number;

	return text && (!text_to_u64(text, &number) || number);
}

/* "OFFCORE_RESPONSE:request=A:response=B" cannot be typed after -e; perf has it with dots. */
static const char *typeable_name(struct catalog_builder *builder, const char *name)
{
	string_list parts = builder_split(builder, name, ":");
	struct buffer joined = { 0 };

	vector_for_each(part, &parts) {
		const char *equals = strchr(*part, '=');

		buffer_printf(&joined, "%s%s", joined.length ? "." : "",
			      equals ? equals + 1 : *part);
	}
	return builder_take(builder, &joined);
}

/* The kernel's `umask` format takes the extension as its upper bits. */
static bool extend_mask(const struct entry_origin *origin, json_t *event, json_t *object)
{
	struct catalog_builder *builder = origin->builder;
	const char *mask_text = value_of(builder, event, "UMask");
	uint64_t mask = 0, extension;

	/* Where a port or a flow class is given, the extension only repeats it. */
	if (!is_set(builder, event, "UMaskExt") || is_set(builder, event, "PortMask") ||
	    is_set(builder, event, "FCMask"))
		return true;
	if (!text_to_u64(value_of(builder, event, "UMaskExt"), &extension) || extension >> 56 ||
	    (mask_text && !text_to_u64(mask_text, &mask))) {
		builder_omit(origin, "bad-value", "write one number in each",
			     "UMask and UMaskExt cannot be joined: the event is left out");
		return false;
	}
	set_member(object, "UMask", builder_printf(builder, "0x%" PRIx64, extension << 8 | mask));
	return true;
}

static bool convert_filter(const struct entry_origin *origin, json_t *event, json_t *object)
{
	struct catalog_builder *builder = origin->builder;
	const char *filter = value_of(builder, event, "Filter");
	uint64_t value;

	if (is_set(builder, event, "Equal"))
		set_member(object, "Filter", "eq=1");
	if (!is_set(builder, event, "FILTER_VALUE"))
		return true;
	if (!name_equal(filter, "Filter1") ||
	    !text_to_u64(value_of(builder, event, "FILTER_VALUE"), &value) || value >> 32) {
		builder_omit(origin, NULL, "give the filter's terms after -e",
			     "its filter has no known place in config1: the event is left out");
		return false;
	}
	set_member(object, "Filter", builder_printf(builder, "config1=0x%" PRIx64, value << 32));
	return true;
}

static bool convert_uncore(const struct entry_origin *origin, json_t *event, json_t *object)
{
	struct catalog_builder *builder = origin->builder;
	const char *type = value_of(builder, event, "CounterType");
	const char *unit = value_of(builder, event, "Unit");

	if (name_equal(type, "FREERUN")) {
		builder_omit(origin, NULL, "use the kernel's name for it, from 'pmustat list'",
			     "the kernel numbers free-running counters its own way: the event is "
			     "left out");
		return false;
	}
	set_member(object, "PerPkg", "1");
	set_member(object, "Unit", name_in_list(unit, "NCU;SANTA", ';') ? "CLOCK" : unit);
	if (name_equal(type, "FIXED") || name_equal(value_of(builder, event, "Counter"), "FIXED")) {
		set_member(object, "EventCode", "0xff");
		json_object_del(object, "UMask");
	}
	return true;
}

static void add_event(const struct entry_origin *file, json_t *event, const char *unit)
{
	static const char *const plain[] = { "EventCode", "Counter", "BriefDescription",
					     "PublicDescription" };
	static const char *const unless_zero[] = {
		"UMask",  "CounterMask", "Invert", "EdgeDetect", "AnyThread",	     "PortMask",
		"FCMask", "ExtSel",	 "Errata", "Deprecated", "SampleAfterValue",
	};
	struct catalog_builder *builder = file->builder;
	struct entry_origin origin = *file;
	json_t *object = json_object();

	origin.name = typeable_name(builder, value_of(builder, event, "EventName"));
	set_member(object, "EventName", origin.name);
	set_member(object, "Unit", unit);
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		set_member(object, plain[i], value_of(builder, event, plain[i]));
	for (size_t i = 0; i < ARRAY_SIZE(unless_zero); i++)
		if (is_set(builder, event, unless_zero[i]))
			set_member(object, unless_zero[i],
				   value_of(builder, event, unless_zero[i]));
	if (is_set(builder, event, "MSRIndex")) {
		set_member(object, "MSRIndex", value_of(builder, event, "MSRIndex"));
		set_member(object, "MSRValue", value_of(builder, event, "MSRValue"));
	}
	if (extend_mask(&origin, event, object) && convert_filter(&origin, event, object) &&
	    (!value_of(builder, event, "Unit") || convert_uncore(&origin, event, object)))
		add_object(&origin, object);
	json_decref(object);
}

static void add_contents(const struct entry_origin *origin, json_t *document, const char *unit)
{
	json_t *events = json_is_array(document) ? document : json_object_get(document, "Events");
	json_t *metrics = json_object_get(document, "Metrics");
	json_t *event;
	size_t index;

	if (!json_object_get(json_array_get(events, 0), "EventName") && !metrics) {
		builder_omit(origin, NULL, "nothing is needed: the other files have the events",
			     "it holds no events or metrics, and is left out");
		return;
	}
	json_array_foreach(events, index, event)
		add_event(origin, event, unit);
	add_perfmon_metrics(origin, metrics, unit);
}

/* "ICX/events/icelakex_core.json" gives icelakex. */
static const char *model_name(struct catalog_builder *builder, const char *file)
{
	const char *slash = strrchr(file, '/');
	const char *start = slash ? slash + 1 : file;
	struct buffer name = { 0 };

	for (const char *byte = start; *byte && (byte == start || !strchr("_.", *byte)); byte++)
		buffer_putc(&name, ascii_lower(*byte));
	return name.length ? builder_take(builder, &name) : "perfmon";
}

static struct model_builder *find_model(struct catalog_builder *builder, const char *name)
{
	vector_for_each(model, &builder->models)
		if ((*model)->perfmon_files && text_equal((*model)->about.field[ROW_NAME], name))
			return *model;
	return NULL;
}

/* Only performance cores have the slots counter. */
static bool mentions_slots(json_t *json)
{
	const char *key;
	json_t *item;
	size_t index;

	json_array_foreach(json, index, item)
		if (mentions_slots(item))
			return true;
	json_object_foreach(json, key, item)
		if (!text_ends_with(key, "Description") && mentions_slots(item))
			return true;
	return json_is_string(json) && name_starts_with(json_string_value(json), "TOPDOWN.SLOTS");
}

/* With no mapfile, only the file's name says which CPU it is for. */
void add_perfmon_document(const struct entry_origin *file, json_t *document)
{
	struct catalog_builder *builder = file->builder;
	const char *name = model_name(builder, file->file), *unit = NULL;
	struct entry_origin origin = { builder, find_model(builder, name), file->file };
	struct catalog_model known;
	struct catalog_core core;
	bool is_known = builder->base && catalog_find_model(builder->base, name, 0, &known) &&
			text_equal(known.arch, "x86") && known.cpu_ids;

	if (!origin.model) {
		origin.model =
			builder_add_model(builder, name, "x86", is_known ? ROLE_CPU : ROLE_SHARED);
		origin.model->about.field[MODEL_CPU_IDS] = is_known ? known.cpu_ids : NULL;
		origin.model->perfmon_files = file->file;
	}
	if (is_known && catalog_core(&known, &core) && core.unit)
		unit = mentions_slots(document) ? "cpu_core" : "cpu_atom";
	add_contents(&origin, document, unit);
}

static const char *column(const string_list *row, enum map_column index)
{
	return index < row->count ? row->items[index] : "";
}

static const char *file_of(const string_list *row)
{
	const char *file = column(row, MAP_FILE);

	return file + strspn(file, "/");
}

bool perfmon_row_is_within(const string_list *row, const char *only)
{
	const char *file = file_of(row);

	return !*only || (text_starts_with(file, only) && strchr("/", file[strlen(only)]));
}

static const char *unit_of(const string_list *row)
{
	const char *role = column(row, MAP_CORE_ROLE);

	if (!*role)
		return NULL;
	if (name_equal(role, "Core"))
		return "cpu_core";
	return name_equal(role, "Atom") ? "cpu_atom" : "cpu_lowpower";
}

static void read_row(const struct entry_origin *model, const char *root, const string_list *row)
{
	struct entry_origin origin = { model->builder, model->model, file_of(row) };
	struct pmustat_diag diag;
	json_t *document = json_read(
		&origin, builder_printf(origin.builder, "%s/%s", root, origin.file), &diag);

	if (document)
		add_contents(&origin, document, unit_of(row));
	else
		builder_omit(&origin, "syntax", diag.remedy, "%s: the file is left out",
			     diag.cause);
	json_decref(document);
}

/* The rows of one CPU id. */
struct perfmon_cpu {
	const char *id;
	VECTOR(const string_list *) rows;
};

/* CPU ids with the same files are one model. */
static void read_cpu(struct catalog_builder *builder, const char *root,
		     const struct perfmon_cpu *cpu)
{
	const char *name = model_name(builder, file_of(cpu->rows.items[0])), *files;
	struct entry_origin origin = { builder };
	struct buffer list = { 0 };

	vector_for_each(row, &cpu->rows)
		buffer_printf(&list, "%s,%s;", file_of(*row), column(*row, MAP_CORE_ROLE));
	files = builder_take(builder, &list);
	vector_for_each(model, &builder->models)
		if (files && text_equal((*model)->perfmon_files, files)) {
			(*model)->about.field[MODEL_CPU_IDS] = builder_join(
				builder, (*model)->about.field[MODEL_CPU_IDS], cpu->id);
			return;
		}
	if (find_model(builder, name))
		name = builder_printf(builder, "%s%s", name, cpu->id + strcspn(cpu->id, "-"));
	origin.model = builder_add_model(builder, name, "x86", ROLE_CPU);
	origin.model->about.order = builder->models.count;
	origin.model->about.field[MODEL_CPU_IDS] = cpu->id;
	origin.model->perfmon_files = files;
	vector_for_each(row, &cpu->rows)
		read_row(&origin, root, *row);
}

void read_perfmon_tree(struct catalog_builder *builder, const char *root, const csv_rows *map,
		       const char *only)
{
	VECTOR(struct perfmon_cpu) cpus = { 0 };
	struct names by_id = { 0 };

	vector_for_each(row, map) {
		const char *id = column(row, MAP_ID);
		int index = names_find(&by_id, id);

		if (!perfmon_row_is_within(row, only))
			continue;
		if (index == NONE) {
			index = (int)cpus.count;
			builder_index(builder, &by_id, id, cpus.count);
			vector_push(builder->arena, &cpus, (struct perfmon_cpu){ id });
		}
		if (!cpus.items)
			return;
		vector_push(builder->arena, &cpus.items[index].rows, row);
	}
	/* A hybrid model goes first, so that it gets the plain name before its cut-down kin. */
	for (int pass = 0; pass < 2; pass++)
		vector_for_each(cpu, &cpus)
			if ((unit_of(cpu->rows.items[0]) != NULL) == (pass == 0))
				read_cpu(builder, root, cpu);
}

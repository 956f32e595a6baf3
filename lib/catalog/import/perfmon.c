/* Intel's perfmon repository: its mapfile, and its files of events. */
#include <inttypes.h>

#include "base/text.h"
#include "catalog/catalog.h"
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

/* NULL for 0 too. */
static const char *nonzero(struct catalog_builder *builder, json_t *event, const char *key)
{
	const char *text = value_of(builder, event, key);
	uint64_t number;

	return text && text_to_u64(text, &number) && !number ? NULL : text;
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
static bool extend_mask(struct catalog_object *object, json_t *event)
{
	struct catalog_builder *builder = object->origin.builder;
	const char *mask_text = value_of(builder, event, "UMask");
	const char *extension_text = nonzero(builder, event, "UMaskExt");
	uint64_t mask = 0, extension;

	/* Where a port or a flow class is given, the extension only repeats it. */
	if (!extension_text || object->value[KEY_PortMask] || object->value[KEY_FCMask])
		return true;
	if (!text_to_u64(extension_text, &extension) || extension >> 56 ||
	    (mask_text && !text_to_u64(mask_text, &mask))) {
		builder_omit(&object->origin, "bad-value", "write one number in each",
			     "UMask and UMaskExt cannot be joined: the event is left out");
		return false;
	}
	object->value[KEY_UMask] = builder_printf(builder, "0x%" PRIx64, extension << 8 | mask);
	return true;
}

static bool convert_filter(struct catalog_object *object, json_t *event)
{
	struct catalog_builder *builder = object->origin.builder;
	const char *text = nonzero(builder, event, "FILTER_VALUE");
	uint64_t value;

	if (nonzero(builder, event, "Equal"))
		object->value[KEY_Filter] = "eq=1";
	if (!text)
		return true;
	if (!name_equal(value_of(builder, event, "Filter"), "Filter1") ||
	    !text_to_u64(text, &value) || value >> 32) {
		builder_omit(&object->origin, NULL, "give the filter's terms after -e",
			     "its filter has no known place in config1: the event is left out");
		return false;
	}
	object->value[KEY_Filter] = builder_printf(builder, "config1=0x%" PRIx64, value << 32);
	return true;
}

static bool convert_uncore(struct catalog_object *object, json_t *event)
{
	const char *type = value_of(object->origin.builder, event, "CounterType");
	const char *unit = value_of(object->origin.builder, event, "Unit");

	if (!unit)
		return true;
	if (name_equal(type, "FREERUN")) {
		builder_omit(&object->origin, NULL,
			     "use the kernel's name for it, from 'pmustat list'",
			     "the kernel numbers free-running counters its own way: the event is "
			     "left out");
		return false;
	}
	object->value[KEY_PerPkg] = "1";
	object->value[KEY_Unit] = name_in_list(unit, "NCU;SANTA", ';') ? "CLOCK" : unit;
	if (name_equal(type, "FIXED") || name_equal(object->value[KEY_Counter], "FIXED")) {
		object->value[KEY_EventCode] = "0xff";
		object->value[KEY_UMask] = NULL;
	}
	return true;
}

static void add_event(const struct entry_origin *file, json_t *event)
{
	static const enum key plain[] = { KEY_EventCode, KEY_Counter, KEY_BriefDescription,
					  KEY_PublicDescription };
	static const enum key unless_zero[] = {
		KEY_UMask,     KEY_CounterMask, KEY_Invert,   KEY_EdgeDetect,
		KEY_AnyThread, KEY_PortMask,	KEY_FCMask,   KEY_ExtSel,
		KEY_Errata,    KEY_Deprecated,	KEY_MSRIndex, KEY_SampleAfterValue
	};
	struct catalog_builder *builder = file->builder;
	struct catalog_object object = { .origin = *file, .value[KEY_Unit] = file->unit };
	const char **value = object.value;

	value[KEY_EventName] = typeable_name(builder, value_of(builder, event, "EventName"));
	object.origin.name = value[KEY_EventName];
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		value[plain[i]] = value_of(builder, event, key_spelling(plain[i]));
	for (size_t i = 0; i < ARRAY_SIZE(unless_zero); i++)
		value[unless_zero[i]] = nonzero(builder, event, key_spelling(unless_zero[i]));
	if (value[KEY_MSRIndex])
		value[KEY_MSRValue] = value_of(builder, event, "MSRValue");
	if (extend_mask(&object, event) && convert_filter(&object, event) &&
	    convert_uncore(&object, event))
		add_imported_object(&object);
}

static void add_contents(const struct entry_origin *origin, json_t *document)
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
		add_event(origin, event);
	add_perfmon_metrics(origin, metrics);
}

/* "ICX/events/icelakex_core.json" gives icelakex. */
static const char *model_name(struct catalog_builder *builder, const char *file)
{
	const char *start = path_base(file);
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
static struct entry_origin guess_origin(const struct entry_origin *file, json_t *document)
{
	struct catalog_builder *builder = file->builder;
	const char *name = model_name(builder, file->file);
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
		origin.unit = mentions_slots(document) ? "cpu_core" : "cpu_atom";
	return origin;
}

void add_perfmon_document(const struct entry_origin *file, json_t *document)
{
	struct entry_origin origin =
		file->model->perfmon_files ? *file : guess_origin(file, document);

	add_contents(&origin, document);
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

/* The rows of one CPU id. */
typedef VECTOR(const string_list *) cpu_rows;

/* CPU ids with the same files are one model. */
static void read_cpu(struct catalog_builder *builder, const char *root, const cpu_rows *rows)
{
	const char *id = column(rows->items[0], MAP_ID);
	const char *name = model_name(builder, file_of(rows->items[0])), *files;
	struct model_builder *model;
	struct buffer list = { 0 };

	vector_for_each(row, rows)
		buffer_printf(&list, "%s,%s;", file_of(*row), column(*row, MAP_CORE_ROLE));
	files = builder_take(builder, &list);
	vector_for_each(twin, &builder->models)
		if (text_equal((*twin)->perfmon_files, files)) {
			const char **ids = &(*twin)->about.field[MODEL_CPU_IDS];

			*ids = builder_join(builder, *ids, id);
			return;
		}
	if (find_model(builder, name))
		name = builder_printf(builder, "%s%s", name, id + strcspn(id, "-"));
	model = builder_add_model(builder, name, "x86", ROLE_CPU);
	model->about.order = builder->models.count;
	model->about.field[MODEL_CPU_IDS] = id;
	model->perfmon_files = files;
	vector_for_each(row, rows)
		add_file(&(struct entry_origin){ builder, model, file_of(*row),
						 .unit = unit_of(*row) },
			 builder_printf(builder, "%s/%s", root, file_of(*row)));
}

void read_perfmon_tree(struct catalog_builder *builder, const char *root, const csv_rows *map,
		       const char *only)
{
	cpu_rows *cpus = arena_array(builder->arena, cpu_rows, map->count);
	struct names by_id = { 0 };

	vector_for_each(row, map) {
		const char *id = column(row, MAP_ID);
		cpu_rows *rows;

		if (!perfmon_row_is_within(row, only))
			continue;
		if (names_find(&by_id, id) == NONE)
			names_put(builder->arena, &by_id, id, (int)by_id.count);
		rows = &cpus[names_find(&by_id, id)];
		vector_push(builder->arena, rows, row);
	}
	/* A hybrid model goes first, so that it gets the plain name before its cut-down kin. */
	for (int pass = 0; pass < 2; pass++)
		for (size_t i = 0; i < by_id.count; i++)
			if ((unit_of(cpus[i].items[0]) != NULL) == (pass == 0))
				read_cpu(builder, root, &cpus[i]);
}

#include "catalog/compile/keys.h"

#include "base/bounds.h"
#include "base/suggest.h"
#include "base/text.h"

enum key_type {
	TEXT,
	FLAG,
	COUNT,
	LIST,	/* an array, joined by ';' */
	COMMAS, /* an array, joined by ',' */
	PAIRS,	/* an object, as "a=1;b=2" */
};

enum key_weight {
	MINOR,
	VITAL,
};

static const struct key_spec {
	const char *spelling;
	enum key_type type;
	enum key_weight weight;
	unsigned char columns[ENTRY_KIND_COUNT]; /* 0 for none */
} specs[KEY_COUNT] = {
#define KEY_SPEC(name, ...) { #name, __VA_ARGS__ },
	SCHEMA_KEYS(KEY_SPEC)
};

const char *key_spelling(enum key key)
{
	return specs[key].spelling;
}

bool is_telling_key(const char *spelling)
{
	for (enum key key = KEY_EventName; key <= KEY_ArchStdEvent; key++)
		if (name_equal(spelling, specs[key].spelling))
			return true;
	return name_in_list(spelling, "EventCode;MetricExpr", ';');
}

static int find_key(struct catalog_builder *builder, const char *spelling)
{
	if (!builder->keys.count)
		for (size_t key = 0; key < KEY_COUNT; key++)
			names_put(builder->arena, &builder->keys, specs[key].spelling, (int)key);
	return names_find(&builder->keys, spelling);
}

static bool put_scalar(struct buffer *text, const json_t *json)
{
	if (json_is_string(json))
		buffer_puts(text, json_string_value(json));
	else if (json_is_integer(json))
		buffer_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
	else if (json_is_real(json))
		buffer_put_double(text, json_real_value(json));
	else if (json_is_boolean(json))
		buffer_putc(text, json_is_true(json) ? '1' : '0');
	return !json_is_array(json) && !json_is_object(json);
}

static bool put_value(struct buffer *text, json_t *json, enum key_type type)
{
	bool fits = true;
	const char *name;
	json_t *item;
	size_t index;

	if (json_is_array(json) && (type == LIST || type == COMMAS)) {
		json_array_foreach(json, index, item) {
			if (index)
				buffer_putc(text, type == LIST ? ';' : ',');
			fits &= put_scalar(text, item);
		}
	} else if (json_is_object(json) && type == PAIRS) {
		json_object_foreach(json, name, item) {
			buffer_printf(text, "%s%s=", text->length ? ";" : "", name);
			fits &= put_scalar(text, item);
		}
	} else {
		fits = (type != PAIRS || json_is_null(json)) && put_scalar(text, json);
	}
	return fits;
}

/* Gives false for a text that is not of the key's type. */
static bool set_value(struct catalog_object *object, enum key key, const char *text)
{
	const char *value = text_trim(arena_strdup(object->origin.builder->arena, text));
	enum key_type type = specs[key].type;
	uint64_t number;

	if (!*value || (type == FLAG && name_in_list(value, "0;false;no", ';')))
		return true;
	if ((type == FLAG && !name_in_list(value, "1;true;yes", ';')) ||
	    (type == COUNT && (!text_to_u64(value, &number) || number > UINT8_MAX)))
		return false;
	object->value[key] = value;
	return true;
}

static const char *fate(bool vital)
{
	return vital ? "the entry is left out" : "the key is left out";
}

/* Dropping a key that looks like a vital one would give a wrong number, so the entry goes too. */
static bool survives_unknown_key(const struct catalog_object *object, const char *spelling)
{
	struct catalog_builder *builder = object->origin.builder;
	struct suggestions near = { .typed = spelling };
	const char *fix = "remove it, or start a comment's key with _";
	bool vital = false;

	for (size_t key = 0; key < KEY_COUNT; key++)
		suggest_offer(&near, specs[key].spelling);
	if (near.names[0] && (near.distances[0] <= 2 || strcasestr(near.names[0], spelling))) {
		int key = find_key(builder, near.names[0]);

		vital = specs[key].weight == VITAL && !object->value[key];
		fix = builder_printf(builder, "write %s", near.names[0]);
	}
	builder_omit(&object->origin, "misspelt-key", fix, "'%.80s' is not a key: %s", spelling,
		     fate(vital));
	return !vital;
}

static bool survives_wrong_type(const struct catalog_object *object, enum key key)
{
	static const char *const fixes[] = {
		[TEXT] = "write a string",
		[FLAG] = "write true or false",
		[COUNT] = "write a whole number below 256",
		[LIST] = "write an array of strings",
		[COMMAS] = "write a string",
		[PAIRS] = "write an object of strings",
	};
	bool vital = specs[key].weight == VITAL;

	builder_omit(&object->origin, "bad-value", fixes[specs[key].type],
		     "%s has the wrong kind of value: %s", specs[key].spelling, fate(vital));
	return !vital;
}

static bool take_name(struct catalog_object *object)
{
	struct entry_origin *origin = &object->origin;

	for (int key = KEY_ArchStdEvent; key >= KEY_EventName; key--)
		if (object->value[key])
			origin->name = object->value[key];
	if (!origin->name || strlen(origin->name) < NAME_LIMIT)
		return true;
	origin->name = builder_printf(origin->builder, "%.40s", origin->name);
	builder_omit(origin, "bad-name", "shorten it", "the name has %d bytes or more: %s",
		     NAME_LIMIT, fate(true));
	return false;
}

bool object_read(struct catalog_object *object, json_t *json)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	struct catalog_builder *builder = object->origin.builder;
	bool wrong[KEY_COUNT] = { false }, usable = true, tidy = true;
	const char *spelling;
	json_t *value;

	json_object_foreach(json, spelling, value) {
		int key = find_key(builder, spelling);

		text.length = 0;
		if (key != NONE)
			wrong[key] = !put_value(&text, value, specs[key].type) ||
				     !set_value(object, key, buffer_text(&text));
		tidy &= key != NONE && !wrong[key] && text_equal(spelling, specs[key].spelling);
	}
	if (!take_name(object))
		return false;
	if (tidy)
		return true;
	json_object_foreach(json, spelling, value) {
		int key = find_key(builder, spelling);

		if (key == NONE && spelling[0] != '_')
			usable &= survives_unknown_key(object, spelling);
		else if (key != NONE && wrong[key])
			usable &= survives_wrong_type(object, key);
		else if (key != NONE && !text_equal(spelling, specs[key].spelling))
			builder_flag(&object->origin, "misspelt-key",
				     builder_printf(builder, "write %s", specs[key].spelling),
				     "'%s' is in the wrong letter case, so perf ignores it",
				     spelling);
	}
	return usable;
}

bool object_accept(struct catalog_object *object)
{
	bool usable = true;

	for (enum key key = 0; key < KEY_COUNT; key++) {
		const char *text = object->value[key];

		object->value[key] = NULL;
		if (text && !set_value(object, key, text))
			usable &= survives_wrong_type(object, key);
	}
	return take_name(object) && usable;
}

void object_fill(const struct catalog_object *object, enum entry_kind kind, struct catalog_row *row)
{
	for (enum key key = 0; key < KEY_COUNT; key++)
		if (object->value[key] && specs[key].columns[kind])
			row->field[specs[key].columns[kind]] = object->value[key];
	if (object->value[kind])
		row->field[ROW_NAME] = object->value[kind];
	if (object->value[KEY_BriefDescription])
		row->field[ROW_DESCRIPTION] = object->value[KEY_BriefDescription];
	if (object->value[KEY_Unit])
		row->field[ROW_PMU] = unit_pmu(object->origin.builder, object->value[KEY_Unit]);
	row->field[ROW_FILE] = object->origin.file;
}

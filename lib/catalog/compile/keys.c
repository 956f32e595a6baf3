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
} specs[KEY_COUNT] = {
#define KEY_SPEC(name, type, weight) { #name, type, weight },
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
			builder_index(builder, &builder->keys, specs[key].spelling, key);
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

static bool read_value(struct catalog_builder *builder, json_t *json, enum key_type type,
		       const char **out)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const char *value;
	uint64_t number;

	if (!put_value(&text, json, type))
		return false;
	if (!text.length)
		return true;
	value = text_trim((char *)buffer_text(&text));
	if (!*value || (type == FLAG && name_in_list(value, "0;false;no", ';')))
		return true;
	if ((type == FLAG && !name_in_list(value, "1;true;yes", ';')) ||
	    (type == COUNT && (!text_to_u64(value, &number) || number > UINT8_MAX)))
		return false;
	*out = builder_copy(builder, value);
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

		vital = key != NONE && specs[key].weight == VITAL && !object->value[key];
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

bool object_read(struct catalog_object *object, json_t *json)
{
	struct catalog_builder *builder = object->origin.builder;
	bool wrong[KEY_COUNT] = { false }, usable = true, tidy = true;
	const char *spelling;
	json_t *value;

	json_object_foreach(json, spelling, value) {
		int key = find_key(builder, spelling);

		if (key != NONE)
			wrong[key] =
				!read_value(builder, value, specs[key].type, &object->value[key]);
		tidy &= key != NONE && !wrong[key] && text_equal(spelling, specs[key].spelling);
	}
	for (int key = KEY_ArchStdEvent; key >= KEY_EventName; key--)
		if (object->value[key])
			object->origin.name = object->value[key];
	if (object->origin.name && strlen(object->origin.name) >= NAME_LIMIT) {
		object->origin.name = builder_printf(builder, "%.40s", object->origin.name);
		builder_omit(&object->origin, "bad-name", "shorten it",
			     "the name has %d bytes or more: %s", NAME_LIMIT, fate(true));
		return false;
	}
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

#include <limits.h>

#include "record/schema.h"

static int refuse(const char *expected, struct pmustat_diag *diag)
{
	return diag_fail(diag, -EINVAL, NULL, "expected %s", expected);
}

bool is_recording_header(const char *line)
{
	return line[strspn(line, " \t")] == '{' && strstr(line, "\"" RECORDING_FORMAT "\"");
}

bool schema_read_count(const json_t *json, uint64_t *count)
{
	if (json_is_string(json))
		return text_to_u64(json_string_value(json), count);
	*count = (uint64_t)json_integer_value(json);
	return json_is_integer(json) && json_integer_value(json) >= 0;
}

static int read_whole(const json_t *json, uint64_t limit, uint64_t *out, struct pmustat_diag *diag)
{
	return schema_read_count(json, out) && *out <= limit
		       ? 0
		       : refuse("a whole number in range", diag);
}

static int read_index(const json_t *json, int *out, struct pmustat_diag *diag)
{
	const bool is_none = !json || json_is_null(json);
	uint64_t value = 0;
	int error = is_none ? 0 : read_whole(json, INT_MAX, &value, diag);

	*out = is_none ? NONE : (int)value;
	return error;
}

static int read_text(struct arena *arena, const json_t *json, const char **out,
		     struct pmustat_diag *diag)
{
	if (!json_is_string(json))
		return refuse("a string", diag);
	*out = arena_strdup(arena, json_string_value(json));
	return 0;
}

static int read_choice(const json_t *json, const char *const *choices, unsigned *out,
		       struct pmustat_diag *diag)
{
	for (*out = 0; choices[*out]; ++*out)
		if (text_equal(choices[*out], json_string_value(json)))
			return 0;
	return refuse("a name that this version knows", diag);
}

/* A formula's names match in any letter case. */
static const json_t *find_member(json_t *object, const char *name)
{
	json_t *member = json_object_get(object, name);
	const char *key;

	if (member)
		return member;
	json_object_foreach(object, key, member)
		if (name_equal(key, name))
			return member;
	return NULL;
}

static const char *find_definition(void *context, const char *name)
{
	return json_string_value(find_member(context, name));
}

static int read_formula(struct arena *arena, const json_t *json, const struct formula **out,
			int **inputs, struct pmustat_diag *diag)
{
	struct formula_env env = { json_object_get(json, "where"), .metric = find_definition };
	const char *text = json_string_value(json_object_get(json, "text"));
	json_t *events = json_object_get(json, "events");
	struct formula *formula;
	int error;

	if (!text)
		return refuse("a formula's text", diag);
	error = formula_compile(arena, text, &env, &formula, diag);
	if (error)
		return error;
	formula->tests_cpu_id = json_is_true(json_object_get(json, "tests_cpu_id"));
	*out = formula;
	if (!inputs)
		return 0;
	*inputs = arena_array(arena, int, formula->inputs.count);
	for (size_t i = 0; i < formula->inputs.count && !error; i++)
		error = read_index(find_member(events, formula->inputs.items[i]), &(*inputs)[i],
				   diag);
	return error;
}

static int read_vector(struct arena *arena, const json_t *json, const struct schema_field *field,
		       any_vector *vector, struct pmustat_diag *diag)
{
	size_t count = json_array_size(json);
	size_t size = field->type == FIELD_NOTES     ? sizeof(const char *)
		      : field->type == FIELD_INDICES ? sizeof(int)
						     : field->size;

	if (!json_is_array(json))
		return refuse("an array", diag);
	*vector = (any_vector){ arena_alloc(arena, count, size), count, count };
	for (size_t i = 0; i < count; i++) {
		const json_t *item = json_array_get(json, i);
		void *at = vector->items + i * size;
		int error = field->type == FIELD_NOTES ? read_text(arena, item, at, diag)
			    : field->type == FIELD_INDICES
				    ? read_index(item, at, diag)
				    : schema_read(arena, item, field->members, at, diag);

		if (error) {
			diag_prefix(diag, "item %zu", i);
			return error;
		}
	}
	return 0;
}

/* The object starts zeroed. */
static int read_field(struct arena *arena, const json_t *json, const struct schema_field *field,
		      char *object, struct pmustat_diag *diag)
{
	void *at = object + field->offset, *inputs = field->inputs ? object + field->inputs : NULL;
	uint64_t value = 0;
	int error;

	switch (field->type) {
	case FIELD_NAME:
		return read_text(arena, json, at, diag);
	case FIELD_TEXT:
	case FIELD_WORDS:
		*(const char **)at = field->type == FIELD_WORDS ? "" : NULL;
		return json ? read_text(arena, json, at, diag) : 0;
	case FIELD_FLAG:
		*(bool *)at = json_is_true(json);
		return !json || json_is_boolean(json) ? 0 : refuse("true or false", diag);
	case FIELD_INDEX:
		return read_index(json, at, diag);
	case FIELD_UNSIGNED:
		error = json ? read_whole(json, UINT_MAX, &value, diag) : 0;
		*(unsigned *)at = json ? (unsigned)value : (unsigned)field->usual;
		return error;
	case FIELD_COUNT:
	case FIELD_TIME:
		*(uint64_t *)at = field->type == FIELD_TIME ? TIME_UNKNOWN : 0;
		return json ? read_whole(json, UINT64_MAX, at, diag) : 0;
	case FIELD_NUMBER:
		*(double *)at = json ? json_number_value(json) : field->usual;
		return !json || json_is_number(json) ? 0 : refuse("a number", diag);
	case FIELD_CHOICE:
		return json ? read_choice(json, field->choices, at, diag) : 0;
	case FIELD_CPUS:
		if (!json_is_string(json))
			return json ? refuse("a CPU list", diag) : 0;
		return cpus_parse(arena, json_string_value(json), at, diag);
	case FIELD_FORMULA:
		return json ? read_formula(arena, json, at, inputs, diag) : 0;
	case FIELD_OBJECT:
		return schema_read(arena, json, field->members, at, diag);
	case FIELD_REMOTE:
		return 0;
	default:
		return json ? read_vector(arena, json, field, at, diag) : 0;
	}
}

int schema_read(struct arena *arena, const json_t *json, const struct schema_field *fields,
		void *object, struct pmustat_diag *diag)
{
	if (json && !json_is_object(json))
		return refuse("an object", diag);
	for (const struct schema_field *field = fields; field->key; field++) {
		const json_t *value = json_object_get(json, field->key);
		int error = read_field(arena, value, field, object, diag);

		if (error) {
			diag_prefix(diag, "%s", field->key);
			return error;
		}
	}
	return 0;
}

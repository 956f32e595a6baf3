#include <limits.h>

#include "base/text.h"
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

static int read_whole(const json_t *json, uint64_t usual, uint64_t limit, uint64_t *out,
		      struct pmustat_diag *diag)
{
	*out = usual;
	if (json && (!schema_read_count(json, out) || *out > limit))
		return refuse("a whole number in range", diag);
	return 0;
}

static int read_index(const json_t *json, int *out, struct pmustat_diag *diag)
{
	uint64_t value;
	int error;

	*out = NONE;
	if (!json || json_is_null(json))
		return 0;
	error = read_whole(json, 0, INT_MAX, &value, diag);
	*out = (int)value;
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
	for (*out = 0; json && choices[*out]; ++*out)
		if (text_equal(choices[*out], json_string_value(json)))
			return 0;
	return json ? refuse("a name that this version knows", diag) : 0;
}

static const char *find_definition(void *context, const char *name)
{
	const char *key;
	json_t *text;

	json_object_foreach((json_t *)context, key, text)
		if (name_equal(key, name))
			return json_string_value(text);
	return NULL;
}

static const json_t *find_input(json_t *events, const char *name)
{
	json_t *index = json_object_get(events, name);
	const char *key;

	if (index)
		return index;
	json_object_foreach(events, key, index)
		if (name_equal(key, name))
			return index;
	return NULL;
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
		error = read_index(find_input(events, formula->inputs.items[i]), &(*inputs)[i],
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

/* Values that are all zero where their key is absent. */
static int read_optional(struct arena *arena, const json_t *json, const struct schema_field *field,
			 char *object, struct pmustat_diag *diag)
{
	void *at = object + field->offset, *inputs = object + field->inputs;

	switch (field->type) {
	case FIELD_TEXT:
		return read_text(arena, json, at, diag);
	case FIELD_FLAG:
		*(bool *)at = json_is_true(json);
		return json_is_boolean(json) ? 0 : refuse("true or false", diag);
	case FIELD_CPUS:
		return json_is_string(json) ? cpus_parse(arena, json_string_value(json), at, diag)
					    : refuse("a CPU list", diag);
	case FIELD_FORMULA:
		return read_formula(arena, json, at, field->inputs ? inputs : NULL, diag);
	default:
		return read_vector(arena, json, field, at, diag);
	}
}

static int read_field(struct arena *arena, const json_t *json, const struct schema_field *field,
		      char *object, struct pmustat_diag *diag)
{
	void *at = object + field->offset;
	uint64_t value;
	int error;

	switch (field->type) {
	case FIELD_NAME:
		return read_text(arena, json, at, diag);
	case FIELD_WORDS:
		*(const char **)at = "";
		return json ? read_text(arena, json, at, diag) : 0;
	case FIELD_INDEX:
		return read_index(json, at, diag);
	case FIELD_REMOTE:
		return 0;
	case FIELD_UNSIGNED:
		error = read_whole(json, (uint64_t)field->usual, UINT_MAX, &value, diag);
		*(unsigned *)at = (unsigned)value;
		return error;
	case FIELD_COUNT:
		return read_whole(json, 0, UINT64_MAX, at, diag);
	case FIELD_TIME:
		return read_whole(json, TIME_UNKNOWN, UINT64_MAX, at, diag);
	case FIELD_NUMBER:
		*(double *)at = json ? json_number_value(json) : field->usual;
		return !json || json_is_number(json) ? 0 : refuse("a number", diag);
	case FIELD_CHOICE:
		return read_choice(json, field->choices, at, diag);
	case FIELD_OBJECT:
		return schema_read(arena, json, field->members, at, diag);
	default:
		return json ? read_optional(arena, json, field, object, diag) : 0;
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

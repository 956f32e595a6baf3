#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "machine/pmu.h"
#include "record/schema.h"

static void put_comma(struct buffer *buffer)
{
	if (buffer->length && !strchr("{[", buffer->bytes[buffer->length - 1]))
		buffer_putc(buffer, ',');
}

/* Gives the buffer, for the value. */
static struct buffer *after_key(struct buffer *buffer, const char *key)
{
	put_comma(buffer);
	escape_json(buffer, key);
	buffer_putc(buffer, ':');
	return buffer;
}

void schema_write_count(struct buffer *buffer, uint64_t count)
{
	if (count > LARGEST_BARE_COUNT)
		buffer_putc(buffer, '"');
	buffer_put_u64(buffer, count);
	if (count > LARGEST_BARE_COUNT)
		buffer_putc(buffer, '"');
}

static void put_index(struct buffer *buffer, int index)
{
	if (index < 0)
		buffer_puts(buffer, "null");
	else
		buffer_put_u64(buffer, (uint64_t)index);
}

static void put_node(struct buffer *buffer, const struct formula *formula, size_t node)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	formula_print_node(formula, node, &text);
	escape_json(buffer, buffer_text(&text));
}

static void put_cpus(struct buffer *buffer, const struct cpus *cpus)
{
	buffer_putc(buffer, '"');
	cpus_print(cpus, buffer);
	buffer_putc(buffer, '"');
}

static bool is_first_reference(const struct formula *formula, size_t node)
{
	const struct formula_node *nodes = formula->nodes;

	if (nodes[node].op != FORMULA_REFERENCE)
		return false;
	for (size_t i = 0; i < node; i++)
		if (nodes[i].op == FORMULA_REFERENCE && name_equal(nodes[i].name, nodes[node].name))
			return false;
	return true;
}

static void put_formula(struct buffer *buffer, const struct formula *formula, const int *inputs)
{
	bool has_references = false;

	buffer_puts(buffer, "{\"text\":");
	put_node(buffer, formula, formula->node_count - 1);
	for (size_t i = 0; i < formula->node_count; i++) {
		if (!is_first_reference(formula, i))
			continue;
		if (!has_references)
			buffer_puts(buffer, ",\"where\":{");
		has_references = true;
		put_node(after_key(buffer, formula->nodes[i].name), formula,
			 formula->nodes[i].operands[0]);
	}
	if (has_references)
		buffer_putc(buffer, '}');
	if (inputs) {
		buffer_puts(buffer, ",\"events\":{");
		for (size_t i = 0; i < formula->inputs.count; i++)
			put_index(after_key(buffer, formula->inputs.items[i]), inputs[i]);
		buffer_putc(buffer, '}');
	}
	if (formula->tests_cpu_id)
		buffer_puts(buffer, ",\"tests_cpu_id\":true");
	buffer_putc(buffer, '}');
}

static void put_object(struct buffer *buffer, const struct schema_field *fields, const void *object)
{
	buffer_putc(buffer, '{');
	schema_write(buffer, fields, object);
	buffer_putc(buffer, '}');
}

static void put_array(struct buffer *buffer, const struct schema_field *field, const void *items,
		      size_t count)
{
	for (size_t i = 0; i < count; i++) {
		buffer_putc(buffer, i ? ',' : '[');
		if (field->type == FIELD_CONFIG)
			buffer_printf(buffer, "\"0x%" PRIx64 "\"", ((const uint64_t *)items)[i]);
		else if (field->type == FIELD_NOTES)
			escape_json(buffer, ((const char *const *)items)[i]);
		else if (field->type == FIELD_INDICES)
			put_index(buffer, ((const int *)items)[i]);
		else
			put_object(buffer, field->members, (const char *)items + i * field->size);
	}
	buffer_putc(buffer, ']');
}

/* Writes nothing where the value is the default. */
static void put_field(struct buffer *buffer, const struct schema_field *field, const char *object)
{
	const void *at = object + field->offset, *inputs = object + field->inputs;
	const char *key = field->key, *const *pointer = at;
	const any_vector *vector = at;
	size_t length = buffer->length, words = CONFIG_WORDS;

	switch (field->type) {
	case FIELD_NAME:
	case FIELD_TEXT:
	case FIELD_WORDS:
		if (*pointer && (**pointer || field->type != FIELD_WORDS))
			escape_json(after_key(buffer, key), *pointer);
		break;
	case FIELD_FLAG:
		if (*(const bool *)at)
			buffer_puts(after_key(buffer, key), "true");
		break;
	case FIELD_INDEX:
		if (*(const int *)at >= 0)
			put_index(after_key(buffer, key), *(const int *)at);
		break;
	case FIELD_BYTE:
		if (*(const uint8_t *)at)
			buffer_put_u64(after_key(buffer, key), *(const uint8_t *)at);
		break;
	case FIELD_UNSIGNED:
		if (*(const unsigned *)at != (unsigned)field->usual)
			buffer_put_u64(after_key(buffer, key), *(const unsigned *)at);
		break;
	case FIELD_COUNT:
	case FIELD_TIME:
		if (*(const uint64_t *)at != (field->type == FIELD_TIME ? TIME_UNKNOWN : 0))
			schema_write_count(after_key(buffer, key), *(const uint64_t *)at);
		break;
	case FIELD_NUMBER:
		if (*(const double *)at != field->usual && isfinite(*(const double *)at))
			buffer_put_double(after_key(buffer, key), *(const double *)at);
		break;
	case FIELD_CHOICE:
		if (*(const unsigned *)at)
			escape_json(after_key(buffer, key), field->choices[*(const unsigned *)at]);
		break;
	case FIELD_CONFIG:
		while (words && !((const uint64_t *)at)[words - 1])
			words--;
		if (words)
			put_array(after_key(buffer, key), field, at, words);
		break;
	case FIELD_CPUS:
		if (cpus_count(at))
			put_cpus(after_key(buffer, key), at);
		break;
	case FIELD_FORMULA:
		if (*(const struct formula *const *)at)
			put_formula(after_key(buffer, key), *(const struct formula *const *)at,
				    field->inputs ? *(const int *const *)inputs : NULL);
		break;
	case FIELD_OBJECT:
		put_object(after_key(buffer, key), field->members, at);
		if (buffer->bytes[buffer->length - 2] == '{')
			buffer->length = length;
		break;
	case FIELD_REMOTE:
		if (*pointer)
			put_object(after_key(buffer, key), field->members,
				   *pointer + field->within);
		break;
	default:
		if (vector->count)
			put_array(after_key(buffer, key), field, vector->items, vector->count);
	}
}

void schema_write(struct buffer *buffer, const struct schema_field *fields, const void *object)
{
	for (const struct schema_field *field = fields; field->key; field++)
		put_field(buffer, field, object);
}

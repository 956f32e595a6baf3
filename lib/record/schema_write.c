#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "base/text.h"
#include "machine/pmu.h"
#include "record/schema.h"

static void put_comma(struct buffer *buffer)
{
	if (buffer->length && !strchr("{[", buffer->bytes[buffer->length - 1]))
		buffer_putc(buffer, ',');
}

static void put_key(struct buffer *buffer, const char *key)
{
	put_comma(buffer);
	escape_json(buffer, key);
	buffer_putc(buffer, ':');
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

/* Writes the scratch text as a string, and releases it. */
static void put_scratch(struct buffer *buffer, struct buffer *scratch)
{
	escape_json(buffer, buffer_text(scratch));
	buffer_release(scratch);
}

static void put_node(struct buffer *buffer, const struct formula *formula, size_t node)
{
	struct buffer text = { 0 };

	formula_print_node(formula, node, &text);
	put_scratch(buffer, &text);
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
		put_key(buffer, formula->nodes[i].name);
		put_node(buffer, formula, formula->nodes[i].operands[0]);
	}
	if (has_references)
		buffer_putc(buffer, '}');
	if (inputs) {
		buffer_puts(buffer, ",\"events\":{");
		for (size_t i = 0; i < formula->inputs.count; i++) {
			put_key(buffer, formula->inputs.items[i]);
			put_index(buffer, inputs[i]);
		}
		buffer_putc(buffer, '}');
	}
	if (formula->tests_cpu_id)
		buffer_puts(buffer, ",\"tests_cpu_id\":true");
	buffer_putc(buffer, '}');
}

static size_t used_words(const uint64_t *config)
{
	size_t count = CONFIG_WORDS;

	while (count && !config[count - 1])
		count--;
	return count;
}

static bool is_default(const struct schema_field *field, const void *at)
{
	switch (field->type) {
	case FIELD_REMOTE:
	case FIELD_NAME:
	case FIELD_TEXT:
		return !*(const char *const *)at;
	case FIELD_WORDS:
		return !*(const char *const *)at || !**(const char *const *)at;
	case FIELD_FLAG:
		return !*(const bool *)at;
	case FIELD_INDEX:
		return *(const int *)at < 0;
	case FIELD_BYTE:
		return !*(const uint8_t *)at;
	case FIELD_UNSIGNED:
	case FIELD_CHOICE:
		return *(const unsigned *)at == (unsigned)field->usual;
	case FIELD_COUNT:
		return !*(const uint64_t *)at;
	case FIELD_TIME:
		return *(const uint64_t *)at == TIME_UNKNOWN;
	case FIELD_NUMBER:
		return *(const double *)at == field->usual || !isfinite(*(const double *)at);
	case FIELD_CONFIG:
		return !used_words(at);
	case FIELD_CPUS:
		return !cpus_count(at);
	case FIELD_FORMULA:
		return !*(const struct formula *const *)at;
	case FIELD_OBJECT:
		for (const struct schema_field *member = field->members; member->key; member++)
			if (!is_default(member, (const char *)at + member->offset))
				return false;
		return true;
	default:
		return !((const any_vector *)at)->count;
	}
}

static void put_object(struct buffer *buffer, const struct schema_field *fields, const void *object)
{
	buffer_putc(buffer, '{');
	schema_write(buffer, fields, object);
	buffer_putc(buffer, '}');
}

static void put_array(struct buffer *buffer, const struct schema_field *field, const void *at)
{
	bool is_config = field->type == FIELD_CONFIG;
	size_t count = is_config ? used_words(at) : ((const any_vector *)at)->count;
	const void *items = is_config ? at : ((const any_vector *)at)->items;

	buffer_putc(buffer, '[');
	for (size_t i = 0; i < count; i++) {
		put_comma(buffer);
		if (is_config)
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

static void put_value(struct buffer *buffer, const struct schema_field *field, const char *object)
{
	const void *at = object + field->offset, *inputs = object + field->inputs;
	struct buffer scratch = { 0 };

	switch (field->type) {
	case FIELD_NAME:
	case FIELD_TEXT:
	case FIELD_WORDS:
		escape_json(buffer, *(const char *const *)at);
		break;
	case FIELD_FLAG:
		buffer_puts(buffer, "true");
		break;
	case FIELD_BYTE:
		buffer_put_u64(buffer, *(const uint8_t *)at);
		break;
	case FIELD_INDEX:
	case FIELD_UNSIGNED:
		buffer_put_u64(buffer, *(const unsigned *)at);
		break;
	case FIELD_COUNT:
	case FIELD_TIME:
		schema_write_count(buffer, *(const uint64_t *)at);
		break;
	case FIELD_NUMBER:
		buffer_put_double(buffer, *(const double *)at);
		break;
	case FIELD_CHOICE:
		escape_json(buffer, field->choices[*(const unsigned *)at]);
		break;
	case FIELD_CPUS:
		cpus_print(at, &scratch);
		put_scratch(buffer, &scratch);
		break;
	case FIELD_FORMULA:
		put_formula(buffer, *(const struct formula *const *)at,
			    field->inputs ? *(const int *const *)inputs : NULL);
		break;
	case FIELD_OBJECT:
		put_object(buffer, field->members, at);
		break;
	case FIELD_REMOTE:
		put_object(buffer, field->members, *(const char *const *)at + field->within);
		break;
	default:
		put_array(buffer, field, at);
	}
}

void schema_write(struct buffer *buffer, const struct schema_field *fields, const void *object)
{
	for (const struct schema_field *field = fields; field->key; field++) {
		if (is_default(field, (const char *)object + field->offset))
			continue;
		put_key(buffer, field->key);
		put_value(buffer, field, object);
	}
}

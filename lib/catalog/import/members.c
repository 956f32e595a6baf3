#include "catalog/import/import.h"

const char *member_text(struct catalog_builder *builder, json_t *object, const char *key)
{
	json_t *member = json_object_get(object, key);

	if (json_is_integer(member))
		return builder_printf(builder, "%" JSON_INTEGER_FORMAT, json_integer_value(member));
	return json_string_length(member) ? json_string_value(member) : NULL;
}

/* JSON and CSV files. */
#include "base/file.h"
#include "base/text.h"
#include "catalog/compile/keys.h"
#include "catalog/compile/sources.h"
#include "catalog/import/import.h"
#include "machine/cpu_id.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *syntax_remedy(const json_error_t *error)
{
	if (json_error_code(error) == json_error_invalid_utf8)
		return "save the file as UTF-8";
	if (json_error_code(error) == json_error_premature_end_of_input)
		return "close every bracket and quote: the file may be cut short";
	if (json_error_code(error) == json_error_end_of_input_expected)
		return "put the objects in one array: [{...}, {...}]";
	if (strstr(error->text, "invalid escape"))
		return "in JSON a backslash is written twice, as in \"task\\\\-clock\"";
	return "write JSON: keys and text in double quotes, commas between items but not after the "
	       "last, and no comments";
}

static json_t *parse(const struct entry_origin *origin, const char *text, size_t length,
		     struct pmustat_diag *diag)
{
	json_error_t error;
	json_t *document;

	if (length >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0) {
		text += 3;
		length -= 3;
	}
	if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
		diag_set(diag, "save the file as UTF-8", "the file is in UTF-16");
		return NULL;
	}
	document = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
	if (!document && json_error_code(&error) == json_error_duplicate_key) {
		builder_omit(origin, "duplicate", "remove one of the two",
			     "line %d: %s: the earlier value is left out", error.line, error.text);
		document = json_loadb(text, length, 0, &error);
	}
	if (!document)
		diag_set(diag, syntax_remedy(&error), "line %d, column %d: %s", error.line,
			 error.column, error.text);
	return document;
}

static int read_text(const struct entry_origin *origin, const char *path, struct buffer *contents,
		     struct pmustat_diag *diag)
{
	int error = file_read(path, SOURCE_FILE_LIMIT, contents);

	vector_push(origin->builder->arena, &origin->builder->inputs, path);
	if (error == -EFBIG)
		return diag_fail(diag, error, "split it into several files",
				 "the file is larger than %d MiB", SOURCE_FILE_LIMIT >> 20);
	if (error)
		return diag_fail(diag, error, "check the path and its permissions",
				 "cannot read it: %s", strerror(-error));
	return 0;
}

static void add_group_descriptions(const struct entry_origin *origin, json_t *document)
{
	const char *name;
	json_t *text;

	json_object_foreach(document, name, text) {
		struct catalog_row row = { .field[ROW_FILE] = origin->file };

		row.field[ROW_NAME] = arena_strdup(origin->builder->arena, name);
		row.field[ROW_DESCRIPTION] =
			arena_strdup(origin->builder->arena, json_string_value(text));
		if (*name)
			builder_add_row(origin->builder, origin->model, TABLE_GROUPS, &row);
	}
}

static void add_array(const struct entry_origin *origin, json_t *array)
{
	json_t *item;
	size_t index;

	json_array_foreach(array, index, item) {
		struct entry_origin place = *origin;
		char label[32];

		snprintf(label, sizeof(label), "entry %zu", index + 1);
		place.name = label;
		if (json_is_object(item))
			add_json_object(&place, item);
		else
			builder_omit(&place, "bad-value", "write {\"MetricName\": ...}",
				     "it is not an object, and is left out");
	}
}

/* Such as the JSON Schemas and indexes that vendors keep beside their data. */
static bool is_foreign(json_t *json)
{
	const char *key;
	json_t *item;
	size_t index;

	json_array_foreach(json, index, item)
		if (!is_foreign(item))
			return false;
	json_object_foreach(json, key, item)
		if (is_telling_key(key) || !is_foreign(item))
			return false;
	return true;
}

static void add_document(const struct entry_origin *origin, json_t *document)
{
	if (is_arm_specification(document))
		add_arm_specification(origin, document);
	else if (origin->model->perfmon_files || is_perfmon_document(document))
		add_perfmon_document(origin, document);
	else if (json_is_array(document))
		add_array(origin, document);
	else if (text_ends_with(origin->file, "metricgroups.json"))
		add_group_descriptions(origin, document);
	else if (json_object_size(document) && is_foreign(document))
		builder_omit(origin, NULL, "nothing is needed, unless it was meant for a catalogue",
			     "it is in no format of catalogue that is known, and is left out");
	else
		add_json_object(origin, document);
}

int add_text(const struct entry_origin *origin, const char *text, size_t length,
	     struct pmustat_diag *diag)
{
	json_t *document = parse(origin, text, length, diag);

	if (!document)
		return -EINVAL;
	add_document(origin, document);
	json_decref(document);
	return 0;
}

int add_lone_file(const struct entry_origin *origin, const char *path, struct pmustat_diag *diag)
{
	CLEANUP(buffer_release) struct buffer contents = { 0 };
	int error = read_text(origin, path, &contents, diag);

	return error ? error : add_text(origin, buffer_text(&contents), contents.length, diag);
}

void add_file(const struct entry_origin *origin, const char *path)
{
	struct pmustat_diag diag;

	if (add_lone_file(origin, path, &diag))
		builder_omit(origin, "syntax", diag.remedy, "%s: the file is left out", diag.cause);
}

static string_list split_fields(struct catalog_builder *builder, const char *line)
{
	char *rest = arena_strdup(builder->arena, line);
	string_list fields = { 0 };

	do {
		char *field = text_trim(strsep(&rest, ","));
		size_t length = strlen(field);

		if (length >= 2 && field[0] == '"' && field[length - 1] == '"') {
			field[length - 1] = '\0';
			field++;
		}
		vector_push(builder->arena, &fields, field);
	} while (rest);
	return fields;
}

csv_rows read_mapfile(const struct entry_origin *origin, const char *path)
{
	CLEANUP(buffer_release) struct buffer contents = { 0 };
	struct pmustat_diag diag;
	csv_rows rows = { 0 };
	string_list lines;
	const char *text;

	if (read_text(origin, path, &contents, &diag)) {
		builder_omit(origin, "syntax", diag.remedy, "%s: the file is left out", diag.cause);
		return rows;
	}
	text = buffer_text(&contents);
	lines = builder_split(origin->builder,
			      text + (text_starts_with(text, BYTE_ORDER_MARK) ? 3 : 0), "\r\n");
	vector_for_each(line, &lines) {
		string_list fields = split_fields(origin->builder, *line);

		if (**line == '#' || !*fields.items[0] ||
		    name_equal(fields.items[0], "Family-model"))
			continue;
		if (fields.count >= 3)
			vector_push(origin->builder->arena, &rows, fields);
		else
			builder_omit(origin, "syntax", "write CPUID,VERSION,FOLDER,core",
				     "'%.80s' has too few fields: the row is left out", *line);
	}
	return rows;
}

const char *pattern_arch(const char *pattern)
{
	const char *hyphen = strstr(pattern, "-0x");
	uint32_t midr;

	if (midr_parse(pattern, &midr))
		return "arm64";
	if (name_starts_with(pattern, "0x"))
		return hyphen ? "riscv" : "powerpc";
	return strstr(pattern, "IBM") ? "s390" : cpu_id_arch(pattern + (*pattern == '^'));
}

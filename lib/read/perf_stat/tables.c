#include "read/perf_stat/tables.h"

#include <jansson.h>
#include <string.h>

#include "base/text.h"

/* The columns that say where and when, and what older versions head their figures with. */
#define PLACE_COLUMNS "#;time;cpu;cpus;core;die;socket;node;cluster;cache;ctrs;comm-pid"
static const char *const old_labels[] = {
	"retiring",
	"bad speculation",
	"frontend bound",
	"backend bound",
	"heavy operations",
	"light operations",
	"branch mispredict",
	"machine clears",
	"fetch latency",
	"fetch bandwidth",
	"memory bound",
	"Core bound",
	"GHz",
	"insn per cycle",
	"stalled cycles per insn",
	"frontend cycles idle",
	"backend cycles idle",
	"branch-misses of all branches",
	"CPUs utilized",
};

void table_release(struct figure_table *table)
{
	buffer_release(&table->header);
	buffer_release(&table->row);
	buffer_release(&table->name);
}

static bool is_place_column(struct slice word)
{
	char name[sizeof("comm-pid")];

	return word.length < sizeof(name) &&
	       (memcpy(name, word.text, word.length), name[word.length] = '\0',
		name_in_list(name, PLACE_COLUMNS, ';'));
}

static bool skip_old_label(struct slice *rest)
{
	for (size_t i = 0; i < ARRAY_SIZE(old_labels); i++) {
		struct slice after = *rest;

		if (skip_phrase(&after, old_labels[i]) &&
		    (!after.length || is_blank(*after.text) || strchr(",;|\"", *after.text))) {
			*rest = after;
			return true;
		}
	}
	return false;
}

/* Without a title above it, a header must have a name that only perf would use. */
static bool names_a_figure(struct slice text)
{
	for (struct slice rest = text; rest.length; rest.text++, rest.length--) {
		struct slice from = rest;

		if ((rest.text == text.text ||
		     !is_event_name((struct slice){ rest.text - 1, 1 })) &&
		    (slice_skip(&from, "tma_") || slice_skip(&from, "%  ") ||
		     skip_phrase(&from, "backend_bound") || skip_old_label(&from)))
			return true;
	}
	return false;
}

void table_take_header(struct figure_table *table, struct slice text, bool is_under_title)
{
	const char *separator = strpbrk(text.text, ",;|");
	struct slice rest = text;

	for (struct slice word; (word = next_word(&rest)).length;)
		if (is_digit(*word.text))
			return;
	if (!(is_under_title && !table->header.length && memchr(text.text, '_', text.length)) &&
	    !names_a_figure(text))
		return;
	table->header.length = 0;
	buffer_append(&table->header, text.text, text.length);
	table->separator = separator ? *separator : '\0';
}

/* A word, or a field of -x. Gives false at the end. */
static bool next_cell(struct slice *rest, char separator, struct slice *cell)
{
	const char *end = separator ? memchr(rest->text, separator, rest->length) : NULL;

	if (!slice_trim(*rest).length)
		return false;
	if (!separator) {
		*cell = next_word(rest);
		return true;
	}
	*cell = slice_trim(slice_between(rest->text, end ? end : slice_end(*rest)));
	*rest = slice_between(end ? end + 1 : slice_end(*rest), slice_end(*rest));
	return true;
}

/* In text, a label is one of the old ones, or a unit of any length and then a name. */
static bool next_label(struct slice *rest, char separator, struct slice *label)
{
	const char *start;
	struct slice word;

	if (separator)
		return next_cell(rest, separator, label);
	*rest = slice_trim(*rest);
	start = rest->text;
	while (!skip_old_label(rest)) {
		if (!next_cell(rest, '\0', &word))
			return false;
		if (memchr(word.text, '_', word.length) ||
		    (word.text == start && is_place_column(word) && !slice_is(word, "CPUs")) ||
		    (word.text == start && word.length == 4 && !memcmp(word.text, "cpus", 4)))
			break;
		*rest = slice_trim(*rest);
	}
	*label = slice_trim(slice_between(start, rest->text));
	return true;
}

static bool is_figure_cell(struct slice cell)
{
	struct number number;

	slice_skip(&cell, "-");
	cell.length -= cell.length && *(slice_end(cell) - 1) == '%';
	return !cell.length || slice_is(cell, "nan") || number_parse_plain(cell, &number);
}

/* Takes the time, the label and the number of CPUs off the start. */
static void take_place(struct figure_table *table, struct slice *rest)
{
	struct slice after = *rest, cell = { 0 };

	next_cell(&after, table->separator, &cell);
	if (cell.length > 10 && cell.text[cell.length - 10] == '.' &&
	    number_parse_seconds(cell, &table->place.time_ns)) {
		*rest = after;
		next_cell(&after, table->separator, &cell);
	}
	table->place.scope_kind = label_kind(cell);
	if (!table->place.scope_kind)
		return;
	table->place.scope = cell;
	if (label_has_cpu_count(table->place.scope_kind) &&
	    next_cell(&after, table->separator, &cell))
		table->place.cpu_count = (unsigned)strtoul(cell.text, NULL, 10) & UINT16_MAX;
	*rest = after;
}

static void add_json_text(struct figure_table *table, const char *text, size_t *offsets)
{
	offsets[0] = table->row.length;
	buffer_puts(&table->row, text);
	offsets[1] = table->row.length;
}

/* -j has an object for each row, whose keys are the labels. */
static enum line_kind take_json_row(struct figure_table *table, struct slice text)
{
	json_t *object = names_a_figure(text) ? json_loadb(text.text, text.length, 0, NULL) : NULL,
	       *value;
	size_t offsets[COLUMN_LIMIT][4], scope[2] = { 0 };
	const char *key;

	json_object_foreach(object, key, value) {
		int kind = SCOPE_CPU;

		while (kind <= SCOPE_THREAD &&
		       !text_equal(key, scope_kind_name((enum scope_kind)kind)))
			kind++;
		if (text_equal(key, "interval") && json_number_value(value) >= 0 &&
		    json_number_value(value) < 1e9) {
			table->place.time_ns = (uint64_t)(json_number_value(value) * 1e9 + 0.5);
		} else if (kind <= SCOPE_THREAD && json_is_string(value)) {
			table->place.scope_kind = (enum scope_kind)kind;
			scope[0] = table->row.length;
			buffer_printf(&table->row, "%s%s", kind == SCOPE_CPU ? "CPU" : "",
				      json_string_value(value));
			scope[1] = table->row.length;
		} else if (json_is_string(value) && table->cell_count < COLUMN_LIMIT) {
			add_json_text(table, key, offsets[table->cell_count]);
			add_json_text(table, json_string_value(value),
				      offsets[table->cell_count++] + 2);
		}
	}
	json_decref(object);
	text.text = buffer_text(&table->row);
	table->place.scope = slice_between(text.text + scope[0], text.text + scope[1]);
	for (size_t i = 0; i < table->cell_count; i++) {
		table->labels[i] =
			slice_between(text.text + offsets[i][0], text.text + offsets[i][1]);
		table->cells[i] =
			slice_between(text.text + offsets[i][2], text.text + offsets[i][3]);
	}
	return table->cell_count ? LINE_COUNT : LINE_OTHER;
}

enum line_kind table_take_row(struct figure_table *table, struct slice text)
{
	struct slice header = { buffer_text(&table->header), table->header.length }, label, cell;
	size_t labels = 0, cells = 0;
	bool has_figure = false;

	line_reset(&table->place);
	table->cell_count = table->next_cell = table->row.length = 0;
	if (text.length && *text.text == '{')
		return take_json_row(table, text);
	if (!header.length)
		return LINE_OTHER;
	buffer_append(&table->row, text.text, text.length);
	text.text = buffer_text(&table->row);
	take_place(table, &text);
	while (cells < COLUMN_LIMIT && next_cell(&text, table->separator, &cell)) {
		if (!is_figure_cell(cell))
			return has_figure && cells > 1 ? LINE_DAMAGED : LINE_OTHER;
		cell.length -= cell.length && *(slice_end(cell) - 1) == '%';
		has_figure |= cell.length > 0;
		table->cells[cells++] = cell;
	}
	while (labels < COLUMN_LIMIT && next_label(&header, table->separator, &label))
		if (labels || !is_place_column(label))
			table->labels[labels++] = label;
	if (!has_figure)
		return LINE_OTHER;
	table->cell_count = cells == labels ? cells : 0;
	return table->cell_count ? LINE_COUNT : LINE_DAMAGED;
}

bool table_next_figure(struct figure_table *table, struct line *line)
{
	while (table->next_cell < table->cell_count) {
		const size_t column = table->next_cell++;
		struct slice label = table->labels[column];

		*line = table->place;
		line_take_figure(line, table->cells[column], label);
		if (line_from_figure(line, (struct slice){ 0 }, &table->name))
			return true;
	}
	return false;
}

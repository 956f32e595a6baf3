#include "read/perf_stat/tables.h"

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
	slice_copy(&table->header, text);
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
		/* "CPUs" begins "CPUs  CPUs_utilized", and "cpus" is a column of its own. */
		if (slice_last_of(word, "_") ||
		    (word.text == start && slice_in_list(word, PLACE_COLUMNS) &&
		     strncmp(start, "CPUs", 4) != 0))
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
	return !cell.length || slice_is(cell, "nan") || number_parse_plain(cell, &number);
}

/* Takes the time, the label and the number of CPUs off the start. */
static void take_place(struct figure_table *table, struct slice *rest)
{
	struct slice after = *rest, cell = { 0 };

	next_cell(&after, table->separator, &cell);
	if (number_parse_time(cell, &table->place.time_ns)) {
		*rest = after;
		next_cell(&after, table->separator, &cell);
	}
	table->place.scope_kind = label_kind(cell);
	if (!table->place.scope_kind)
		return;
	table->place.scope = cell;
	if (label_has_cpu_count(table->place.scope_kind) &&
	    next_cell(&after, table->separator, &cell))
		line_take_cpu_count(&table->place, cell);
	*rest = after;
}

/* -j has an object for each row, whose keys are the labels. */
static enum line_kind take_json_row(struct figure_table *table, struct slice text,
				    struct buffer *scratch)
{
	const bool sound = json_take_members(text, scratch, table, &table->place);

	for (size_t i = 0; i < table->cell_count; i++)
		if (names_a_figure(table->cells[i].label))
			return sound ? LINE_COUNT : LINE_DAMAGED;
	return LINE_OTHER;
}

enum line_kind table_take_row(struct figure_table *table, struct slice text, struct buffer *scratch)
{
	struct slice header = { table->header.bytes, table->header.length }, label, cell;
	size_t labels = 0;
	bool has_figure = false;

	line_reset(&table->place);
	table->cell_count = table->next_cell = 0;
	if (slice_first(text) == '{')
		return take_json_row(table, text, scratch);
	if (!header.length)
		return LINE_OTHER;
	take_place(table, &text);
	while (table->cell_count < COLUMN_LIMIT && next_cell(&text, table->separator, &cell)) {
		cell.length -= slice_last(cell) == '%';
		if (!is_figure_cell(cell))
			return has_figure && table->cell_count > 1 ? LINE_DAMAGED : LINE_OTHER;
		has_figure |= cell.length > 0;
		table->cells[table->cell_count++].figure = cell;
	}
	while (labels < COLUMN_LIMIT && next_label(&header, table->separator, &label))
		if (labels || !slice_in_list(label, PLACE_COLUMNS))
			table->cells[labels++].label = label;
	if (!has_figure)
		return LINE_OTHER;
	return table->cell_count == labels ? LINE_COUNT : LINE_DAMAGED;
}

bool table_next_figure(struct figure_table *table, struct line *line, struct buffer *room)
{
	while (table->next_cell < table->cell_count) {
		const struct figure_cell *cell = &table->cells[table->next_cell++];

		*line = table->place;
		line_take_figure(line, cell->figure, cell->label);
		if (line_from_figure(line, (struct slice){ 0 }, room))
			return true;
	}
	return false;
}

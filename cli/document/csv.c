/* --format csv: a header and the rows of each table, and none of the prose. */
#include "document/csv.h"

#include "base/escape.h"
#include "document/layout.h"

static void quote_tail(struct buffer *out, size_t start)
{
	size_t length = out->length - start;

	buffer_puts(out, "\"\"");
	memmove(out->bytes + start + 1, out->bytes + start, length);
	out->bytes[start] = '"';
}

void csv_quote_tail(struct buffer *out, size_t start, const char *separator)
{
	if (strstr(buffer_text(out) + start, separator))
		quote_tail(out, start);
}

static bool starts_a_formula(const char *text)
{
	char first = text[strspn(text, " ")];

	return first && strchr("=+-@\t\r\n", first);
}

static bool put_if_plain(struct buffer *out, const char *text, char separator)
{
	const char *end = text;

	if (*text && (*text < '.' || *text == '=' || *text == '@'))
		return false;
	while (*end >= ' ' && *end <= '~' && *end != separator && *end != '"' && *end != ',' &&
	       *end != ';')
		end++;
	if (!*end)
		buffer_append(out, text, (size_t)(end - text));
	return !*end;
}

void csv_put_text(struct buffer *out, const char *text, const char *separator, bool on_terminal)
{
	size_t start = out->length;
	bool quoted = false;

	/* Nearly every field is a plain word, and a tick has many. */
	if (!separator[1] && put_if_plain(out, text, *separator))
		return;
	if (starts_a_formula(text))
		buffer_putc(out, '\'');
	while (*text) {
		char byte = *text;
		bool is_space = byte == '\t' || byte == '\n' || byte == '\r';

		if (byte == '"')
			buffer_putc(out, '"');
		if ((byte >= ' ' && byte <= '~') || (is_space && !on_terminal))
			buffer_putc(out, *text++);
		else
			text += escape_character(out, text);
		/* A spreadsheet may split at any of these, and so start a cell in mid-field. */
		quoted |= byte == '"' || byte == '\n' || byte == '\r' ||
			  ((byte == ',' || byte == ';' || byte == '\t') && starts_a_formula(text));
	}
	if (quoted)
		quote_tail(out, start);
	else
		csv_quote_tail(out, start, separator);
}

/* The header is the row NONE. */
static void put_line(struct sink *sink, const struct table *table, long row)
{
	const char *comma = "";

	for (size_t i = 0; i < table->column_count; i++) {
		const struct cell *cell = row == NONE ? NULL : table_cell(table, (size_t)row, i);

		if (!table->shown[i])
			continue;
		buffer_puts(&sink->text, comma);
		comma = ",";
		if (cell && cell->is_number)
			buffer_puts(&sink->text, cell_text(table, cell));
		else
			csv_put_text(&sink->text,
				     cell ? cell_text(table, cell) : table->columns[i].title, ",",
				     sink->on_terminal);
	}
	buffer_putc(&sink->text, '\n');
}

static void write_csv(struct sink *sink, const struct block *block)
{
	if (block->kind != BLOCK_TABLE)
		return;
	if (block->table->is_first_part)
		put_line(sink, block->table, NONE);
	for (size_t row = 0; row < block->table->rows.count; row++)
		put_line(sink, block->table, (long)row);
}

const struct layout csv_layout = { .write = write_csv, .is_for_programs = true };

/* --format markdown: GitHub's dialect, for an issue or a pull request. */
#include <ctype.h>
#include <math.h>

#include "base/escape.h"
#include "document/layout.h"

enum {
	BAR_WIDTH = 20
};

/* Whether the text, at the start of a line, would open a list or underline a heading. */
static bool opens_a_block(const char *text, const char *at)
{
	size_t lead = strspn(text, " "), digits = strspn(text + lead, "0123456789");

	if (at != text + lead + digits)
		return false;
	return digits ? strchr(".)", *at) && (!at[1] || at[1] == ' ') : strchr("-+=", *at) != NULL;
}

static void put_escaped(struct buffer *out, const char *text, bool starts_line)
{
	text += starts_line ? strspn(text, " ") : 0;
	for (const char *at = text; *at;) {
		bool inside_word = at > text && isalnum((unsigned char)at[-1]) &&
				   isalnum((unsigned char)at[1]);

		if (*at == '<' || *at == '&') {
			buffer_puts(out, *at++ == '<' ? "&lt;" : "&amp;");
			continue;
		}
		if (strchr("\\`*[]>|~$#@", *at) || (*at == '_' && !inside_word) ||
		    (*at == ':' && at[1] == '/') || (starts_line && opens_a_block(text, at)))
			buffer_putc(out, '\\');
		at += escape_character(out, at);
	}
}

static void put_toned(struct buffer *out, enum tone tone, const char *text, bool starts_line)
{
	const char *bold = tone == TONE_STRONG || tone == TONE_BAD ? "**" : "";

	buffer_puts(out, bold);
	put_escaped(out, text, starts_line);
	buffer_puts(out, bold);
}

/* A fence longer than any run of backticks in the text cannot be closed by it. */
static void put_code(struct buffer *out, const char *text, bool in_table)
{
	size_t fence = 1;
	bool padded = strchr(text, '`');

	for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
		if (strspn(at, "`") >= fence)
			fence = strspn(at, "`") + 1;
	buffer_repeat(out, '`', fence);
	buffer_repeat(out, ' ', padded);
	while (*text) {
		buffer_repeat(out, '\\', in_table && *text == '|');
		text += escape_character(out, text);
	}
	buffer_repeat(out, ' ', padded);
	buffer_repeat(out, '`', fence);
}

static void put_cell(struct buffer *out, const struct table *table, size_t row, size_t column)
{
	const struct cell *cell = table_cell(table, row, column);
	enum column_kind kind = table->columns[column].kind;

	for (unsigned level = 0; !column && level < table->rows.items[row].depth; level++)
		buffer_puts(out, "&emsp;");
	if (!cell->text)
		return;
	if (kind == COLUMN_BAR)
		for (long left = lroundf(cell->value * BAR_WIDTH); left > 0; left--)
			buffer_puts(out, "█");
	else if (kind == COLUMN_CODE || cell->is_code)
		put_code(out, cell_text(table, cell), true);
	else
		put_toned(out, cell->tone, cell_text(table, cell), false);
}

static void put_header(struct buffer *out, const struct table *table)
{
	if (table->caption) {
		put_toned(out, TONE_STRONG, table->caption, true);
		buffer_puts(out, "\n\n");
	}
	for (size_t i = 0; i < table->column_count; i++) {
		if (!table->shown[i])
			continue;
		buffer_puts(out, "| ");
		put_escaped(out, table->columns[i].title, false);
		buffer_putc(out, ' ');
	}
	buffer_puts(out, "|\n");
	for (size_t i = 0; i < table->column_count; i++)
		if (table->shown[i])
			buffer_puts(out,
				    table->columns[i].kind == COLUMN_NUMBER ? "| ---: " : "| --- ");
	buffer_puts(out, "|\n");
}

static void put_table(struct buffer *out, const struct table *table)
{
	if (table->is_first_part)
		put_header(out, table);
	for (size_t row = 0; row < table->rows.count; row++) {
		for (size_t i = 0; i < table->column_count; i++) {
			if (!table->shown[i])
				continue;
			buffer_puts(out, "| ");
			put_cell(out, table, row, i);
			buffer_putc(out, ' ');
		}
		buffer_puts(out, "|\n");
	}
}

static void write_markdown(struct sink *sink, const struct block *block)
{
	static const char *const leads[BLOCK_END] = {
		[BLOCK_TITLE] = "## ",	[BLOCK_SECTION] = "### ", [BLOCK_SUBSECTION] = "#### ",
		[BLOCK_PARAGRAPH] = "", [BLOCK_NOTE] = "- ",
	};
	struct buffer *out = &sink->text;
	bool continues = block->kind == BLOCK_TABLE
				 ? !block->table->is_first_part
				 : block->kind == BLOCK_NOTE && block->previous == BLOCK_NOTE;

	if (block->kind == BLOCK_END)
		return;
	if (block->previous && !continues)
		buffer_putc(out, '\n');
	if (block->kind == BLOCK_TABLE) {
		put_table(out, block->table);
	} else if (block->kind == BLOCK_COMMAND) {
		put_escaped(out, block->label, true);
		buffer_putc(out, ' ');
		put_code(out, block->text, false);
		buffer_putc(out, '\n');
	} else if (leads[block->kind]) {
		buffer_puts(out, leads[block->kind]);
		put_toned(out, block->tone, block->text, true);
		buffer_putc(out, '\n');
	}
}

const struct layout markdown_layout = { .write = write_markdown };

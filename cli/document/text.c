/* --format text: fits the terminal's width, and has colour only on a terminal. */
#include "document/text.h"

#include <math.h>

#include "base/escape.h"
#include "document/layout.h"
#include "terminal.h"

enum {
	INDENT = 2,
	GAP = 2,
	BRANCH_WIDTH = 3,
	TEXT_LIMIT = 44, /* a longer cell does not widen its column, but has a line to itself */
	TEXT_MINIMUM = 12,
	PROSE_MINIMUM = 44,
	SHORT_LABEL = 8,
	BAR_MINIMUM = 8,
	BAR_MAXIMUM = 20,
};

static void tone_begin(const struct sink *sink, struct buffer *out, enum tone tone)
{
	static const char *const codes[] = {
		[TONE_STRONG] = "\033[1m",   [TONE_MUTED] = "\033[2m",	[TONE_GOOD] = "\033[32m",
		[TONE_WARNING] = "\033[33m", [TONE_BAD] = "\033[1;31m",
	};

	if (sink->color && tone)
		buffer_puts(out, codes[tone]);
}

static void tone_end(const struct sink *sink, struct buffer *out, enum tone tone)
{
	if (sink->color && tone)
		buffer_puts(out, "\033[0m");
}

size_t put_in_tone(const struct sink *sink, struct buffer *out, enum tone tone, const char *text)
{
	size_t width;

	tone_begin(sink, out, tone);
	width = escape_terminal(out, text);
	tone_end(sink, out, tone);
	return width;
}

static void put_prose(struct sink *sink, enum tone tone, const char *text, size_t column)
{
	tone_begin(sink, &sink->text, tone);
	put_wrapped(&sink->text, text, column, column, sink->width);
	tone_end(sink, &sink->text, tone);
	buffer_putc(&sink->text, '\n');
}

/* A table on its way out. */
struct grid {
	struct sink *sink;
	struct table *table;
	size_t order[COLUMN_LIMIT], count; /* the columns that are shown, from left to right */
	size_t indent;
	size_t position; /* of the cursor in its line */
};

static size_t escaped_width(struct sink *sink, const char *text)
{
	size_t length = sink->text.length, width = escape_terminal(&sink->text, text);

	sink->text.length = length;
	return width;
}

static size_t cell_width(const struct grid *grid, size_t row, size_t column)
{
	const struct table *table = grid->table;

	return (column ? 0 : table->rows.items[row].depth * BRANCH_WIDTH) +
	       escaped_width(grid->sink, cell_text(table, table_cell(table, row, column)));
}

static size_t gap_before(const struct column *column)
{
	return !column->width && column->kind != COLUMN_PROSE ? 0
	       : column->kind == COLUMN_UNIT		      ? 1
							      : GAP;
}

static void measure_column(const struct grid *grid, size_t index, size_t limit)
{
	struct column *column = &grid->table->columns[index];

	if (!grid->table->untitled && column->kind != COLUMN_MARK)
		column->width = MAX(column->width, escaped_width(grid->sink, column->title));
	for (size_t row = 0; row < grid->table->rows.count; row++) {
		size_t width = cell_width(grid, row, index);

		if (width <= limit || column->kind != COLUMN_TEXT)
			column->width = MAX(column->width, width);
	}
	column->width = MAX(column->width, column->kind == COLUMN_TEXT);
}

/* What is too wide comes off the bars first, and then off the widest column of text. */
static void measure(const struct grid *grid)
{
	struct column *columns = grid->table->columns, *bar = NULL, *widest = NULL;
	size_t total = grid->indent - GAP, width = grid->sink->width;

	for (size_t i = 0; i < grid->count; i++) {
		struct column *column = &columns[grid->order[i]];

		measure_column(grid, grid->order[i], TEXT_LIMIT);
		if (column->kind == COLUMN_BAR)
			(bar = column)->width = BAR_MINIMUM;
		if (column->kind == COLUMN_PROSE)
			column->width = MIN(column->width, PROSE_MINIMUM);
		if (column->kind == COLUMN_TEXT && (!widest || column->width > widest->width))
			widest = column;
		if (column->kind != COLUMN_CODE && (column->kind != COLUMN_MARK || bar))
			total += gap_before(column) + column->width;
	}
	if (bar && total < width)
		bar->width = MIN(BAR_MINIMUM + width - total, BAR_MAXIMUM);
	if (widest && total > width && widest->width >= TEXT_MINIMUM + total - width) {
		size_t limit = widest->width - (total - width);

		widest->width = 0;
		measure_column(grid, (size_t)(widest - columns), limit);
	}
}

/* Pads up to `position`, on the next line if the cursor is less than `gap` before it. */
static void move_to(struct grid *grid, size_t position, size_t gap)
{
	if (grid->position && grid->position + gap > position) {
		buffer_putc(&grid->sink->text, '\n');
		grid->position = 0;
	}
	buffer_repeat(&grid->sink->text, ' ', position - grid->position);
	grid->position = position;
}

/* Whether a later row is at `depth`, before any that is nearer the root. */
static bool has_later_node(const struct table *table, size_t row, unsigned depth)
{
	while (++row < table->rows.count && table->rows.items[row].depth > depth)
		continue;
	return row < table->rows.count ? table->rows.items[row].depth == depth
				       : !table->is_last_part;
}

static void put_branches(const struct grid *grid, size_t row)
{
	static const char *const branches[2][2] = { { "   ", "│  " }, { "└─ ", "├─ " } };
	unsigned depth = grid->table->rows.items[row].depth;

	tone_begin(grid->sink, &grid->sink->text, TONE_MUTED);
	for (unsigned level = 1; level <= depth; level++)
		buffer_puts(&grid->sink->text,
			    branches[level == depth][has_later_node(grid->table, row, level)]);
	tone_end(grid->sink, &grid->sink->text, TONE_MUTED);
}

static void put_bar(struct grid *grid, const struct cell *cell, size_t start, size_t width)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	size_t length = (size_t)lround(cell->value * (double)width * 8);

	if (!length)
		return;
	move_to(grid, start, 1);
	tone_begin(grid->sink, &grid->sink->text, cell->tone);
	for (size_t i = 0; i < length / 8; i++)
		buffer_puts(&grid->sink->text, "█");
	buffer_puts(&grid->sink->text, eighths[length % 8]);
	tone_end(grid->sink, &grid->sink->text, cell->tone);
	grid->position += (length + 7) / 8;
}

/* Moves to where a text of `width` starts, in a column that starts at `start`. */
static void align(struct grid *grid, const struct column *column, size_t start, size_t width)
{
	size_t limit = grid->sink->width;

	if (column->kind == COLUMN_NUMBER)
		start += column->width - width;
	if (start + width > limit && width + INDENT <= limit)
		start = limit - width;
	move_to(grid, start, 1);
	grid->position += width;
}

static void put_cell(struct grid *grid, size_t row, size_t index, size_t start)
{
	const struct column *column = &grid->table->columns[index];
	const struct cell *cell = table_cell(grid->table, row, index);
	const char *text = cell_text(grid->table, cell);
	const bool runs_on = column->kind == COLUMN_PROSE || column->kind == COLUMN_CODE;
	struct sink *sink = grid->sink;

	if (column->kind == COLUMN_BAR) {
		put_bar(grid, cell, start, column->width);
		return;
	}
	if (runs_on)
		move_to(grid, start, GAP);
	else
		align(grid, column, start, cell_width(grid, row, index));
	if (!index && grid->table->rows.items[row].depth)
		put_branches(grid, row);
	if (column->kind == COLUMN_PROSE && !cell->unbroken) {
		tone_begin(sink, &sink->text, cell->tone);
		put_wrapped(&sink->text, text, start, start, sink->width);
		tone_end(sink, &sink->text, cell->tone);
		grid->position = sink->width;
	} else {
		size_t width = put_in_tone(sink, &sink->text, cell->tone, text);

		grid->position += runs_on ? width : 0;
	}
}

/* The titles are the row NONE. */
static void put_line(struct grid *grid, long row)
{
	size_t start = grid->indent;

	for (size_t i = 0; i < grid->count; i++) {
		const struct column *column = &grid->table->columns[grid->order[i]];

		start += i ? gap_before(column) : 0;
		if (row != NONE && table_cell(grid->table, (size_t)row, grid->order[i])->text) {
			put_cell(grid, (size_t)row, grid->order[i], start);
		} else if (row == NONE && column->kind != COLUMN_MARK && *column->title) {
			align(grid, column, start, escaped_width(grid->sink, column->title));
			put_in_tone(grid->sink, &grid->sink->text, TONE_MUTED, column->title);
		}
		start += column->width;
	}
	buffer_putc(&grid->sink->text, '\n');
	grid->position = 0;
}

static void put_table(struct sink *sink, struct table *table, size_t indent)
{
	struct grid grid = { .sink = sink, .table = table, .indent = indent };
	const size_t width = sink->width;

	sink->width = table->is_wide ? SIZE_MAX / 2 : width;

	for (int last = 0; last < 2; last++)
		for (size_t i = 0; i < table->column_count; i++)
			if (table->shown[i] && last == (table->columns[i].last_in_text ||
							table->columns[i].kind == COLUMN_MARK))
				grid.order[grid.count++] = i;
	measure(&grid);
	if (table->is_first_part && table->caption) {
		buffer_repeat(&sink->text, ' ', indent);
		put_prose(sink, TONE_STRONG, table->caption, indent);
	}
	if (table->is_first_part && !table->untitled)
		put_line(&grid, NONE);
	for (size_t row = 0; row < table->rows.count; row++)
		put_line(&grid, (long)row);
	sink->width = width;
}

static bool follows_closely(const struct block *block)
{
	if (block->previous == BLOCK_NONE || block->previous == BLOCK_SECTION ||
	    block->kind == BLOCK_END)
		return true;
	if (block->kind == BLOCK_TABLE)
		return !block->table->is_first_part || block->previous == BLOCK_SUBSECTION;
	if (block->kind == BLOCK_PARAGRAPH)
		return block->previous == BLOCK_TITLE && block->tone == TONE_MUTED;
	return block->kind == block->previous &&
	       (block->kind == BLOCK_NOTE || block->kind == BLOCK_COMMAND);
}

static void write_text(struct sink *sink, const struct block *block)
{
	struct buffer *out = &sink->text;
	size_t width;

	if (!follows_closely(block))
		buffer_putc(out, '\n');
	switch (block->kind) {
	case BLOCK_TITLE:
	case BLOCK_SECTION:
		put_prose(sink, TONE_STRONG, block->text, 0);
		break;
	case BLOCK_SUBSECTION:
		buffer_repeat(out, ' ', INDENT);
		put_prose(sink, TONE_STRONG, block->text, INDENT);
		break;
	case BLOCK_PARAGRAPH:
		put_prose(sink, block->tone, block->text, 0);
		break;
	case BLOCK_NOTE:
		put_in_tone(sink, out, block->tone, block->tone == TONE_BAD ? "  ! " : "  - ");
		put_prose(sink, TONE_PLAIN, block->text, INDENT + 2);
		break;
	case BLOCK_COMMAND:
		/* A command is never broken, but a long one may fit on a line of its own. */
		width = escape_terminal(out, block->label) + escaped_width(sink, block->text);
		buffer_puts(out, width < sink->width || strlen(block->label) < SHORT_LABEL
					 ? " "
					 : "\n  ");
		put_in_tone(sink, out, TONE_STRONG, block->text);
		buffer_putc(out, '\n');
		break;
	case BLOCK_TABLE:
		put_table(sink, block->table,
			  block->previous == BLOCK_SUBSECTION ? 2 * INDENT : INDENT);
		break;
	default:
		break;
	}
}

const struct layout text_layout = { .write = write_text };

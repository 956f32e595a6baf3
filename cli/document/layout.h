/*
 * What a format sees of a document: one block after another. To add a format, write a file with a
 * struct layout, and list it in document.c. To add a kind of block, give it
 * a block_kind and a document_add call; a format passes over the kinds that it does not draw.
 */
#pragma once

#include "document/document.h"

enum {
	COLUMN_LIMIT = 32
};

enum block_kind {
	BLOCK_NONE, /* what comes before the first block */
	BLOCK_TITLE,
	BLOCK_SECTION,
	BLOCK_SUBSECTION,
	BLOCK_PARAGRAPH,
	BLOCK_NOTE,
	BLOCK_COMMAND,
	BLOCK_TABLE,
	BLOCK_CHART,
	BLOCK_FLAME,
	BLOCK_END,
};

struct cell {
	size_t text; /* where it starts in the table's `texts`; 0 for an empty cell */
	enum tone tone;
	bool is_number, is_code, unbroken;
	float low, value, high; /* of a bar or a range */
};

/* A long table comes in parts, each a block with the next rows. */
struct table {
	struct document *document;
	const char *caption;
	bool untitled, is_wide, holds_fields;
	bool is_first_part, is_last_part;

	struct column columns[COLUMN_LIMIT]; /* text keeps its widths here from part to part */
	bool shown[COLUMN_LIMIT];	     /* the same in every part */
	size_t column_count;

	VECTOR(struct row) rows;
	VECTOR(struct cell) cells; /* column_count for each row */
	struct buffer texts;	   /* not yet escaped */
	size_t next_cell;
};

static inline const struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
	return &table->cells.items[row * table->column_count + column];
}

static inline const char *cell_text(const struct table *table, const struct cell *cell)
{
	return table->texts.bytes + cell->text;
}

struct block {
	enum block_kind kind, previous;
	enum tone tone;
	const char *text;  /* not yet escaped */
	const char *label; /* a command's purpose */
	const char *document_name;
	struct table *table;
	const struct chart *chart;
	const flame_graph *flame;
};

struct layout {
	void (*write)(struct sink *sink, const struct block *block);
	bool is_graphic;
	bool is_for_programs; /* full precision, every column, and no marks */
};

extern const struct layout text_layout, markdown_layout, html_layout, csv_layout;

#include "document/document.h"

#include <assert.h>
#include <math.h>

#include "base/text.h"
#include "document/layout.h"
#include "document/numbers.h"

enum {
	PART_ROWS = 2048, /* a table is held and measured this many rows at a time */
	LABEL_WIDTH = 11,
};

static const struct layout *const layouts[] = {
	[FORMAT_TEXT] = &text_layout,
	[FORMAT_CSV] = &csv_layout,
	[FORMAT_MARKDOWN] = &markdown_layout,
	[FORMAT_HTML] = &html_layout,
};

struct document {
	struct arena *arena;
	struct sink *sink;
	struct document_options options;
	const struct layout *layout;
	enum block_kind previous;
	const char *heading; /* of a section that is still empty */
	const char *label;   /* of the last field */
	struct table table;
	bool table_is_open;
};

struct document *document_new(struct sink *sink, const struct document_options *options)
{
	struct arena *arena = arena_new();
	struct document *document = arena_array(arena, struct document, 1);

	assert(options->format < ARRAY_SIZE(layouts) && layouts[options->format]);
	*document = (struct document){
		.arena = arena,
		.sink = sink,
		.options = *options,
		.layout = layouts[options->format],
		.table.document = document,
	};
	document->options.name = arena_strdup(arena, options->name ? options->name : "pmustat");
	buffer_putc(&document->table.texts, '\0'); /* the text of each empty cell */
	return document;
}

void document_cleanup(struct document **document)
{
	if (!*document)
		return;
	buffer_release(&(*document)->table.texts);
	arena_free((*document)->arena);
}

bool document_is_graphic(const struct document *document)
{
	return document->layout->is_graphic;
}

static void write_block(struct document *document, struct block block)
{
	const char *heading = document->heading;

	document->heading = NULL;
	if (heading && block.kind != BLOCK_TITLE && block.kind != BLOCK_END)
		write_block(document, (struct block){ .kind = BLOCK_SECTION, .text = heading });
	block.previous = document->previous;
	block.document_name = document->options.name;
	document->layout->write(document->sink, &block);
	document->previous = block.kind;
	sink_spill(document->sink);
}

static bool is_shown(const struct table *table, size_t column)
{
	const struct layout *layout = table->document->layout;
	enum column_kind kind = table->columns[column].kind;

	if (layout->is_for_programs)
		return kind != COLUMN_MARK && kind != COLUMN_BAR && kind != COLUMN_RANGE;
	if (kind == COLUMN_RANGE && !layout->is_graphic)
		return false;
	for (size_t row = 0; row < table->rows.count; row++)
		if (table_cell(table, row, column)->text)
			return true;
	return !table->is_last_part; /* a later row may fill it */
}

static void write_part(struct table *table, bool is_last)
{
	if (table->is_first_part && !table->rows.count)
		return;
	table->is_last_part = is_last;
	for (size_t i = 0; table->is_first_part && i < table->column_count; i++)
		table->shown[i] = is_shown(table, i);
	write_block(table->document, (struct block){ .kind = BLOCK_TABLE, .table = table });
	table->is_first_part = false;
	table->rows.count = table->cells.count = 0;
	table->texts.length = 1;
}

static void end_table(struct document *document)
{
	if (document->table_is_open)
		write_part(&document->table, true);
	document->table_is_open = false;
}

void document_close_table(struct document *document)
{
	end_table(document);
	document->heading = NULL;
}

static void add_block(struct document *document, struct block block)
{
	end_table(document);
	write_block(document, block);
}

void document_end(struct document *document)
{
	add_block(document, (struct block){ .kind = BLOCK_END });
}

/* In a function that ends in `format, ...`: the text that these give. */
#define FORMATTED(arena)                                                         \
	__extension__({                                                          \
		va_list arguments;                                               \
		va_start(arguments, format);                                     \
		const char *formatted = arena_vprintf(arena, format, arguments); \
		va_end(arguments);                                               \
		formatted;                                                       \
	})

void document_add_title(struct document *document, const char *format, ...)
{
	add_block(document,
		  (struct block){ .kind = BLOCK_TITLE, .text = FORMATTED(document->arena) });
}

void document_add_section(struct document *document, const char *format, ...)
{
	end_table(document);
	document->heading = FORMATTED(document->arena);
}

void document_add_subsection(struct document *document, const char *heading)
{
	add_block(document, (struct block){ .kind = BLOCK_SUBSECTION, .text = heading });
}

void document_add_paragraph(struct document *document, enum tone tone, const char *format, ...)
{
	const char *text = FORMATTED(document->arena);

	add_block(document, (struct block){ .kind = BLOCK_PARAGRAPH, .tone = tone, .text = text });
}

void document_add_note(struct document *document, enum tone tone, const char *format, ...)
{
	const char *text = FORMATTED(document->arena);

	add_block(document, (struct block){ .kind = BLOCK_NOTE, .tone = tone, .text = text });
}

void document_add_command(struct document *document, const char *purpose, const char *command)
{
	if (command)
		add_block(
			document,
			(struct block){ .kind = BLOCK_COMMAND, .label = purpose, .text = command });
}

void document_add_flame(struct document *document, const flame_graph *graph)
{
	if (document->layout->is_graphic)
		add_block(document, (struct block){ .kind = BLOCK_FLAME, .flame = graph });
}

void document_add_chart(struct document *document, const struct chart *chart)
{
	if (document->layout->is_graphic)
		add_block(document, (struct block){ .kind = BLOCK_CHART, .chart = chart });
}

const char *document_number(struct document *document, double value, int decimals)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	put_number(&text, value, decimals, !document->options.no_big_num, 0);
	return arena_strdup(document->arena, buffer_text(&text));
}

struct table *document_add_table(struct document *document, const struct table_options *options)
{
	struct table *table = &document->table;

	assert(options->column_count < COLUMN_LIMIT);
	end_table(document);
	document->table_is_open = true;
	table->caption = arena_strdup(document->arena, options->caption);
	table->untitled = options->untitled;
	table->is_wide = options->is_wide;
	table->holds_fields = false;
	table->is_first_part = true;
	memcpy(table->columns, options->columns, options->column_count * sizeof(struct column));
	table->columns[options->column_count] =
		(struct column){ .title = "trust", .kind = COLUMN_MARK };
	table->column_count = options->column_count + 1;
	return table;
}

void table_flush(struct table *table)
{
	write_part(table, false);
}

/* The row's next cell, whose text is what has been appended since `start`. */
static struct cell *end_cell(struct table *table, size_t start)
{
	struct cell *cell = &table->cells.items[table->next_cell++];

	assert(table->next_cell <= table->cells.count);
	if (table->texts.length > start) {
		cell->text = start;
		buffer_putc(&table->texts, '\0');
	}
	return cell;
}

void table_add_row(struct table *table, const struct row *row)
{
	bool is_marked = row->trust == TRUST_ESTIMATED || row->trust == TRUST_SUSPECT;
	struct arena *arena = table->document->arena;
	size_t start;

	if (table->rows.count == PART_ROWS)
		write_part(table, false);
	vector_push(arena, &table->rows, *row);
	for (size_t i = 0; i < table->column_count; i++)
		vector_push(arena, &table->cells, (struct cell){ .tone = row->tone });

	start = table->texts.length;
	if (is_marked)
		buffer_puts(&table->texts, trust_name(row->trust));
	if (row->remark && *row->remark) {
		buffer_puts(&table->texts, is_marked ? ", " : "");
		buffer_puts(&table->texts, row->remark);
	}
	table->next_cell = table->cells.count - 1;
	end_cell(table, start)->tone = is_marked ? trust_tone(row->trust) : TONE_MUTED;
	table->next_cell = table->cells.count - table->column_count;
}

static struct cell *add_text(struct table *table, const char *text)
{
	size_t start = table->texts.length;

	buffer_puts(&table->texts, text ? text : "");
	return end_cell(table, start);
}

void table_add_text(struct table *table, const char *text)
{
	add_text(table, text);
}

void table_add_textf(struct table *table, const char *format, ...)
{
	add_text(table, FORMATTED(table->document->arena));
}

void table_add_number(struct table *table, double value, int decimals)
{
	const struct document *document = table->document;
	size_t start = table->texts.length;

	if (isfinite(value) && document->layout->is_for_programs)
		buffer_put_double(&table->texts, value);
	else if (isfinite(value))
		put_number(&table->texts, value, decimals, !document->options.no_big_num, 0);
	end_cell(table, start)->is_number = true;
}

void table_add_count(struct table *table, uint64_t count)
{
	size_t start = table->texts.length;

	if (table->document->layout->is_for_programs)
		buffer_put_u64(&table->texts, count);
	else
		put_number(&table->texts, (double)count, 0, !table->document->options.no_big_num,
			   0);
	end_cell(table, start)->is_number = true;
}

/* A drawn cell has a text that no format shows, so that it does not pass for an empty one. */
void table_add_range(struct table *table, double low, double value, double high, enum tone tone)
{
	struct cell *cell = add_text(table, isnan(value) && isnan(low) ? NULL : " ");

	cell->tone = tone;
	cell->low = (float)low;
	cell->value = (float)value;
	cell->high = (float)high;
}

void table_add_bar(struct table *table, double share, enum tone tone)
{
	table_add_range(table, NAN, isnan(share) ? share : fmin(fmax(share, 0), 1), NAN, tone);
}

void document_add_field(struct document *document, const struct field *field)
{
	static const struct column columns[] = {
		{ .title = "", .width = LABEL_WIDTH },
		{ .title = "", .kind = COLUMN_PROSE },
	};
	struct table *table = &document->table;
	struct cell *cell;

	if (!field->text || !*field->text)
		return;
	if (!document->table_is_open || !table->holds_fields) {
		document_add_table(document, TABLE_OF(columns, .untitled = true));
		table->holds_fields = true;
		document->label = NULL;
	}
	table_add_row(table, &(struct row){ 0 });
	add_text(table, text_equal(field->label, document->label) ? NULL : field->label)->tone =
		TONE_MUTED;
	cell = add_text(table, field->text);
	cell->is_code = field->is_code;
	cell->unbroken = field->unbroken;
	document->label = arena_strdup(document->arena, field->label);
}

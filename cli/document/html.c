/* --format html: one page that needs no network, follows light or dark mode, and fits a phone. */
#include <math.h>

#include "base/escape.h"
#include "base/text.h"
#include "document/chart.h"
#include "document/layout.h"
#include "document/page_assets.h"

static const char *const tone_classes[] = {
	[TONE_PLAIN] = "",    [TONE_STRONG] = "strong",	  [TONE_MUTED] = "muted",
	[TONE_GOOD] = "good", [TONE_WARNING] = "warning", [TONE_BAD] = "bad",
};

static const char *const column_classes[COLUMN_MARK + 1] = {
	[COLUMN_TEXT] = "",	  [COLUMN_NUMBER] = "number", [COLUMN_UNIT] = "unit",
	[COLUMN_PROSE] = "prose", [COLUMN_CODE] = "code",     [COLUMN_BAR] = "drawn",
	[COLUMN_RANGE] = "drawn", [COLUMN_MARK] = "mark",
};

static void open_element(struct buffer *out, const char *tag, const char *class, enum tone tone)
{
	if (*class || tone)
		buffer_printf(out, "<%s class=\"%s%s%s\">", tag, class, *class && tone ? " " : "",
			      tone_classes[tone]);
	else
		buffer_printf(out, "<%s>", tag);
}

static void put_element(struct buffer *out, const char *tag, const char *class, enum tone tone,
			const char *text)
{
	open_element(out, tag, class, tone);
	escape_html(out, text);
	buffer_printf(out, "</%s>", tag);
}

static double axis_percent(double value)
{
	return 50 + 50 * fmax(-1, fmin(value, 1));
}

/* What lies past an end of the axis must not seem to stop there. */
static void put_arrow(struct buffer *out, double value)
{
	if (fabs(value) > 1)
		buffer_printf(out, "<svg x=\"%s\" y=\"50%%\"><path d=\"M0 0l%d -5v10z\"/></svg>",
			      value < 0 ? "0" : "100%", value < 0 ? 8 : -8);
}

static void put_range(struct buffer *out, const struct cell *cell)
{
	buffer_puts(out, "<svg class=\"offset\" aria-hidden=\"true\">"
			 "<line class=\"zero\" x1=\"50%\" x2=\"50%\" y1=\"-30%\" y2=\"130%\"/>");
	if (!isnan(cell->low))
		buffer_printf(out, "<line %sx1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"50%%\" y2=\"50%%\"/>",
			      isnan(cell->value) ? "class=\"thick\" " : "", axis_percent(cell->low),
			      axis_percent(cell->high));
	if (fabsf(cell->value) <= 1)
		buffer_printf(out, "<circle cx=\"%.1f%%\" cy=\"50%%\" r=\"4\"/>",
			      axis_percent(cell->value));
	put_arrow(out, isnan(cell->low) ? cell->value : cell->low);
	put_arrow(out, cell->high);
	buffer_puts(out, "</svg>");
}

static void put_cell(struct buffer *out, const struct table *table, size_t index, size_t column)
{
	const struct cell *cell = table_cell(table, index, column);
	const struct row *row = &table->rows.items[index];
	enum column_kind kind = table->columns[column].kind;

	open_element(out, "td", cell->is_code ? "code" : column_classes[kind], cell->tone);
	if (!column && row->depth)
		buffer_printf(out, "<div style=\"--depth:%u\">", row->depth);
	if (!column && row->details.count)
		buffer_puts(out, "<details><summary>");
	if (cell->text && kind == COLUMN_BAR)
		buffer_printf(out,
			      "<span class=\"bar\"><span style=\"width:%.1f%%\"></span></span>",
			      100 * cell->value);
	else if (cell->text && kind == COLUMN_RANGE)
		put_range(out, cell);
	else
		escape_html(out, cell_text(table, cell));
	if (!column && row->details.count)
		buffer_puts(out, "</summary></details>");
	buffer_puts(out, !column && row->depth ? "</div></td>" : "</td>");
}

/* page.css shows this row while the <details> in the row above is open. */
static void put_details(struct buffer *out, const field_list *details, size_t columns)
{
	buffer_printf(out, "<tr class=\"details\"><td colspan=\"%zu\"><dl>", columns);
	vector_for_each(field, details) {
		if (field == details->items || !text_equal(field->label, field[-1].label))
			put_element(out, "dt", "", TONE_PLAIN, field->label);
		put_element(out, "dd", field->is_code ? "code" : "", TONE_PLAIN, field->text);
	}
	buffer_puts(out, "</dl></td></tr>");
}

static void open_table(struct buffer *out, const struct table *table)
{
	buffer_puts(out, table->caption ? "<div class=\"card small\">" : "<div class=\"card\">");
	if (table->caption)
		put_element(out, "h3", "", TONE_PLAIN, table->caption);
	buffer_puts(out, "<table>\n");
	if (table->untitled)
		return;
	buffer_puts(out, "<tr>");
	for (size_t i = 0; i < table->column_count; i++)
		if (table->shown[i])
			put_element(out, "th", column_classes[table->columns[i].kind], TONE_PLAIN,
				    table->columns[i].title);
	buffer_puts(out, "</tr>\n");
}

static void put_table(struct buffer *out, const struct table *table)
{
	if (table->is_first_part)
		open_table(out, table);
	for (size_t row = 0; row < table->rows.count; row++) {
		size_t columns = 0;

		buffer_puts(out, "<tr>");
		for (size_t i = 0; i < table->column_count; i++) {
			columns += table->shown[i];
			if (table->shown[i])
				put_cell(out, table, row, i);
		}
		buffer_puts(out, "</tr>");
		if (table->rows.items[row].details.count)
			put_details(out, &table->rows.items[row].details, columns);
		buffer_putc(out, '\n');
	}
	if (table->is_last_part)
		buffer_puts(out, "</table></div>\n");
}

static void put_chart(struct buffer *out, const struct chart *chart)
{
	enum trust trust = chart->extent.trust;

	buffer_puts(out, "<div class=\"card small\"><h3>");
	escape_html(out, chart->name);
	buffer_putc(out, ' ');
	put_element(out, "span", "", TONE_MUTED, chart->unit);
	if (trust != TRUST_EXACT)
		put_element(out, "span", "mark", trust_tone(trust), trust_name(trust));
	buffer_puts(out, "</h3>");
	chart_put_html(out, chart);
	buffer_puts(out, "</div>");
}

/* page.css places each box by its variables, and page.js zooms by changing two of the graph's. */
static void put_flame(struct buffer *out, const flame_graph *graph)
{
	unsigned deepest = 0;

	vector_for_each(frame, graph)
		deepest = MAX(deepest, frame->depth);
	buffer_printf(out, "<div class=\"card\"><div class=\"flame\" style=\"--rows:%u\">\n",
		      deepest + 1);
	vector_for_each(frame, graph) {
		buffer_printf(out, "<button style=\"--x:%.5f;--w:%.5f;--y:%u;--hue:%u\" title=\"",
			      frame->start, frame->width, frame->depth,
			      name_hash(frame->name) % 50);
		escape_html(out, frame->name);
		buffer_printf(out, ": %.1f%%\">", 100 * frame->width);
		escape_html(out, frame->name);
		buffer_puts(out, "</button>\n");
	}
	buffer_puts(out, "</div></div>");
}

static void open_page(struct buffer *out, const char *name)
{
	buffer_puts(out,
		    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	put_element(out, "title", "", TONE_PLAIN, name);
	buffer_puts(out, "\n<style>\n" PAGE_CSS "</style>\n</head>\n<body>\n<main>\n");
}

static void write_html(struct sink *sink, const struct block *block)
{
	static const char *const tags[BLOCK_END] = {
		[BLOCK_TITLE] = "h1",	 [BLOCK_SECTION] = "h2", [BLOCK_SUBSECTION] = "h3",
		[BLOCK_PARAGRAPH] = "p", [BLOCK_NOTE] = "li",
	};
	struct buffer *out = &sink->text;

	if (block->previous == BLOCK_NONE)
		open_page(out, block->document_name);
	if ((block->kind == BLOCK_NOTE) != (block->previous == BLOCK_NOTE))
		buffer_puts(out, block->kind == BLOCK_NOTE ? "<ul class=\"card\">\n" : "</ul>\n");
	switch (block->kind) {
	case BLOCK_TABLE:
		put_table(out, block->table);
		return;
	case BLOCK_COMMAND:
		buffer_puts(out, "<p>");
		escape_html(out, block->label);
		buffer_putc(out, ' ');
		put_element(out, "code", "command", TONE_PLAIN, block->text);
		buffer_puts(out, "</p>");
		break;
	case BLOCK_CHART:
		put_chart(out, block->chart);
		break;
	case BLOCK_FLAME:
		put_flame(out, block->flame);
		break;
	case BLOCK_END:
		buffer_puts(out, "</main>\n<footer>Made by pmustat " PMUSTAT_VERSION "</footer>\n"
				 "<script>\n" PAGE_JS "</script>\n</body>\n</html>");
		break;
	default:
		put_element(out, tags[block->kind], "", block->tone, block->text);
	}
	buffer_putc(out, '\n');
}

const struct layout html_layout = { .write = write_html, .is_graphic = true };

#include "base/escape.h"
#include "compare/show.h"
#include "terminal.h"

enum {
	NAME_WIDTH = 27
};

struct sheet {
	struct buffer *out;
	struct buffer scratch;
	bool color;
	size_t width;
};

static void set_style(const struct sheet *sheet, const char *style)
{
	if (sheet->color)
		buffer_printf(sheet->out, "\033[%sm", style);
}

/* A name that is too long takes a line of its own. */
static void put_name(struct sheet *sheet, const char *name)
{
	size_t column;

	buffer_puts(sheet->out, "   ");
	column = 3 + escape_terminal(sheet->out, name);
	if (column > NAME_WIDTH) {
		buffer_putc(sheet->out, '\n');
		column = 0;
	}
	buffer_repeat(sheet->out, ' ', NAME_WIDTH - column);
}

static void put_side(struct sheet *sheet, char letter, const struct side *side)
{
	sheet->scratch.length = 0;
	buffer_printf(&sheet->scratch, "%s (", side->label);
	put_run_count(&sheet->scratch, side);
	buffer_putc(&sheet->scratch, ')');
	buffer_printf(sheet->out, " %c: ", letter);
	put_wrapped(sheet->out, buffer_text(&sheet->scratch), 4, 4, sheet->width);
	buffer_putc(sheet->out, '\n');
}

static void put_change(struct sheet *sheet, const struct change *change)
{
	struct cells cells = change_cells(change);
	bool beyond = change->significance == SIGNIFICANCE_BEYOND_NOISE;

	set_style(sheet, beyond ? "1" : "0");
	put_name(sheet, change_title(change, &sheet->scratch));
	buffer_printf(sheet->out, " %9s %9s %8s", cells.before, cells.after, cells.change);
	if (*cells.interval)
		buffer_printf(sheet->out, " %20s", cells.interval);
	buffer_puts(sheet->out, beyond ? " *" : change->trust == TRUST_SUSPECT ? " !" : "");
	set_style(sheet, "0");
	buffer_putc(sheet->out, '\n');
}

static void put_cause(struct sheet *sheet, const struct cause *cause)
{
	char cycles[24];

	format_amount(cycles, sizeof(cycles), cause->cycles, true);
	put_name(sheet, cause->name);
	buffer_printf(sheet->out, " %19s %+7.1f%%\n", cycles, cause->pct);
}

static void put_contrast(struct sheet *sheet, const struct comparison *comparison, size_t index)
{
	const struct contrast *contrast = &comparison->contrasts.items[index];
	const char letter[] = { (char)('B' + index % 25), '\0' };

	buffer_putc(sheet->out, '\n');
	put_side(sheet, 'A', comparison->baseline);
	put_side(sheet, *letter, contrast->side);
	vector_for_each(change, &contrast->changes) {
		enum quantity_kind kind = change->quantity->kind;

		if (change == contrast->changes.items)
			buffer_printf(sheet->out, "\n %-*s %9s %9s %8s%s\n", NAME_WIDTH - 1,
				      quantity_headings[kind], "A", letter, "change",
				      comparison->tested ? "         95% interval" : "");
		else if (kind != change[-1].quantity->kind)
			buffer_printf(sheet->out, "\n %s\n", quantity_headings[kind]);
		put_change(sheet, change);
	}
	if (!contrast->causes.count)
		return;
	buffer_printf(sheet->out, "\n Why: the change in %s, largest part first\n",
		      contrast->whole.name);
	vector_for_each(cause, &contrast->causes)
		put_cause(sheet, cause);
	put_cause(sheet, &(struct cause){ "in all", contrast->whole.cycles, contrast->whole.pct });
}

static void put_remark(struct sheet *sheet, const char *style, const char *label, const char *text)
{
	set_style(sheet, style);
	buffer_printf(sheet->out, " %s ", label);
	set_style(sheet, "0");
	put_wrapped(sheet->out, text, strlen(label) + 2, 3, sheet->width);
	buffer_putc(sheet->out, '\n');
}

void show_text(const struct findings *findings, bool color, size_t width, struct buffer *out)
{
	const struct comparison *comparison = findings->comparison;
	struct sheet sheet = { out, .color = color, .width = width };
	bool any_beyond = false;

	for (size_t i = 0; i < comparison->contrasts.count; i++) {
		put_contrast(&sheet, comparison, i);
		vector_for_each(change, &comparison->contrasts.items[i].changes)
			any_beyond |= change->significance == SIGNIFICANCE_BEYOND_NOISE;
	}
	buffer_putc(out, '\n');
	sheet.scratch.length = 0;
	put_method(&sheet.scratch, comparison);
	if (comparison->tested)
		put_remark(&sheet, "0",
			   any_beyond ? "* beyond noise," : "Every tested row is within noise,",
			   buffer_text(&sheet.scratch));
	vector_for_each(note, &comparison->notes)
		put_remark(&sheet, "0", "note:", *note);
	vector_for_each(warning, &comparison->warnings)
		put_remark(&sheet, "33", "warning:", *warning);
	vector_for_each(failure, &findings->failures)
		put_remark(&sheet, "1;31", "FAILED:", *failure);
	buffer_release(&sheet.scratch);
}

#include "compare/show.h"
#include "output/fields.h"

static void put_side(struct buffer *out, const char *role, const struct side *side)
{
	buffer_printf(out, "- **%s:** ", role);
	escape_markdown(out, side->label);
	buffer_puts(out, " (");
	put_run_count(out, side);
	buffer_puts(out, ")\n");
}

static void put_changes(struct buffer *out, const struct contrast *contrast)
{
	CLEANUP(buffer_release) struct buffer title = { 0 };

	buffer_puts(out, "\n| | baseline | candidate | change | 95% interval | verdict |\n"
			 "| --- | ---: | ---: | ---: | ---: | --- |\n");
	vector_for_each(change, &contrast->changes) {
		struct cells cells = change_cells(change);
		const char *bold = change->significance == SIGNIFICANCE_BEYOND_NOISE ? "**" : "";

		buffer_puts(out, "| ");
		escape_markdown(out, change_title(change, &title));
		buffer_printf(out, " | %s | %s | %s%s%s | %s | %s%s%s", cells.before, cells.after,
			      bold, cells.change, bold, cells.interval, bold, cells.significance,
			      bold);
		if (change->trust != TRUST_EXACT)
			buffer_printf(out, ", %s", trust_name(change->trust));
		buffer_puts(out, " |\n");
	}
}

static void put_cause(struct buffer *out, const struct cause *cause)
{
	char cycles[24];

	format_amount(cycles, sizeof(cycles), cause->cycles, true);
	buffer_puts(out, "| ");
	escape_markdown(out, cause->name);
	buffer_printf(out, " | %s | %+.1f%% |\n", cycles, cause->pct);
}

static void put_sentences(struct buffer *out, const char *label, const string_list *sentences)
{
	vector_for_each(sentence, sentences) {
		buffer_printf(out, "- **%s:** ", label);
		escape_markdown(out, *sentence);
		buffer_putc(out, '\n');
	}
}

void show_markdown(const struct findings *findings, struct buffer *out)
{
	const struct comparison *comparison = findings->comparison;

	vector_for_each(contrast, &comparison->contrasts) {
		put_side(out, "Baseline", comparison->baseline);
		put_side(out, "Candidate", contrast->side);
		put_changes(out, contrast);
		if (contrast->causes.count) {
			buffer_printf(out, "\n| why | %s | change |\n| --- | ---: | ---: |\n",
				      contrast->whole.name);
			vector_for_each(cause, &contrast->causes)
				put_cause(out, cause);
			put_cause(out, &(struct cause){ "in all", contrast->whole.cycles,
							contrast->whole.pct });
		}
		buffer_putc(out, '\n');
	}
	if (comparison->tested) {
		buffer_puts(out, "Verdicts are ");
		put_method(out, comparison);
		buffer_puts(out, ".\n\n");
	}
	put_sentences(out, "Failed", &findings->failures);
	put_sentences(out, "Warning", &comparison->warnings);
	put_sentences(out, "Note", &comparison->notes);
}

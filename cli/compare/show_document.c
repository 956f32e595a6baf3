#include <math.h>

#include "base/text.h"
#include "compare/amounts.h"
#include "compare/show.h"
#include "document/circumstances.h"

/* Past this many percent an axis would squeeze the other rows flat, so a change runs off it. */
#define REACH_LIMIT 100.0

/* A percentage of what may be nearly 0 has no useful bounds, so such a row keeps its own unit. */
static bool is_in_percent(const struct difference *difference)
{
	if (isnan(difference->low))
		return isfinite(difference->pct);
	return difference->pct_low > 0 || difference->pct_high < 1000;
}

static double widest_change(const struct contrast *contrast)
{
	double reach = 1;

	vector_for_each(change, &contrast->changes) {
		const struct difference *difference = &change->difference;

		if (is_in_percent(difference) && !change->quantity->is_of_time)
			reach = fmax(fmax(reach, fabs(difference->pct)),
				     fmax(-difference->pct_low, difference->pct_high));
	}
	return fmin(ceil(reach), REACH_LIMIT);
}

static void add_change(struct table *table, const struct change *change, double reach)
{
	const struct quantity *quantity = change->quantity;
	const struct difference *difference = &change->difference;
	bool is_real = change->significance == SIGNIFICANCE_BEYOND_NOISE;
	bool is_part = quantity->scope_kind != SCOPE_TOTAL;
	bool in_ms = text_equal(quantity->unit, "s") &&
		     fmax(change->before.mean, change->after.mean) < 1;
	const char *unit = in_ms ? "msec" : quantity->unit;
	double scale = in_ms ? 1000 : 1;

	table_add_row(table, &(struct row){ .trust = change->trust,
					    .tone = is_real ? TONE_STRONG : TONE_PLAIN,
					    .remark = is_real ? "significant" : NULL });
	table_add_textf(table, "%s%s%s%s%s%s", is_part ? quantity->scope : "", is_part ? ": " : "",
			quantity->name, *unit ? " (" : "", unit, *unit ? ")" : "");
	table_add_text(table, amount_text(scale * change->before.mean).text);
	table_add_text(table, amount_text(scale * change->after.mean).text);
	if (!is_in_percent(difference)) {
		struct amount_text interval =
			interval_text(scale * difference->low, scale * difference->high, false);

		table_add_text(table, change_text(scale * difference->change, false).text);
		table_add_text(table, interval.text);
		return;
	}
	table_add_text(table, change_text(difference->pct, true).text);
	table_add_text(table, interval_text(difference->pct_low, difference->pct_high, true).text);
	table_add_range(table, difference->pct_low / reach, difference->pct / reach,
			difference->pct_high / reach, is_real ? TONE_STRONG : TONE_MUTED);
}

/* The parts of the time are many, and most are tiny. */
static bool is_worth_showing(const struct change *change)
{
	if (change->is_gated)
		return true;
	/* Two repeat `user` and `sys`, and two hold the time for which a shell only waits. */
	if (change->quantity->is_of_time &&
	    name_in_list(change->quantity->name, "time_user;time_kernel;time_blocked;time_idle",
			 ';'))
		return false;
	if (change->quantity->is_of_time)
		return change->significance == SIGNIFICANCE_BEYOND_NOISE;
	return !quantity_is_zero(change->quantity) || !quantity_is_zero(change->match);
}

static void add_changes(struct document *document, const struct contrast *contrast,
			const char *letter)
{
	const struct column columns[] = {
		{ .title = "" },
		{ .title = "A", .kind = COLUMN_NUMBER },
		{ .title = letter, .kind = COLUMN_NUMBER },
		{ .title = "change", .kind = COLUMN_NUMBER },
		{ .title = "95% interval", .kind = COLUMN_NUMBER },
		{ .title = "", .kind = COLUMN_RANGE },
	};
	struct table *table = document_add_table(
		document, &(struct table_options){ .columns = columns,
						   .column_count = ARRAY_SIZE(columns),
						   .is_wide = true });
	double reach = widest_change(contrast);

	vector_for_each(change, &contrast->changes)
		if (is_worth_showing(change))
			add_change(table, change, reach);
	if (document_is_graphic(document) && contrast->changes.count)
		document_add_paragraph(document, TONE_MUTED,
				       "A dot is a change, and a line its interval. The axis runs "
				       "from -%g%% to +%g%%, and an arrow points past it.",
				       reach, reach);
}

static void add_cause(struct table *table, const char *name, const struct cause *cause,
		      double reach, enum tone tone)
{
	table_add_row(table, &(struct row){ .tone = tone });
	table_add_text(table, name);
	table_add_text(table, change_text(cause->cycles, false).text);
	table_add_text(table, change_text(cause->pct, true).text);
	table_add_range(table, fmin(0, cause->pct / reach), NAN, fmax(0, cause->pct / reach),
			cause->pct > 0 ? TONE_BAD : TONE_GOOD);
}

static void add_causes(struct document *document, const struct contrast *contrast)
{
	const struct column columns[] = {
		{ .title = "cause" },
		{ .title = contrast->whole.name, .kind = COLUMN_NUMBER },
		{ .title = "change", .kind = COLUMN_NUMBER },
		{ .title = "", .kind = COLUMN_RANGE },
	};
	double reach = fmax(1, fabs(contrast->whole.pct));
	struct table *table;

	if (!contrast->causes.count)
		return;
	document_add_section(document, "Why the %s changed", contrast->whole.name);
	table = document_add_table(document, &(struct table_options){
						     .columns = columns,
						     .column_count = ARRAY_SIZE(columns),
					     });
	vector_for_each(cause, &contrast->causes)
		reach = fmax(reach, fabs(cause->pct));
	vector_for_each(cause, &contrast->causes)
		add_cause(table, cause->name, cause, reach, TONE_PLAIN);
	add_cause(table, "in all", &contrast->whole, reach, TONE_STRONG);
}

static void add_side(struct document *document, const char *letter, const struct side *side)
{
	unsigned runs = side_run_count(side);

	document_add_field(document,
			   &(struct field){
				   .label = letter,
				   .text = arena_printf(side->arena, "%s (%u run%s)", side->label,
							runs, runs == 1 ? "" : "s"),
			   });
}

void show_document(struct document *document, const struct comparison *comparison)
{
	show_gates(document, comparison);
	vector_for_each(contrast, &comparison->contrasts) {
		const char *sentence = time_sentence(contrast);

		if (sentence)
			document_add_paragraph(document, TONE_STRONG, "%s", sentence);
	}
	vector_for_each(contrast, &comparison->contrasts) {
		const char *letter =
			arena_printf(contrast->side->arena, "%c",
				     'B' + (int)(contrast - comparison->contrasts.items) % 25);

		if (!contrast->changes.count)
			continue;
		document_add_title(document, "%s against A", letter);
		add_side(document, "A", comparison->baseline);
		add_side(document, letter, contrast->side);
		add_circumstances(document, contrast->side->started_s, contrast->side->host,
				  contrast->side->kernel);
		add_changes(document, contrast, letter);
		add_causes(document, contrast);
		show_profile_changes(document, contrast, letter);
	}
	document_add_section(document, "Notes");
	vector_for_each(warning, &comparison->warnings)
		document_add_note(document, TONE_BAD, "%s", *warning);
	vector_for_each(note, &comparison->notes)
		document_add_note(document, TONE_PLAIN, "%s", *note);
	document_end(document);
}

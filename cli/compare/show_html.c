#include <math.h>

#include "compare/show.h"
#include "output/html/page.h"

/* Past this many percent an axis would squeeze the other rows flat, so a change runs off it. */
#define REACH_LIMIT 100.0

static void put_sentences(struct buffer *out, const char *heading, const string_list *sentences)
{
	if (!sentences->count)
		return;
	buffer_printf(out, "%s\n", heading);
	page_put_list(out, sentences);
}

static void put_side(struct buffer *out, const char *role, const struct side *side)
{
	buffer_printf(out, "<dt>%s</dt>", role);
	page_put(out, "<dd><code>", side->label, "</code> <span class=\"number muted\">· ");
	put_run_count(out, side);
	buffer_puts(out, "</span></dd>\n");
}

/* Where a percentage lies on an axis from -reach to +reach, from 0 to 100. */
static double position(double pct, double reach)
{
	return 50 + 50 * fmax(-1, fmin(pct / reach, 1));
}

static void start_axis(struct buffer *out, const char *color)
{
	buffer_printf(out,
		      "<svg class=\"offset %s\" aria-hidden=\"true\">"
		      "<line class=\"zero\" x1=\"50%%\" x2=\"50%%\" y1=\"-30%%\" y2=\"130%%\"/>",
		      color);
}

static double widest_change(const struct contrast *contrast)
{
	double reach = 1;

	vector_for_each(change, &contrast->changes) {
		const struct difference *difference = &change->difference;

		if (isfinite(difference->pct_low))
			reach = fmax(reach, fmax(-difference->pct_low, difference->pct_high));
		else if (isnan(difference->low) && isfinite(difference->pct))
			reach = fmax(reach, fabs(difference->pct));
	}
	return fmin(ceil(reach), REACH_LIMIT);
}

/* What lies past an end of the axis must not seem to stop there. */
static void put_arrow(struct buffer *out, double pct, double reach)
{
	if (fabs(pct) > reach)
		buffer_printf(out, "<svg x=\"%s\" y=\"50%%\"><path d=\"M0 0l%d -5v10z\"/></svg>",
			      pct < 0 ? "0" : "100%", pct < 0 ? 8 : -8);
}

static void put_interval(struct buffer *out, const struct change *change, double reach)
{
	const struct difference *difference = &change->difference;
	bool bounded = isfinite(difference->pct_low);

	start_axis(out, change->significance == SIGNIFICANCE_BEYOND_NOISE ? "accent" : "muted");
	if (bounded)
		buffer_printf(out, "<line x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"50%%\" y2=\"50%%\"/>",
			      position(difference->pct_low, reach),
			      position(difference->pct_high, reach));
	if (isfinite(difference->pct) && (bounded || isnan(difference->low))) {
		if (fabs(difference->pct) <= reach)
			buffer_printf(out, "<circle cx=\"%.1f%%\" cy=\"50%%\" r=\"4\"/>",
				      position(difference->pct, reach));
		put_arrow(out, bounded ? difference->pct_low : difference->pct, reach);
		put_arrow(out, difference->pct_high, reach);
	}
	buffer_puts(out, "</svg>");
}

static void put_change(struct buffer *out, const struct change *change, double reach)
{
	CLEANUP(buffer_release) struct buffer title = { 0 };
	struct cells cells = change_cells(change);
	bool real = change->significance == SIGNIFICANCE_BEYOND_NOISE;

	buffer_printf(out, "<div class=\"row change%s\">", real ? " on-path" : "");
	page_put(out, "<span>", change_title(change, &title), "");
	page_put_trust(out, change->trust);
	buffer_printf(out,
		      "</span><span class=\"number muted\">%s → %s</span>"
		      "<span class=\"number\">%s</span>",
		      cells.before, cells.after, cells.change);
	put_interval(out, change, reach);
	buffer_printf(out, "<span class=\"%s\">%s<small>%s</small></span></div>\n",
		      real ? "accent" : "muted", cells.significance, cells.interval);
}

static void put_changes(struct buffer *out, const struct contrast *contrast)
{
	double reach = widest_change(contrast);
	int kind = NONE;

	vector_for_each(change, &contrast->changes) {
		if ((int)change->quantity->kind != kind)
			buffer_printf(out, "%s<h2>%s</h2>\n<div class=\"card\">\n",
				      kind == NONE ? "" : "</div>\n",
				      quantity_headings[change->quantity->kind]);
		kind = (int)change->quantity->kind;
		put_change(out, change, reach);
	}
	buffer_printf(out,
		      "</div>\n<p class=\"muted\">A dot is a change, and a line its 95%% interval. "
		      "The axis runs from -%g%% to +%g%%, and an arrow points past it.</p>\n",
		      reach, reach);
}

static void put_cause(struct buffer *out, const struct cause *cause, double reach, bool is_sum)
{
	double end = position(cause->pct, reach);
	char cycles[24];

	format_amount(cycles, sizeof(cycles), cause->cycles, true);
	buffer_printf(out, "<div class=\"row change cause%s\">", is_sum ? " on-path" : "");
	page_put(out, "<span>", is_sum ? "in all" : cause->name, "</span>");
	buffer_printf(out,
		      "<span class=\"number muted\">%s</span><span class=\"number\">%+.1f%%</span>",
		      cycles, cause->pct);
	start_axis(out, cause->pct > 0 ? "bad" : "good");
	buffer_printf(out,
		      "<rect x=\"%.1f%%\" width=\"%.1f%%\" y=\"20%%\" height=\"60%%\" rx=\"2\"/>"
		      "</svg></div>\n",
		      fmin(end, 50), fabs(end - 50));
}

static void put_causes(struct buffer *out, const struct contrast *contrast)
{
	double reach = fmax(1, fabs(contrast->whole.pct));

	if (!contrast->causes.count)
		return;
	vector_for_each(cause, &contrast->causes)
		reach = fmax(reach, fabs(cause->pct));
	page_put(out, "<h2>Why <span class=\"muted\">the change in ", contrast->whole.name,
		 ", by cause</span></h2>\n<div class=\"card\">\n");
	vector_for_each(cause, &contrast->causes)
		put_cause(out, cause, reach, false);
	put_cause(out, &contrast->whole, reach, true);
	buffer_puts(out, "</div>\n");
}

void show_html(const struct findings *findings, struct buffer *out)
{
	const struct comparison *comparison = findings->comparison;

	page_begin(out, "Comparison");
	buffer_puts(out, "<h1>Comparison</h1>\n");
	put_sentences(out, "<h2 class=\"bad\">Failed</h2>", &findings->failures);
	put_sentences(out, "<h2>Warnings</h2>", &comparison->warnings);
	vector_for_each(contrast, &comparison->contrasts) {
		buffer_puts(out, "<article>\n<dl class=\"card sides\">\n");
		put_side(out, "Baseline", comparison->baseline);
		put_side(out, "Candidate", contrast->side);
		buffer_puts(out, "</dl>\n");
		put_causes(out, contrast);
		put_changes(out, contrast);
		buffer_puts(out, "</article>\n");
	}
	if (comparison->tested) {
		buffer_puts(out, "<p class=\"muted\">Verdicts are ");
		put_method(out, comparison);
		buffer_puts(out, ".</p>\n");
	}
	put_sentences(out, "<h2>Notes</h2>", &comparison->notes);
	page_end(out);
}

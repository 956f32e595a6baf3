/* Draws a timeline as SVG. */
#include <inttypes.h>

#include "output/fields.h"
#include "output/html/page.h"
#include "output/html/timeline.h"

enum {
	PLOT_WIDTH = 1000,
	PLOT_HEIGHT = 200,
};

struct plot {
	struct buffer *out;
	const struct timeline *timeline;
	struct bucket extent; /* of every series together */
	double bottom, top, start, end;
};

static double time_of(const struct plot *plot, size_t bucket)
{
	return (plot->timeline->first_time[bucket] + plot->timeline->last_time[bucket]) / 2;
}

static int x_of(const struct plot *plot, size_t bucket)
{
	double length = plot->end - plot->start;

	return length > 0 ? (int)lround((time_of(plot, bucket) - plot->start) / length * PLOT_WIDTH)
			  : 0;
}

static int y_of(const struct plot *plot, double value)
{
	double share = (plot->top - value) / (plot->top - plot->bottom);

	return (int)lround(fmin(fmax(share, 0), 1) * PLOT_HEIGHT);
}

static double mean_of(const struct bucket *bucket)
{
	double mean = bucket->sum / (double)bucket->count;

	return fmin(fmax(mean, bucket->lowest), bucket->highest);
}

/* "12.3 M": an axis has no room for every digit. */
static void put_short(struct buffer *out, double value)
{
	static const char *const prefixes[] = { "", " k", " M", " G", " T" };
	size_t prefix = 0;

	while (fabs(value) >= (prefix ? 1e3 : 1e4) && prefix + 1 < ARRAY_SIZE(prefixes)) {
		value /= 1000;
		prefix++;
	}
	buffer_printf(out, "%.4g%s", value, prefixes[prefix]);
}

/* The next value up, or down if negative, that has two significant digits. */
static double round_outwards(double value)
{
	double step = pow(10, floor(log10(fabs(value))) - 1);

	return isnormal(step) ? copysign(ceil(fabs(value) / step - 1e-9) * step, value) : value;
}

static struct plot measure(struct view *view, const struct timeline *timeline,
			   const struct chart *chart)
{
	struct plot plot = { &view->out, timeline, { .lowest = INFINITY, .highest = -INFINITY } };

	for (size_t i = 0; i < timeline->series_count * BUCKET_COUNT; i++) {
		const struct bucket *bucket = &chart->buckets[i];

		if (!bucket->count)
			continue;
		plot.extent.count += bucket->count;
		plot.extent.lowest = fmin(plot.extent.lowest, bucket->lowest);
		plot.extent.highest = fmax(plot.extent.highest, bucket->highest);
		if (bucket->trust > plot.extent.trust)
			plot.extent.trust = bucket->trust;
	}
	plot.bottom = round_outwards(fmin(plot.extent.lowest, 0));
	plot.top = round_outwards(fmax(plot.extent.highest, 0));
	if (plot.top == plot.bottom)
		plot.top = 1;
	plot.start = timeline->first_time[0];
	plot.end = timeline->last_time[timeline->bucket_count - 1];
	return plot;
}

static void put_points(const struct plot *plot, const struct bucket *buckets)
{
	const char *before = "[[";

	for (size_t i = 0; i < plot->timeline->bucket_count; i++) {
		if (!buckets[i].count)
			continue;
		buffer_printf(plot->out, "%s%.3f,%.5g,%.5g,%.5g,%d", before, time_of(plot, i),
			      mean_of(&buckets[i]), buckets[i].lowest, buckets[i].highest,
			      (int)buckets[i].trust);
		before = "],[";
	}
	buffer_puts(plot->out, "]]");
}

/* A gap in the values is a gap in the line. */
static void put_lines(const struct plot *plot, const struct bucket *buckets)
{
	size_t count = plot->timeline->bucket_count;

	buffer_puts(plot->out, "<path class=\"range\" d=\"");
	for (size_t i = 0; i < count; i++)
		if (buckets[i].lowest < buckets[i].highest)
			buffer_printf(plot->out, "M%d %dV%d", x_of(plot, i),
				      y_of(plot, buckets[i].lowest),
				      y_of(plot, buckets[i].highest));
	buffer_puts(plot->out, "\"/><path class=\"mean\" d=\"");
	for (size_t i = 0; i < count; i++) {
		bool joined = i && buckets[i - 1].count;

		if (buckets[i].count)
			buffer_printf(plot->out, joined ? "L%d %d" : "M%d %dh0", x_of(plot, i),
				      y_of(plot, mean_of(&buckets[i])));
	}
	buffer_puts(plot->out, "\"/>");
}

static void put_trust_marks(const struct plot *plot, const struct chart *chart, enum trust trust)
{
	if (plot->extent.trust < trust)
		return;
	buffer_printf(plot->out, "<path class=\"%s\" d=\"", trust_name(trust));
	for (size_t i = 0; i < plot->timeline->series_count * BUCKET_COUNT; i++)
		if (chart->buckets[i].trust == trust)
			buffer_printf(plot->out, "M%d %dh0", x_of(plot, i % BUCKET_COUNT),
				      PLOT_HEIGHT);
	buffer_puts(plot->out, "\"/>");
}

static bool has_values(const struct bucket *buckets)
{
	for (size_t i = 0; i < BUCKET_COUNT; i++)
		if (buckets[i].count)
			return true;
	return false;
}

static void put_svg(const struct plot *plot, const struct chart *chart, const char *name,
		    const struct results *totals)
{
	struct buffer *out = plot->out;

	buffer_printf(out,
		      "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" role=\"img\" "
		      "data-start=\"%.6f\" data-end=\"%.6f\"",
		      PLOT_WIDTH, PLOT_HEIGHT, plot->start, plot->end);
	page_put(out, " aria-label=\"", name, " over time\">");
	for (size_t series = 0; series < plot->timeline->series_count; series++) {
		const struct bucket *buckets = &chart->buckets[series * BUCKET_COUNT];

		if (!has_values(buckets))
			continue;
		buffer_printf(out, "<g class=\"series-%zu\"", series);
		page_put(out, " data-name=\"", totals->scopes[series].name, "\" data-points=\"");
		put_points(plot, buckets);
		buffer_puts(out, "\">");
		put_lines(plot, buckets);
		buffer_puts(out, "</g>");
	}
	put_trust_marks(plot, chart, TRUST_ESTIMATED);
	put_trust_marks(plot, chart, TRUST_SUSPECT);
	buffer_puts(out, "<path class=\"cursor\"/></svg>");
}

static void put_chart(struct view *view, const struct timeline *timeline, const struct chart *chart,
		      const struct results *totals)
{
	const struct measured_selection *selection = view->selection;
	const char *name = chart->is_metric ? selection->metrics.items[chart->index].name
					    : selection->events.items[chart->index].name;
	const char *unit = chart->is_metric ? selection->metrics.items[chart->index].unit
					    : selection->events.items[chart->index].unit;
	struct plot plot = measure(view, timeline, chart);
	struct buffer *out = &view->out;

	if (!plot.extent.count)
		return;
	page_put(out, "<div class=\"card\"><h3>", name, "");
	page_put(out, " <span class=\"muted\">", unit,
		 chart->is_metric ? "</span>" : " each interval</span>");
	page_put_trust(out, plot.extent.trust);
	buffer_puts(out, "</h3><div class=\"chart\"><div class=\"axis values\"><span>");
	put_short(out, plot.top);
	buffer_puts(out, "</span><span>");
	put_short(out, plot.bottom);
	buffer_puts(out, "</span></div>");
	put_svg(&plot, chart, name, totals);
	buffer_printf(out,
		      "<div class=\"axis times\"><span>%.5g s</span><span>%.5g s</span></div></div>"
		      "<p class=\"readout muted\">lowest ",
		      plot.start, plot.end);
	put_short(out, plot.extent.lowest);
	buffer_puts(out, ", highest ");
	put_short(out, plot.extent.highest);
	buffer_puts(out, "</p></div>\n");
}

static bool has_trust_marks(struct view *view, const struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->chart_count; i++)
		if (measure(view, timeline, &timeline->charts[i]).extent.trust != TRUST_EXACT)
			return true;
	return false;
}

void timeline_put(struct view *view, const struct timeline *timeline, const struct results *totals)
{
	struct buffer *out = &view->out;

	if (!timeline->chart_count)
		return;
	buffer_puts(out, "<h2>Over time</h2>\n<p class=\"muted\">");
	put_number(out, (double)timeline->intervals, 0, true, 0);
	buffer_puts(out, timeline->intervals == 1 ? " interval." : " intervals.");
	if (timeline->intervals_per_bucket > 1)
		buffer_printf(out,
			      " Each point is the mean of %" PRIu64
			      ", and its stroke runs from their lowest to their highest.",
			      timeline->intervals_per_bucket);
	if (timeline->charts_left_out)
		buffer_printf(out, " %zu more rows have no chart: choose fewer with -M or -e.",
			      timeline->charts_left_out);
	if (has_trust_marks(view, timeline))
		buffer_puts(out, " A dot on the axis marks an estimate in amber, or a suspect "
				 "value in red.");
	buffer_puts(out, "</p>\n");
	for (size_t series = 0; timeline->series_count > 1 && series < timeline->series_count;
	     series++) {
		buffer_printf(out, "%s<span class=\"series-%zu\">",
			      series ? "" : "<p class=\"legend\">", series);
		page_put(out, "━ ", totals->scopes[series].name,
			 series + 1 < timeline->series_count ? "</span> " : "</span></p>\n");
	}
	buffer_puts(out, "<div class=\"cards\">\n");
	for (size_t i = 0; i < timeline->chart_count; i++)
		put_chart(view, timeline, &timeline->charts[i], totals);
	buffer_puts(out, "</div>\n");
}

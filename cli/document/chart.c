#include "document/chart.h"

#include <math.h>

#include "base/escape.h"

enum {
	PLOT_WIDTH = 1000,
	PLOT_HEIGHT = 200,
};

static void merge(struct chart_point *into, const struct chart_point *other)
{
	if (!into->count) {
		*into = *other;
	} else if (other->count) {
		into->sum += other->sum;
		into->count += other->count;
		into->lowest = MIN(into->lowest, other->lowest);
		into->highest = MAX(into->highest, other->highest);
		into->trust = MAX(into->trust, other->trust);
	}
}

static void halve(struct chart *chart)
{
	chart->point_count /= 2;
	chart->halvings++;
	for (size_t i = 0; i < chart->point_count; i++) {
		chart->first_time[i] = chart->first_time[2 * i];
		chart->last_time[i] = chart->last_time[2 * i + 1];
		for (size_t series = 0; series < chart->series_count; series++) {
			chart->points[series][i] = chart->points[series][2 * i];
			merge(&chart->points[series][i], &chart->points[series][2 * i + 1]);
		}
	}
}

void chart_add_interval(struct chart *chart, double time)
{
	if (chart->intervals == (uint64_t)CHART_POINTS << chart->halvings)
		halve(chart);
	if (chart->intervals++ % (UINT64_C(1) << chart->halvings) == 0) {
		for (size_t series = 0; series < chart->series_count; series++)
			chart->points[series][chart->point_count] = (struct chart_point){ 0 };
		chart->first_time[chart->point_count++] = time;
	}
	chart->last_time[chart->point_count - 1] = time;
}

void chart_add_value(struct chart *chart, size_t series, double value, enum trust trust)
{
	const struct chart_point point = {
		.sum = value, .lowest = value, .highest = value, .count = 1, .trust = trust
	};

	if (!isfinite(value))
		return;
	merge(&chart->points[series][chart->point_count - 1], &point);
	merge(&chart->extent, &point);
}

struct plot {
	struct buffer *out;
	const struct chart *chart;
	double bottom, top, start, end;
};

static double time_of(const struct plot *plot, size_t point)
{
	return (plot->chart->first_time[point] + plot->chart->last_time[point]) / 2;
}

static long x_of(const struct plot *plot, size_t point)
{
	double share = (time_of(plot, point) - plot->start) / (plot->end - plot->start);

	return lround(fmin(fmax(share, 0), 1) * PLOT_WIDTH);
}

static long y_of(const struct plot *plot, double value)
{
	double share = (plot->top - value) / (plot->top - plot->bottom);

	return lround(fmin(fmax(share, 0), 1) * PLOT_HEIGHT);
}

static double mean_of(const struct chart_point *point)
{
	return fmin(fmax(point->sum / (double)point->count, point->lowest), point->highest);
}

/* "12.3 M": an axis has no room for every digit. */
static void put_short(struct buffer *out, const char *before, double value)
{
	static const char *const prefixes[] = { "", " k", " M", " G", " T" };
	size_t prefix = 0;

	for (; fabs(value) >= (prefix ? 1e3 : 1e4) && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
		value /= 1000;
	buffer_printf(out, "%s%.4g%s", before, value, prefixes[prefix]);
}

/* The next value up, or down if negative, that has two significant digits. */
static double round_outwards(double value)
{
	double step = pow(10, floor(log10(fabs(value))) - 1);

	return isnormal(step) ? copysign(ceil(fabs(value) / step - 1e-9) * step, value) : value;
}

/* page.js reads the points. A gap in the values is a gap in the line. */
static void put_series(const struct plot *plot, size_t series)
{
	const struct chart_point *points = plot->chart->points[series];
	size_t count = plot->chart->point_count, start = plot->out->length, shown = 0;
	struct buffer *out = plot->out;

	buffer_printf(out, "<g class=\"series-%zu\" data-name=\"", series);
	escape_html(out, plot->chart->series_names[series]);
	buffer_puts(out, "\" data-points=\"[");
	for (size_t i = 0; i < count; i++)
		if (points[i].count)
			buffer_printf(out, "%s[%.3f,%.5g,%.5g,%.5g,%d]", shown++ ? "," : "",
				      time_of(plot, i), mean_of(&points[i]), points[i].lowest,
				      points[i].highest, (int)points[i].trust);
	buffer_puts(out, "]\"><path class=\"range\" d=\"");
	for (size_t i = 0; i < count; i++)
		if (points[i].lowest < points[i].highest)
			buffer_printf(out, "M%ld %ldV%ld", x_of(plot, i),
				      y_of(plot, points[i].lowest), y_of(plot, points[i].highest));
	buffer_puts(out, "\"/><path class=\"mean\" d=\"");
	for (size_t i = 0; i < count; i++)
		if (points[i].count)
			buffer_printf(out, i && points[i - 1].count ? "L%ld %ld" : "M%ld %ldh0",
				      x_of(plot, i), y_of(plot, mean_of(&points[i])));
	for (enum trust trust = TRUST_ESTIMATED; trust <= plot->chart->extent.trust; trust++) {
		buffer_printf(out, "\"/><path class=\"%s\" d=\"", trust_name(trust));
		for (size_t i = 0; i < count; i++)
			if (points[i].trust == trust)
				buffer_printf(out, "M%ld %dh0", x_of(plot, i), PLOT_HEIGHT);
	}
	buffer_puts(out, "\"/></g>");
	if (!shown)
		out->length = start;
}

void chart_put_html(struct buffer *out, const struct chart *chart)
{
	struct plot plot = {
		.out = out,
		.chart = chart,
		.bottom = round_outwards(fmin(chart->extent.lowest, 0)),
		.top = round_outwards(fmax(chart->extent.highest, 0)),
		.start = chart->first_time[0],
		.end = chart->last_time[chart->point_count - 1],
	};

	put_short(out, "<div class=\"chart\"><div class=\"axis values\"><span>", plot.top);
	put_short(out, "</span><span>", plot.bottom);
	buffer_printf(out,
		      "</span></div><svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" "
		      "role=\"img\" data-start=\"%.6f\" data-end=\"%.6f\" aria-label=\"",
		      PLOT_WIDTH, PLOT_HEIGHT, plot.start, plot.end);
	escape_html(out, chart->name);
	buffer_puts(out, " over time\">");
	for (size_t series = 0; series < chart->series_count; series++)
		put_series(&plot, series);
	buffer_printf(out,
		      "<path class=\"cursor\"/></svg><div class=\"axis times\"><span>%.5g s</span>"
		      "<span>%.5g s</span></div></div>",
		      plot.start, plot.end);
	for (size_t series = 0; chart->series_count > 1 && series < chart->series_count; series++) {
		buffer_printf(out, "<small class=\"series-%zu\">━ ", series);
		escape_html(out, chart->series_names[series]);
		buffer_puts(out, "</small> ");
	}
	put_short(out, "<p class=\"readout muted\">lowest ", chart->extent.lowest);
	put_short(out, ", highest ", chart->extent.highest);
	buffer_puts(out, "</p>");
}

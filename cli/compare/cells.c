#include <math.h>
#include <stdio.h>

#include "compare/show.h"

const char *const quantity_headings[] = { "Time", "Events", "Metrics" };

void format_amount(char *text, size_t size, double value, bool with_sign)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t prefix = 0;

	if (fabs(value) >= 9999.5)
		for (; fabs(value) >= 999.95 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
			value /= 1000;
	snprintf(text, size, with_sign ? "%+.4g%s" : "%.4g%s", value, prefixes[prefix]);
}

static void format_change(char *text, size_t size, double value, bool in_percent)
{
	if (!in_percent)
		format_amount(text, size, value, true);
	else if (fabs(value) < 0.05)
		snprintf(text, size, "0.0%%");
	else if (fabs(value) >= 1000 && fabs(value) < 1e7)
		snprintf(text, size, "%+.0f%%", value);
	else
		snprintf(text, size, fabs(value) < 100 ? "%+.1f%%" : "%+.4g%%", value);
}

struct cells change_cells(const struct change *change)
{
	static const char *const verdicts[] = { "not tested", "within noise", "beyond noise" };
	const struct difference *difference = &change->difference;
	struct cells cells = { .significance = verdicts[change->significance] };

	/* A percentage of what may be 0 has no bounds, so such a row keeps its own unit. */
	bool in_percent =
		isnan(difference->low) ? isfinite(difference->pct) : isfinite(difference->pct_low);
	char low[24], high[24];

	format_amount(cells.before, sizeof(cells.before), change->before.mean, false);
	format_amount(cells.after, sizeof(cells.after), change->after.mean, false);
	format_change(cells.change, sizeof(cells.change),
		      in_percent ? difference->pct : difference->change, in_percent);
	if (isnan(difference->low))
		return cells;
	format_change(low, sizeof(low), in_percent ? difference->pct_low : difference->low,
		      in_percent);
	format_change(high, sizeof(high), in_percent ? difference->pct_high : difference->high,
		      in_percent);
	snprintf(cells.interval, sizeof(cells.interval), "%s to %s", low, high);
	return cells;
}

const char *change_title(const struct change *change, struct buffer *scratch)
{
	const struct quantity *quantity = change->quantity;

	scratch->length = 0;
	if (quantity->scope_kind != SCOPE_TOTAL)
		buffer_printf(scratch, "%s: ", quantity->scope);
	buffer_puts(scratch, quantity->name);
	if (*quantity->unit)
		buffer_printf(scratch, " (%s)", quantity->unit);
	return buffer_text(scratch);
}

void put_run_count(struct buffer *out, const struct side *side)
{
	unsigned runs = side_run_count(side);

	buffer_printf(out, "%u run%s", runs, runs == 1 ? "" : "s");
}

void put_method(struct buffer *out, const struct comparison *comparison)
{
	if (comparison->tested)
		buffer_printf(out, "by Welch's test at 5%%, allowing for the %zu row%s tested",
			      comparison->tested, comparison->tested == 1 ? "" : "s");
}

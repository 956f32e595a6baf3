#include "compare/amounts.h"

#include <math.h>
#include <stdio.h>

#include "base/macros.h"

static struct amount_text with_prefix(double value, bool with_sign)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	struct amount_text out;
	size_t prefix = 0;

	if (fabs(value) >= 9999.5)
		for (; fabs(value) >= 999.95 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
			value /= 1000;
	snprintf(out.text, sizeof(out.text), with_sign ? "%+.*g%s" : "%.*g%s",
		 with_sign && fabs(value) < 1 ? 2 : 4, value, prefixes[prefix]);
	return out;
}

struct amount_text amount_text(double value)
{
	return with_prefix(value, false);
}

struct amount_text change_text(double change, bool in_percent)
{
	double size = fabs(change);
	struct amount_text out = { .text = "0.0%" };

	if (!in_percent)
		return with_prefix(change, true);
	if (size >= 1e7)
		snprintf(out.text, sizeof(out.text), "%+.3g%%", change);
	else if (size >= SMALLEST_PCT)
		snprintf(out.text, sizeof(out.text), "%+.*f%%",
			 (size < 100) + (size < 1) + (size < 0.1), change);
	return out;
}

struct amount_text interval_text(double low, double high, bool in_percent)
{
	struct amount_text out = { 0 };

	if (isinf(low) || isinf(high))
		snprintf(out.text, sizeof(out.text), "%.24s or %s",
			 change_text(isinf(low) ? high : low, in_percent).text,
			 isinf(low) ? "less" : "more");
	else if (low < high)
		snprintf(out.text, sizeof(out.text), "%.24s to %.24s",
			 change_text(low, in_percent).text, change_text(high, in_percent).text);
	return out;
}

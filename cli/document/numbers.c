#include "document/numbers.h"

#include <math.h>

static void put_rare_number(struct buffer *buffer, double value, int decimals, bool grouped,
			    size_t width)
{
	char text[64];
	char *end = text + sizeof(text), *first = end;
	size_t start = buffer->length, fraction = decimals ? (size_t)decimals + 1 : 0;
	unsigned digits = 0;

	if (fabs(value) < 1e21) {
		buffer_put_fixed(buffer, value, decimals);
	} else {
		buffer_printf(buffer, "%.3e", value);
		grouped = false;
	}
	for (size_t at = buffer->length; at-- > start;) {
		if (fraction)
			fraction--;
		else if (grouped && buffer->bytes[at] != '-' && ++digits > 3 && digits % 3 == 1)
			*--first = ',';
		*--first = buffer->bytes[at];
	}
	while (first > text && (size_t)(end - first) < width)
		*--first = ' ';
	buffer->length = start;
	buffer_append(buffer, first, (size_t)(end - first));
}

void put_number(struct buffer *buffer, double value, int decimals, bool grouped, size_t width)
{
	if (!buffer_try_fixed(buffer, value, decimals, grouped, width))
		put_rare_number(buffer, value, decimals, grouped, width);
}

int event_decimals(double scale)
{
	return floor(scale) == scale ? 0 : 2;
}

void put_share(struct buffer *buffer, double percent)
{
	if (percent > 0 && percent < 0.1)
		buffer_puts(buffer, "<0.1");
	else
		buffer_put_fixed(buffer, percent > 99.9 && percent < 100 ? 99.9 : percent, 1);
	buffer_putc(buffer, '%');
}

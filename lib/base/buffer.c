#include "base/buffer.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void buffer_release(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}

bool buffer_grow(struct buffer *buffer, size_t extra)
{
	size_t capacity = buffer->capacity ? buffer->capacity : 256;
	char *bytes;

	if (buffer->failed || extra > PTRDIFF_MAX / 2 - buffer->length) {
		buffer->failed = true;
		return false;
	}
	if (buffer->capacity - buffer->length > extra)
		return true;
	while (capacity - buffer->length <= extra)
		capacity *= 2;
	bytes = realloc(buffer->bytes, capacity);
	if (!bytes) {
		buffer->failed = true;
		return false;
	}
	buffer->bytes = bytes;
	buffer->capacity = capacity;
	return true;
}

const char *buffer_text(struct buffer *buffer)
{
	if (!buffer->bytes)
		return "";
	buffer->bytes[buffer->length] = '\0';
	return buffer->bytes;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	size_t wanted = 64;

	while (buffer_grow(buffer, wanted)) {
		size_t room = buffer->capacity - buffer->length;
		va_list arguments;

		va_start(arguments, format);
		wanted = (size_t)vsnprintf(buffer->bytes + buffer->length, room, format, arguments);
		va_end(arguments);
		if (wanted < room) {
			buffer->length += wanted;
			return;
		}
	}
}

void buffer_repeat(struct buffer *buffer, char byte, size_t count)
{
	if (!buffer_grow(buffer, count))
		return;
	memset(buffer->bytes + buffer->length, byte, count);
	buffer->length += count;
}

static void put_digits(struct buffer *buffer, uint64_t value, int decimals)
{
	char digits[32];
	char *end = digits + sizeof(digits), *first = end;

	for (int i = 0; i < decimals; i++, value /= 10)
		*--first = (char)('0' + value % 10);
	if (decimals)
		*--first = '.';
	do
		*--first = (char)('0' + value % 10);
	while (value /= 10);
	buffer_append(buffer, first, (size_t)(end - first));
}

void buffer_put_u64(struct buffer *buffer, uint64_t value)
{
	put_digits(buffer, value, 0);
}

void buffer_put_fixed(struct buffer *buffer, double value, int decimals)
{
	static const double powers[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
	double shifted = fabs(value) * powers[decimals];

	if (shifted < 1e14) {
		uint64_t whole = (uint64_t)shifted;
		double rest = shifted - (double)whole;

		/* Near a tie, the product's own rounding could decide the last digit. */
		if (fabs(rest - 0.5) > shifted * 1e-15) {
			if (signbit(value))
				buffer_putc(buffer, '-');
			put_digits(buffer, whole + (rest > 0.5), decimals);
			return;
		}
	}
	buffer_printf(buffer, "%.*f", decimals, value);
}

/* Counts and clock readings are short decimals: an integer over a power of ten, both exact. */
static bool put_short_decimal(struct buffer *buffer, double value)
{
	double magnitude = fabs(value), power = 1;

	for (int decimals = 0; decimals <= 9 && magnitude * power < 9e15; decimals++) {
		uint64_t digits = (uint64_t)llround(magnitude * power);

		if ((double)digits / power == magnitude) {
			if (value < 0)
				buffer_putc(buffer, '-');
			put_digits(buffer, digits, decimals);
			return true;
		}
		power *= 10;
	}
	return false;
}

/* Seventeen digits always read back. fma gives what the product lost, so they are exact. */
static bool put_long_decimal(struct buffer *buffer, double value)
{
	double magnitude = fabs(value), power = 1, product;
	int decimals = 0;
	uint64_t digits;

	if (!(magnitude >= 1e-4 && magnitude < 1e15))
		return false;
	for (; magnitude * power < 1e16; decimals++)
		power *= 10;
	product = magnitude * power;
	digits = (uint64_t)product + (uint64_t)llround(fma(magnitude, power, -product));
	for (; decimals && digits % 10 == 0; decimals--)
		digits /= 10;
	if (value < 0)
		buffer_putc(buffer, '-');
	put_digits(buffer, digits, decimals);
	return true;
}

void buffer_put_double(struct buffer *buffer, double value)
{
	if (!put_short_decimal(buffer, value) && !put_long_decimal(buffer, value))
		buffer_printf(buffer, "%.17g", value);
}

int buffer_flush(struct buffer *buffer, int fd)
{
	size_t length = buffer->length;

	buffer->length = 0;
	if (buffer->failed)
		return -ENOMEM;
	for (size_t done = 0; done < length;) {
		ssize_t written = write(fd, buffer->bytes + done, length - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno ==
			 EAGAIN) /* the workload may have made a shared pipe non-blocking */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

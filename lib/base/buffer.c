#include "base/buffer.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	NUMBER_ROOM = 32
};

void buffer_release(struct buffer *buffer)
{
	heap_free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}

void buffer_grow(struct buffer *buffer, size_t extra)
{
	size_t capacity = buffer->capacity ? buffer->capacity : 256;

	if (extra > PTRDIFF_MAX / 2 - buffer->length)
		out_of_memory();
	if (buffer->capacity - buffer->length > extra)
		return;
	while (capacity - buffer->length <= extra)
		capacity *= 2;
	buffer->bytes = heap_resize(buffer->bytes, capacity, 1);
	buffer->capacity = capacity;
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
	size_t length = 64, room;

	do {
		va_list arguments;

		buffer_grow(buffer, length);
		room = buffer->capacity - buffer->length;
		va_start(arguments, format);
		length = (size_t)vsnprintf(buffer->bytes + buffer->length, room, format, arguments);
		va_end(arguments);
	} while (length >= room);
	buffer->length += length;
}

void buffer_repeat(struct buffer *buffer, char byte, size_t count)
{
	buffer_grow(buffer, count);
	memset(buffer->bytes + buffer->length, byte, count);
	buffer->length += count;
}

/* These three write backwards from `end`, and give the first byte. */
static inline char *spell_pair(char *end, uint64_t value)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";

	return memcpy(end - 2, &pairs[2 * value], 2);
}

static inline char *spell_whole(char *end, uint64_t value, bool grouped)
{
	for (; grouped && value >= 1000; value /= 1000) {
		end = spell_pair(end, value % 100);
		*--end = (char)('0' + value % 1000 / 100);
		*--end = ',';
	}
	for (; value >= 100; value /= 100)
		end = spell_pair(end, value % 100);
	return spell_pair(end, value) + (value < 10);
}

static inline char *spell(char *end, uint64_t digits, int decimals, bool grouped)
{
	int left = decimals;

	for (; left >= 2; left -= 2, digits /= 100)
		end = spell_pair(end, digits % 100);
	for (; left; left--, digits /= 10)
		*--end = (char)('0' + digits % 10);
	if (decimals)
		*--end = '.';
	return spell_whole(end, digits, grouped);
}

/* A copy of constant size costs no call, so NUMBER_ROOM bytes from `first` must be there. */
static inline void put_spelled(struct buffer *buffer, const char *first, const char *end)
{
	if (buffer->capacity - buffer->length <= NUMBER_ROOM)
		buffer_grow(buffer, NUMBER_ROOM);
	memcpy(buffer->bytes + buffer->length, first, NUMBER_ROOM);
	buffer->length += (size_t)(end - first);
}

static void put_digits(struct buffer *buffer, uint64_t digits, int decimals)
{
	char text[2 * NUMBER_ROOM], *end = text + NUMBER_ROOM;

	put_spelled(buffer, spell(end, digits, decimals, false), end);
}

void buffer_put_u64(struct buffer *buffer, uint64_t value)
{
	put_digits(buffer, value, 0);
}

bool buffer_try_fixed(struct buffer *buffer, double value, int decimals, bool grouped, size_t width)
{
	static const double powers[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
	double shifted = fabs(value) * powers[decimals], rest;
	char text[2 * NUMBER_ROOM], *end = text + NUMBER_ROOM, *first;
	int64_t whole;

	if (!(shifted < 1e14) || width > NUMBER_ROOM)
		return false;
	whole = (int64_t)shifted;
	rest = shifted - (double)whole;
	/* Near a tie, the product's own rounding could decide the last digit. */
	if (fabs(rest - 0.5) <= shifted * 1e-15)
		return false;
	memset(text, ' ', NUMBER_ROOM);
	first = spell(end, (uint64_t)whole + (rest > 0.5), decimals, grouped);
	first[-1] = signbit(value) ? '-' : ' '; /* also over the first pair's 0 */
	first -= first[-1] == '-';
	put_spelled(buffer, MIN(first, end - width), end);
	return true;
}

void buffer_put_fixed(struct buffer *buffer, double value, int decimals)
{
	if (!buffer_try_fixed(buffer, value, decimals, false, 0))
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

int write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = write(fd, (const char *)bytes + done, length - done);

		/* The workload may have made a shared pipe non-blocking. */
		if (written >= 0)
			done += (size_t)written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

int buffer_flush(struct buffer *buffer, int fd)
{
	size_t length = buffer->length;

	buffer->length = 0;
	return write_all(fd, buffer->bytes, length);
}

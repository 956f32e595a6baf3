/* Text that grows on the heap, empty when zeroed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"

struct buffer {
	char *bytes;
	size_t length, capacity;
};

void buffer_release(struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t extra);

/* The contents as a C string, valid until the next append. */
const char *buffer_text(struct buffer *buffer);

static inline void buffer_append(struct buffer *buffer, const char *bytes, size_t length)
{
	if (buffer->capacity - buffer->length <= length)
		buffer_grow(buffer, length);
	memcpy(buffer->bytes + buffer->length, bytes, length);
	buffer->length += length;
}

static inline void buffer_puts(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

static inline void buffer_putc(struct buffer *buffer, char byte)
{
	buffer_append(buffer, &byte, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_repeat(struct buffer *buffer, char byte, size_t count);

/* These three spare a tick the cost of printf in the usual cases. */
void buffer_put_u64(struct buffer *buffer, uint64_t value);
void buffer_put_fixed(struct buffer *buffer, double value, int decimals); /* as %.*f, up to 9 */
void buffer_put_double(struct buffer *buffer, double value); /* reads back as the same value */

/* As %*.*f, or with commas between thousands. Gives false for a value that only printf can round.
 */
bool buffer_try_fixed(struct buffer *buffer, double value, int decimals, bool grouped,
		      size_t width);

/* Both return 0 or -errno. The second empties the buffer. */
int write_all(int fd, const void *bytes, size_t length);
int buffer_flush(struct buffer *buffer, int fd);
